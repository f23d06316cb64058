//! Times the step that runs on every keystroke: from the text of 200 properties to findings.

use std::hint::black_box;
use std::time::Instant;

use katachi_schema::{Target, lint};
use serde_json::{Map, json};

fn main() {
    let kinds = [
        json!({"type": "string", "description": "記事の要点を一文で。", "maxLength": 200}),
        json!({"type": "integer", "description": "A score", "minimum": 1, "maximum": 5}),
        json!({"type": "array", "items": {"type": "string"}, "minItems": 1}),
        json!({"type": "string", "enum": ["low", "medium", "high"]}),
    ];
    let properties = Map::from_iter(
        (0..200).map(|index| format!("field_{index}")).zip(kinds.into_iter().cycle()),
    );
    let required = Vec::from_iter(properties.keys());
    let source =
        format!("{:#}", json!({"type": "object", "properties": properties, "required": required}));

    let time_once = |_| {
        let start = Instant::now();
        black_box(lint(black_box(&source), Target::OutputFormat));
        start.elapsed()
    };
    let mut times = Vec::from_iter((0..201).map(time_once));
    times.sort();
    println!("{} bytes: median {:.2?}", source.len(), times[times.len() / 2]);
}

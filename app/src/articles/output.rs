//! An output of any schema, laid out for reading.

use katachi_api::Flag;
use leptos::prelude::*;
use serde_json::{Map, Value};

use crate::ui::{self, Notice, Tone};

/// Fields named `x_ja` and `x_en` share a row. The flags come first, and mark their fields.
pub fn output(value: &Value, flags: &[Flag]) -> AnyView {
    let mut parts: Vec<_> = flags.iter().map(flag).collect();
    parts.push(any(value, &At { path: String::new(), flags }));
    ui::group("output stack", parts)
}

fn flag(flag: &Flag) -> AnyView {
    let title = match flag.field.as_str() {
        "" => flag.check.clone(),
        field => format!("{field} · {}", flag.check),
    };
    let message = ui::span("verbatim", &flag.message);
    view! { <Notice tone=Tone::Warning title>{message}</Notice> }.into_any()
}

/// A place in the output, written as flags name it: `scores.0.reason`.
struct At<'a> {
    path: String,
    flags: &'a [Flag],
}

impl At<'_> {
    fn child(&self, step: &str) -> Self {
        let dot = if self.path.is_empty() { "" } else { "." };
        Self { path: format!("{}{dot}{step}", self.path), flags: self.flags }
    }

    fn is_flagged(&self) -> bool {
        self.flags.iter().any(|flag| flag.field == self.path)
    }
}

fn any(value: &Value, at: &At) -> AnyView {
    let text = |class, text: &str| {
        ui::span(if at.is_flagged() { "flagged verbatim" } else { class }, text)
    };
    match value {
        Value::Object(fields) if !fields.is_empty() => object(fields, at),
        Value::Array(items) if !items.is_empty() => list(items, at),
        Value::String(string) => text("verbatim", string),
        Value::Number(number) => text("figure", &number.to_string()),
        Value::Bool(true) => text("", t!(common.yes)),
        Value::Bool(false) => text("", t!(common.no)),
        _ => text("muted", "—"),
    }
}

fn object(fields: &Map<String, Value>, at: &At) -> AnyView {
    let rows = fields.iter().filter_map(|(key, value)| {
        let stem = key.strip_suffix("_ja").or(key.strip_suffix("_en"));
        let side = |language| fields.get_key_value(&format!("{}_{language}", stem?));
        let (name, class, cells) = match (stem, side("ja"), side("en")) {
            (_, Some(_), Some((english, _))) if english == key => return None,
            (Some(stem), Some(ja), Some(en)) => {
                (stem, "pair", vec![cell(Some("ja"), ja, at), cell(Some("en"), en, at)])
            }
            _ => (key.as_str(), "single", vec![cell(None, (key, value), at)]),
        };
        Some(view! { <div class=class><dt>{name.replace('_', " ")}</dt> {cells}</div> })
    });
    view! { <dl>{rows.collect_view()}</dl> }.into_any()
}

fn cell(language: Option<&'static str>, (key, value): (&String, &Value), at: &At) -> AnyView {
    view! { <dd lang=language>{any(value, &at.child(key))}</dd> }.into_any()
}

fn list(items: &[Value], at: &At) -> AnyView {
    const LONGEST_CHIP: usize = 40;
    let is_short = |item: &Value| item.as_str().is_some_and(|s| s.chars().count() <= LONGEST_CHIP);
    let class = if items.iter().all(is_short) { "chips" } else { "entries" };
    let items = items.iter().enumerate();
    let items =
        items.map(|(index, item)| view! { <li>{any(item, &at.child(&index.to_string()))}</li> });
    view! { <ul class=class>{items.collect_view()}</ul> }.into_any()
}

//! Finds required texts that are valid but say nothing.

use serde_json::Value;

use crate::checks::folded;
use crate::outline::{Outline, entry, fixed_values, property, required};

const PLACEHOLDERS: [&str; 18] = [
    "n/a",
    "n.a",
    "not applicable",
    "not available",
    "tbd",
    "tba",
    "lorem ipsum",
    "no content",
    "なし",
    "無し",
    "該当なし",
    "特になし",
    "記載なし",
    "情報なし",
    "未定",
    "未記入",
    "省略",
    "ダミー",
];
/// Placeholders as the whole of a field, but fair entries in a list of tags or keywords.
const PLACEHOLDERS_OUTSIDE_LISTS: [&str; 5] = ["todo", "placeholder", "none", "null", "undefined"];
/// No placeholder is longer, even in brackets.
const LONGEST_PLACEHOLDER_BYTES: usize = 64;

/// The paths of the hollow fields.
pub(super) fn fields(outline: &Outline, output: &Value) -> Vec<String> {
    let mut search = Search { outline, path: Vec::new(), found: Vec::new() };
    search.visit(output, vec![outline.root()], true, false);
    search.found
}

struct Search<'a> {
    outline: &'a Outline,
    path: Vec<String>,
    found: Vec<String>,
}

impl<'a> Search<'a> {
    fn visit(&mut self, value: &Value, schemas: Vec<&'a Value>, needed: bool, in_list: bool) {
        // Nearly every reply ends here, without a look at the schema.
        if schemas.is_empty() && !needed || !holds_empty_text(value, in_list) {
            return;
        }
        let schemas = self.outline.applicable(schemas, value);
        match value {
            Value::Object(fields) => {
                for (name, field) in fields {
                    let declared = schemas.iter().filter_map(|schema| property(schema, name));
                    let needed = schemas.iter().any(|schema| required(schema).any(|n| n == name));
                    self.path.push(name.clone());
                    self.visit(field, declared.collect(), needed, false);
                    self.path.pop();
                }
            }
            Value::Array(items) => {
                for (index, item) in items.iter().enumerate() {
                    let declared = schemas.iter().filter_map(|schema| entry(schema, index));
                    self.path.push(index.to_string());
                    self.visit(item, declared.collect(), needed, true);
                    self.path.pop();
                }
            }
            _ => {
                let allows = |schema: &&Value| {
                    schema["minLength"] == 0
                        || fixed_values(schema).is_some_and(|fixed| fixed.contains(value))
                };
                if needed && !schemas.iter().any(allows) {
                    self.found.push(self.path.join("."));
                }
            }
        }
    }
}

fn holds_empty_text(value: &Value, in_list: bool) -> bool {
    match value {
        Value::String(text) => says_nothing(text, in_list),
        Value::Array(items) => items.iter().any(|item| holds_empty_text(item, true)),
        Value::Object(fields) => fields.values().any(|field| holds_empty_text(field, false)),
        _ => false,
    }
}

fn says_nothing(text: &str, in_list: bool) -> bool {
    let is_filler = |c: char| {
        c.is_whitespace()
            || c.is_control()
            || ".。．…‥・-‐–—―ー\u{200b}\u{2060}\u{feff}".contains(c)
    };
    let text = text.trim_matches(is_filler);
    if text.is_empty() || text.len() > LONGEST_PLACEHOLDER_BYTES {
        return text.is_empty();
    }
    let word = text.trim_matches(|c| is_filler(c) || "()[]<>（）「」【】".contains(c));
    let is_word = |placeholder: &&str| folded(word).eq(placeholder.trim_matches(is_filler).chars());
    PLACEHOLDERS.iter().any(is_word) || (!in_list && PLACEHOLDERS_OUTSIDE_LISTS.iter().any(is_word))
}

//! An edit that is not saved yet. The browser keeps it, so that it survives a reload.

use katachi_api::{OutputKind, OutputView, Shape};
use serde_json::{Map, Value};

use super::browser;
use crate::ui::other_half;

pub fn stored(output: &OutputView) -> Option<Value> {
    serde_json::from_str(&browser::stored(&key(output)).ok()??).ok()
}

pub fn store(output: &OutputView, draft: &Value) {
    match *draft == output.value {
        true => forget(output),
        false => _ = browser::store(&key(output), &draft.to_string()),
    }
}

pub fn forget(output: &OutputView) {
    _ = browser::forget(&key(output));
}

/// With the time, because a new database at the same address numbers its outputs from 1 again.
fn key(output: &OutputView) -> String {
    format!("katachi-edit-{}-{}", output.id, output.created_at.millis())
}

/// Where an edit starts. An imported output may have other fields than its schema has.
pub fn starting_value(output: &OutputView, shape: &Shape) -> Value {
    stored(output).unwrap_or_else(|| match output.kind {
        OutputKind::Imported => fitted(&output.value, shape),
        OutputKind::Generated | OutputKind::Edited => output.value.clone(),
    })
}

/// As much of `value` as suits the shape, with blanks for the rest of what it requires.
pub fn fitted(value: &Value, shape: &Shape) -> Value {
    match (shape, value) {
        (Shape::Group { fields }, _) => {
            let present =
                fields.iter().filter(|field| field.required || value.get(&field.name).is_some());
            present
                .map(|field| (field.name.clone(), fitted(&value[&field.name], &field.shape)))
                .collect::<Map<_, _>>()
                .into()
        }
        (Shape::List { entry, .. }, _) => {
            value.as_array().into_iter().flatten().map(|it| fitted(it, entry)).collect()
        }
        (Shape::Text { .. } | Shape::Listed { .. }, Value::Null) => "".into(),
        _ => value.clone(),
    }
}

/// The pointers of `_ja` and `_en` fields that stayed as they were while their other half changed.
pub fn left_behind(before: &Value, after: &Value, pointer: &str) -> Vec<String> {
    match after {
        Value::Object(fields) => fields
            .iter()
            .flat_map(|(name, field)| {
                match other_half(name).filter(|other| fields.contains_key(other)) {
                    Some(other) if *field == before[name] && after[&other] != before[&other] => {
                        vec![below(pointer, name)]
                    }
                    _ => left_behind(&before[name], field, &below(pointer, name)),
                }
            })
            .collect(),
        Value::Array(entries) => (entries.iter().enumerate())
            .flat_map(|(index, entry)| {
                left_behind(&before[index], entry, &below(pointer, &index.to_string()))
            })
            .collect(),
        _ => Vec::new(),
    }
}

/// One step further along a JSON pointer.
pub fn below(pointer: &str, step: &str) -> String {
    format!("{pointer}/{}", step.replace('~', "~0").replace('/', "~1"))
}

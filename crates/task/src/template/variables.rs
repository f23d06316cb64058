//! What a template can name, for an editor to complete.

use std::collections::BTreeMap;

use katachi_api::{ARTICLE_FIELDS, Article};
use minijinja::Value;
use minijinja::value::ValueKind;

use super::references::{self, MissingColumn};
use crate::problem::Problems;

/// `outputs` holds the fields of each task. A table's columns are written `references.tags[].name`.
pub fn variables(
    article: Option<&Article>,
    outputs: &BTreeMap<String, Vec<String>>,
    references: &BTreeMap<String, String>,
) -> Vec<String> {
    let others = article.into_iter().flat_map(|article| article.fields.keys());
    let fields = ARTICLE_FIELDS.into_iter().chain(others.map(String::as_str));
    let mut all: Vec<_> = fields.map(|field| member("article", field)).collect();
    for (task, fields) in outputs {
        all.extend(fields.iter().map(|field| member(&member("outputs", task), field)));
    }
    let loaded = references::load(references, &MissingColumn::default(), &mut Problems::default());
    for name in keys(&loaded) {
        let path = member("references", &name);
        let first_row = loaded.get_attr(&name).and_then(|table| table.get_item_by_index(0));
        let columns = keys(&first_row.unwrap_or_default());
        all.push(path.clone());
        all.extend(columns.iter().map(|column| member(&format!("{path}[]"), column)));
    }
    all
}

fn keys(value: &Value) -> Vec<String> {
    let keys = value.try_iter().ok().filter(|_| value.kind() == ValueKind::Map);
    keys.into_iter().flatten().map(|key| key.to_string()).collect()
}

fn member(owner: &str, name: &str) -> String {
    let is_plain = name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    match is_plain {
        true => format!("{owner}.{name}"),
        false => format!("{owner}[{}]", serde_json::Value::from(name)),
    }
}

//! Respells a schema of any draft as draft 2020-12, so that one validator reads it the way that
//! lowering did.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Map, Value};

use crate::json::{Kind, Node};
use crate::keyword::{self, IDENTIFIERS, REFERENCES};
use crate::outline::Outline;

const ESCAPED_IN_FRAGMENT: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'$').remove(b'~').remove(b'_').remove(b'-').remove(b'.');

pub(crate) fn upgrade(root: &Node) -> Value {
    convert(&Outline::of(root), root)
}

fn convert(outline: &Outline, node: &Node) -> Value {
    match &node.kind {
        Kind::Array(items) => items.iter().map(|item| convert(outline, item)).collect(),
        Kind::Object(_) if outline.is_schema(node) => Value::Object(convert_schema(outline, node)),
        Kind::Object(_) => {
            node.members().iter().map(|it| (&it.key, convert(outline, &it.value))).collect()
        }
        _ => node.to_value(),
    }
}

fn convert_schema(outline: &Outline, node: &Node) -> Map<String, Value> {
    let mut schema = Map::new();
    for member in node.members() {
        let key = member.key.as_str();
        if REFERENCES.contains(&key) {
            schema.extend(
                outline
                    .target(node)
                    .map(|target| ("$ref".into(), reference(outline, target).into())),
            );
        } else if !IDENTIFIERS.contains(&key) && !keyword::is_exclusive_flag(member) {
            schema.insert(keyword::current_name(node, key).into(), convert(outline, &member.value));
        }
    }
    schema
}

fn reference(outline: &Outline, target: &Node) -> String {
    let pointer =
        outline.root.pointer_with(target, |parent, key| match outline.is_schema(parent) {
            true => keyword::current_name(parent, key),
            false => key,
        });
    format!("#{}", utf8_percent_encode(&pointer, ESCAPED_IN_FRAGMENT))
}

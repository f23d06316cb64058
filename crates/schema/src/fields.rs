//! The top-level fields of a schema as a simple list, for editing without writing JSON.
//!
//! Each change is a list of edits to the text that was read, ready for [`apply`](crate::apply).

use serde::{Deserialize, Serialize};

use crate::edit::{in_order, line_break_before};
use crate::json::{Document, Member, Node, SlipKind, quote};
use crate::message;
use crate::{Edit, Message, keyword};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Field {
    pub name: String,
    /// Its JSON type apart from `null`, if it names exactly one.
    #[serde(rename = "type")]
    pub kind: Option<String>,
    pub description: String,
    pub min_length: Option<u64>,
    pub max_length: Option<u64>,
    pub required: bool,
}

/// Why the list cannot be shown or changed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum FieldError {
    /// The text is not sound JSON, or not the schema of an object.
    Unreadable,
    NoSuchField,
    BlankName,
    NameTaken,
    MinAboveMax,
}

impl FieldError {
    pub fn message(self) -> Message {
        match self {
            Self::Unreadable => message!(
                "The field list needs valid JSON that describes an object.",
                "フィールド一覧を使うには、オブジェクトを表す正しい JSON が必要です。",
            ),
            Self::NoSuchField => {
                message!("There is no such field.", "そのフィールドはありません。")
            }
            Self::BlankName => {
                message!("A field needs a name.", "フィールド名を入力してください。")
            }
            Self::NameTaken => {
                message!("Another field has that name.", "同じ名前のフィールドがすでにあります。")
            }
            Self::MinAboveMax => {
                message!(
                    "The minimum length is above the maximum.",
                    "最小文字数が最大文字数を超えています。"
                )
            }
        }
    }
}

type Edits = Result<Vec<Edit>, FieldError>;

/// The fields in the order in which they are written.
pub fn read(source: &str) -> Result<Vec<Field>, FieldError> {
    let root = object_schema(source)?;
    let required: std::collections::HashSet<_> = keyword::required(&root).collect();
    let field = |Member { key, value: schema, .. }: &Member| {
        let types = Vec::from_iter(keyword::types(schema).filter(|name| *name != "null"));
        Field {
            name: key.clone(),
            kind: (types.len() == 1).then(|| types[0].to_owned()),
            description: schema
                .get("description")
                .and_then(Node::as_str)
                .unwrap_or_default()
                .to_owned(),
            min_length: length(schema, "minLength"),
            max_length: length(schema, "maxLength"),
            required: required.contains(key.as_str()),
        }
    };
    Ok(root.members_of("properties").iter().map(field).collect())
}

/// Adds a required text field after the others.
pub fn add(source: &str, name: &str, description: &str) -> Edits {
    let root = object_schema(source)?;
    let name = quote(unused_name(&root, name)?);
    let mut members = vec![r#""type": "string""#.to_owned()];
    members.extend(
        (!description.is_empty()).then(|| format!(r#""description": {}"#, quote(description))),
    );
    let schema = match member_indent(source, &root) {
        Some(indent) => format!("{{\n{indent}{}\n}}", members.join(&format!(",\n{indent}"))),
        None => format!("{{ {} }}", members.join(", ")),
    };
    let property = format!("{name}: {schema}");
    let extend = |key, entry: &str, alone: String| match root.get(key) {
        Some(container) => Edit::append(source, container, entry),
        None => Edit::set(source, &root, key, &alone),
    };
    Ok(in_order([
        extend("properties", &property, format!("{{ {property} }}")),
        extend("required", &name, format!("[{name}]")),
    ]))
}

pub fn remove(source: &str, name: &str) -> Edits {
    let root = object_schema(source)?;
    let start = field(&root, name)?.key_range.start;
    let declared = root.get("properties").map(|properties| Edit::remove(source, properties, start));
    let required =
        requirement(&root, name).map(|(list, entry)| Edit::remove(source, list, entry.id()));
    Ok(in_order(declared.into_iter().chain(required)))
}

pub fn rename(source: &str, name: &str, new_name: &str) -> Edits {
    let root = object_schema(source)?;
    let key_range = &field(&root, name)?.key_range;
    if new_name == name {
        return Ok(Vec::new());
    }
    let new_name = quote(unused_name(&root, new_name)?);
    let mentions =
        [key_range].into_iter().chain(requirement(&root, name).map(|(_, entry)| &entry.range));
    Ok(in_order(mentions.map(|range| Edit::replace(range, &new_name))))
}

/// Sets a field's description. An empty one is removed.
pub fn describe(source: &str, name: &str, description: &str) -> Edits {
    set_keyword(source, name, "description", (!description.is_empty()).then(|| quote(description)))
}

/// Sets or removes the bounds on a text's length. A minimum of 0 lets it be empty.
pub fn set_length(source: &str, name: &str, min: Option<u64>, max: Option<u64>) -> Edits {
    if min.zip(max).is_some_and(|(min, max)| min > max) {
        return Err(FieldError::MinAboveMax);
    }
    // Two edits to one object can compete for a comma, so the second is made on the first's result.
    let mut edited = source.to_owned();
    for (key, bound) in [("minLength", min), ("maxLength", max)] {
        edited = crate::apply(
            &edited,
            &set_keyword(&edited, name, key, bound.map(|it| it.to_string()))?,
        );
    }
    let range = field(&object_schema(source)?, name)?.value.range.clone();
    Ok(vec![Edit::replace(&range, &edited[range.start..range.end + edited.len() - source.len()])])
}

fn set_keyword(source: &str, name: &str, key: &str, value: Option<String>) -> Edits {
    let root = object_schema(source)?;
    let schema = Some(&field(&root, name)?.value)
        .filter(|it| it.is_object())
        .ok_or(FieldError::Unreadable)?;
    Ok(Vec::from_iter(match value {
        Some(value) => Some(Edit::set(source, schema, key, &value)),
        None => {
            schema.member(key).map(|member| Edit::remove(source, schema, member.key_range.start))
        }
    }))
}

fn object_schema(source: &str) -> Result<Node, FieldError> {
    let Document { root, slips } = Document::parse(source);
    let is_harmless =
        |kind| matches!(kind, SlipKind::Comment | SlipKind::TrailingComma | SlipKind::CodeFence);
    let is_sound = slips.iter().all(|slip| is_harmless(slip.kind))
        && root.get("properties").map_or(keyword::has_type(&root, "object"), Node::is_object)
        && root.get("required").is_none_or(Node::is_array);
    is_sound.then_some(root).ok_or(FieldError::Unreadable)
}

fn field<'a>(root: &'a Node, name: &str) -> Result<&'a Member, FieldError> {
    root.get("properties")
        .and_then(|properties| properties.member(name))
        .ok_or(FieldError::NoSuchField)
}

/// The `required` list and its entry for a field.
fn requirement<'a>(root: &'a Node, name: &str) -> Option<(&'a Node, &'a Node)> {
    let list = root.get("required")?;
    Some((list, list.items().iter().find(|entry| entry.as_str() == Some(name))?))
}

fn unused_name<'a>(root: &Node, name: &'a str) -> Result<&'a str, FieldError> {
    match name.trim() {
        "" => Err(FieldError::BlankName),
        name if field(root, name).is_ok() => Err(FieldError::NameTaken),
        name => Ok(name),
    }
}

fn length(schema: &Node, key: &str) -> Option<u64> {
    schema.get(key)?.as_f64().map(|length| length as u64)
}

/// How much further than its name the last field's keywords are indented, if they have their own lines.
fn member_indent<'a>(source: &'a str, root: &Node) -> Option<&'a str> {
    let last = root.members_of("properties").last()?;
    let outer = line_break_before(source, last.key_range.start)?;
    line_break_before(source, last.value.entry(0)?.start)?.strip_prefix(outer)
}

//! A task's outputs as the columns of a table, in both directions.

use percent_encoding::percent_decode_str;
use serde_json::{Map, Value};

/// The column for what the schema does not name, such as the fields of an older version.
pub(crate) const OTHER_FIELDS: &str = "other_fields";
/// Past either of these, an object stays whole in one cell.
const MAX_DEPTH: usize = 4;
const MAX_COLUMNS: usize = 500;

/// One column for each field of a schema. Nested objects are spread out, as in `scores.clarity`.
#[derive(Debug, Clone)]
pub struct OutputColumns(Vec<Column>);

#[derive(Debug, Clone)]
pub(crate) struct Column {
    pub name: String,
    pub path: Vec<String>,
    pub shape: Shape,
}

/// What a cell holds. The schema has to say, because the text `5` and the number 5 look alike.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Shape {
    Text,
    /// One item a line.
    TextList,
    /// JSON.
    Any,
}

impl OutputColumns {
    pub fn of_schema(schema: &Value) -> Self {
        let mut columns = Self(Vec::new());
        columns.add_properties(schema, resolve(schema, schema), &[]);
        columns
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.iter().map(|column| column.name.as_str())
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &Column> {
        self.0.iter()
    }

    fn add_properties(&mut self, root: &Value, object: &Value, parents: &[String]) {
        for (key, schema) in object["properties"].as_object().into_iter().flatten() {
            let schema = resolve(root, schema);
            let path = [parents, std::slice::from_ref(key)].concat();
            if schema["properties"].is_object()
                && path.len() < MAX_DEPTH
                && self.0.len() < MAX_COLUMNS
            {
                self.add_properties(root, schema, &path);
            } else {
                self.0.push(Column { name: path.join("."), path, shape: Shape::of(root, schema) });
            }
        }
    }
}

/// Looks through references, and through the union that only makes a field nullable.
fn resolve<'a>(root: &'a Value, schema: &'a Value) -> &'a Value {
    let inner = |schema: &&'a Value| match schema["$ref"].as_str() {
        Some(reference) => {
            root.pointer(&percent_decode_str(reference.strip_prefix('#')?).decode_utf8().ok()?)
        }
        None => {
            let branches =
                ["anyOf", "oneOf", "allOf"].iter().find_map(|key| schema[key].as_array())?;
            let mut branches = branches.iter().filter(|branch| branch["type"] != "null");
            branches.next().filter(|_| branches.next().is_none())
        }
    };
    std::iter::successors(Some(schema), inner).take(16).last().unwrap_or(schema)
}

impl Column {
    /// Moves this column's value out of an output, with any object that is left empty by that.
    pub fn take(&self, output: &mut Map<String, Value>) -> Option<Value> {
        fn take(object: &mut Map<String, Value>, path: &[String]) -> Option<Value> {
            let (key, rest) = path.split_first()?;
            if rest.is_empty() {
                return object.shift_remove(key);
            }
            let inner = object.get_mut(key)?.as_object_mut()?;
            let value = take(inner, rest)?;
            if inner.is_empty() {
                object.shift_remove(key);
            }
            Some(value)
        }
        take(output, &self.path)
    }

    pub fn insert(&self, mut object: &mut Map<String, Value>, value: Value) {
        let Some((key, parents)) = self.path.split_last() else { return };
        for parent in parents {
            let inner = object.entry(parent).or_insert(Value::Null);
            if !inner.is_object() {
                *inner = Map::new().into();
            }
            object = inner.as_object_mut().expect("it was just made an object");
        }
        object.insert(key.clone(), value);
    }
}

impl Shape {
    fn of(root: &Value, schema: &Value) -> Self {
        let is = |schema: &Value, kind: &str| match &schema["type"] {
            Value::Array(kinds) => kinds.iter().all(|each| each == kind || each == "null"),
            Value::Null => kind == "string" && schema["enum"][0].is_string(),
            only => only == kind,
        };
        if is(schema, "string") {
            Self::Text
        } else if is(schema, "array") && is(resolve(root, &schema["items"]), "string") {
            Self::TextList
        } else {
            Self::Any
        }
    }

    /// The plain form where it reads back as the same value, and JSON where it would not.
    pub fn write(self, value: &Value) -> String {
        let plain = match value {
            Value::String(text) => Some(text.clone()),
            Value::Array(items) if self == Self::TextList => items
                .iter()
                .map(Value::as_str)
                .collect::<Option<Vec<_>>>()
                .map(|all| all.join("\n")),
            _ => None,
        };
        let reads_back =
            |cell: &String| !has_controls(cell) && self.read(cell).as_ref() == Some(value);
        plain.filter(reads_back).unwrap_or_else(|| value.to_string())
    }

    /// A blank cell has no value.
    pub fn read(self, cell: &str) -> Option<Value> {
        let trimmed = cell.trim();
        if trimmed.is_empty() {
            return None;
        }
        Some(match (self, serde_json::from_str(cell)) {
            (Self::Text, Ok(Value::String(text))) if needs_quotes(&text) => text.into(),
            (Self::Text, Ok(Value::Null)) => Value::Null,
            (Self::Text, _) => cell.into(),
            (Self::TextList, Ok(json @ (Value::Array(_) | Value::Null | Value::String(_)))) => json,
            (Self::TextList, _) => {
                let separators: &[char] =
                    if trimmed.contains('\n') { &['\n'] } else { &[',', '、', '，'] };
                trimmed.split(separators).map(str::trim).filter(|item| !item.is_empty()).collect()
            }
            (Self::Any, Ok(json)) => json,
            // Excel saves them in capitals.
            (Self::Any, Err(_)) => {
                trimmed.to_lowercase().parse().map_or_else(|_| cell.into(), Value::Bool)
            }
        })
    }
}

/// Quotes are taken off only such text, so that an ordinary quotation keeps its own.
fn needs_quotes(text: &str) -> bool {
    has_controls(text) || Shape::Text.read(text).is_none_or(|read| read != text)
}

fn has_controls(text: &str) -> bool {
    text.contains(|c: char| c.is_ascii_control() && c != '\n' && c != '\t')
}

//! A schema as the form in which a person edits its outputs.

use katachi_api::{Shape, ShapeField};
use serde_json::Value;

use super::Checker;
use crate::outline::{fixed_values, required};

/// Past these a part is edited as JSON, which is also where a recursive schema ends.
const MAX_DEPTH: usize = 12;
const MAX_PARTS: usize = 2_000;

impl Checker {
    pub fn shape(&self) -> Shape {
        Walk { checker: self, parts: 0 }.shape(self.outline.root(), "", 0)
    }
}

struct Walk<'a> {
    checker: &'a Checker,
    parts: usize,
}

impl Walk<'_> {
    fn shape(&mut self, schema: &Value, path: &str, depth: usize) -> Shape {
        self.parts += 1;
        if depth > MAX_DEPTH || self.parts > MAX_PARTS {
            return Shape::Json;
        }
        if let Some(target) = self.checker.outline.target(schema) {
            return self.shape(target, path, depth + 1);
        }
        if let Some(values) = fixed_values(schema) {
            return Shape::Choice { values: values.to_vec() };
        }
        let union = ["anyOf", "oneOf", "allOf"].iter().find_map(|key| schema[key].as_array());
        let (shape, has_null) = match (&schema["type"], union) {
            (Value::String(kind), _) => return self.of_type(kind, schema, path, depth),
            (Value::Array(kinds), _) => {
                let kind = sole(kinds.iter().filter_map(Value::as_str).filter(|k| *k != "null"));
                (kind.map(|kind| self.of_type(kind, schema, path, depth)), kinds.len() > 1)
            }
            (_, Some(branches)) => {
                let branch = sole(branches.iter().filter(|branch| branch["type"] != "null"));
                (branch.map(|branch| self.shape(branch, path, depth + 1)), branches.len() > 1)
            }
            _ => return self.of_type("object", schema, path, depth),
        };
        match shape {
            Some(shape) if has_null => Shape::Nullable { shape: shape.into() },
            shape => shape.unwrap_or(Shape::Json),
        }
    }

    fn of_type(&mut self, kind: &str, schema: &Value, path: &str, depth: usize) -> Shape {
        let below =
            |step: &str| if path.is_empty() { step.into() } else { format!("{path}.{step}") };
        match (kind, schema["properties"].as_object()) {
            ("string", _) => match self.checker.allowed_values(path) {
                Some(values) => Shape::Listed { values: values.to_vec() },
                None => Shape::Text {
                    may_be_empty: schema["minLength"] == 0,
                    max_characters: schema["maxLength"].as_u64(),
                },
            },
            ("boolean", _) => Shape::Choice { values: vec![true.into(), false.into()] },
            ("integer" | "number", _) => Shape::Number {
                whole: kind == "integer",
                min: schema["minimum"].as_f64(),
                max: schema["maximum"].as_f64(),
            },
            ("array", _) if schema["items"].is_object() && schema["prefixItems"].is_null() => {
                let entry = self.shape(&schema["items"], &below("0"), depth + 1).into();
                Shape::List { entry, max_entries: schema["maxItems"].as_u64() }
            }
            ("object", Some(properties)) => {
                let field = |(name, field): (&String, _)| ShapeField {
                    name: name.clone(),
                    required: required(schema).any(|required| required == name),
                    shape: self.shape(field, &below(name), depth + 1),
                };
                Shape::Group { fields: properties.iter().map(field).collect() }
            }
            _ => Shape::Json,
        }
    }
}

fn sole<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|_| items.next().is_none())
}

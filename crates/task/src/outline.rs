//! What the authored schema says about each place in an output, with its references followed.

use std::ptr;

use katachi_schema::MAX_EXPANDED_NODES;
use percent_encoding::percent_decode_str;
use serde_json::Value;

#[derive(Debug)]
pub(crate) struct Outline {
    root: Value,
    /// A guess at the size of a typical output.
    pub expected_tokens: u64,
}

/// How far a guess at the size of an output has gone.
#[derive(Default)]
struct Walk<'a> {
    /// The targets of the references being followed.
    within: Vec<&'a Value>,
    visited: usize,
}

impl Outline {
    /// The linter has bounded the schema's size and made every reference a pointer from the root.
    pub fn new(root: Value) -> Self {
        let mut outline = Self { root, expected_tokens: 0 };
        outline.expected_tokens = outline.typical_tokens(&outline.root, "", &mut Walk::default());
        outline
    }

    pub fn root(&self) -> &Value {
        &self.root
    }

    /// `schemas` and all that they bring to bear on `value`: what they refer to, and the branches
    /// that `value` could belong to.
    pub fn applicable<'a>(&'a self, mut schemas: Vec<&'a Value>, value: &Value) -> Vec<&'a Value> {
        let mut next = 0;
        while let Some(&schema) = schemas.get(next) {
            next += 1;
            let alternatives = branches(schema, "anyOf").chain(branches(schema, "oneOf"));
            let fitting = alternatives.filter(|branch| self.could_hold(branch, value));
            for found in fitting.chain(branches(schema, "allOf")).chain(self.target(schema)) {
                if !schemas.iter().any(|&known| ptr::eq(known, found)) {
                    schemas.push(found);
                }
            }
        }
        schemas
    }

    /// Tells the branches of a union apart by their required fields and fixed values.
    fn could_hold(&self, branch: &Value, value: &Value) -> bool {
        let (branch, Value::Object(fields)) = (self.target(branch).unwrap_or(branch), value) else {
            return true;
        };
        required(branch).all(|name| fields.contains_key(name))
            && fields.iter().all(|(name, field)| {
                fixed_values(&branch["properties"][name]).is_none_or(|fixed| fixed.contains(field))
            })
    }

    pub fn target(&self, schema: &Value) -> Option<&Value> {
        let fragment = schema.get("$ref")?.as_str()?.strip_prefix('#')?;
        self.root.pointer(&percent_decode_str(fragment).decode_utf8().ok()?)
    }

    /// `name` is the field's.
    fn typical_tokens<'a>(&'a self, schema: &Value, name: &str, walk: &mut Walk<'a>) -> u64 {
        const MAX_NESTED_REFERENCES: usize = 3;
        walk.visited += 1;
        if let Some(target) = self.target(schema) {
            // The linter's count leaves out references on a cycle, which multiply like any other.
            if walk.visited > MAX_EXPANDED_NODES
                || walk.within.len() == MAX_NESTED_REFERENCES
                || walk.within.iter().any(|&t| ptr::eq(t, target))
            {
                return 0;
            }
            walk.within.push(target);
            let tokens = self.typical_tokens(target, name, walk);
            walk.within.pop();
            return tokens;
        }
        let mut tokens = |schema, name| self.typical_tokens(schema, name, walk);
        if fixed_values(schema).is_some() {
            3
        } else if let Some(properties) = schema["properties"].as_object() {
            let field = |(name, field): (&'_ String, _)| 3 + name.len() as u64 / 3 + field;
            (properties.iter().map(|(name, schema)| field((name, tokens(schema, name)))))
                .fold(2, u64::saturating_add)
        } else if let Some(item) = schema.get("items") {
            let count = schema["maxItems"].as_u64().map_or(4, |most| most.div_ceil(2).min(20));
            let count = count.max(schema["minItems"].as_u64().unwrap_or(0));
            count.saturating_mul(tokens(item, name) + 1).min(u32::MAX.into())
        } else {
            let all = ["anyOf", "oneOf", "allOf"].into_iter().flat_map(|k| branches(schema, k));
            let largest = all.map(|branch| tokens(branch, name)).max();
            largest.unwrap_or_else(|| scalar_tokens(schema, name))
        }
    }
}

fn scalar_tokens(schema: &Value, name: &str) -> u64 {
    let is_text = schema["type"] == "string" || branches(schema, "type").any(|t| t == "string");
    let description = schema["description"].as_str().unwrap_or_default();
    let is_japanese = name.ends_with("_ja")
        || (!name.ends_with("_en")
            && (description.contains("Japanese") || !description.is_ascii()));
    // Models fill about three fifths of the room that they are given.
    let characters = schema["maxLength"].as_u64().map_or(120, |most| most.min(5_000) * 3 / 5);
    match (is_text, is_japanese) {
        (false, _) => 3,
        (true, true) => characters,
        (true, false) => characters.div_ceil(4),
    }
}

fn branches<'a>(schema: &'a Value, keyword: &str) -> std::slice::Iter<'a, Value> {
    schema[keyword].as_array().map_or(&[][..], Vec::as_slice).iter()
}

/// The schema of an object's field.
pub(crate) fn property<'a>(schema: &'a Value, name: &str) -> Option<&'a Value> {
    let other = || schema.get("additionalProperties").filter(|other| other.is_object());
    schema["properties"].get(name).or_else(other)
}

/// The schema of a list's entry.
pub(crate) fn entry(schema: &Value, index: usize) -> Option<&Value> {
    schema["prefixItems"].get(index).or(schema["items"].get(index)).or(schema.get("items"))
}

pub(crate) fn required(schema: &Value) -> impl Iterator<Item = &str> {
    branches(schema, "required").filter_map(Value::as_str)
}

/// The values of an `enum` or a `const`.
pub(crate) fn fixed_values(schema: &Value) -> Option<&[Value]> {
    let constant = schema.get("const").map(std::slice::from_ref);
    constant.or_else(|| Some(schema.get("enum")?.as_array()?))
}

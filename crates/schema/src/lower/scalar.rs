//! Types, listed values, strings and small ranges of integers.

use std::collections::HashSet;
use std::ops::RangeInclusive;

use serde_json::{Map, Value};

use super::array::any_of;
use super::{Lowerer, Never, Shape};
use crate::json::{Kind, Node};
use crate::keyword::{self, FORMATS, TYPES, is_of_type, listed_values};
use crate::pattern;

/// The most integers that are spelt out as an `enum`. It covers scores from 0 to 10 or 20.
const MAX_SMALL_RANGE: f64 = 21.0;

impl<'a> Lowerer<'a> {
    /// Lowers `enum` and `const`, if there is either, and returns the types of the values left.
    pub(super) fn enumeration(
        &mut self,
        shape: &mut Shape,
        at: &'a Node,
        parts: &[&'a Node],
        types: Option<&[&'static str]>,
    ) -> Result<Option<Vec<&'static str>>, Never<'a>> {
        let lists = parts
            .iter()
            .flat_map(|&part| part.members_among(&["enum", "const"]).map(move |it| (part, it)));
        let mut lists = lists.filter(|(_, member)| !member.value.is_missing());
        let Some((holder, first)) = lists.next() else { return Ok(None) };
        let mut values = Vec::from_iter(listed_values(first));
        for (_, other) in lists {
            let allowed: HashSet<_> = listed_values(other).iter().map(identity).collect();
            values.retain(|value| allowed.contains(&identity(value)));
        }
        values.retain(|value| {
            types.is_none_or(|types| types.iter().any(|name| is_of_type(value, name)))
        });
        let range = allowed_range(parts);
        values.retain(|value| value.as_f64().is_none_or(|number| range.contains(&number)));
        if values.is_empty() {
            return Err(Never(at));
        }

        if values.iter().any(|value| value.is_container()) {
            *shape = Shape { hints: std::mem::take(&mut shape.hints), ..literals(&values) };
            self.take_out(shape, holder, first);
        } else {
            // Beside a list of types, the values alone say the same, and spend no union.
            if let Some(&[only]) = types {
                shape.set("type", only);
            }
            match first.key.as_str() {
                "const" => shape.set("const", values[0].to_value()),
                _ => {
                    shape.set("enum", Value::from_iter(values.iter().map(|value| value.to_value())))
                }
            }
        }
        Ok(Some(
            TYPES
                .into_iter()
                .filter(|name| values.iter().any(|value| is_of_type(value, name)))
                .collect(),
        ))
    }

    /// Keeps the first `format` and the first `pattern` that Bedrock can enforce.
    pub(super) fn string(&mut self, shape: &mut Shape, parts: &[&'a Node]) {
        for part in parts {
            for member in part.members_among(&["format", "pattern"]) {
                let Some(text) = member.value.as_str() else { continue };
                let is_supported = match member.key.as_str() {
                    "format" => FORMATS.contains(&text),
                    _ => pattern::trouble(text).is_none(),
                };
                match shape.schema.get(&member.key) {
                    None if is_supported => shape.set(&member.key, text),
                    Some(kept) if kept == text => {}
                    _ => self.take_out(shape, part, member),
                }
            }
        }
    }
}

/// The types that every part allows, or nothing if no part names any.
pub(super) fn common_types(parts: &[&Node]) -> Option<Vec<&'static str>> {
    let declared = parts
        .iter()
        .filter(|part| part.has("type"))
        .map(|part| Vec::from_iter(keyword::types(part)));
    declared.reduce(|ours, theirs| {
        let allows = |types: &[&str], name| {
            types.contains(&name) || (name == "integer" && types.contains(&"number"))
        };
        let mut common = Vec::from_iter(
            TYPES.into_iter().filter(|name| allows(&ours, name) && allows(&theirs, name)),
        );
        if common.contains(&"number") {
            common.retain(|name| *name != "integer");
        }
        common
    })
}

/// The numbers that the parts' minimums and maximums allow.
fn allowed_range(parts: &[&Node]) -> RangeInclusive<f64> {
    let (mut low, mut high) = (f64::MIN, f64::MAX);
    for part in parts {
        for member in part.members_among(&keyword::BOUNDS) {
            match (keyword::current_name(part, &member.key), member.value.as_f64()) {
                ("minimum", Some(bound)) => low = low.max(bound),
                ("maximum", Some(bound)) => high = high.min(bound),
                ("exclusiveMinimum", Some(bound)) => low = low.max(bound.next_up()),
                ("exclusiveMaximum", Some(bound)) => high = high.min(bound.next_down()),
                _ => {}
            }
        }
    }
    low..=high
}

/// Every integer that the parts' bounds allow, if there are some and they are few.
pub(crate) fn small_range(parts: &[&Node]) -> Option<Vec<i64>> {
    let range = allowed_range(parts);
    let (low, high) = (range.start().ceil(), range.end().floor());
    if high - low >= MAX_SMALL_RANGE || low.abs() > f64::from(i32::MAX) {
        return None;
    }
    let steps = parts.iter().filter_map(|part| part.get("multipleOf")?.as_f64());
    let steps: Vec<_> = steps
        .map(|step| (step >= 1.0 && step.fract() == 0.0).then_some(step as i64))
        .collect::<Option<_>>()?;
    let values =
        (low as i64..=high as i64).filter(|value| steps.iter().all(|step| value % step == 0));
    Some(Vec::from_iter(values)).filter(|values| !values.is_empty())
}

/// Equal for values that JSON Schema holds equal, such as `1` and `1.0`.
fn identity(value: &Node) -> String {
    value.as_f64().map_or_else(|| value.to_value().to_string(), |number| number.to_string())
}

/// Spells out listed values as schemas, since `enum` and `const` may hold only scalars.
fn literals(values: &[&Node]) -> Shape {
    let (containers, scalars): (Vec<&Node>, Vec<&Node>) =
        values.iter().partition(|value| value.is_container());
    let mut shapes = Vec::from_iter(containers.into_iter().map(container_literal));
    if !scalars.is_empty() || shapes.is_empty() {
        let mut shape = Shape::default();
        match &scalars[..] {
            [] => shape.set("type", "null"),
            _ => shape.set("enum", Value::from_iter(scalars.iter().map(|value| value.to_value()))),
        }
        shapes.push(shape);
    }
    any_of(shapes)
}

fn container_literal(value: &Node) -> Shape {
    let mut shape = Shape::default();
    if let Kind::Array(items) = &value.kind {
        let items = shape.adopt(literals(&Vec::from_iter(items)));
        shape.set("type", "array");
        shape.set("items", items);
    } else {
        let properties =
            value.members().iter().map(|it| (it.key.clone(), shape.adopt(literals(&[&it.value]))));
        let properties = Map::from_iter(properties);
        let required = Value::from_iter(properties.keys().cloned());
        shape.set("type", "object");
        shape.set("properties", properties);
        shape.set("required", required);
        shape.set("additionalProperties", false);
    }
    shape
}

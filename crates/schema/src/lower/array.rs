use std::collections::HashSet;

use serde_json::Value;

use super::{Inherited, Lowerer, Obstacle, Shape};
use crate::json::Node;
use crate::keyword::{self, allows_anything};

impl<'a> Lowerer<'a> {
    /// Gives the array one schema for all its items. A tuple's is the union of its positions.
    pub(super) fn array(&mut self, shape: &mut Shape, at: &'a Node, parts: &[&'a Node]) {
        let positions = parts.iter().map(|part| positional(part).len()).max().unwrap_or(0);
        let mut kinds = Vec::new();
        for index in 0..=positions {
            self.spend(parts.len());
            let schemas = Vec::from_iter(parts.iter().filter_map(|part| item_schema(part, index)));
            let is_past_tuple = index > 0 && index == positions;
            let ends_here = schemas.iter().any(|schema| schema.is_false());
            let is_unspecified =
                is_past_tuple && schemas.iter().all(|schema| allows_anything(schema));
            if is_unspecified || (index > 0 && (ends_here || self.fuel == 0)) {
                break;
            }
            if schemas.is_empty() {
                self.obstruct(
                    Obstacle::FreeForm,
                    parts.iter().find(|part| part.has("type")).unwrap_or(&at),
                );
                return;
            }
            let lowered = self.lower(&schemas, &Inherited::default());
            kinds.push(self.or_gap(lowered));
        }
        let items = shape.adopt(any_of(kinds));
        shape.set("items", items);

        let mut at_least = None;
        for part in parts {
            if let Some(tuple) = keyword::tuple(part) {
                self.take_out(shape, part, tuple);
            }
            if let Some(member) = part.member("minItems") {
                let count = member.value.as_f64().unwrap_or(0.0);
                at_least = at_least.max(Some(u8::from(count >= 1.0)));
                if count > 1.0 {
                    self.take_out(shape, part, member);
                }
            }
        }
        if let Some(count) = at_least {
            shape.set("minItems", count);
        }
    }
}

/// One schema that allows what any of these does.
pub(super) fn any_of(mut shapes: Vec<Shape>) -> Shape {
    if shapes.len() > 1 {
        let mut seen = HashSet::new();
        shapes.retain(|shape| seen.insert(Value::from(shape.schema.clone()).to_string()));
    }
    if shapes.len() == 1 {
        return shapes.remove(0);
    }
    let mut union = Shape::default();
    union.set_branches(shapes);
    union
}

fn positional(part: &Node) -> &[Node] {
    keyword::tuple(part).map_or(&[], |tuple| tuple.value.items())
}

fn item_schema(part: &Node, index: usize) -> Option<&Node> {
    let rest =
        if part.get("items").is_some_and(Node::is_array) { "additionalItems" } else { "items" };
    positional(part).get(index).or_else(|| part.get(rest))
}

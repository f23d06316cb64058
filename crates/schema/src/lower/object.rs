use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};

use serde_json::{Map, Value};

use super::{Inherited, Lowerer, Never, Obstacle, Shape};
use crate::budget::Cost;
use crate::json::{Member, Node};
use crate::keyword::{self, allows_anything};

impl<'a> Lowerer<'a> {
    /// Merges the parts' properties in the order of their first mention, and closes the object.
    pub(super) fn object(
        &mut self,
        shape: &mut Shape,
        at: &'a Node,
        parts: &[&'a Node],
    ) -> Result<(), Never<'a>> {
        let mut declared: Vec<(&str, Vec<&Node>)> = Vec::new();
        let mut positions = HashMap::new();
        for property in parts.iter().flat_map(|part| part.members_of("properties")) {
            let position = *positions.entry(property.key.as_str()).or_insert(declared.len());
            match declared.get_mut(position) {
                Some((_, schemas)) => schemas.push(&property.value),
                None => declared.push((&property.key, vec![&property.value])),
            }
        }

        // A property that only a condition declares must still be possible to write.
        for property in parts.iter().flat_map(|part| conditional_properties(part)) {
            if let Entry::Vacant(position) = positions.entry(property.key.as_str()) {
                position.insert(declared.len());
                declared.push((&property.key, vec![&property.value]));
                self.note_company(parts, false);
            }
        }

        let is_closed = |part: &Node| part.get("additionalProperties").is_some_and(Node::is_false);
        let closed =
            Vec::from_iter(parts.iter().filter(|part| is_closed(part) && !has_key_patterns(part)));
        let asks_for_more = parts.iter().find(|part| describes_other_keys(part));
        if asks_for_more.is_some() || (declared.is_empty() && closed.is_empty()) {
            let typed = || parts.iter().find(|part| part.has("type"));
            self.obstruct(Obstacle::Map, asks_for_more.or_else(typed).unwrap_or(&at));
        }

        let mut required = HashSet::new();
        let mut required_in_order = Vec::new();
        for written in parts.iter().flat_map(|part| part.items_of("required")) {
            match written.as_str() {
                Some(name) if positions.contains_key(name) => {
                    required_in_order.extend(required.insert(name).then_some(name));
                }
                Some(_) if asks_for_more.is_none() => self.obstruct(Obstacle::Undeclared, written),
                _ => {}
            }
        }

        let mut properties = Map::new();
        for (name, schemas) in declared {
            let lacks_it =
                |part: &&&Node| !part.get("properties").is_some_and(|declared| declared.has(name));
            self.spend(closed.len());
            let is_forbidden = schemas.iter().any(|schema| keyword::allows_nothing(schema))
                || (self.fuel > 0 && closed.iter().any(lacks_it));
            if is_forbidden && required.contains(name) {
                return Err(Never(schemas[0]));
            }
            if !is_forbidden {
                let property = match self.lower(&schemas, &Inherited::default()) {
                    Err(never) if required.contains(name) => return Err(never),
                    lowered => self.or_gap(lowered),
                };
                properties.insert(name.to_owned(), shape.adopt(property));
            }
        }

        shape.cost.add(Cost::of_object(required.len(), properties.len() - required.len()));
        shape.set("properties", properties);
        if parts.iter().any(|part| part.has("required")) {
            shape.set("required", Value::from(required_in_order));
        }
        shape.set("additionalProperties", false);
        Ok(())
    }
}

fn conditional_properties(part: &Node) -> impl Iterator<Item = &Member> {
    let dependent =
        part.members_among(&["dependencies", "dependentSchemas"]).flat_map(|it| it.value.members());
    let conditions = part.members_among(&["then", "else"]).chain(dependent);
    conditions.flat_map(|condition| condition.value.members_of("properties"))
}

fn has_key_patterns(part: &Node) -> bool {
    part.members_of("patternProperties").iter().any(|pattern| !pattern.value.is_false())
}

/// Whether the author asked for values under keys of the model's choosing, rather than merely
/// leaving the object open.
pub(crate) fn describes_other_keys(part: &Node) -> bool {
    let others = part.members_among(&["additionalProperties", "unevaluatedProperties"]);
    let mut schemas =
        others.chain(part.members_of("patternProperties")).map(|member| &member.value);
    schemas
        .any(|schema| keyword::is_schema(schema) && !schema.is_false() && !allows_anything(schema))
}

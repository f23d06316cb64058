//! What Bedrock cannot enforce is told to the model in the description, and checked on the reply.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Lowerer, Shape};
use crate::json::{Member, Node};
use crate::keyword::{self, BOUNDS, Role, keywords};

/// JavaScript's largest exact integer. Zod bounds every integer by it.
const MAX_SAFE_INTEGER: f64 = 9_007_199_254_740_991.0;

/// A constraint that Bedrock will not enforce.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Constraint {
    /// The node of the authored schema that holds it.
    pub pointer: String,
    pub keyword: String,
    pub value: Value,
}

impl Lowerer<'_> {
    /// Takes out the keywords that Bedrock never enforces, where they bear on one of `types`.
    pub(super) fn check_the_rest(&mut self, shape: &mut Shape, parts: &[&Node], types: &[&str]) {
        let applies = |subject| {
            types.contains(&subject) || (subject == "number" && types.contains(&"integer"))
        };
        let is_listed = parts.iter().any(|part| part.has("enum") || part.has("const"));
        let is_small_range = !is_listed && shape.schema.contains_key("enum");
        // Numbers out of range are left off the list that Bedrock chooses from.
        let is_enforced = |key: &str| {
            BOUNDS.contains(&key) && (is_small_range || (is_listed && key != "multipleOf"))
        };
        for part in parts {
            for (member, keyword) in keywords(part) {
                if keyword.role != Role::Checked
                    || !keyword.subject.is_none_or(applies)
                    || says_nothing(member)
                {
                    continue;
                }
                if member.value.as_f64().is_none_or(|bound| bound.abs() != MAX_SAFE_INTEGER) {
                    shape.hint(part, member);
                }
                if !is_enforced(&member.key) {
                    self.check_afterwards(part, member);
                }
            }
        }
    }

    pub(super) fn take_out(&mut self, shape: &mut Shape, part: &Node, member: &Member) {
        if self.fuel > 0 {
            shape.hint(part, member);
            self.spend(member.range().len());
            self.check_afterwards(part, member);
        }
    }

    pub(super) fn check_afterwards(&mut self, part: &Node, member: &Member) {
        let position = member.key_range.start;
        if self.fuel > 0 && !self.checked.contains_key(&position) {
            let pointer = self.outline.root.pointer_to(part);
            self.spend(pointer.len());
            let keyword = keyword::current_name(part, &member.key).to_owned();
            self.checked
                .insert(position, Constraint { pointer, keyword, value: member.value.to_value() });
        }
    }
}

impl Shape {
    fn hint(&mut self, part: &Node, member: &Member) {
        self.hints.push(format!(
            "{}: {}",
            keyword::current_name(part, &member.key),
            member.value.to_value()
        ));
    }

    /// Writes the title, description and default of the outermost part that has each, and the hints.
    pub(super) fn annotate(&mut self, parts: &[&Node]) {
        let first = |key| parts.iter().find_map(|&part| Some((part, part.member(key)?)));
        let text = |key| first(key).and_then(|(_, member)| member.value.as_str());
        if let Some((part, examples)) = first("examples") {
            self.hint(part, examples);
        }
        let hints = std::mem::take(&mut self.hints).join(", ");
        let description = match (text("description"), hints.is_empty()) {
            (written, true) => written.map(str::to_owned),
            (None | Some(""), false) => Some(format!("({hints})")),
            (Some(written), false) => Some(format!("{written} ({hints})")),
        };
        // They go after `type` and before the long keywords, where a reader looks for them.
        let place = usize::from(self.schema.contains_key("type"));
        for (key, text) in
            [("description", description), ("title", text("title").map(str::to_owned))]
        {
            if let Some(text) = text {
                self.schema.shift_insert(place, key.to_owned(), text.into());
            }
        }
        if let Some((_, default)) = first("default") {
            self.set("default", default.value.to_value());
        }
    }
}

/// Whether every value satisfies this keyword, or it only qualifies another.
fn says_nothing(member: &Member) -> bool {
    keyword::is_exclusive_flag(member)
        || match member.key.as_str() {
            "minLength" | "minProperties" => member.value.as_f64() == Some(0.0),
            "uniqueItems" => member.value.is_false(),
            _ => false,
        }
}

//! Words a validation error for people and for the model: the field, the rule, and no long quotes.

use jsonschema::ValidationError;
use jsonschema::error::ValidationErrorKind as Kind;

use super::{field_path, named};
use crate::problem::abridged;

pub(super) fn describe(error: &ValidationError) -> Vec<String> {
    let path = field_path(error);
    let field = named(&path);
    let member = |name: &str| match path.as_str() {
        "" => named(name),
        _ => named(&format!("{path}.{name}")),
    };
    let value = error.instance();
    let characters = || value.as_str().map_or(0, |text| text.chars().count());
    let complaint = match error.kind() {
        Kind::AnyOf { context } | Kind::OneOfNotValid { context } => {
            // Report on the branch that the model was evidently aiming at.
            let is_other_type = |branch: &ValidationError| {
                matches!(branch.kind(), Kind::Type { .. })
                    && branch.instance_path() == error.instance_path()
            };
            let near = context.iter().filter(|errors| !errors.iter().any(is_other_type));
            match near.min_by_key(|errors| errors.len()) {
                Some(errors) => return errors.iter().flat_map(describe).collect(),
                None => format!("{field} has none of the allowed types"),
            }
        }
        Kind::AdditionalProperties { unexpected } => {
            let complaint = |name: &String| format!("{} is not in the schema", member(name));
            return unexpected.iter().map(complaint).collect();
        }
        Kind::Required { property } => {
            format!("{} is missing", member(property.as_str().unwrap_or_default()))
        }
        Kind::MaxLength { limit } => {
            format!("{field} has {} characters, over the limit of {limit}", characters())
        }
        Kind::MinLength { limit } => {
            format!("{field} has {} characters, under the minimum of {limit}", characters())
        }
        Kind::Enum { options } => {
            format!("{field} is {}, not one of {options}", abridged(&value.to_string(), 40))
        }
        Kind::Constant { expected_value } => format!("{field} must be {expected_value}"),
        _ => {
            let described = error.masked_with(field.as_str()).to_string();
            if described.contains(&field) { described } else { format!("{field}: {described}") }
        }
    };
    vec![complaint]
}

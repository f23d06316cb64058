//! Words a validation error for people and for the model: the field, the rule, and no long quotes.

use jsonschema::ValidationError;
use jsonschema::error::ValidationErrorKind as Kind;
use katachi_api::Message;

use super::{field_path, named};
use crate::problem::abridged;

pub(super) fn describe(error: &ValidationError) -> Vec<Message> {
    let path = field_path(error);
    let Message { en, ja } = named(&path);
    let member = |name: &str| match path.as_str() {
        "" => named(name),
        _ => named(&format!("{path}.{name}")),
    };
    let value = error.instance();
    let characters = value.as_str().map_or(0, |text| text.chars().count());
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
                None => message!(
                    "{en} has none of the allowed types",
                    "{ja} の型が、許可されたどの型とも違います"
                ),
            }
        }
        Kind::AdditionalProperties { unexpected } => {
            let complaint = |name: &String| {
                let name = member(name);
                message!("{name} is not in the schema", "{name} はスキーマにありません")
            };
            return unexpected.iter().map(complaint).collect();
        }
        Kind::Required { property } => {
            let name = member(property.as_str().unwrap_or_default());
            message!("{name} is missing", "{name} がありません")
        }
        Kind::MaxLength { limit } => message!(
            "{en} has {characters} characters, over the limit of {limit}",
            "{ja} が{characters}文字あり、上限の{limit}文字を超えています",
        ),
        Kind::MinLength { limit } => message!(
            "{en} has {characters} characters, under the minimum of {limit}",
            "{ja} が{characters}文字で、下限の{limit}文字に届きません",
        ),
        Kind::Enum { options } => {
            let value = abridged(&value.to_string(), 40);
            message!(
                "{en} is {value}, not one of {options}",
                "{ja} の値 {value} は、{options} のどれでもありません"
            )
        }
        Kind::Constant { expected_value } => {
            message!("{en} must be {expected_value}", "{ja} は {expected_value} にしてください")
        }
        other => {
            let described = error.masked_with(en.as_str()).to_string();
            Message {
                en: if described.contains(&en) { described } else { format!("{en}: {described}") },
                ja: format!("{ja} {}", in_japanese(other)),
            }
        }
    };
    vec![complaint]
}

/// The rules that the validator words well enough by itself, but only in English.
fn in_japanese(kind: &Kind) -> String {
    match kind {
        Kind::Type { .. } => "の型がスキーマと違います".into(),
        Kind::Maximum { limit } => format!("は {limit} 以下にしてください"),
        Kind::Minimum { limit } => format!("は {limit} 以上にしてください"),
        Kind::ExclusiveMaximum { limit } => format!("は {limit} 未満にしてください"),
        Kind::ExclusiveMinimum { limit } => format!("は {limit} より大きくしてください"),
        Kind::MultipleOf { multiple_of } => format!("は {multiple_of} の倍数にしてください"),
        Kind::MaxItems { limit } => format!("の項目は{limit}個までです"),
        Kind::MinItems { limit } => format!("には項目が{limit}個以上必要です"),
        Kind::UniqueItems => "に同じ項目が重複しています".into(),
        Kind::Pattern { pattern } => format!("がパターン `{pattern}` に一致しません"),
        Kind::Format { format } => format!("が `{format}` の形式ではありません"),
        other => format!("がスキーマの `{}` を満たしていません", other.keyword()),
    }
}

use std::collections::HashSet;

use super::prelude::*;
use super::wrapped_schema::holds_json;
use crate::json::quote;
use crate::keyword::{Holds, TYPES, is_schema};
use crate::pattern::{self, Trouble};

pub(super) const RULE: Rule = Rule {
    name: "invalid-keyword",
    severity: Severity::Error,
    basis: Basis::Documented,
    title: Text {
        en: "A keyword with the wrong kind of value", ja: "キーワードの値が不正"
    },
    explanation: Text {
        en: "Each keyword takes one kind of value. With any other the document is not a JSON \
             Schema, and replies cannot be checked against it.",
        ja: "キーワードごとに、書ける値の種類が決まっています。\
             それ以外の値では JSON Schema として成り立たず、応答を検証できません。",
    },
    before: r#"{"type": "str"}"#,
    after: r#"{"type": "string"}"#,
    check: Check::Schema(check),
};

fn check(schema: &Schema, findings: &mut Findings) {
    let root = schema.outline.root;
    if !is_schema(root) && !root.is_missing() && !holds_json(root) {
        let message = message!(
            "A schema is a JSON object.",
            "スキーマは JSON オブジェクトで書いてください。"
        );
        findings.report(root, head(root), message, None);
    }
    for site in &schema.outline.sites {
        for (member, keyword) in
            keywords(site.node).filter(|(member, keyword)| !fits(keyword.holds, &member.value))
        {
            let (key, Text { en, ja }) = (&member.key, expected(keyword.holds));
            let message = message!("`{key}` must be {en}.", "`{key}` には{ja}を指定してください。");
            findings.report(
                site.node,
                member.key_range.clone(),
                message,
                respelling(keyword.holds, &member.value),
            );
        }
    }
}

fn fits(holds: Holds, value: &Node) -> bool {
    let all = |holds, nodes: &[Node]| nodes.iter().all(|node| fits(holds, node));
    let all_named = |fits: fn(&Node) -> bool| {
        value.is_object() && value.members().iter().all(|it| fits(&it.value))
    };
    value.is_missing()
        || match holds {
            Holds::Anything => true,
            Holds::Text => value.as_str().is_some(),
            Holds::Flag => value.as_bool().is_some(),
            Holds::Count => {
                value.as_f64().is_some_and(|count| count >= 0.0 && count.fract() == 0.0)
            }
            Holds::Number => value.as_f64().is_some(),
            Holds::PositiveNumber => value.as_f64().is_some_and(|number| number > 0.0),
            Holds::ExclusiveBound => fits(Holds::Number, value) || fits(Holds::Flag, value),
            Holds::List => value.is_array(),
            Holds::Names => {
                value.is_array() && all(Holds::Text, value.items()) && are_distinct(value.items())
            }
            Holds::Types => {
                let names = value.one_or_many();
                let is_type = |name: &Node| name.as_str().is_some_and(|name| TYPES.contains(&name));
                !names.is_empty() && names.iter().all(is_type) && are_distinct(names)
            }
            Holds::Pattern => {
                value.as_str().is_some_and(|it| pattern::trouble(it) != Some(Trouble::Malformed))
            }
            Holds::Schema => is_schema(value),
            Holds::Schemas => !value.items().is_empty() && all(Holds::Schema, value.items()),
            Holds::SchemaOrSchemas => is_schema(value) || fits(Holds::Schemas, value),
            Holds::NamedSchemas => all_named(|node| fits(Holds::Schema, node)),
            Holds::Dependencies => all_named(|node| is_schema(node) || fits(Holds::Names, node)),
        }
}

fn are_distinct(names: &[Node]) -> bool {
    let mut seen = HashSet::new();
    names.len() < 2 || names.iter().all(|name| seen.insert(name.as_str()))
}

fn expected(holds: Holds) -> Text {
    let (en, ja) = match holds {
        Holds::Anything | Holds::Text => ("a string", "文字列"),
        Holds::Flag => ("`true` or `false`", "真偽値"),
        Holds::Count => ("a whole number, 0 or more", "、0 以上の整数"),
        Holds::Number | Holds::ExclusiveBound => ("a number", "数値"),
        Holds::PositiveNumber => ("a number above 0", "正の数"),
        Holds::List => ("an array", "配列"),
        Holds::Names => (
            "an array of distinct property names, written beside `properties`",
            "、`properties` と同じ階層で、重複のないプロパティ名の配列",
        ),
        Holds::Types => (
            "`object`, `array`, `string`, `number`, `integer`, `boolean` or `null`, or a list of them",
            "、`object`、`array`、`string`、`number`、`integer`、`boolean`、`null` のいずれか、またはその配列",
        ),
        Holds::Pattern => ("a well-formed regular expression", "正しい正規表現"),
        Holds::Schema | Holds::SchemaOrSchemas => ("a schema", "スキーマ"),
        Holds::Schemas => ("an array of one or more schemas", "、スキーマを一つ以上含む配列"),
        Holds::NamedSchemas => {
            ("an object whose values are all schemas", "、値がすべてスキーマであるオブジェクト")
        }
        Holds::Dependencies => {
            ("an object of name lists or schemas", "、値が名前の配列かスキーマであるオブジェクト")
        }
    };
    Text { en, ja }
}

/// Mends a quoted number or flag, and a type by its name in a programming language.
fn respelling(holds: Holds, value: &Node) -> Option<Fix> {
    let written = value.as_str()?.to_ascii_lowercase();
    let text = match (holds, written.as_str()) {
        (Holds::Types, "str" | "text") => quote("string"),
        (Holds::Types, "int") => quote("integer"),
        (Holds::Types, "float" | "double") => quote("number"),
        (Holds::Types, "bool") => quote("boolean"),
        (Holds::Types, "list") => quote("array"),
        (Holds::Types, "dict") => quote("object"),
        (Holds::Types, name) if TYPES.contains(&name) => quote(name),
        (Holds::Flag | Holds::Schema, "true" | "false") => written,
        (Holds::Count | Holds::Number, number) => number.parse::<u64>().ok()?.to_string(),
        _ => return None,
    };
    Some(Fix::safe(
        message!("Write `{text}`", "`{text}` に直す"),
        [Edit::replace(&value.range, text)],
    ))
}

use katachi_schema::{Target, fix};
use serde_json::json;

use crate::holding;

#[track_caller]
fn check(before: &str, after: &str) {
    assert_eq!(fix(before, Target::OutputFormat, false), after);
}

#[track_caller]
fn check_with_consent(before: &str, after: &str) {
    check(before, before);
    assert_eq!(fix(before, Target::OutputFormat, true), after);
}

#[test]
fn a_fix_keeps_indentation_and_line_endings() {
    check(
        "{\r\n\t\"type\": \"object\",\r\n\t\"properties\": {\"a\":{\"type\":\"null\"}}\r\n}",
        "{\r\n\t\"type\": \"object\",\r\n\t\"properties\": {\"a\":{\"type\":\"null\"}},\r\n\t\"additionalProperties\": false\r\n}",
    );
    check(
        "{\n  \"name\": \"n\",\n  \"schema\": {\n    \"type\": \"null\"\n  }\n}\n",
        "{\n  \"type\": \"null\"\n}\n",
    );
    check("{\n  // why\n  \"type\": \"null\" // what\n}", "{\n  \"type\": \"null\"\n}");
}

#[test]
fn safe_fixes_say_the_same_in_words_that_bedrock_takes() {
    check(
        r#"{"minimum": 1, "type": "int", "maximum": 3}"#,
        r#"{"enum": [1, 2, 3], "type": "integer"}"#,
    );
    check(r#"{"type": ["string", "null"], "enum": ["a", null]}"#, r#"{"enum": ["a", null]}"#);
    check(
        r#"{"discriminator": {}, "oneOf": [{"const": "a"}, {"const": "b"}]}"#,
        r#"{"anyOf": [{"const": "a"}, {"const": "b"}]}"#,
    );
}

#[test]
fn no_fix_drops_what_is_checked_on_the_reply() {
    for constrained in [
        json!({"type": "number", "minimum": 0}),
        json!({"type": "string", "maxLength": 9, "pattern": "\\bword", "format": "iri"}),
        json!({"type": "array", "items": {"type": "null"}, "minItems": 2, "uniqueItems": true}),
        json!({"oneOf": [{"type": "number"}, {"type": "integer"}]}),
    ] {
        let source = holding(constrained).to_string();
        assert_eq!(fix(&source, Target::OutputFormat, true), source);
    }
}

#[test]
fn parts_of_one_object_are_not_closed_against_each_other() {
    let source = r#"{"allOf": [{"properties": {"a": {"type": "null"}}}, {"properties": {"b": {"type": "null"}}}]}"#;
    check(source, source);
}

#[test]
fn changing_which_replies_are_valid_needs_consent() {
    check_with_consent(
        r#"{"type": "string", "enum": ["a"], "nullable": true}"#,
        r#"{"enum": ["a", null]}"#,
    );
    check_with_consent(
        r#"{"type": "string", "maxLenght": 9}"#,
        r#"{"type": "string", "maxLength": 9}"#,
    );
    let list = |more: &str| {
        let tags = format!(r#"{{"type": "array", "items": {{"type": "null"}}{more}}}"#);
        format!(
            r#"{{"type": "object", "properties": {{"tags": {tags}}}, "required": ["tags"], "additionalProperties": false}}"#
        )
    };
    check_with_consent(&list(""), &list(r#", "minItems": 1"#));
    check_with_consent(
        r#"{"type": "object", "additionalProperties": {"type": "null"}}"#,
        concat!(
            r#"{"type": "array", "items": {"type": "object", "properties": {"key": {"type": "string"}, "#,
            r#""value": {"type": "null"}}, "required": ["key", "value"], "additionalProperties": false}}"#,
        ),
    );
}

//! Schemas as people really type and paste them.

use katachi_schema::{Language, Target, Utf16Offsets, fix};
use serde_json::{Value, json};

use crate::{check_invariants, refusals, report};

const CLEAN: &str = r#"{"type": "object", "properties": {"題": {"enum": ["“a”, b", "it's", null]}}, "additionalProperties": false}"#;

/// The cause is the only thing named, and its fix gives the clean schema.
#[track_caller]
fn check(source: &str, rule: &str) {
    assert_eq!(Vec::from_iter(check_invariants(source).findings.iter().map(|it| &it.rule)), [rule]);
    let fixed: Value = serde_json::from_str(&fix(source, Target::OutputFormat, false)).unwrap();
    assert_eq!(fixed, serde_json::from_str::<Value>(CLEAN).unwrap());
}

#[test]
fn a_byte_order_mark_and_line_endings_change_nothing() {
    assert_eq!(
        report(&format!("\u{feff}{}\r\n", CLEAN.replace(", \"p", ",\r\n\"p"))),
        report(CLEAN)
    );
}

#[test]
fn comments_trailing_commas_and_fences_are_read_past() {
    let commented = format!("// 要約\n{}", CLEAN.replace("null]", "null, /* last */ ]"));
    for source in [commented, format!("```json\n{CLEAN}\n```\n")] {
        check(&source, "json-extension");
        assert_eq!(report(&source).lowered, report(CLEAN).lowered);
    }
}

#[test]
fn valid_json_is_read_as_any_parser_would() {
    let source =
        r#"{"description": "a\": “b”, // c # d \ud83d\ude00\\", "default": [-0.5e1, "'", {}]}"#;
    assert_eq!(katachi_schema::parse(source), Ok(serde_json::from_str(source).unwrap()));
}

#[test]
fn python_is_named() {
    let source = r#"{'type': 'object', 'properties': {'題': {'enum': ['“a”, b', 'it\'s', None]}}, 'additionalProperties': False}"#;
    check(source, "python-literal");
    assert!(report(source).findings[0].message.get(Language::Ja).contains("Python"));
}

#[test]
fn a_japanese_keyboard_is_named() {
    check(
        &CLEAN.replacen(r#"{"type": "object", "#, "｛”type”：　“object”、", 1),
        "full-width-punctuation",
    );
    check(&CLEAN.replacen(r#""type":"#, "\"type”:", 1), "full-width-punctuation");
    check(&CLEAN.replace("false", "ｆａｌｓｅ"), "full-width-punctuation");
}

#[test]
fn wrappers_of_each_api_are_named() {
    let schema: Value = serde_json::from_str(CLEAN).unwrap();
    for wrapped in [
        json!({"name": "n", "strict": true, "schema": schema}),
        json!({"type": "json_schema", "json_schema": {"name": "n", "schema": schema}}),
        json!({"type": "function", "function": {"name": "n", "description": "d", "parameters": schema}}),
        json!({"toolSpec": {"name": "n", "inputSchema": {"json": schema}}}),
        json!({"textFormat": {"type": "json_schema", "structure": {"jsonSchema": {"schema": CLEAN}}}}),
        json!(CLEAN),
    ] {
        check(&format!("{wrapped:#}"), "wrapped-schema");
    }
}

#[test]
fn plain_slips_are_mended() {
    check(&format!("schema = {CLEAN}"), "invalid-json");
    check(&CLEAN.replacen(',', "", 1), "invalid-json");
    check(&CLEAN.replacen(',', ",,", 1), "invalid-json");
    check(&CLEAN.replacen("\"type\"", "type", 1), "invalid-json");
}

#[test]
fn nothing_is_mended_around_a_stray_quote() {
    let source = r##"{"description": "a " b", "$ref": "#/$defs/A", 'title': 'A'}"##;
    assert_eq!(fix(source, Target::OutputFormat, true), source);
}

#[test]
fn a_half_typed_schema_still_gets_findings() {
    let source = "{\"type\": \"object\", \"properties\": {\n\"a\":\n\"n\": {\"type\": \"number\", \"minimum\": 0},\n\"b\": {\"ty";
    let found = refusals(source);
    for expected in ["open-object", "invalid-json /properties", "number-bounds /properties/n"] {
        assert!(found.iter().any(|it| it == expected), "{expected} in {found:?}");
    }
}

#[test]
fn every_prefix_of_a_schema_is_an_error_and_no_panic() {
    for (end, _) in CLEAN.char_indices() {
        assert_eq!(check_invariants(&CLEAN[..end]).lowered, None);
    }
}

#[test]
fn what_is_ambiguous_is_an_error() {
    assert_eq!(refusals(r#"{"type": "string", "type": "number"}"#), ["duplicate-key"]);
    assert_eq!(refusals(r#"{"type": "string", "pattern": "\d+"}"#), ["invalid-json"]);
    assert_eq!(refusals(&format!("{CLEAN} {CLEAN}")), ["invalid-json"]);
    assert_eq!(refusals(&format!("Here it is: {CLEAN}")), ["invalid-json"]);
    assert_eq!(refusals("[1]"), ["invalid-keyword"]);
}

#[test]
fn ranges_reach_the_editor_in_utf16() {
    let source =
        r#"{"title": "é😀𠮷", "properties": {"点数😀": {"type": "number", "minimum": 0}}}"#;
    let units = Vec::from_iter(source.encode_utf16());
    let offsets = Utf16Offsets::new(source);
    let bound = report(source).findings.into_iter().find(|it| it.rule == "number-bounds").unwrap();
    assert_eq!(String::from_utf16(&units[offsets.range(&bound.range)]).unwrap(), "\"minimum\"");
    for (byte, _) in source.char_indices() {
        assert_eq!(offsets.offset(byte), source[..byte].encode_utf16().count());
    }
}

use katachi_schema::{CheckedSchema, Severity, Target, lint, parse};
use serde_json::{Value, json};

use crate::{check_invariants, holding, refusals, report, validators};

#[track_caller]
fn check(authored: Value, expected: Value) {
    let report = check_invariants(&holding(authored).to_string());
    let lowered = report.lowered.unwrap_or_else(|| panic!("{:#?}", report.findings));
    assert_eq!(lowered["properties"]["x"], expected);
}

#[track_caller]
fn check_error(authored: Value, expected: &str) {
    let errors =
        CheckedSchema::new(&holding(authored).to_string(), Target::OutputFormat).unwrap_err();
    let errors =
        Vec::from_iter(errors.iter().map(|error| format!("{} {}", error.rule, error.pointer)));
    assert_eq!(errors, [expected]);
}

fn closed(properties: Value, required: Value) -> Value {
    json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false})
}

#[test]
fn only_a_pattern_that_a_task_can_match_is_said_to_be_checked() {
    for (pattern, is_checked) in [("^(?!-)a", false), (r"(a)\1", false), (r"\ba", true)] {
        let source = holding(json!({"type": "string", "pattern": pattern})).to_string();
        let findings = report(&source).findings;
        let finding = findings.iter().find(|it| it.rule == "unsupported-pattern").unwrap();
        assert_eq!(finding.message.en.contains("is checked on the reply"), is_checked, "{pattern}");
    }
}

#[test]
fn a_plain_schema_of_texts_gets_two_quiet_warnings() {
    let text = |length| json!({"type": "string", "description": "要約", "maxLength": length});
    let schema = closed(
        json!({"ja": text(200), "en": text(400), "detail": text(900)}),
        json!(["ja", "en", "detail"]),
    );
    let report = report(&schema.to_string());
    assert!(report.accepted);
    assert_eq!(
        Vec::from_iter(report.findings.iter().map(|it| &it.rule)),
        ["hollow-text", "string-length"]
    );
    assert_eq!(
        report.lowered.unwrap()["properties"]["en"],
        json!({"type": "string", "description": "要約 (maxLength: 400)"})
    );
    let checked = &report.checked_afterwards[1];
    assert_eq!(
        (&*checked.pointer, &*checked.keyword, &checked.value),
        ("/properties/en", "maxLength", &json!(400))
    );
}

#[test]
fn a_text_that_may_be_empty_gets_no_hint_and_no_warning() {
    let report = report(&holding(json!({"type": "string", "minLength": 0})).to_string());
    assert_eq!((report.findings, report.checked_afterwards), (vec![], vec![]));
    assert_eq!(report.lowered, Some(holding(json!({"type": "string"}))));
}

#[test]
fn what_bedrock_enforces_stays_and_the_rest_is_hinted() {
    check(
        json!({"type": "array", "minItems": 3, "maxItems": 8, "items": {"type": "string", "pattern": "^[a-z]{2,9}$"}}),
        json!({"type": "array", "description": "(minItems: 3, maxItems: 8)", "minItems": 1,
               "items": {"type": "string", "pattern": "^[a-z]{2,9}$"}}),
    );
    check(
        json!({"type": "string", "pattern": "^.{1,500}$", "format": "email", "x-order": 1}),
        json!({"type": "string", "format": "email", "description": "(pattern: \"^.{1,500}$\")"}),
    );
    let lookalike = json!({"type": "string", "pattern": r"^[(?=]\\1\{500}$"});
    check(lookalike.clone(), lookalike);
    check(
        json!({"type": "integer", "format": "uint32", "maximum": 9007199254740991_u64}),
        json!({"type": "integer"}),
    );
}

#[test]
fn a_small_range_of_integers_becomes_an_enum() {
    check(
        json!({"enum": [0, 0.5, 1], "exclusiveMinimum": 0}),
        json!({"enum": [0.5, 1], "description": "(exclusiveMinimum: 0)"}),
    );
    let stepped = json!({"type": "integer", "exclusiveMinimum": 0, "maximum": 20, "multipleOf": 5});
    let hint = "(exclusiveMinimum: 0, maximum: 20, multipleOf: 5)";
    check(
        stepped.clone(),
        json!({"type": "integer", "enum": [5, 10, 15, 20], "description": hint}),
    );
    assert_eq!(report(&holding(stepped).to_string()).checked_afterwards, []);
    check(
        json!({"type": "integer", "minimum": 0, "maximum": 100}),
        json!({"type": "integer", "description": "(minimum: 0, maximum: 100)"}),
    );
}

#[test]
fn all_of_merges_properties_in_order_of_first_mention() {
    let schema = json!({
        "allOf": [{"$ref": "#/definitions/Base"}, {"properties": {"a": {"type": "number"}, "z": {"maxLength": 5}}, "required": ["a"]}],
        "definitions": {"Base": {"type": "object", "properties": {"z": {"type": "string"}}, "required": ["z"]}},
    });
    let properties =
        json!({"z": {"type": "string", "description": "(maxLength: 5)"}, "a": {"type": "number"}});
    let lowered = check_invariants(&schema.to_string()).lowered.unwrap();
    assert_eq!(lowered.to_string(), closed(properties, json!(["z", "a"])).to_string());
}

#[test]
fn keywords_beside_a_union_move_into_its_branches() {
    check(
        json!({"description": "d", "maxLength": 9, "oneOf": [{"type": "string"}, {"type": "null"}, false]}),
        json!({"description": "d", "anyOf": [{"type": "string", "description": "(maxLength: 9)"}, {"type": "null"}]}),
    );
    let text = json!({"type": "string"});
    check(json!({"anyOf": [{"not": {}}, text]}), json!({"anyOf": [text]}));
    check(
        json!({"properties": {"id": text}, "required": ["id"], "anyOf": [{"properties": {"a": text}}, {"properties": {"b": text}}]}),
        json!({"anyOf": [closed(json!({"id": text, "a": text}), json!(["id"])), closed(json!({"id": text, "b": text}), json!(["id"]))]}),
    );
}

#[test]
fn branches_that_only_restrict_an_object_are_checked_afterwards() {
    let properties = json!({"a": {"type": "string"}, "b": {"type": "string"}});
    let schema = json!({"type": "object", "properties": properties, "anyOf": [{"required": ["a"]}, {"required": ["b"]}]});
    let report = check_invariants(&schema.to_string());
    assert_eq!(report.lowered.unwrap()["properties"], properties);
    assert_eq!(
        (report.budgets.optional.used, &*report.checked_afterwards[0].keyword),
        (2, "anyOf")
    );
}

#[test]
fn a_property_that_only_a_condition_declares_can_be_written() {
    let schema = json!({
        "type": "object", "properties": {"ok": {"type": "boolean"}}, "required": ["ok"],
        "if": {"properties": {"ok": {"const": false}}},
        "then": {"properties": {"why": {"type": "string"}}, "required": ["why"]},
    });
    let fixed = katachi_schema::fix(&schema.to_string(), Target::OutputFormat, false);
    let (authored, lowered) = validators(&fixed);
    let reply = json!({"ok": false, "why": "too short"});
    assert!(authored.is_valid(&reply) && lowered.is_valid(&reply));
}

#[test]
fn listed_values_lose_their_type_list_and_their_containers() {
    check(
        json!({"type": ["string", "null"], "enum": ["a", 1, null]}),
        json!({"enum": ["a", null]}),
    );
    let (_, lowered) =
        validators(&holding(json!({"enum": [{"w": 1}, [2, 3], "none"]})).to_string());
    for (value, valid) in [
        (json!({"w": 1}), true),
        (json!([2, 3]), true),
        (json!("none"), true),
        (json!({"w": 2}), false),
    ] {
        assert_eq!(lowered.is_valid(&json!({"x": value})), valid, "{value}");
    }
}

#[test]
fn a_bare_reference_stays_and_counts_once_for_each_use() {
    let mut schema =
        closed(json!({"a": {"$ref": "#/$defs/P"}, "b": {"$ref": "#/$defs/P"}}), json!(["a"]));
    schema["$defs"] = json!({"P": closed(json!({"n": {"type": ["number", "null"]}}), json!([]))});
    let expected = schema.clone();
    schema["$defs"]["Unused"] = json!({"type": "array", "items": {"$ref": "#/$defs/Unused"}});
    let report = check_invariants(&schema.to_string());
    assert_eq!(report.lowered, Some(expected));
    assert_eq!((report.budgets.unions.used, report.budgets.optional.used), (2, 3));
    assert_eq!(refusals(&schema.to_string()), ["recursive-ref /$defs/Unused/items"]);
}

#[test]
fn each_budget_holds_exactly_its_limit() {
    for (count, kind, required, accepted) in [
        (16, json!(["string", "null"]), true, true),
        (17, json!(["string", "null"]), true, false),
        (12, json!("string"), false, true),
        (13, json!("string"), false, false),
    ] {
        let names = Vec::from_iter((0..count).map(|index| format!("p{index}")));
        let properties = names.iter().map(|name| (name, json!({"type": kind}))).collect();
        let schema = closed(properties, json!(if required { &names[..] } else { &[] }));
        assert_eq!(report(&schema.to_string()).accepted, accepted, "{count} of {kind}");
    }
}

#[test]
fn only_the_references_on_a_cycle_are_blamed() {
    let link = |name: &str| holding(json!({"$ref": format!("#/$defs/{name}")}));
    let mut schema = link("A");
    schema["$defs"] = json!({"A": link("B"), "B": link("C"), "C": link("B")});
    let source = schema.to_string();
    assert_eq!(
        refusals(&source),
        ["recursive-ref /$defs/B/properties/x", "recursive-ref /$defs/C/properties/x"]
    );
    assert_eq!(report(&source).lowered, None);
    assert_eq!(parse(&source), Ok(schema));
}

#[test]
fn nothing_that_was_asked_for_is_dropped() {
    let text = json!({"type": "string"});
    check_error(json!({"type": "object"}), "map /properties/x");
    check_error(
        json!({"properties": {"a": text}, "additionalProperties": text}),
        "map /properties/x",
    );
    check_error(json!({"type": "array"}), "free-form-value /properties/x");
    check_error(json!(true), "free-form-value /properties/x");
    check_error(
        json!({"properties": {"a": text}, "required": ["b"]}),
        "undeclared-required /properties/x",
    );
    check_error(json!({"allOf": [text, {"type": "number"}]}), "unsatisfiable /properties/x");
    check_error(
        json!({"allOf": [closed(json!({"a": text}), json!([])), {"properties": {"b": text}, "required": ["b"]}]}),
        "unsatisfiable /properties/x/allOf/1/properties/b",
    );
}

#[test]
fn older_drafts_are_enforced_as_their_authors_meant() {
    let source = json!({
        "$schema": "http://json-schema.org/draft-04/schema#", "id": "http://example.com/root.json",
        "type": "object", "required": [],
        "properties": {
            "above": {"type": "number", "minimum": 0, "exclusiveMinimum": true},
            "pair": {"type": "array", "items": [{"id": "#名前", "type": "string"}, {"type": "number"}], "additionalItems": false},
            "first": {"$ref": "http://example.com/root.json#/properties/pair/items/0", "maxLength": 1},
            "named": {"$ref": "#名前"},
        },
        "dependencies": {"named": ["first"]},
    });
    check_invariants(&source.to_string());
    let (authored, lowered) = validators(&source.to_string());
    let good = json!({"above": 0.5, "pair": ["a", 1], "first": "a", "named": "n"});
    assert!(authored.is_valid(&good) && lowered.is_valid(&good));
    for bad in [
        json!({"above": 0}),
        json!({"pair": [1, "a"]}),
        json!({"pair": ["a", 1, 2]}),
        json!({"first": "ab"}),
        json!({"named": "n"}),
    ] {
        assert!(lowered.is_valid(&bad) && !authored.is_valid(&bad), "{bad}");
    }
}

#[test]
fn only_a_tool_has_rules_on_its_root() {
    let japanese = closed(json!({"要約": holding(json!({"type": "null"}))}), json!([])).to_string();
    for source in [&japanese, r#"{"type": "string"}"#] {
        assert!(lint(source, Target::OutputFormat).accepted);
        assert_eq!(lint(source, Target::Tool).findings[0].severity, Severity::Error);
    }
    assert!(
        lint(&holding(serde_json::from_str(&japanese).unwrap()).to_string(), Target::Tool).accepted
    );
}

#[test]
fn prompt_mode_refuses_only_what_cannot_be_validated() {
    let rule = |source: &str| parse(source).map_err(|errors| errors[0].rule.clone()).err();
    assert_eq!(rule(r#"{"type": "object", "additionalProperties": {"minimum": 1}}"#), None);
    assert_eq!(rule(r##"{"not": {"$ref": "#/$defs/Gone"}}"##).unwrap(), "dangling-ref");
    assert_eq!(rule(r#"{"$ref": "file:///schema.json"}"#).unwrap(), "external-ref");
    assert_eq!(rule(r##"{"anyOf": [{"$ref": "#"}]}"##).unwrap(), "endless-ref");
    assert_eq!(rule(r#"{"pattern": "(a"}"#).unwrap(), "invalid-keyword");
}

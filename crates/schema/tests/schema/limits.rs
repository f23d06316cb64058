//! Each of these would overflow the stack or run for years if its limit were missing.

use katachi_schema::{MAX_BYTES, MAX_FINDINGS_PER_RULE, parse};
use serde_json::{Map, Value, json};

use crate::{check_invariants, holding, refusals, report};

/// Definitions that each lead to the next through `link`, and a last one.
fn chain(length: usize, link: impl Fn(Value) -> Value, last: Value) -> String {
    let reference = |index| json!({"$ref": format!("#/$defs/d{index}")});
    let mut definitions =
        Map::from_iter((0..length).map(|index| (format!("d{index}"), link(reference(index + 1)))));
    definitions.insert(format!("d{length}"), last);
    json!({"$ref": "#/$defs/d0", "$defs": definitions}).to_string()
}

#[track_caller]
fn check_refused_in_every_mode(source: &str, rule: &str) {
    assert_eq!(refusals(source), [rule]);
    assert_eq!(parse(source).unwrap_err()[0].rule, rule);
}

#[test]
fn chains_of_references_are_counted_and_not_expanded() {
    let text = || json!({"type": "string"});
    let doubling = chain(60, |next| json!({"properties": {"a": next, "b": next}}), text());
    let doubling_on_a_cycle =
        chain(60, |next| json!({"allOf": [next, next]}), holding(json!({"$ref": "#/$defs/d0"})));
    for source in [doubling, doubling_on_a_cycle, chain(10_000, |next| next, text())] {
        check_refused_in_every_mode(&source, "reference-blow-up");
    }
}

#[test]
fn size_and_depth_have_limits() {
    check_refused_in_every_mode(&r#"{"items":"#.repeat(10_000), "too-large");
    check_refused_in_every_mode(&" ".repeat(MAX_BYTES + 1), "too-large");
    check_refused_in_every_mode(&format!(r#"{{"{}": 1}}"#, "k".repeat(2000)), "too-large");
}

#[test]
fn whatever_lowers_near_the_depth_limit_can_be_read_again() {
    let described = |mut next: Value| {
        next["description"] = "inlined".into();
        holding(next)
    };
    let last = json!({"const": {"a": {"b": [[1, {"c": 2}]]}}});
    let lowered = (20..40).filter(|&length| {
        check_invariants(&chain(length, described, last.clone())).lowered.is_some()
    });
    assert!((1..20).contains(&lowered.count()));
}

#[test]
fn unions_that_multiply_run_out_of_fuel() {
    let union = json!({"anyOf": [{"minLength": 1}, {"maxLength": 9}]});
    let source = json!({"type": "string", "allOf": vec![union; 25]}).to_string();
    assert!(refusals(&source).contains(&"lowered-too-large".to_owned()));
}

#[test]
fn a_flood_of_findings_is_cut_off() {
    let properties = Map::from_iter(
        (0..5000).map(|index| (format!("p{index}"), json!({"type": "number", "minimum": 0}))),
    );
    let findings = report(&json!({"properties": properties}).to_string()).findings;
    assert_eq!(
        findings.iter().filter(|it| it.rule == "number-bounds").count(),
        MAX_FINDINGS_PER_RULE
    );
}

//! The linter through its public functions. One binary, so that it links once.

mod corpus;
mod fields;
mod fixes;
mod limits;
mod lowering;
mod properties;
mod reference;
mod text;

use katachi_schema::{CheckedSchema, Report, Severity, Target, fix, lint};
use serde_json::{Value, json};

fn report(source: &str) -> Report {
    lint(source, Target::OutputFormat)
}

/// The rule and pointer of each finding that is not a warning.
fn refusals(source: &str) -> Vec<String> {
    let refused =
        report(source).findings.into_iter().filter(|finding| finding.severity != Severity::Warning);
    refused
        .map(|finding| format!("{} {}", finding.rule, finding.pointer).trim_end().to_owned())
        .collect()
}

/// A closed object with one required property, `x`.
fn holding(schema: Value) -> Value {
    json!({"type": "object", "properties": {"x": schema}, "required": ["x"], "additionalProperties": false})
}

/// What must be true of any text at all.
fn check_invariants(source: &str) -> Report {
    let first = report(source);
    for finding in &first.findings {
        assert!(source.get(finding.range.clone()).is_some(), "{finding:?} in {source}");
        if let Some(fix) = &finding.fix {
            assert_ne!(katachi_schema::apply(source, &fix.edits), source, "{finding:?}");
        }
    }
    if let Some(lowered) = &first.lowered {
        let second = report(&lowered.to_string());
        assert!(second.accepted, "{source}\nlowers to {lowered}\n{:#?}", second.findings);
        assert_eq!(second.lowered.map(|it| it.to_string()), Some(lowered.to_string()), "{source}");
        assert_eq!(second.budgets, first.budgets, "{source}");
        assert_eq!(second.checked_afterwards, [], "{source}");
    }
    for include_unsafe in [false, true] {
        let fixed = fix(source, Target::OutputFormat, include_unsafe);
        assert_eq!(fix(&fixed, Target::OutputFormat, include_unsafe), fixed, "{source}");
        if !include_unsafe && first.lowered.is_some() {
            assert!(
                serde_json::from_str::<Value>(fixed.trim_start_matches('\u{feff}')).is_ok(),
                "{fixed}"
            );
            assert!(report(&fixed).lowered.is_some(), "{source}\nbecame {fixed}");
        }
    }
    first
}

/// Validators for the authored and the lowered schema.
fn validators(source: &str) -> (jsonschema::Validator, jsonschema::Validator) {
    let checked = CheckedSchema::new(source, Target::OutputFormat).unwrap();
    let build = |schema| {
        jsonschema::validator_for(schema).unwrap_or_else(|error| panic!("{error} in {source}"))
    };
    (build(checked.authored()), build(checked.lowered()))
}

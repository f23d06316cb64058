//! Labelled cases and real-world schemas, which are kept beside the repository.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use katachi_schema::{Severity, parse};
use serde_json::Value;

use crate::{check_invariants, validators};

fn lines_of(name: &str) -> Option<Vec<Value>> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/schemas").join(name);
    let Ok(text) = std::fs::read_to_string(&path) else {
        println!("skipped: {} is absent", path.display());
        return None;
    };
    Some(text.lines().map(|line| serde_json::from_str(line).unwrap()).collect())
}

#[test]
fn every_labelled_case_gets_its_verdict() {
    for case in lines_of("cases.jsonl").unwrap_or_default() {
        let (name, source) = (&case["name"], format!("{:#}", case["schema"]));
        let report = check_invariants(&source);
        let refused =
            report.findings.iter().filter(|finding| finding.severity != Severity::Warning);
        let at: BTreeSet<_> = refused.map(|finding| finding.pointer.as_str()).collect();
        assert_eq!(report.accepted, case["bedrock"] == "accepts", "{name}");
        assert_eq!(
            at,
            case["at"].as_array().unwrap().iter().filter_map(Value::as_str).collect(),
            "{name}"
        );
        assert_eq!(report.lowered.is_some(), case["lowerable"], "{name}");
    }
}

/// Each schema that cannot be lowered counts once, under the first rule that it breaks.
#[test]
fn real_world_schemas_lower_or_say_why_not() {
    let Some(cases) = lines_of("real-world.jsonl") else { return };
    let mut outcomes: BTreeMap<&str, usize> = BTreeMap::new();
    for case in cases {
        let source = case["schema"].to_string();
        let report = check_invariants(&source);
        let breaks =
            |name| report.findings.iter().any(|finding| finding.is_error() && finding.rule == name);
        let reason =
            katachi_schema::rules().iter().map(|rule| rule.name).find(|name| breaks(*name));
        *outcomes.entry(reason.unwrap_or("lowered")).or_default() += 1;
        if reason.is_none() {
            validators(&source);
        } else if let Ok(authored) = parse(&source) {
            assert!(jsonschema::meta::is_valid(&authored), "{}", case["name"]);
        }
    }
    for (outcome, count) in outcomes {
        let label =
            if outcome == "lowered" { "Lowered".to_owned() } else { format!("`{outcome}`") };
        let row = format!("| {label} | {count} |");
        assert!(include_str!("introduction.md").contains(&row), "the introduction lacks {row}");
    }
}

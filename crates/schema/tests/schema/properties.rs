//! Seeded random schemas, replies and typing mistakes.

use katachi_schema::{Target, fix};
use proptest::collection::{btree_map, vec};
use proptest::prelude::*;
use proptest::sample::{Index, select, subsequence};
use proptest::test_runner::RngSeed;
use serde_json::{Map, Value, json};

use crate::{check_invariants, validators};

const NAMES: [&str; 3] = ["a", "minimum", "題/~"];

fn scalars() -> Vec<Value> {
    vec![json!(null), json!(true), json!(1), json!(4), json!(2.5), json!(""), json!("ab")]
}

fn reply() -> impl Strategy<Value = Value> {
    select(scalars()).prop_recursive(2, 6, 3, |inner| {
        prop_oneof![
            vec(inner.clone(), 0..3).prop_map(Value::from),
            btree_map(select(&NAMES[..]), inner, 0..3).prop_map(Value::from_iter),
        ]
    })
}

fn schema() -> impl Strategy<Value = Value> {
    let leaf = select(vec![
        json!({"type": "string"}),
        json!({"type": "string", "maxLength": 1, "description": "短く"}),
        json!({"type": "string", "pattern": "^a"}),
        json!({"type": ["string", "null"], "enum": ["ab", null]}),
        json!({"type": ["number", "null"], "minimum": 2}),
        json!({"type": "integer", "minimum": 0, "maximum": 3}),
        json!({"type": "boolean", "nullable": true}),
        json!({"enum": [1, "ab", [1], {"a": 1}]}),
        json!({"$ref": "#/$defs/d"}),
        json!({"$ref": "#/$defs/d", "minLength": 1}),
        json!({"not": {"const": 1}}),
        json!(false),
    ]);
    let tree = leaf.prop_recursive(3, 12, 3, |inner| {
        let object = (btree_map(select(&NAMES[..]), inner.clone(), 1..3), subsequence(&[0, 1][..], 0..=2), any::<bool>());
        let object = object.prop_map(|(properties, required, closed)| {
            let required = Vec::from_iter(required.iter().filter_map(|&index| properties.keys().nth(index)));
            json!({"type": "object", "properties": properties, "required": required, "additionalProperties": !closed})
        });
        let combinator = (select(&["anyOf", "oneOf", "allOf"][..]), vec(inner.clone(), 1..3));
        let combinator = combinator.prop_map(|(keyword, branches)| json!({keyword: branches}));
        prop_oneof![
            3 => object.clone(),
            2 => combinator.clone(),
            1 => (object, combinator).prop_map(|(object, combinator)| joined(object, combinator)),
            1 => inner.clone().prop_map(|items| json!({"type": "array", "items": items})),
            1 => vec(inner, 1..3).prop_map(|positions| json!({"type": "array", "prefixItems": positions})),
        ]
    });
    let definition =
        select(vec![json!({"type": "string"}), json!({"properties": {"a": {"type": "number"}}})]);
    (tree, definition)
        .prop_map(|(root, definition)| joined(root, json!({"$defs": {"d": definition}})))
}

fn joined(first: Value, second: Value) -> Value {
    Map::from_iter(
        [first, second]
            .iter()
            .filter_map(Value::as_object)
            .flatten()
            .map(|(k, v)| (k.clone(), v.clone())),
    )
    .into()
}

/// The checks on the reply, less unions, since a fix may prove that `oneOf` is `anyOf`.
fn still_checked(source: &str) -> Vec<String> {
    let keywords =
        crate::report(source).checked_afterwards.into_iter().map(|constraint| constraint.keyword);
    keywords.filter(|keyword| !keyword.ends_with("Of")).collect()
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 400,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn lowering_enforces_all_that_it_does_not_leave_to_be_checked(schema in schema(), replies in vec(reply(), 30)) {
        let source = schema.to_string();
        let report = check_invariants(&source);
        if report.lowered.is_some() {
            let (authored, lowered) = validators(&source);
            let fixed = fix(&source, Target::OutputFormat, false);
            let (fixed_authored, fixed_lowered) = validators(&fixed);
            prop_assert_eq!(still_checked(&fixed), still_checked(&source), "{}", source);
            for reply in &replies {
                prop_assert_eq!(fixed_lowered.is_valid(reply), lowered.is_valid(reply), "{} for {}", reply, source);
                if lowered.is_valid(reply) && report.checked_afterwards.is_empty() {
                    prop_assert!(authored.is_valid(reply) && fixed_authored.is_valid(reply), "{reply} for {source}");
                }
            }
        }
    }

    #[test]
    fn mistyped_text_never_panics_or_passes_for_json(
        schema in schema(),
        mistakes in vec((any::<Index>(), 0..4_usize, select(Vec::from_iter("{}[],:\"'“”｛｝：、　\\/*#`\nT😀".chars()))), 1..5),
    ) {
        let mut text = Vec::from_iter(schema.to_string().chars());
        for (place, deleted, typed) in mistakes {
            let start = place.index(text.len());
            text.splice(start..text.len().min(start + deleted), [typed]);
        }
        let source = String::from_iter(text);
        prop_assert!(!check_invariants(&source).accepted || serde_json::from_str::<Value>(&source).is_ok());
    }
}

use katachi_api::*;
use katachi_task::compare::{Case, compare};
use serde_json::{Value, json};

use crate::case;

fn repeated(count: usize, baseline: Value, candidate: Value) -> Vec<Case> {
    (0..count)
        .map(|_| case([Ok(baseline.clone()), Ok(baseline.clone()), Ok(candidate.clone())]))
        .collect()
}

fn distance(baseline: Value, candidate: Value) -> f64 {
    let compared = compare(
        &repeated(2, json!({ "x": baseline }), json!({ "x": candidate })),
        Votes::default(),
    );
    compared
        .measures
        .iter()
        .find(|measure| measure.kind == MeasureKind::Distance)
        .unwrap()
        .candidate
}

#[test]
fn each_type_has_a_distance_that_suits_it() {
    assert_eq!(distance(json!("ＡＷＳ を使う"), json!("aws を使う")), 0.0);
    // 暗号, 号化 and the final 化, against 暗号, 号鍵 and 鍵.
    assert!((distance(json!("暗号化"), json!("暗号鍵")) - 2.0 / 3.0).abs() < 1e-12);
    assert_eq!(distance(json!(["Rust", "AWS", "S3"]), json!(["aws", "rust", "SQL"])), 0.5);
    assert_eq!(distance(json!([]), json!([])), 0.0);
    assert_eq!(distance(json!(true), json!(null)), 1.0);
}

#[test]
fn a_list_stays_close_when_a_member_outgrows_a_label() {
    let labels = json!(["Builds are faster", "The console moved from webpack to Vite"]);
    let longer = json!(["Builds are faster", "The console moved from webpack to Vite 5.2"]);
    assert!(distance(labels.clone(), longer.clone()) < 0.1);
    assert!(distance(longer.clone(), labels) < 0.1);
    assert_eq!(distance(json!([]), longer), 1.0);
}

#[test]
fn a_score_is_measured_against_the_range_of_its_field() {
    let scores = [[1, 1, 2], [5, 5, 5]]
        .map(|arms| case(arms.map(|score| Ok(json!({ "clarity": { "score": score } })))));
    let measure = compare(&scores, Votes::default()).measures.pop().unwrap();
    assert_eq!((measure.field.as_deref(), measure.candidate), (Some("clarity.score"), 0.125));
}

#[test]
fn difference_alone_is_never_better() {
    let compared = compare(
        &repeated(100, json!({ "a": "short" }), json!({ "a": "A far longer text", "b": 1 })),
        Votes::default(),
    );
    assert_eq!(
        (compared.verdict, compared.unmatched_fields),
        (Verdict::Different, vec!["b".to_owned()])
    );
    assert_eq!(compared.changed_most.len(), 10);
}

#[test]
fn a_sample_too_small_to_tell_says_what_size_would_do() {
    let same = |count| {
        compare(&repeated(count, json!({ "a": "x" }), json!({ "a": "x" })), Votes::default())
    };
    for count in [0, 1, 2, 10] {
        let small = same(count);
        assert_eq!(small.verdict, Verdict::Inconclusive, "{count}");
        assert_eq!(
            same(small.articles_needed.unwrap() as usize).verdict,
            Verdict::WithinNoise,
            "{count}"
        );
    }
}

#[test]
fn tags_are_scored_against_the_reference() {
    let mut cases =
        repeated(50, json!({ "tags": ["rust", "go"] }), json!({ "tags": ["Rust", "AWS", "S3"] }));
    cases
        .iter_mut()
        .for_each(|case| case.reference = Some(json!({ "tags": ["rust", "aws", "s3", "iam"] })));
    let compared = compare(&cases, Votes::default());
    let of = |arm: usize| {
        compared.arms[arm].reference.iter().map(|r| (r.precision, r.recall)).collect::<Vec<_>>()
    };
    assert_eq!((of(0), of(2)), (vec![(Some(0.5), Some(0.25))], vec![(Some(1.0), Some(0.75))]));
    assert_eq!(compared.verdict, Verdict::Better);
}

#[test]
fn votes_decide_only_when_their_interval_does() {
    let cases = repeated(100, json!({ "a": "one" }), json!({ "a": "two" }));
    let verdict =
        |baseline, candidate| compare(&cases, Votes { baseline, candidate, ties: 9 }).verdict;
    assert_eq!(
        [verdict(3, 7), verdict(5, 35), verdict(35, 5)],
        [Verdict::Different, Verdict::Better, Verdict::Worse]
    );
}

#[test]
fn saying_nothing_does_not_look_cheap() {
    let said = || Ok(json!({ "a": "text" }));
    let cases: Vec<_> = (0..90)
        .map(|n| case([said(), said(), if n % 3 == 0 { said() } else { Err(Cause::Hollow) }]))
        .collect();
    let arms = compare(&cases, Votes::default()).arms;
    assert_eq!(
        arms[2].cost_per_usable_usd,
        arms[0].cost_per_usable_usd.map(|cost| cost.times(3, 1))
    );
}

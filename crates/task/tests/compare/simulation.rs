//! Whole experiments on a simulated model. `KATACHI_SIMULATION_SEED` picks other dice, and
//! `--nocapture` shows the counts.

use katachi_api::{Cause, Verdict, Votes};
use katachi_task::compare::{Case, compare};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};

use crate::case;

/// How often a model's reply is unusable, and how.
type Failing = (f64, Cause);

fn dice() -> StdRng {
    StdRng::seed_from_u64(
        std::env::var("KATACHI_SIMULATION_SEED").map_or(1, |seed| seed.parse().unwrap()),
    )
}

/// A reply that strays from the article's usual one by `noise`.
fn reply(dice: &mut StdRng, noise: f64) -> Value {
    let mut text = |usual: [&'static str; 3], other: [&'static str; 3]| {
        usual
            .map(|word| if dice.random_bool(noise) { other[dice.random_range(0..3)] } else { word })
    };
    json!({
        "summary_ja": text(["鍵を", "毎月", "回す"], ["暗号", "安全", "更新"]).concat(),
        "summary_en": text(["keys ", "we ", "turn"], ["safe ", "old ", "new "]).concat(),
        "tags": text(["aws", "kms", "iam"], ["s3", "go", "sql"]),
        "score": if dice.random_bool(noise) { dice.random_range(1..=5) } else { 3 },
    })
}

/// Articles differ in how hard and how noisy they are, and replies follow that in every arm.
fn experiment(
    dice: &mut StdRng,
    articles: usize,
    noise: f64,
    baseline: Failing,
    candidate: Failing,
) -> Vec<Case> {
    let article = |_| {
        let (noise, hardness) = (noise * dice.random_range(0.0..2.0), dice.random_range(0.5..1.5));
        let mut case = case([baseline, baseline, candidate].map(|(rate, cause)| {
            if dice.random_bool(rate * hardness) { Err(cause) } else { Ok(reply(dice, noise)) }
        }));
        case.trials.iter_mut().for_each(|trial| trial.flagged = dice.random_bool(noise / 4.0));
        case.reference = dice
            .random_bool(0.5)
            .then(|| json!({ "tags": ["aws", "kms"], "summary_ja": "鍵を回す" }));
        case
    };
    (0..articles).map(article).collect()
}

#[test]
fn the_same_version_is_seldom_called_anything_but_the_same() {
    let mut dice = dice();
    let false_verdict = |number: &usize| {
        let articles = [8, 30, 100][number % 3];
        let noise = [0.01, 0.1, 0.3, 0.5][number % 4];
        let failing = ([0.0, 0.01, 0.05, 0.25, 0.6][number % 5], Cause::Invalid);
        let cases = experiment(&mut dice, articles, noise, failing, failing);
        let candidate = (0..articles).filter(|_| dice.random_bool(0.5)).count() as u64;
        let votes = Votes { baseline: articles as u64 - candidate, candidate, ties: 0 };
        !matches!(compare(&cases, votes).verdict, Verdict::WithinNoise | Verdict::Inconclusive)
    };
    let false_verdicts = (0..1000).filter(false_verdict).count();
    println!("the same version: {false_verdicts} false verdicts in 1000");
    assert!(false_verdicts <= 70);
}

fn assert_seen_with_100_articles(baseline: Failing, candidate: Failing, expected: Verdict) {
    let mut dice = dice();
    let is_seen = |_: &usize| {
        compare(&experiment(&mut dice, 100, 0.3, baseline, candidate), Votes::default()).verdict
            == expected
    };
    let seen = (0..200).filter(is_seen).count();
    println!("{baseline:?} against {candidate:?}: {expected} in {seen} of 200");
    assert!(seen >= 190);
}

#[test]
fn hollow_two_times_in_three_is_worse() {
    assert_seen_with_100_articles((0.0, Cause::Hollow), (2.0 / 3.0, Cause::Hollow), Verdict::Worse);
}

#[test]
fn from_a_quarter_invalid_to_none_is_better() {
    assert_seen_with_100_articles((0.25, Cause::Invalid), (0.0, Cause::Invalid), Verdict::Better);
}

//! Each arm's own figures.

use katachi_api::{Arm, ArmFigures, Cause, Money, ReferenceScore};

use super::distance::words;
use super::fields::Field;
use super::{Case, Trial};

pub(super) fn figures(cases: &[Case], fields: &[Field]) -> Vec<ArmFigures> {
    let of_arm = |(index, &arm): (usize, &Arm)| {
        let trials: Vec<&Trial> = cases.iter().map(|case| &case.trials[index]).collect();
        let usable =
            || trials.iter().filter_map(|trial| Some((trial.output.as_ref().ok()?, trial.flagged)));
        let each = |figure: &dyn Fn(&Trial) -> f64| {
            mean(trials.iter().map(|trial| figure(trial))).unwrap_or(0.0)
        };
        let failing = |cause| each(&|trial| f64::from(trial.output == Err(cause)));
        let spent: Money = trials.iter().map(|trial| trial.cost).sum();
        let mut millis: Vec<_> = trials.iter().filter_map(|trial| trial.millis).collect();
        millis.sort_unstable();
        ArmFigures {
            arm,
            usable: each(&|trial| f64::from(trial.output.is_ok())),
            invalid: failing(Cause::Invalid),
            hollow: failing(Cause::Hollow),
            truncated: failing(Cause::Truncated),
            refused: failing(Cause::Refused),
            flagged: mean(usable().map(|(_, flagged)| f64::from(flagged))),
            characters: mean(usable().map(|(output, _)| words(output).chars().count() as f64)),
            input_tokens: each(&|trial| trial.usage.all_input() as f64),
            output_tokens: each(&|trial| trial.usage.output as f64),
            median_seconds: millis.get(millis.len() / 2).map(|&middle| middle as f64 / 1000.0),
            cost_per_usable_usd: usable().next().map(|_| spent.times(1, usable().count() as u64)),
            reference: fields.iter().filter_map(|field| reference_score(field, index)).collect(),
        }
    };
    Arm::ALL.iter().enumerate().map(of_arm).collect()
}

fn reference_score(field: &Field, arm: usize) -> Option<ReferenceScore> {
    let scores = || field.scores.iter().filter_map(|arms| arms[arm].as_ref());
    let of_lists = || scores().filter_map(|score| score.precision_and_recall);
    Some(ReferenceScore {
        field: field.path.clone(),
        score: mean(scores().map(|score| score.score))?,
        precision: mean(of_lists().map(|(precision, _)| precision)),
        recall: mean(of_lists().map(|(_, recall)| recall)),
    })
}

fn mean(values: impl Iterator<Item = f64>) -> Option<f64> {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    (count > 0.0).then(|| sum / count)
}

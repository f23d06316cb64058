//! The three arms side by side.

use katachi_api::{ArmFigures, ReferenceScore};
use leptos::prelude::*;

use super::{arm, percent};
use crate::ui::{self, Column, count};

type Figure = fn(&ArmFigures) -> Option<String>;

pub fn table(arms: &[ArmFigures]) -> AnyView {
    let figures: [(&str, Figure); 11] = [
        (t!(experiments.rows.usable), |arm| Some(percent(arm.usable))),
        (t!(runs.causes.invalid), |arm| Some(percent(arm.invalid))),
        (t!(runs.causes.hollow), |arm| Some(percent(arm.hollow))),
        (t!(runs.causes.truncated), |arm| Some(percent(arm.truncated))),
        (t!(runs.causes.refused), |arm| Some(percent(arm.refused))),
        (t!(experiments.rows.flagged), |arm| arm.flagged.map(percent)),
        (t!(experiments.rows.characters), |arm| arm.characters.map(whole)),
        (t!(experiments.rows.input_tokens), |arm| Some(whole(arm.input_tokens))),
        (t!(experiments.rows.output_tokens), |arm| Some(whole(arm.output_tokens))),
        (t!(experiments.rows.latency), |arm| {
            arm.median_seconds.map(|seconds| format!("{} ms", whole(seconds * 1000.0)))
        }),
        (t!(experiments.rows.per_usable), |arm| {
            arm.cost_per_usable_usd.map(|cost| cost.to_string())
        }),
    ];
    let mut rows: Vec<_> =
        figures.into_iter().map(|(name, figure)| row(name.into(), arms, &figure)).collect();

    let scored =
        arms.iter().max_by_key(|arm| arm.reference.len()).map_or(&[][..], |arm| &arm.reference);
    for ReferenceScore { field, precision, .. } in scored {
        let mut add = |name: &str, part: fn(&ReferenceScore) -> Option<f64>| {
            let figure = |arm: &ArmFigures| {
                arm.reference.iter().find(|score| score.field == *field).and_then(part).map(percent)
            };
            rows.push(row(format!("{name} · {field}"), arms, &figure));
        };
        add(t!(experiments.reference), |score| Some(score.score));
        if precision.is_some() {
            add(t!(experiments.rows.precision), |score| score.precision);
            add(t!(experiments.rows.recall), |score| score.recall);
        }
    }
    let mut columns = vec![Column::Main(t!(experiments.measure))];
    columns.extend(arms.iter().map(|figures| Column::Number(arm(figures.arm))));
    ui::table(t!(experiments.first_attempts), &columns, rows)
}

fn row(
    name: String,
    arms: &[ArmFigures],
    figure: &dyn Fn(&ArmFigures) -> Option<String>,
) -> Vec<AnyView> {
    let figures = arms.iter().map(|arm| figure(arm).unwrap_or_else(|| "—".into()));
    [name].into_iter().chain(figures).map(IntoAny::into_any).collect()
}

fn whole(figure: f64) -> String {
    count(figure.round() as u64)
}

//! Each measure's difference, drawn against its noise floor.

use katachi_api::{Measure, MeasureKind};
use leptos::prelude::*;

use super::{percent, verdict};
use crate::ui::{self, Column, Tone};

pub fn measures(measures: Vec<Measure>) -> AnyView {
    let columns = [
        Column::Text(t!(experiments.measure)),
        Column::Number(t!(experiments.arms.baseline)),
        Column::Number(t!(experiments.arms.candidate)),
        Column::Main(t!(experiments.scale)),
        Column::Number(t!(experiments.difference)),
        Column::Text(t!(experiments.verdict)),
    ];
    let table =
        ui::table(t!(experiments.differences), &columns, measures.into_iter().map(row).collect());
    ui::group("measures", vec![table])
}

fn row(measure: Measure) -> Vec<AnyView> {
    let kind = match measure.kind {
        MeasureKind::Usable => t!(experiments.rows.usable),
        MeasureKind::Flagged => t!(experiments.rows.flagged),
        MeasureKind::Distance => t!(experiments.distance),
        MeasureKind::Reference => t!(experiments.reference),
    };
    let points = |difference: f64| format!("{:+}", (difference * 100.0).round() as i64);
    let (tone, finding) =
        measure.finding.map_or((Tone::Neutral, t!(experiments.not_shown)), verdict);
    parts![
        (kind, " ", measure.field.as_ref().map(|field| ui::span("mono", field))),
        percent(measure.baseline),
        percent(measure.candidate),
        plot(&measure, tone),
        t!(
            experiments.range,
            low = points(measure.interval.low),
            high = points(measure.interval.high)
        ),
        ui::badge(tone, finding),
    ]
}

/// The bar is the baseline, and the dot with its whisker is the candidate. The row has the same in figures.
fn plot(&Measure { baseline, candidate, interval, .. }: &Measure, tone: Tone) -> AnyView {
    let at = |share: f64| {
        let thousandths = (share.clamp(0.0, 1.0) * 1000.0).round() as u32;
        format!("{}.{}%", thousandths / 10, thousandths % 10)
    };
    view! {
        <svg class="difference" data-tone=tone.name() aria-hidden="true">
            <rect class="track" width="100%" height="100%" />
            <rect class="floor" width=at(baseline) height="100%" />
            <line class="edge" x1=at(baseline) x2=at(baseline) y2="100%" />
            <line class="whisker" x1=at(baseline + interval.low) x2=at(baseline + interval.high) y1="50%" y2="50%" />
            <circle cx=at(candidate) cy="50%" r="4" />
        </svg>
    }
    .into_any()
}

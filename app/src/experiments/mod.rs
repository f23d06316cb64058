//! Experiments: setting one up, reading its verdict, and voting blind.

mod blind;
mod figures;
mod list;
mod new;
mod plot;
mod report;

use katachi_api::{Arm, Contender, ExperimentId, ExperimentRow, Verdict};
use leptos::prelude::*;
use leptos::server_fn::codec::Json;
use leptos_router::hooks::use_params_map;

pub use self::blind::BlindPage;
pub use self::list::ExperimentsPage;
pub use self::new::NewExperimentPage;
pub use self::report::ExperimentPage;
use crate::CallError;
use crate::query::Query;
use crate::ui::{self, Tone};

#[server(endpoint = "console/latest-verdict", input = Json)]
pub async fn latest_verdict(
    task: String,
    version: u32,
) -> Result<Option<ExperimentRow>, CallError> {
    let (engine, actor) = crate::call::caller().await?;
    Ok(engine.latest_verdict(&actor, &task, version).await?)
}

/// What is known about the version that is about to run.
pub fn verdict_line(task: &str, version: u32, latest: Option<ExperimentRow>) -> AnyView {
    let parts = match latest {
        Some(row) => parts![
            verdict_badge(row.verdict),
            ui::link(
                href(row.experiment),
                t!(
                    experiments.latest,
                    version = version,
                    baseline = contender(row.baseline),
                    n = row.experiment
                )
            ),
        ],
        None => parts![
            ui::span("muted", t!(experiments.no_verdict, version = version)),
            ui::link(href_for_task(task), t!(experiments.new)),
        ],
    };
    ui::group("cluster latest-verdict", parts)
}

pub fn href(experiment: ExperimentId) -> String {
    format!("/experiments/{experiment}")
}

/// Sets up the task's latest version against the one before it.
pub fn href_for_task(task: &str) -> String {
    new_href(&Query::default().with("task", task))
}

fn new_href(query: &Query) -> String {
    format!("/experiments/new{}", query.href())
}

/// The experiment that the address names. No experiment has the number 0.
fn use_experiment() -> Memo<ExperimentId> {
    let params = use_params_map();
    Memo::new(move |last| {
        let named = params.read().get("id").map(|id| id.parse().unwrap_or(ExperimentId(0)));
        named.or(last.copied()).unwrap_or(ExperimentId(0))
    })
}

fn contender(Contender { version, output_mode }: Contender) -> String {
    match output_mode {
        Some(mode) => format!("v{version} ({mode})"),
        None => format!("v{version}"),
    }
}

fn arm(arm: Arm) -> &'static str {
    match arm {
        Arm::Baseline => t!(experiments.arms.baseline),
        Arm::Repeat => t!(experiments.arms.repeat),
        Arm::Candidate => t!(experiments.arms.candidate),
    }
}

fn verdict(verdict: Verdict) -> (Tone, &'static str) {
    match verdict {
        Verdict::Better => (Tone::Good, t!(experiments.verdicts.better)),
        Verdict::Worse => (Tone::Bad, t!(experiments.verdicts.worse)),
        Verdict::Different => (Tone::Ready, t!(experiments.verdicts.different)),
        Verdict::WithinNoise => (Tone::Neutral, t!(experiments.verdicts.within_noise)),
        Verdict::Inconclusive => (Tone::Warning, t!(experiments.verdicts.inconclusive)),
    }
}

fn verdict_badge(found: Option<Verdict>) -> AnyView {
    let (tone, word) = found.map_or((Tone::Active, t!(experiments.under_way)), verdict);
    ui::badge(tone, word)
}

/// Whole percents, without the code that printing a float would add to the page.
fn percent(share: f64) -> String {
    format!("{}%", (share * 100.0).round() as i64)
}

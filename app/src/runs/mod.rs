//! The list of runs, and one run as it happens.

mod attempts;
mod controls;
mod failures;
mod items;
mod jobs;
mod list;
mod live;
mod run;
pub mod wording;

use katachi_api::{RunId, RunRow, RunState};
use leptos::prelude::AnyView;

pub use self::list::{RunsPage, table};
pub use self::run::{RunPage, read_run};
use crate::ui::{self, Share, Tone, words};

pub fn href(run: RunId) -> String {
    format!("/runs/{run}")
}

pub fn any_unfinished(runs: &[RunRow]) -> bool {
    runs.iter().any(|run| !run.state.has_ended())
}

fn state_badge(run: &RunRow) -> AnyView {
    let tone = match run.state {
        RunState::Running | RunState::Cancelling => Tone::Active,
        RunState::Paused => Tone::Warning,
        RunState::Finished if run.usable == 0 => Tone::Bad,
        RunState::Finished => Tone::Good,
        RunState::Cancelled => Tone::Neutral,
    };
    ui::badge(tone, words::run_state(run.state))
}

fn shares(run: &RunRow, in_flight: u64) -> [Share; 5] {
    [
        (Tone::Good, t!(runs.items.usable), run.usable),
        (Tone::Bad, t!(runs.items.failed), run.failed),
        (Tone::Warning, t!(runs.items.cancelled), run.cancelled),
        (Tone::Active, t!(runs.items.sent), in_flight),
        (Tone::Neutral, t!(runs.items.pending), run.unfinished().saturating_sub(in_flight)),
    ]
}

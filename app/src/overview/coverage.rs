//! Where the archive stands for one task.

use katachi_api::{Permission, TaskCoverage};
use leptos::prelude::*;

use crate::ui::{self, Look, Tone, count};
use crate::visit::may;
use crate::{export, launch};

pub fn view(task: TaskCoverage) -> AnyView {
    let shares = [
        (Tone::Good, t!(overview.published), task.published),
        (Tone::Ready, t!(overview.awaiting_review), task.awaiting_review),
        (Tone::Active, t!(overview.in_progress), task.in_progress),
        (Tone::Warning, t!(overview.stale), task.stale),
        (Tone::Bad, t!(overview.failed), task.failed),
        (Tone::Neutral, t!(overview.missing), task.missing),
    ];
    let has_outputs = task.published + task.stale > 0;
    let (due, version) = (task.due(), task.version);
    let run = (due > 0 && may(Permission::Launch))
        .then(|| ui::link_button(launch::href(&version.task), t!(overview.run), Look::Primary));
    let due =
        if due == 0 { t!(overview.none_due).into() } else { t!(overview.due, n = count(due)) };
    let export = has_outputs.then(|| export::button(&version.task, None));
    let model = format!("v{} · {}", version.number, version.model);
    let spent = t!(overview.spent, cost = task.cost_usd);
    view! {
        <article class="coverage" aria-label=version.task.clone()>
            <header><h3>{version.task.clone()}</h3> {ui::span("muted", model)}</header>
            {ui::group("stack tight", vec![ui::meter(&shares), ui::legend(&shares)])}
            <footer><p><b>{due}</b> {ui::span("muted", spent)}</p> {export} {run}</footer>
        </article>
    }
    .into_any()
}

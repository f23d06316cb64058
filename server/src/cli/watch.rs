//! Showing runs: as bars while they work, and in words afterwards.

use std::process::ExitCode;
use std::time::Duration;

use anyhow::Result;
use indicatif::{HumanCount, HumanDuration, MultiProgress};
use katachi_api::{FailureGroup, JobStage, Paging, PauseReason, RunId, RunRow, RunState, RunView};
use katachi_engine::Until;

use super::signals::on_shutdown;
use super::terminal::{printable, progress_bar, table};
use super::{Context, exit_code};

/// `katachi runs`
pub(super) async fn show(run: Option<RunId>, cx: &Context) -> Result<ExitCode> {
    let Some(run) = run else {
        let line = |run: &RunRow| {
            let RunRow { task, version, route, state, usable, total, failed, cost_usd, .. } = run;
            let (task, usable) = (format!("{task} v{version}"), format!("{usable}/{total}"));
            [
                run.run.to_string(),
                task,
                route.to_string(),
                state.to_string(),
                usable,
                failed.to_string(),
                cost_usd.to_string(),
            ]
        };
        let runs = cx.engine.runs(&cx.actor, &Paging::default()).await?.items;
        let header = ["Run", "Task", "Route", "State", "Usable", "Failed", "Cost"];
        return cx.out.print(&runs, |runs| table(header, runs.iter().map(line)));
    };
    cx.out.print(&cx.engine.run(&cx.actor, run).await?, report)
}

/// Works on one run until it ends or pauses. It succeeds if the run ends with something to show.
pub(super) async fn work_on(run: RunId, cx: &Context) -> Result<ExitCode> {
    let stop = on_shutdown()?;
    with_bars(&[run], cx.engine.work(Until::Settled(run), &stop), cx).await?;
    let view = cx.engine.run(&cx.actor, run).await?;
    cx.out.print(&view, report)?;
    let RunRow { state, usable, .. } = view.summary;
    Ok(exit_code(state == RunState::Cancelled || (state == RunState::Finished && usable > 0)))
}

/// Draws a bar for each run while `work` goes on.
pub(super) async fn with_bars(
    runs: &[RunId],
    work: impl Future<Output = katachi_api::Result<()>>,
    cx: &Context,
) -> Result<()> {
    let screen = MultiProgress::new();
    let bar = |run| {
        screen.add(progress_bar(0, "{human_pos}/{human_len}").with_prefix(format!("Run {run}")))
    };
    let bars: Vec<_> = runs.iter().map(|&run| (run, bar(run))).collect();
    let draw = async {
        while !screen.is_hidden() {
            for (run, bar) in &bars {
                let Ok(view) = cx.engine.run(&cx.actor, *run).await else { continue };
                bar.set_length(view.summary.total);
                bar.set_position(view.summary.total - view.summary.unfinished());
                bar.set_message(printable(&status(&view)));
            }
            tokio::time::sleep(Duration::from_millis(300)).await;
        }
        std::future::pending().await
    };
    tokio::select! {
        worked = work => Ok(worked?),
        never = draw => never,
    }
}

fn status(view: &RunView) -> String {
    let mut parts = vec![format!("{} spent", view.summary.cost_usd)];
    if view.summary.failed > 0 {
        parts.push(format!("{} failed", HumanCount(view.summary.failed)));
    }
    for job in view.jobs.iter().filter(|job| job.stage != JobStage::Done) {
        let status = job.timeline.last().map_or("", |event| &event.status);
        parts.push(format!(
            "job {status} {}/{}",
            HumanCount(job.processed),
            HumanCount(job.records)
        ));
    }
    parts.extend(
        view.seconds_left
            .map(|left| format!("about {} left", HumanDuration(Duration::from_secs(left)))),
    );
    parts.join(" · ")
}

fn report(view: &RunView) -> String {
    if view.failures.is_empty() {
        return summary(&view.summary);
    }
    let group = |group: &FailureGroup| {
        let example = group.example.chars().take(160).collect();
        [
            group.cause.to_string(),
            group.attempts.to_string(),
            group.failed_items.to_string(),
            example,
        ]
    };
    let failures =
        table(["Cause", "Attempts", "Items failed", "Example"], view.failures.iter().map(group));
    format!("{}\n\n{failures}", summary(&view.summary))
}

pub(super) fn summary(run: &RunRow) -> String {
    let RunRow { state, cost_usd, planned_usd, .. } = run;
    let [usable, total, failed] = [run.usable, run.total, run.failed].map(HumanCount);
    let figures = format!(
        "Run {} is {state}: {usable} of {total} usable, {failed} failed, {cost_usd} spent (planned {planned_usd}).",
        run.run
    );
    [figures, advice(run)].join("\n").trim_end().into()
}

/// Why a run stands where it does, and what to type next.
pub(super) fn advice(run: &RunRow) -> String {
    let id = run.run;
    match (&run.pause, run.state) {
        (Some(pause), _) => {
            let detail =
                pause.detail.as_ref().map(|detail| format!(": {detail}")).unwrap_or_default();
            let cap = if pause.reason == PauseReason::Cap { " --max-cost USD" } else { "" };
            let reason = pause.reason;
            format!(
                "Paused ({reason}){detail}\nGo on with `katachi resume {id}{cap}`, or `katachi cancel {id}`."
            )
        }
        (None, RunState::Finished) if run.failed > 0 => {
            format!("`katachi retry {id}` tries the failed items again.")
        }
        (None, state) if state.has_ended() => String::new(),
        (None, _) => "A server carries it on, and so does `katachi work --until-idle`.".into(),
    }
}

//! `katachi run` and `katachi work`.

use std::process::ExitCode;

use anyhow::Result;
use katachi_api::{Launch, Money, Route, RunRow, RunState};
use katachi_engine::Until;
use serde_json::json;

use super::signals::on_shutdown;
use super::terminal::{confirm, tell};
use super::{Context, exit_code, one_of, plan, watch};

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    what: plan::Args,

    /// [default: the cheapest]
    #[arg(long, value_parser = one_of(Route::ALL))]
    route: Option<Route>,

    /// A hard cap. The run pauses rather than risk passing it
    #[arg(long, value_name = "USD")]
    max_cost: Option<Money>,

    /// Leave the batch files in S3 after they are read
    #[arg(long)]
    keep_files: bool,

    /// Return once it is launched, and leave the work to a server or `katachi work`
    #[arg(long)]
    detach: bool,

    /// Launch without asking
    #[arg(long, short)]
    yes: bool,
}

#[derive(clap::Args)]
pub(super) struct Work {
    /// Return when every run has ended or paused
    #[arg(long)]
    until_idle: bool,
}

pub(super) async fn run(args: Args, cx: &Context) -> Result<ExitCode> {
    let (task, selection) = (args.what.task.clone(), args.what.selection()?);
    let plan = cx.engine.plan(&cx.actor, &task, &selection).await?;
    tell(plan::describe(&plan));
    let mut held = cx.engine.unfinished_runs(&cx.actor).await?;
    // An experiment leaves its articles due.
    held.retain(|run| run.task == task && run.experiment.is_none());
    for run in &held {
        tell(format!(
            "Run {} still holds {} articles. {}",
            run.run,
            run.unfinished(),
            watch::advice(run)
        ));
    }
    if plan.items == 0 {
        let nothing =
            json!({ "run": null, "total": 0, "usable": 0, "failed": 0, "cost_usd": Money::ZERO });
        cx.out.print(&nothing, |_| "Nothing is due.".into())?;
        return Ok(exit_code(held.is_empty()));
    }

    let route = args.route.unwrap_or(plan.recommended);
    confirm(&format!("\nLaunch by the {route} route?"), args.yes)?;
    let launch = Launch {
        task,
        version: Some(plan.version),
        selection,
        route: Some(route),
        max_cost_usd: args.max_cost,
        keep_files: args.keep_files,
    };
    let run = cx.engine.launch(&cx.actor, &launch).await?;
    tell(format!("\nLaunched run {} against {}", run.run, run.endpoint));
    if args.detach {
        return cx.out.print(&run, watch::summary);
    }
    watch::work_on(run.run, cx).await
}

pub(super) async fn work(args: Work, cx: &Context) -> Result<ExitCode> {
    let until = if args.until_idle { Until::Idle } else { Until::Stopped };
    let before: Vec<_> =
        cx.engine.unfinished_runs(&cx.actor).await?.iter().map(|run| run.run).collect();
    let stop = on_shutdown()?;
    watch::with_bars(&before, cx.engine.work(until, &stop), cx).await?;

    let mut runs = Vec::new();
    for run in before {
        runs.push(cx.engine.run(&cx.actor, run).await?.summary);
    }
    cx.out.print(&json!({ "runs": runs }), |_| match runs.is_empty() {
        true => "No run was unfinished.".into(),
        false => runs.iter().map(watch::summary).collect::<Vec<_>>().join("\n"),
    })?;
    let on_purpose = |run: &RunRow| run.state.has_ended() || run.state == RunState::Paused;
    Ok(exit_code(!args.until_idle || runs.iter().all(on_purpose)))
}

//! `katachi pause`, `resume`, `cancel` and `retry`.

use std::process::ExitCode;

use anyhow::Result;
use katachi_api::{Money, RunId, Steer};

use super::{Context, watch};

#[derive(clap::Args)]
pub(super) struct Resume {
    run: RunId,

    /// A new cap for the whole run
    #[arg(long, value_name = "USD")]
    max_cost: Option<Money>,

    /// Return at once, and leave the work to a server or `katachi work`
    #[arg(long)]
    detach: bool,
}

pub(super) async fn pause(run: RunId, cx: &Context) -> Result<ExitCode> {
    cx.out.print(&cx.engine.steer(&cx.actor, run, &Steer::Pause).await?, watch::summary)
}

pub(super) async fn resume(
    Resume { run, max_cost, detach }: Resume,
    cx: &Context,
) -> Result<ExitCode> {
    if max_cost.is_some() {
        cx.engine.steer(&cx.actor, run, &Steer::SetCap { max_cost_usd: max_cost }).await?;
    }
    if detach {
        return cx
            .out
            .print(&cx.engine.steer(&cx.actor, run, &Steer::Resume).await?, watch::summary);
    }
    and_wait(run, Steer::Resume, cx).await
}

pub(super) async fn and_wait(run: RunId, steer: Steer, cx: &Context) -> Result<ExitCode> {
    cx.engine.steer(&cx.actor, run, &steer).await?;
    watch::work_on(run, cx).await
}

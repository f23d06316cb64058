use std::process::ExitCode;

use anyhow::Result;
use katachi_api::RunId;

use super::Context;
use super::terminal::confirm;

#[derive(clap::Args)]
pub(super) struct Args {
    run: RunId,

    /// Go ahead without asking
    #[arg(long, short)]
    yes: bool,
}

pub(super) async fn publish(Args { run, yes }: Args, cx: &Context) -> Result<ExitCode> {
    confirm(&format!("Publish the unflagged outputs of run {run}?"), yes)?;
    cx.out.print(&cx.engine.publish(&cx.actor, run).await?, |done| {
        format!("{} published", done.published)
    })
}

pub(super) async fn unpublish(Args { run, yes }: Args, cx: &Context) -> Result<ExitCode> {
    confirm(&format!("Take back the publication of run {run}?"), yes)?;
    cx.out.print(&cx.engine.unpublish(&cx.actor, run).await?, |done| {
        format!("{} reverted", done.reverted)
    })
}

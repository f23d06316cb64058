use std::io::{Write, stdout};
use std::pin::pin;
use std::process::ExitCode;

use anyhow::Result;
use futures::TryStreamExt;
use katachi_api::RunRef;

use super::Context;
use super::terminal::tell;

#[derive(clap::Args)]
pub(super) struct Args {
    task: String,

    /// Every item of this run, instead of the published outputs
    #[arg(long, value_name = "ID|latest")]
    run: Option<RunRef>,

    #[arg(long, default_value = "jsonl", value_parser = ["jsonl"])]
    format: String,
}

pub(super) async fn run(args: Args, cx: &Context) -> Result<ExitCode> {
    let mut chunks = pin!(cx.engine.export(&cx.actor, &args.task, args.run).await?);
    let mut empty = true;
    while let Some(chunk) = chunks.try_next().await? {
        empty = false;
        stdout().write_all(&chunk)?;
    }
    if empty {
        tell(format!(
            "Nothing is published for {}. Add `--run latest` to export a run.",
            args.task
        ));
    }
    Ok(ExitCode::SUCCESS)
}

use std::io::{IsTerminal, Write, stdout};
use std::pin::pin;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use futures::TryStreamExt;
use katachi_api::{Export, ExportFormat, RunRef};

use super::terminal::tell;
use super::{Context, one_of};

#[derive(clap::Args)]
pub(super) struct Args {
    task: String,

    /// Every item of this run, instead of the published outputs
    #[arg(long, value_name = "ID|latest")]
    run: Option<RunRef>,

    #[arg(long, default_value = "jsonl", value_parser = one_of(ExportFormat::ALL))]
    format: ExportFormat,

    /// Add the articles
    #[arg(long)]
    articles: bool,
}

pub(super) async fn run(
    Args { task, run, format, articles }: Args,
    cx: &Context,
) -> Result<ExitCode> {
    ensure!(
        format != ExportFormat::Xlsx || !stdout().is_terminal(),
        "a workbook is not text; send it to a file, as in `> {task}.xlsx`"
    );
    let mut chunks =
        pin!(cx.engine.export(&cx.actor, &task, Export { run, format, articles }).await?);
    let mut empty = true;
    while let Some(chunk) = chunks.try_next().await? {
        empty = false;
        stdout().write_all(&chunk)?;
    }
    stdout().flush()?;
    if empty && run.is_none() {
        tell(format!("Nothing is published for {task}. Add `--run latest` to export a run."));
    }
    Ok(ExitCode::SUCCESS)
}

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context as _, Result};
use katachi_api::{ChecksSaved, Paging, SaveVersion, Saved, VersionRow};
use katachi_formats::{read_task_folder, write_task_folder};

use super::Context;
use super::terminal::{table, tell};

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// List the tasks, or one task's versions
    List { name: Option<String> },
    /// Save a folder as the next version of the task that has its name
    Push {
        dir: PathBuf,
        /// What changed, and why
        #[arg(long, default_value = "")]
        note: String,
        /// Leave existing outputs current, for a change too small to pay for again
        #[arg(long)]
        keep_outputs_current: bool,
    },
    /// Write a version into a folder
    Pull {
        name: String,
        dir: PathBuf,
        /// [default: the latest]
        #[arg(long = "version", value_name = "N")]
        number: Option<u32>,
        /// Replace files that differ
        #[arg(long)]
        force: bool,
    },
}

pub(super) async fn run(
    command: Command,
    Context { engine, actor, out }: &Context,
) -> Result<ExitCode> {
    match command {
        Command::List { name: None } => {
            out.print(&engine.tasks(actor).await?, |tasks| versions(tasks))
        }
        Command::List { name: Some(name) } => {
            let page =
                engine.versions(actor, &name, &Paging { cursor: None, limit: Some(500) }).await?;
            out.print(&page.items, |items| versions(items))
        }
        Command::Push { dir, note, keep_outputs_current } => {
            let (name, (source, checks)) = (folder_name(&dir)?, read_task_folder(&dir)?);
            let save = SaveVersion { source, note, based_on: None, keep_outputs_current };
            // A folder without a table of checks leaves alone those that were set in the console.
            let (saved, checks) = match checks {
                Some(checks) => {
                    engine.save_version_and_checks(actor, &name, &save, &checks).await?
                }
                None => (engine.save_version(actor, &name, &save).await?, ChecksSaved::default()),
            };
            if checks.changed {
                tell(format!(
                    "Saved the checks, and judged {} stored outputs again",
                    checks.judged
                ));
            }
            out.print(&saved, |Saved { version: VersionRow { task, number, .. }, changed }| {
                match changed {
                    true => format!("Saved version {number} of {task}"),
                    false => format!("No new version: {task} is still at version {number}"),
                }
            })
        }
        Command::Pull { name, dir, number, force } => {
            let view = engine.version(actor, &name, number).await?;
            write_task_folder(&dir, &view.source, &engine.checks(actor, &name).await?, force)?;
            out.print(&view.version, |row| {
                format!("Wrote version {} of {name} to {}", row.number, dir.display())
            })
        }
    }
}

/// The name as typed, or that of the folder which `.` or `..` means.
fn folder_name(dir: &Path) -> Result<String> {
    let named = if dir.file_name().is_some() { dir.to_owned() } else { dir.canonicalize()? };
    Ok(named.file_name().context("the folder has no name")?.to_string_lossy().into_owned())
}

fn versions(rows: &[VersionRow]) -> String {
    let line = |row: &VersionRow| {
        [
            row.task.clone(),
            row.number.to_string(),
            row.model.clone(),
            row.author.clone(),
            row.note.clone(),
        ]
    };
    table(["Task", "Version", "Model", "Author", "Note"], rows.iter().map(line))
}

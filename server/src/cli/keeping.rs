use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::Result;
use indicatif::DecimalBytes;
use katachi_api::Pruned;
use katachi_engine::Clock;
use serde_json::json;

use super::Context;
use super::terminal::Output;
use crate::settings::Settings;

#[derive(clap::Args)]
pub(super) struct Backup {
    /// A new file, or a folder in which to make one that is named after the time
    #[arg(default_value = ".")]
    path: PathBuf,
}

#[derive(clap::Args)]
pub(super) struct Prune {
    /// Only from runs that ended at least this long ago
    #[arg(long, default_value = "90", value_name = "DAYS")]
    older_than: u16,

    /// Count, and delete nothing
    #[arg(long)]
    dry_run: bool,
}

pub(super) async fn backup(Backup { mut path }: Backup, cx: &Context) -> Result<ExitCode> {
    if path.is_dir() {
        let now = Clock::default().now().to_string();
        path.push(format!("katachi-{}Z.db", now[..19].replace(':', "")));
    }
    let bytes = cx.engine.backup(&cx.actor, &path).await?;
    cx.out.print(&json!({ "path": path.to_string_lossy(), "bytes": bytes }), |_| {
        format!("Wrote {} ({})", path.display(), DecimalBytes(bytes))
    })
}

pub(super) async fn restore(backup: &Path, settings: &Settings, out: Output) -> Result<ExitCode> {
    let database = settings.for_engine()?.database;
    katachi_engine::restore(backup, &database).await?;
    out.print(&json!({ "database": database.to_string() }), |_| {
        format!("Restored into {database}. Unfinished runs are paused, and automation is off.")
    })
}

pub(super) async fn prune(Prune { older_than, dry_run }: Prune, cx: &Context) -> Result<ExitCode> {
    let age = Duration::from_hours(24) * older_than.into();
    let pruned = cx.engine.prune(&cx.actor, age, dry_run).await?;
    cx.out.print(&pruned, |&Pruned { replies, outputs, bytes }| {
        let verb = if dry_run { "Would delete" } else { "Deleted" };
        let size = DecimalBytes(bytes);
        format!("{verb} {replies} raw replies and {outputs} superseded outputs ({size})")
    })
}

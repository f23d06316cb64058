//! Backups. Whichever database is in use, a backup is one SQLite file that Katachi can serve.

use std::io;
use std::path::Path;

use katachi_api::{Actor, AuditAction, Error, Pause, PauseReason, Permission, Result};
use serde_json::json;
use tempfile::NamedTempFile;

use crate::store::{Json, Store, sql};
use crate::worker::HELD;
use crate::{DatabaseUrl, Engine, off_thread};

impl Engine {
    /// Writes a backup, and returns its size. The file gets its name only once it is whole and on
    /// disk, and never replaces another.
    pub async fn backup(&self, actor: &Actor, path: &Path) -> Result<u64> {
        actor.require(Permission::Administer)?;
        let name = path.display().to_string();
        let cannot_write = |cause: io::Error| Error::invalid(format!("cannot write {name}"), cause);
        if path.exists() {
            return Err(cannot_write(io::Error::other("it already exists")));
        }
        let folder = path.parent().unwrap_or(path);
        let partial = NamedTempFile::with_suffix_in(".partial", folder).map_err(cannot_write)?;
        let copy = self.store.copy_to_file(partial.path()).await?;
        stand_down(&copy).await?;
        copy.close().await;

        let path = path.to_owned();
        let finish = move || {
            partial.as_file().sync_all()?;
            partial.persist_noclobber(path)?.metadata()
        };
        let bytes = off_thread(finish).await?.map_err(cannot_write)?.len();
        let mut tx = self.store.write().await?;
        self.audit(&mut tx, actor, AuditAction::Backup, &name, json!({ "bytes": bytes })).await?;
        tx.commit().await?;
        Ok(bytes)
    }
}

/// Fills a new database from a backup, all or nothing. The backup is left as it is.
pub async fn restore(backup: &Path, database: &DatabaseUrl) -> Result<()> {
    let refuse =
        |reason: String| Error::invalid(format!("cannot restore {}", backup.display()), reason);
    let source = backup.to_owned();
    let duplicate = move || {
        let mut duplicate = NamedTempFile::new()?;
        io::copy(&mut std::fs::File::open(source)?, &mut duplicate).map(|_| duplicate)
    };
    let duplicate = off_thread(duplicate).await?.map_err(|cause| refuse(cause.to_string()))?;
    let copy = Store::open_file(duplicate.path(), backup).await?;
    let is_empty = || sql!("SELECT NOT EXISTS (SELECT 1 FROM tasks)");
    if copy.read().value(is_empty()).await? {
        return Err(refuse("it is not a backup of Katachi".into()));
    }
    stand_down(&copy).await?;

    let target = Store::open(database).await?;
    let mut tx = target.write().await?;
    tx.lock("tasks").await?;
    if !tx.value::<bool>(is_empty()).await? {
        return Err(refuse(format!(
            "{database} is in use; name a database that Katachi has never opened"
        )));
    }
    tx.fill_from(&copy).await?;
    tx.commit().await?;
    target.close().await;
    copy.close().await;
    Ok(())
}

/// The original may still be at work, so a copy must send nothing by itself. Even its jobs are
/// held: reading one would remove the files that the original is waiting for.
async fn stand_down(copy: &Store) -> Result<()> {
    let pause = Json(Pause {
        reason: PauseReason::Restored,
        detail: None,
        needed_usd: None,
        resumes_at: None,
    });
    let mut tx = copy.write().await?;
    for statement in [
        sql!("UPDATE runs SET state = 'paused', pause = :pause WHERE ended_at IS NULL", pause),
        sql!("UPDATE jobs SET next_step_at = :held WHERE stage <> 'done'", held = HELD),
        sql!("UPDATE automations SET runs_after = NULL, publishes_after = NULL"),
        sql!("DELETE FROM workers"),
        sql!("DELETE FROM imports"),
    ] {
        tx.execute(statement).await?;
    }
    tx.commit().await
}

//! A task's settings for its checks. The files beside this one run them.

mod again;
mod judge;
mod version;

use katachi_api::{
    Actor, AuditAction, Checks, ChecksSaved, Error, Permission, Result, SaveVersion, Saved,
    TaskSource,
};
use katachi_task::Checker;
use serde_json::json;

pub use self::judge::Judge;
pub(crate) use self::version::{Checked, Checking, VersionChecks};
use crate::store::{Json, internal, sql};
use crate::tasks::task_id;
use crate::{Engine, off_thread};

impl Engine {
    pub async fn checks(&self, actor: &Actor, task: &str) -> Result<Checks> {
        actor.require(Permission::Read)?;
        let mut db = self.store.read();
        let task = task_id(&mut db, task).await?;
        db.value(sql!("SELECT checks FROM tasks WHERE id = :task", task)).await.map(|Json(it)| it)
    }

    /// Changes a task's checks, and judges its stored outputs again. That calls no model.
    pub async fn save_checks(
        &self,
        actor: &Actor,
        task: &str,
        checks: &Checks,
    ) -> Result<ChecksSaved> {
        actor.require(Permission::SaveVersions)?;
        let version = self.load_version(task, None).await?;
        validate(checks, &version.source).await?;
        let mut tx = self.store.write().await?;
        let save = sql!(
            "UPDATE tasks SET checks = :checks, checks_number = checks_number + 1
             WHERE id = :task AND checks <> :checks",
            checks = Json(checks),
            task = version.task_id,
        );
        let changed = tx.execute(save).await? > 0;
        if changed {
            self.audit(&mut tx, actor, AuditAction::SaveChecks, task, json!(checks)).await?;
        }
        tx.commit().await?;
        // Its own task, so that it goes on if the caller hangs up.
        let engine = self.clone();
        let judging = tokio::spawn(async move { engine.check_again(version.task_id).await });
        Ok(ChecksSaved { changed, judged: judging.await.map_err(internal)?? })
    }

    /// Saves a task's folder. Nothing is saved unless the version and the checks suit each other.
    pub async fn save_version_and_checks(
        &self,
        actor: &Actor,
        task: &str,
        save: &SaveVersion,
        checks: &Checks,
    ) -> Result<(Saved, ChecksSaved)> {
        actor.require(Permission::SaveVersions)?;
        validate(checks, &save.source).await?;
        let saved = self.save_version(actor, task, save).await?;
        Ok((saved, self.save_checks(actor, task, checks).await?))
    }

    /// The checker for files that are not saved, whether or not their task is.
    pub(crate) async fn draft_checker(
        &self,
        actor: &Actor,
        task: Option<&str>,
        source: &TaskSource,
    ) -> Result<Checker> {
        let checks = match self.checks(actor, task.unwrap_or_default()).await {
            Err(Error::NotFound { .. }) => starter_checks(source).await?,
            saved => saved?,
        };
        fitted_checker(checks, source.clone()).await
    }
}

pub(crate) async fn starter_checks(source: &TaskSource) -> Result<Checks> {
    let source = source.clone();
    off_thread(move || katachi_task::starter_checks(&source)).await
}

async fn validate(checks: &Checks, source: &TaskSource) -> Result<()> {
    let (checks, source) = (checks.clone(), source.clone());
    let checker = off_thread(move || Checker::new(&checks, &source)).await?;
    checker.map(drop).map_err(|problems| Error::InvalidTask { problems })
}

/// Checks are saved against one version. Another may lack a field or a reference file that they
/// name, and is checked without that column.
async fn fitted_checker(mut checks: Checks, source: TaskSource) -> Result<Checker> {
    let build = move || {
        Checker::new(&checks, &source).or_else(|_| {
            checks.references.retain(|column| {
                let alone = Checks { references: vec![column.clone()], ..Checks::default() };
                Checker::new(&alone, &source).is_ok()
            });
            Checker::new(&checks, &source)
        })
    };
    off_thread(build).await?.map_err(|problems| Error::InvalidTask { problems })
}

//! A regeneration is a run of one item, whose request carries an editor's note.

use std::sync::Arc;
use std::time::Duration;

use katachi_api::{
    Actor, Error, FailedRegeneration, Launch, Money, Permission, Result, Route, Selection,
};
use katachi_task::{Adjustment, EditorsNote};

use super::plan::Planned;
use crate::outputs::published_inputs;
use crate::store::{Json, Row, Tx, sql};
use crate::worker::Retries;
use crate::{Engine, off_thread};

/// The cap, in worst cases of one attempt. It leaves room for retries.
const ATTEMPTS_RESERVED: u64 = 3;
/// How long an editor is reminded of one that failed. Its article is due again meanwhile.
const REMINDED_FOR: Duration = Duration::from_hours(7 * 24);
const FAILURES_SHOWN: i64 = 20;

impl Engine {
    /// The actor's recent regenerations that brought nothing, newest first. One is left out once
    /// its article has been decided on again, or has a later output.
    pub async fn failed_regenerations(&self, actor: &Actor) -> Result<Vec<FailedRegeneration>> {
        actor.require(Permission::Review)?;
        let query = sql!(
            "SELECT d.output_id, a.id AS article, v.title, r.id AS run, i.cause
             FROM runs r JOIN items i ON i.run_id = r.id
             JOIN articles a ON a.key = i.article_key JOIN revisions v ON v.id = a.revision_id
             JOIN decisions d ON d.id = (
                 SELECT MAX(e.id) FROM outputs o JOIN decisions e ON e.output_id = o.id AND NOT e.undone
                 WHERE o.article_key = a.key AND o.task_id = r.task_id)
             WHERE r.kind = 'regeneration' AND r.launched_by = :name
               AND r.launched_at > :since AND r.usable = 0 AND r.state <> 'running'
               AND d.kind = 'regenerate' AND NOT a.withdrawn
               AND NOT EXISTS (
                   SELECT 1 FROM runs later CROSS JOIN items j
                   WHERE j.run_id = later.id AND later.id > r.id AND later.kind = 'regeneration'
                     AND later.task_id = r.task_id AND j.article_key = a.key)
               AND NOT EXISTS (
                   SELECT 1 FROM outputs o WHERE o.article_key = a.key AND o.task_id = r.task_id AND o.run_id > r.id)
             ORDER BY r.id DESC LIMIT :limit",
            name = actor.name,
            since = self.clock.now().millis() - REMINDED_FOR.as_millis() as i64,
            limit = FAILURES_SHOWN,
        );
        let read = |row: &Row| {
            Ok(FailedRegeneration {
                output: row.get("output_id")?,
                article: row.get("article")?,
                title: row.get("title")?,
                run: row.get("run")?,
                cause: row.get("cause")?,
            })
        };
        self.store.read().all(query, read).await
    }

    /// Writes the run for the latest version and revision, and reserves its cap in the actor's
    /// budget. The caller commits, then wakes the worker.
    pub(crate) async fn open_regeneration(
        &self,
        actor: &Actor,
        task: &str,
        article: &str,
        note: EditorsNote,
    ) -> Result<Tx> {
        let selection =
            Selection { ids: Some(vec![article.into()]), all: true, ..Selection::default() };
        let planned = self.planned(task, &selection).await?;
        let adjustment = Adjustment { note: Some(note), ..Adjustment::default() };
        let cap = self
            .worst_case(&planned, article, adjustment.clone())
            .await?
            .times(ATTEMPTS_RESERVED, 1);
        let launch = Launch {
            task: task.into(),
            version: None,
            selection,
            route: Some(Route::OnDemand),
            max_cost_usd: Some(cap),
            keep_files: false,
        };
        let (mut tx, run) = match self.open_run(actor, &launch, &planned).await {
            Err(Error::NothingDue { .. }) => return Err(Error::NotRegenerable),
            opened => opened?,
        };
        let reservation = self.reserve_budget(&mut tx, actor, cap).await?.id;
        let (run, retries) = (run.id, Json(Retries::starting_with(adjustment)));
        tx.execute(sql!(
            "UPDATE runs SET kind = 'regeneration', total = 1, reservation_id = :reservation WHERE id = :run",
            reservation,
            run
        ))
        .await?;
        tx.execute(sql!("UPDATE items SET retries = :retries WHERE run_id = :run", retries, run))
            .await?;
        Ok(tx)
    }

    async fn worst_case(
        &self,
        planned: &Planned,
        article: &str,
        adjustment: Adjustment,
    ) -> Result<Money> {
        let revision = self.latest_revision(article).await?;
        let (key, task) = (revision.article_key, Arc::clone(&planned.task));
        let mut inputs =
            published_inputs(&mut self.store.read(), &[key], task.other_tasks()).await?;
        let request = off_thread(move || {
            let prompt = task.render(&revision.article, &inputs.remove(&key).unwrap_or_default());
            prompt.map(|prompt| task.request(&prompt, &adjustment, Route::OnDemand))
        });
        let request =
            request.await?.map_err(|problem| Error::InvalidTask { problems: vec![problem] })?;
        Ok(planned.model.worst_case(request.input_bound, request.max_tokens, Route::OnDemand))
    }
}

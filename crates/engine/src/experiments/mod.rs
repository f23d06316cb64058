//! Experiments: is a new version better, or is that noise?
//!
//! The three arms are ordinary runs, but for two things. Their items belong to no task and their
//! outputs have a table of their own, so they never change what is due and cannot be published.
//! And a bad reply is not tried again, because retries would hide the difference.

mod blind;
mod cases;
mod launch;
mod sets;

use katachi_api::{
    Actor, Error, ExperimentId, ExperimentRow, ExperimentView, Kind, Page, Paging, Permission,
    Result,
};
use katachi_task::compare::compare;

use crate::paging::{cursor, fetch_limit, page};
use crate::review::diff::diff;
use crate::runs::select_runs;
use crate::store::{Row, Sql, sql};
use crate::tasks::task_id;
use crate::{Engine, off_thread};

impl Engine {
    /// Newest first.
    pub async fn experiments(&self, actor: &Actor, paging: &Paging) -> Result<Page<ExperimentRow>> {
        actor.require(Permission::Read)?;
        let which = sql!(
            "e.id < :before ORDER BY e.id DESC LIMIT :limit",
            before = cursor(paging)?.map_or(i64::MAX, |[id]| id),
            limit = fetch_limit(paging),
        );
        let mut rows = Vec::new();
        for row in self.select_experiments(which).await? {
            rows.push(([row.experiment.0], self.compared(row).await?.summary));
        }
        Ok(page(rows, paging))
    }

    pub async fn experiment(&self, actor: &Actor, id: ExperimentId) -> Result<ExperimentView> {
        actor.require(Permission::Read)?;
        self.compared(self.experiment_row(id).await?).await
    }

    /// The latest experiment to have ended in which this version, as it is saved, was the candidate.
    pub async fn latest_verdict(
        &self,
        actor: &Actor,
        task: &str,
        version: u32,
    ) -> Result<Option<ExperimentRow>> {
        actor.require(Permission::Read)?;
        let task = task_id(&mut self.store.read(), task).await?;
        let ended = sql!(
            "e.task_id = :task AND NOT EXISTS (SELECT 1 FROM runs WHERE experiment_id = e.id AND ended_at IS NULL)
             AND (SELECT v.number = :version AND r.output_mode IS NULL FROM runs r JOIN versions v ON v.id = r.version_id
                  WHERE r.experiment_id = e.id ORDER BY r.id DESC LIMIT 1)
             ORDER BY e.id DESC LIMIT 1",
            task,
            version
        );
        match self.select_experiments(ended).await?.pop() {
            Some(row) => Ok(Some(self.compared(row).await?.summary)),
            None => Ok(None),
        }
    }

    async fn experiment_row(&self, id: ExperimentId) -> Result<ExperimentRow> {
        let found = self.select_experiments(sql!("e.id = :id", id)).await?.pop();
        found.ok_or_else(|| Error::not_found(Kind::Experiment, id))
    }

    /// `which` is a condition on the experiment `e`. The rows have no verdict yet.
    async fn select_experiments(&self, which: Sql) -> Result<Vec<ExperimentRow>> {
        let mut db = self.store.read();
        let query = sql!(
            "SELECT e.*, t.name FROM experiments e JOIN tasks t ON t.id = e.task_id WHERE :which",
            which
        );
        let mut rows = db.all(query, experiment_row).await?;
        for row in &mut rows {
            row.runs = select_runs(
                &mut db,
                sql!("r.experiment_id = :id ORDER BY r.id", id = row.experiment),
            )
            .await?;
            row.cost_usd = row.runs.iter().map(|run| run.cost_usd).sum();
        }
        Ok(rows)
    }

    /// The verdict is worked out on each reading, since votes and approvals keep coming.
    async fn compared(&self, mut summary: ExperimentRow) -> Result<ExperimentView> {
        if summary.runs.iter().any(|run| !run.state.has_ended()) {
            return Ok(ExperimentView { summary, comparison: None });
        }
        let mut db = self.store.read();
        let cases = cases::load(&mut db, &summary).await?;
        let votes = blind::count_votes(&mut db, summary.experiment).await?;
        let comparison = off_thread(move || {
            let mut comparison = compare(&cases, votes);
            for article in &mut comparison.changed_most {
                article.diff = diff(&article.baseline, &article.candidate);
            }
            comparison
        });
        let comparison = comparison.await?;
        summary.verdict = Some(comparison.verdict);
        Ok(ExperimentView { summary, comparison: Some(comparison) })
    }
}

fn experiment_row(row: &Row) -> Result<ExperimentRow> {
    Ok(ExperimentRow {
        experiment: row.get("id")?,
        task: row.get("name")?,
        baseline: row.json("baseline")?,
        candidate: row.json("candidate")?,
        verdict: None,
        cost_usd: Default::default(),
        launched_by: row.get("launched_by")?,
        launched_at: row.get("launched_at")?,
        runs: Vec::new(),
    })
}

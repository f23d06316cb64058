//! Starting a run: its version, prices and articles are frozen in one transaction.

use katachi_api::{
    Actor, AuditAction, Error, ExperimentId, Launch, Permission, Result, Route, RoutePlan, RunId,
    RunRow, RunState,
};
use serde_json::json;

use super::plan::Planned;
use super::{LockedRun, PROBES};
use crate::store::{Json, Tx, list, sql};
use crate::tasks::conflict;
use crate::worker::send_on_demand;
use crate::{Engine, counts};

/// A launch whose route is available and whose endpoint answers.
pub(crate) struct Cleared {
    priced: RoutePlan,
    endpoint: String,
}

impl Engine {
    pub async fn launch(&self, actor: &Actor, launch: &Launch) -> Result<RunRow> {
        actor.require(Permission::Launch)?;
        let planned = self.planned(&launch.task, &launch.selection).await?;
        let (tx, run) = self.open_run(actor, launch, &planned).await?;
        let id = run.id;
        run.commit(tx, self.clock.now()).await?;
        self.wake.send_replace(());
        self.run_row(id).await
    }

    /// Writes the run and its items, and leaves it to the caller to commit them. Until then no
    /// other run can be launched.
    pub(super) async fn open_run(
        &self,
        actor: &Actor,
        launch: &Launch,
        planned: &Planned,
    ) -> Result<(Tx, LockedRun)> {
        let cleared = self.clear(launch, planned).await?;
        let mut tx = self.store.write().await?;
        tx.lock("items").await?;
        let run = self.insert_run(&mut tx, actor, launch, planned, cleared, None).await?;
        Ok((tx, run))
    }

    /// Makes the checks that need the network, and so must come before the transaction.
    pub(crate) async fn clear(&self, launch: &Launch, planned: &Planned) -> Result<Cleared> {
        let Planned { plan, version, model, .. } = planned;
        if launch.version.is_some_and(|number| number != plan.version) {
            return Err(conflict(version.row.clone()));
        }
        if plan.items == 0 {
            return Err(Error::NothingDue { task: launch.task.clone() });
        }
        let route = launch.route.unwrap_or(plan.recommended);
        let priced = plan
            .routes
            .iter()
            .find(|priced| priced.route == route)
            .expect("a plan has every route");
        if let Some(reason) = priced.unavailable.clone() {
            return Err(Error::RouteUnavailable { route, reason });
        }
        // A run that could never start would keep its articles from the next one.
        let endpoint = self.providers.endpoint(&model.id).await?;
        self.providers.ping(&model.id).await?;
        Ok(Cleared { priced: priced.clone(), endpoint })
    }

    pub(crate) async fn insert_run(
        &self,
        tx: &mut Tx,
        actor: &Actor,
        launch: &Launch,
        planned: &Planned,
        Cleared { priced, endpoint }: Cleared,
        experiment: Option<ExperimentId>,
    ) -> Result<LockedRun> {
        let Planned { plan, version, model, .. } = planned;
        let (route, now) = (priced.route, self.clock.now());
        let insert = sql!(
            "INSERT INTO runs (task_id, version_id, route, endpoint, keep_files, launched_by, launched_at,
                planned_cost, planned_seconds, state, cap, model, experiment_id)
             VALUES (:task, :version, :route, :endpoint, :keep_files, :actor, :now,
                :cost, :seconds, :state, :cap, :model, :experiment)
             RETURNING id",
            task = version.task_id,
            version = version.id,
            route,
            endpoint,
            keep_files = launch.keep_files,
            actor = actor.name,
            now,
            cost = priced.cost_usd,
            seconds = priced.seconds,
            state = RunState::Running,
            cap = launch.max_cost_usd,
            model = Json(model),
            experiment,
        );
        let id = tx.value(insert).await?;
        let mut run = LockedRun::lock(tx, id).await?;
        run.total = insert_items(tx, id, planned, route, experiment.is_none()).await?;
        if run.total == 0 {
            return Err(Error::NothingDue { task: launch.task.clone() });
        }
        if let (Route::Batch, Some(quota)) = (route, model.model.batch) {
            // Never so many that the rest would be too few for a job.
            let probes = PROBES.min(run.total.saturating_sub(quota.min_records.into()));
            run.probing = probes > 0;
            send_on_demand(tx, id, probes).await?;
        }
        let detail = json!({
            "task": launch.task,
            "version": plan.version,
            "route": route,
            "items": run.total,
            "max_cost_usd": launch.max_cost_usd,
        });
        self.audit(tx, actor, AuditAction::Launch, &format!("run {id}"), detail).await?;
        Ok(run)
    }
}

/// The selection is evaluated again here, under the lock, so what another launch took is left out.
async fn insert_items(
    tx: &mut Tx,
    run: RunId,
    planned: &Planned,
    route: Route,
    holds_articles: bool,
) -> Result<u64> {
    let insert = sql!(
        "INSERT INTO items (run_id, task_id, article_key, revision_id, batched)
         SELECT :run, :task, key, revision_id, :batched FROM (:articles) chosen ORDER BY key",
        run,
        task = holds_articles.then_some(planned.version.task_id),
        batched = route == Route::Batch,
        articles = planned.articles,
    );
    let total = tx.execute(insert).await?;
    if holds_articles {
        counts::mark(tx, sql!("items WHERE run_id = :run", run)).await?;
    }
    tx.execute(sql!(
        "INSERT INTO item_inputs (item_id, output_id)
         SELECT i.id, p.output_id FROM tasks t
         CROSS JOIN items i
         JOIN published p ON p.task_id = t.id AND p.article_key = i.article_key
         WHERE t.name IN :other_tasks AND i.run_id = :run",
        other_tasks = list(planned.task.other_tasks()),
        run,
    ))
    .await?;
    Ok(total)
}

//! Planning, launching and stopping an experiment.

use katachi_api::{
    Actor, Arm, ArmPlan, AuditAction, Compare, Contender, Counted, Error, ExperimentId,
    ExperimentPlan, ExperimentRow, Launch, Money, Permission, Result, Route, RoutePlan, Selection,
    message,
};
use serde_json::json;

use super::sets;
use crate::Engine;
use crate::runs::{LockedRun, Planned, narrow};
use crate::store::{Json, Row, Sql, long_list, sql};
use crate::tasks::task_id;

const USUAL_SAMPLE: u32 = 100;
/// A report holds all its outputs in memory, and more articles would add little to it.
const MOST_ARTICLES: usize = 2000;
/// The suggested cap leaves room for this many calls in flight at the end of each run.
const CALLS_IN_FLIGHT: u64 = 8;

/// One side of an experiment, priced.
struct Side {
    contender: Contender,
    planned: Planned,
    route: RoutePlan,
    suggested_cap: Money,
}

/// Both sides, on the articles that both can take.
struct Sides {
    baseline: Side,
    candidate: Side,
    articles: Vec<i64>,
}

impl Engine {
    /// Spends nothing.
    pub async fn plan_experiment(
        &self,
        actor: &Actor,
        compare: &Compare,
    ) -> Result<ExperimentPlan> {
        actor.require(Permission::Read)?;
        let sides = self.sides(compare).await?;
        let arm_plan = |(&arm, side): (&Arm, &Side)| ArmPlan {
            arm,
            version: side.contender.version,
            model: side.planned.model.id.clone(),
            output_mode: side.planned.task.output_mode(),
            route: side.route.route,
            cost_usd: side.route.cost_usd.unwrap_or_default(),
        };
        let arms: Vec<_> = Arm::ALL.iter().zip(sides.arms()).map(arm_plan).collect();
        Ok(ExperimentPlan {
            articles: sides.articles.len() as u64,
            cost_usd: arms.iter().map(|arm| arm.cost_usd).sum(),
            seconds: sides
                .arms()
                .iter()
                .filter_map(|side| side.route.seconds)
                .max()
                .unwrap_or_default(),
            suggested_cap_usd: sides.suggested_cap(),
            arms,
        })
    }

    /// The three runs start together, so that none meets a better hour of the service than another.
    pub async fn launch_experiment(
        &self,
        actor: &Actor,
        compare: &Compare,
    ) -> Result<ExperimentRow> {
        actor.require(Permission::Experiment)?;
        let sides = self.sides(compare).await?;
        let cap = compare.max_cost_usd.unwrap_or(sides.suggested_cap());
        let mut cleared = Vec::new();
        for side in sides.arms() {
            let launch = Launch {
                task: compare.task.clone(),
                version: None,
                selection: Selection::default(),
                route: Some(side.route.route),
                max_cost_usd: Some(sides.share(cap, side)),
                keep_files: false,
            };
            cleared.push((self.clear(&launch, &side.planned).await?, launch, side));
        }

        let now = self.clock.now();
        let mut tx = self.store.write().await?;
        tx.lock("items").await?;
        // The whole cap is tried first, so that a refusal names the figure that the person gave.
        self.afford(&mut tx, actor, cap).await?;
        if let Some(name) = &compare.save_set {
            sets::save(&mut tx, name.trim(), &sides.articles).await?;
        }
        let insert = sql!(
            "INSERT INTO experiments (task_id, baseline, candidate, launched_by, launched_at, secret)
             VALUES (:task, :baseline, :candidate, :actor, :now, :secret) RETURNING id",
            task = sides.baseline.planned.version.task_id,
            baseline = Json(compare.baseline),
            candidate = Json(compare.candidate),
            actor = actor.name,
            now,
            secret = blake3::Hash::from_bytes(rand::random()),
        );
        let id: ExperimentId = tx.value(insert).await?;
        for (clearance, launch, side) in cleared {
            let run = self
                .insert_run(&mut tx, actor, &launch, &side.planned, clearance, Some(id))
                .await?;
            let reservation =
                self.reserve_budget(&mut tx, actor, run.cap.unwrap_or_default()).await?;
            tx.execute(sql!(
                "UPDATE runs SET kind = 'experiment', reservation_id = :reservation, output_mode = :mode
                 WHERE id = :run",
                reservation = reservation.id,
                mode = side.contender.output_mode,
                run = run.id,
            ))
            .await?;
            run.save(&mut tx, now).await?;
        }
        let detail = json!({
            "task": compare.task,
            "baseline": compare.baseline,
            "candidate": compare.candidate,
            "articles": sides.articles.len(),
            "max_cost_usd": cap,
        });
        self.audit(&mut tx, actor, AuditAction::Launch, &format!("experiment {id}"), detail)
            .await?;
        tx.commit().await?;
        self.wake.send_replace(());
        self.experiment_row(id).await
    }

    /// Cancels its runs. It is then judged on the articles that all three had finished.
    pub async fn stop_experiment(&self, actor: &Actor, id: ExperimentId) -> Result<ExperimentRow> {
        actor.require(Permission::Experiment)?;
        let runs = self.experiment_row(id).await?.runs;
        let mut tx = self.store.write().await?;
        // All three first, since cancelling one takes the lock on outputs, which comes after theirs.
        let mut locked = Vec::new();
        for run in runs {
            locked.push(LockedRun::lock(&mut tx, run.run).await?);
        }
        for mut run in locked {
            if !run.state.has_ended() {
                run.cancel(&mut tx).await?;
                run.save(&mut tx, self.clock.now()).await?;
            }
        }
        let detail = json!({ "action": "cancel" });
        self.audit(&mut tx, actor, AuditAction::Steer, &format!("experiment {id}"), detail).await?;
        tx.commit().await?;
        self.wake.send_replace(());
        self.experiment_row(id).await
    }

    async fn sides(&self, compare: &Compare) -> Result<Sides> {
        let mut db = self.store.read();
        let mut articles = self.chosen_articles(compare).await?;
        // An article that is too long for one side is left out of both, which are then priced again.
        loop {
            if articles.is_empty() {
                let reason =
                    message!("it has no article that can be sent", "送信できる記事がありません。");
                return Err(Error::mistaken("selection", reason));
            }
            let baseline = self.side(&compare.task, compare.baseline, &articles).await?;
            let candidate = self.side(&compare.task, compare.candidate, &articles).await?;
            let for_both = sql!(
                "SELECT key FROM (:baseline) b INTERSECT SELECT key FROM (:candidate) c ORDER BY 1",
                baseline = baseline.planned.articles,
                candidate = candidate.planned.articles,
            );
            let for_both = db.all(for_both, Row::first).await?;
            if for_both.len() == articles.len() {
                return Ok(Sides { baseline, candidate, articles });
            }
            articles = for_both;
        }
    }

    async fn chosen_articles(
        &self,
        Compare { task, selection, set, .. }: &Compare,
    ) -> Result<Vec<i64>> {
        let mut db = self.store.read();
        let keys = match set {
            Some(_) if *selection != Selection::default() => {
                return Err(Error::invalid("selection", "give a set or a selection, not both"));
            }
            Some(name) => sets::members(&mut db, name).await?,
            None => {
                let sized = selection.all || selection.newest.is_some() || selection.ids.is_some();
                let sample = selection.sample.or((!sized).then_some(USUAL_SAMPLE));
                // Seeded by the task, so that its experiments keep meeting the same articles.
                let seed = task_id(&mut db, task).await?;
                let chosen = narrow(
                    &mut db,
                    &Selection { sample, ..selection.clone() },
                    seed,
                    Sql::default(),
                )
                .await?;
                let keys = sql!(
                    "SELECT key FROM (:chosen) s LIMIT :limit",
                    chosen,
                    limit = MOST_ARTICLES + 1
                );
                db.all(keys, Row::first).await?
            }
        };
        if keys.len() > MOST_ARTICLES {
            return Err(Error::TooMany {
                what: Counted::ArticlesInAnExperiment,
                limit: MOST_ARTICLES,
            });
        }
        Ok(keys)
    }

    async fn side(&self, task: &str, contender: Contender, articles: &[i64]) -> Result<Side> {
        let mut version = self.load_version(task, Some(contender.version)).await?;
        let settings = &mut version.source.settings;
        settings.output_mode = contender.output_mode.or(settings.output_mode);
        let selected = sql!(
            "SELECT key, revision_id, tokens FROM articles WHERE key IN :keys AND NOT withdrawn",
            keys = long_list(articles)
        );
        let planned = self.planned_for(version, selected).await?;

        // Someone is waiting for the answer, and a batch has no latency to measure.
        let calls = planned
            .plan
            .routes
            .iter()
            .filter(|route| route.route != Route::Batch && route.cost_usd.is_some());
        let route = calls
            .min_by_key(|route| route.cost_usd)
            .expect("on demand is always available")
            .clone();
        let tokens = planned.plan.tokens;
        let bytes_at_most = 4 * (tokens.prefix + tokens.variable);
        let one_call =
            planned.model.worst_case(bytes_at_most, planned.task.max_tokens(), route.route);
        let suggested_cap =
            route.cost_usd.unwrap_or_default().times(3, 2) + one_call.times(CALLS_IN_FLIGHT, 1);
        Ok(Side { contender, planned, route, suggested_cap })
    }
}

impl Sides {
    fn arms(&self) -> [&Side; 3] {
        [&self.baseline, &self.baseline, &self.candidate]
    }

    fn suggested_cap(&self) -> Money {
        self.arms().iter().map(|side| side.suggested_cap).sum()
    }

    /// A side's part of the cap, rounded down so that the three stay within it.
    fn share(&self, cap: Money, side: &Side) -> Money {
        let nanos = |money: Money| i128::from(money.nanos());
        let share = nanos(cap) * nanos(side.suggested_cap) / nanos(self.suggested_cap()).max(1);
        Money::from_nanos(share as i64)
    }
}

//! Automatic runs, and the policy that publishes their outputs.
//!
//! A task has at most one unfinished automatic run, whose cap is what is left of the daily cap.
//! That alone makes the daily cap hard across replicas, and keeps a spent cap or a provider that is
//! away from giving run after run.

mod launch;
mod switches;
mod waiting;

use std::time::Duration;

use katachi_api::{Actor, AuditAction, Error, Money, Result, Role, RunId, Timestamp};
use serde_json::json;
use tokio_util::sync::CancellationToken;

use crate::clock::day_of;
use crate::store::{Db, Row, Sql, sql};
use crate::{Engine, outputs};

const TURN: Duration = Duration::from_secs(2);

/// A task's row of `automations`.
struct Switches {
    task_id: i64,
    task: String,
    live_version_id: i64,
    live_version: u32,
    daily_cap: Money,
    runs_after: Option<i64>,
    publishes_after: Option<i64>,
    changed_after: i64,
    problem: Option<Error>,
    next_launch_at: Timestamp,
}

impl Engine {
    pub(crate) async fn keep_automating(&self, stop: &CancellationToken) {
        let turns = async {
            loop {
                if let Err(error) = self.automate(false).await {
                    tracing::warn!(%error, "automatic runs will be tried again");
                }
                tokio::time::sleep(TURN).await;
            }
        };
        stop.run_until_cancelled(turns).await;
    }

    /// Does what is due for each task, and returns whether that gave the worker more to do.
    /// `eager` does not wait for more articles to arrive.
    pub(crate) async fn automate(&self, eager: bool) -> Result<bool> {
        let switched_on = sql!("(s.runs_after IS NOT NULL OR s.publishes_after IS NOT NULL)");
        let mut more_to_do = false;
        for switches in Switches::load(&mut self.store.read(), switched_on).await? {
            self.publish_unflagged(&switches).await?;
            if switches.runs_after.is_some() {
                more_to_do |= match switches.unfinished_run(&mut self.store.read()).await? {
                    Some(run) => self.lift_cap(&switches, run).await?,
                    None => self.launch_when_due(&switches, eager).await?,
                };
            }
        }
        Ok(more_to_do)
    }

    /// Passes each output once, so that a publication which a person undoes stays undone.
    async fn publish_unflagged(&self, switches: &Switches) -> Result<()> {
        let task = switches.task_id;
        let unpassed = sql!(
            "o.id > (SELECT publishes_after FROM automations WHERE task_id = :task)
             AND o.task_id = :task AND o.run_id IN (SELECT run_id FROM automatic_runs)",
            task
        );
        let runs = sql!("SELECT DISTINCT o.run_id FROM outputs o WHERE :unpassed", unpassed);
        // Looking first keeps an idle server away from the write lock.
        if self.store.read().all(runs.clone(), Row::first::<RunId>).await?.is_empty() {
            return Ok(());
        }
        self.check_again(task).await?;
        let (policy, mut tx) = (policy(), self.store.write().await?);
        outputs::lock(&mut tx).await?;
        let checks_changed = sql!(
            "SELECT EXISTS (SELECT 1 FROM outputs o JOIN tasks t ON t.id = o.task_id
                WHERE :unpassed AND o.checks_number < t.checks_number)",
            unpassed
        );
        if tx.value(checks_changed).await? {
            return Ok(());
        }
        for run in tx.all(runs, Row::first::<RunId>).await? {
            let unflagged = sql!("o.run_id = :run AND NOT o.flagged AND :unpassed", run, unpassed);
            let published =
                self.publish_outputs(&mut tx, &policy, task, Some(run), unflagged).await?;
            let (subject, detail) = (format!("run {run}"), json!({ "published": published }));
            self.audit(&mut tx, &policy, AuditAction::Publish, &subject, detail).await?;
        }
        tx.execute(sql!(
            "UPDATE automations SET publishes_after = (SELECT MAX(id) FROM outputs)
             WHERE task_id = :task AND publishes_after IS NOT NULL",
            task
        ))
        .await?;
        tx.commit().await
    }
}

/// Who launches and publishes, in the audit log.
fn policy() -> Actor {
    Actor { user: None, name: Actor::AUTOMATIC.into(), role: Role::Admin }
}

impl Switches {
    const DEFAULT_DAILY_CAP: Money = Money::from_nanos(5_000_000_000);

    /// `which` is a condition on the task `t` and its row `s`. A task without one has the defaults.
    async fn load(db: &mut Db, which: Sql) -> Result<Vec<Self>> {
        let query = sql!(
            "SELECT t.id, t.name, v.id AS version_id, v.number, s.runs_after, s.publishes_after, s.problem,
                COALESCE(s.daily_cap, :default_cap) AS daily_cap,
                COALESCE(s.changed_after, 0) AS changed_after,
                COALESCE(s.next_launch_at, 0) AS next_launch_at
             FROM tasks t LEFT JOIN automations s ON s.task_id = t.id
             JOIN versions v ON v.task_id = t.id AND COALESCE(v.id = s.live_version_id, v.number = t.latest)
             WHERE :which ORDER BY t.id",
            default_cap = Self::DEFAULT_DAILY_CAP,
            which
        );
        db.all(query, |row| {
            Ok(Self {
                task_id: row.get("id")?,
                task: row.get("name")?,
                live_version_id: row.get("version_id")?,
                live_version: row.get("number")?,
                daily_cap: row.get("daily_cap")?,
                runs_after: row.get("runs_after")?,
                publishes_after: row.get("publishes_after")?,
                changed_after: row.get("changed_after")?,
                problem: row.json_if_any("problem")?,
                next_launch_at: row.get("next_launch_at")?,
            })
        })
        .await
    }

    async fn of_task(db: &mut Db, task: i64) -> Result<Self> {
        Ok(Self::load(db, sql!("t.id = :task", task)).await?.remove(0))
    }

    /// A condition on the run `r`: it is one of the task's automatic runs.
    fn its_runs(&self) -> Sql {
        sql!(
            "r.id IN (SELECT run_id FROM automatic_runs) AND r.task_id = :task",
            task = self.task_id
        )
    }

    async fn unfinished_run(&self, db: &mut Db) -> Result<Option<RunId>> {
        db.value(sql!(
            "SELECT MAX(r.id) FROM runs r WHERE :ours AND r.ended_at IS NULL",
            ours = self.its_runs()
        ))
        .await
    }

    /// An attempt counts on the day that it was sent, at its worst case until it is settled.
    async fn used_today(&self, db: &mut Db, now: Timestamp) -> Result<Money> {
        db.value(sql!(
            "SELECT CAST(COALESCE(SUM(CASE WHEN a.state = 'settled' THEN a.cost ELSE a.reserved END), 0) AS BIGINT)
             FROM runs r JOIN items i ON i.run_id = r.id JOIN attempts a ON a.item_id = i.id
             WHERE :ours AND (r.ended_at IS NULL OR r.ended_at >= :midnight) AND a.sent_at >= :midnight",
            ours = self.its_runs(),
            midnight = day_of(now).start,
        ))
        .await
    }

    async fn left_today(&self, db: &mut Db, now: Timestamp) -> Result<Money> {
        Ok(self.daily_cap - self.used_today(db, now).await?)
    }
}

//! Reading and changing a task's switches.

use katachi_api::{
    Actor, AuditAction, Automation, ChangeAutomation, Error, Money, Permission, Result, message,
};
use serde_json::json;

use super::Switches;
use crate::runs::{LockedRun, select_runs};
use crate::store::sql;
use crate::tasks::task_id;
use crate::{Engine, outputs};

impl Engine {
    /// One for each task.
    pub async fn automations(&self, actor: &Actor) -> Result<Vec<Automation>> {
        actor.require(Permission::Read)?;
        let mut all = Vec::new();
        for switches in Switches::load(&mut self.store.read(), sql!("TRUE")).await? {
            all.push(self.automation_view(switches).await?);
        }
        Ok(all)
    }

    pub async fn automation(&self, actor: &Actor, task: &str) -> Result<Automation> {
        actor.require(Permission::Read)?;
        let mut db = self.store.read();
        let task = task_id(&mut db, task).await?;
        self.automation_view(Switches::of_task(&mut db, task).await?).await
    }

    /// A switch that goes on applies only to what comes after it.
    pub async fn change_automation(
        &self,
        actor: &Actor,
        name: &str,
        change: &ChangeAutomation,
    ) -> Result<Automation> {
        actor.require(Permission::Administer)?;
        if change.daily_cap_usd == Some(Money::ZERO) {
            let reason = message!(
                "it must be above zero; to spend nothing, switch automatic runs off",
                "1日の上限は0より大きくしてください。費用をかけない場合は、自動実行をオフにします。"
            );
            return Err(Error::mistaken("daily_cap_usd", reason));
        }
        let version = self.load_version(name, change.live_version).await?;
        let (task, now) = (version.task_id, self.clock.now());

        let mut tx = self.store.write().await?;
        tx.lock("items").await?;
        let mut switches = Switches::of_task(&mut tx, task).await?;
        let run = match switches.unfinished_run(&mut tx).await? {
            Some(run) => Some(LockedRun::lock(&mut tx, run).await?),
            None => None,
        };
        outputs::lock(&mut tx).await?;
        switches.daily_cap = change.daily_cap_usd.unwrap_or(switches.daily_cap);
        tx.execute(sql!(
            "INSERT INTO automations (task_id, live_version_id, daily_cap, runs_after, publishes_after, changed_after)
             VALUES (:task, :live, :daily_cap,
                CASE WHEN :runs THEN (SELECT COALESCE(MAX(id), 0) FROM revisions) END,
                CASE WHEN :publishes THEN (SELECT COALESCE(MAX(id), 0) FROM outputs) END,
                :last_ended)
             ON CONFLICT (task_id) DO UPDATE SET
                live_version_id = excluded.live_version_id, daily_cap = excluded.daily_cap,
                runs_after = CASE WHEN :runs THEN COALESCE(automations.runs_after, excluded.runs_after) END,
                publishes_after =
                    CASE WHEN :publishes THEN COALESCE(automations.publishes_after, excluded.publishes_after) END,
                changed_after = excluded.changed_after, problem = NULL, next_launch_at = 0",
            task,
            live = if change.live_version.is_some() { version.id } else { switches.live_version_id },
            daily_cap = switches.daily_cap,
            runs = change.runs.unwrap_or(switches.runs_after.is_some()),
            publishes = change.publishes.unwrap_or(switches.publishes_after.is_some()),
            last_ended = sql!(
                "(SELECT COALESCE(MAX(r.id), 0) FROM runs r WHERE :ours AND r.ended_at IS NOT NULL)",
                ours = switches.its_runs()
            ),
        ))
        .await?;
        self.audit(&mut tx, actor, AuditAction::Automate, name, json!(change)).await?;
        match run {
            // A lower cap holds at once.
            Some(mut run) if change.daily_cap_usd.is_some() => {
                let allowed = run.spent + run.reserved + switches.left_today(&mut tx, now).await?;
                run.cap = Some(run.cap.map_or(allowed, |cap| cap.min(allowed)));
                run.commit(tx, now).await?;
            }
            _ => tx.commit().await?,
        }
        self.automation(actor, name).await
    }

    async fn automation_view(&self, switches: Switches) -> Result<Automation> {
        let mut db = self.store.read();
        let (waiting, skipped) = switches.count_undone(&mut db).await?;
        let latest_run = sql!(":ours ORDER BY r.id DESC LIMIT 1", ours = switches.its_runs());
        let latest = sql!("SELECT latest FROM tasks WHERE id = :task", task = switches.task_id);
        Ok(Automation {
            runs: switches.runs_after.is_some(),
            publishes: switches.publishes_after.is_some(),
            live_version: switches.live_version,
            latest_version: db.value(latest).await?,
            daily_cap_usd: switches.daily_cap,
            used_today_usd: switches.used_today(&mut db, self.clock.now()).await?,
            waiting,
            skipped,
            run: select_runs(&mut db, latest_run).await?.pop(),
            problem: switches.problem.filter(|_| waiting > 0),
            task: switches.task,
        })
    }
}

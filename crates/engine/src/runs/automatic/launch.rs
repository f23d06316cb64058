//! Launching an automatic run, and carrying it from one day's cap to the next.

use std::time::Duration;

use katachi_api::{Error, Launch, Money, Pause, PauseReason, Result, RunId, Selection};

use super::{Switches, policy};
use crate::Engine;
use crate::articles::is_importing;
use crate::runs::LockedRun;
use crate::store::{Json, Tx, list, sql};
use crate::tasks::compile;
use crate::worker::send_on_demand;

/// Articles that arrive one after another go into one run, unless they never stop arriving.
const QUIET: Duration = Duration::from_secs(10);
const LONGEST_WAIT: Duration = Duration::from_mins(10);
const RETRY_AFTER: Duration = Duration::from_mins(1);

impl Engine {
    /// Returns whether a run was launched.
    pub(super) async fn launch_when_due(&self, switches: &Switches, eager: bool) -> Result<bool> {
        let (mut db, now) = (self.store.read(), self.clock.now());
        let patient = |wait| if eager { Duration::ZERO } else { wait };
        let is_due = sql!(
            "SELECT CASE WHEN :importing THEN FALSE ELSE EXISTS (
                SELECT 1 FROM (:waiting) w JOIN revisions r ON r.id = w.revision_id
                WHERE r.imported_at <= :long_ago
                   OR (SELECT imported_at FROM revisions ORDER BY id DESC LIMIT 1) <= :quiet_since) END",
            importing = is_importing(now),
            waiting = switches.waiting(),
            long_ago = now - patient(LONGEST_WAIT),
            quiet_since = now - patient(QUIET),
        );
        if (!eager && now < switches.next_launch_at)
            || switches.left_today(&mut db, now).await? == Money::ZERO
            || !db.value::<bool>(is_due).await?
        {
            return Ok(false);
        }

        let launched = self.launch_waiting(switches).await;
        let problem =
            launched.as_ref().err().filter(|error| !matches!(error, Error::NothingDue { .. }));
        if let Some(problem) = problem.filter(|&problem| Some(problem) != switches.problem.as_ref())
        {
            tracing::warn!("no automatic run of {} could be launched: {problem}", switches.task);
        }
        let note = sql!(
            "UPDATE automations SET problem = :problem, next_launch_at = :next WHERE task_id = :task",
            problem = problem.map(Json),
            next = if launched.is_ok() { now } else { now + RETRY_AFTER },
            task = switches.task_id,
        );
        self.store.write_one(note).await?;
        Ok(launched.unwrap_or(false))
    }

    /// Returns false if another replica was first, or an admin changed the switches meanwhile.
    async fn launch_waiting(&self, switches: &Switches) -> Result<bool> {
        let version = self.load_version(&switches.task, Some(switches.live_version)).await?;
        let (model, _) = self.resolve_model(&version.row.model).await?;
        let task = compile(&version.source, &model).await?;
        // An article waits for the other tasks' outputs that the templates read.
        let ready = sql!(
            ":waiting AND NOT EXISTS (
                SELECT 1 FROM tasks t WHERE t.name IN :inputs AND t.id <> :task AND NOT EXISTS (
                    SELECT 1 FROM published p WHERE p.task_id = t.id AND p.article_key = a.key))",
            waiting = switches.waiting(),
            inputs = list(task.other_tasks()),
            task = switches.task_id,
        );
        let planned = self.planned_for(version, ready).await?;
        let launch = Launch {
            task: switches.task.clone(),
            version: None,
            selection: Selection::default(),
            route: None,
            max_cost_usd: None,
            keep_files: false,
        };
        let (mut tx, mut run) = self.open_run(&policy(), &launch, &planned).await?;

        let (now, latest) = (self.clock.now(), Switches::of_task(&mut tx, switches.task_id).await?);
        if (latest.runs_after, latest.live_version) != (switches.runs_after, switches.live_version)
            || latest.unfinished_run(&mut tx).await?.is_some()
        {
            return Ok(false);
        }
        run.cap = Some(latest.left_today(&mut tx, now).await?);
        tx.execute(sql!("INSERT INTO automatic_runs (run_id) VALUES (:id)", id = run.id)).await?;
        run.commit(tx, now).await?;
        self.wake.send_replace(());
        Ok(true)
    }

    /// Resumes a run that its cap paused, once a new day or a higher daily cap gives it more.
    /// Returns whether it did.
    pub(super) async fn lift_cap(&self, switches: &Switches, id: RunId) -> Result<bool> {
        let is_capped =
            |pause: &Option<Pause>| pause.as_ref().is_some_and(|p| p.reason == PauseReason::Cap);
        let now = self.clock.now();
        let seen = self.run_row(id).await?;
        if !is_capped(&seen.pause) {
            return Ok(false);
        }
        // Looking first keeps a run that waits for midnight away from the write lock.
        let left = switches.left_today(&mut self.store.read(), now).await?;
        if seen.max_cost_usd >= Some(seen.cost_usd + left) && left < switches.daily_cap {
            return Ok(false);
        }

        let mut tx = self.store.write().await?;
        tx.lock("items").await?;
        let mut run = LockedRun::lock(&mut tx, id).await?;
        let switches = Switches::of_task(&mut tx, switches.task_id).await?;
        let left = switches.left_today(&mut tx, now).await?;
        if !is_capped(&run.pause) || switches.runs_after.is_none() {
            return Ok(false);
        } else if run.headroom() < Some(left) {
            run.cap = Some(run.spent + left);
        } else if left == switches.daily_cap {
            make_room(&mut tx, &mut run).await?;
        } else {
            return Ok(false);
        }
        run.resume(&mut tx, now).await?;
        run.commit(tx, now).await?;
        self.wake.send_replace(());
        Ok(true)
    }
}

/// A whole day's cap is too little for the run's next step, so waiting would block the task for
/// good. A batch job gives way to calls, and a call gives up the articles that are as long as its own.
async fn make_room(tx: &mut Tx, run: &mut LockedRun) -> Result<()> {
    let pending = sql!("run_id = :run AND state = 'pending'", run = run.id);
    if tx
        .value(sql!("SELECT EXISTS (SELECT 1 FROM items WHERE :pending AND batched)", pending))
        .await?
    {
        return send_on_demand(tx, run.id, run.total).await;
    }
    let length = sql!("(SELECT characters FROM revisions WHERE id = items.revision_id)");
    let too_long = sql!(
        ":length >= (SELECT :length FROM items WHERE :pending ORDER BY id LIMIT 1)",
        pending,
        length
    );
    run.cancel_items(tx, too_long).await
}

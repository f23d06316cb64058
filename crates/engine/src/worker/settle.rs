//! Ending attempts. One transaction books their cost, stores their outputs and decides what
//! becomes of their items, so the run's counts always agree with its rows.

use std::collections::HashMap;

use katachi_api::{
    AttemptId, Cause, Failure, ItemId, ItemState, JobId, Money, PauseReason, Result, Route,
    Timestamp, Usage,
};
use katachi_task::Usable;

use super::driver::Driver;
use super::retry::{Next, Retries};
use crate::checks::Checked;
use crate::counts;
use crate::outputs::{self, NewOutput, Origin};
use crate::runs::LockedRun;
use crate::store::{Json, Param, Sql, Tx, list, row, sql};

/// The failure rate is looked at once per this many attempts, and a run pauses above a half.
const FAILURE_WINDOW: u64 = 50;

pub(super) struct Outcome {
    pub(super) attempt: AttemptId,
    pub(super) verdict: Result<(Usable, Checked), Failure>,
    pub(super) charge: Charge,
}

#[derive(Clone, Copy)]
pub(super) enum Charge {
    Nothing,
    For(Usage),
    /// It may have been billed, and we cannot know how much.
    WorstCase,
}

impl Outcome {
    /// An attempt that has no reply to judge.
    pub(super) fn failed(attempt: AttemptId, failure: Failure) -> Self {
        let charge = if failure.may_be_billed() { Charge::WorstCase } else { Charge::Nothing };
        Self { attempt, verdict: Err(failure), charge }
    }
}

/// An attempt that is not settled yet, with its item.
struct Open {
    item: ItemId,
    article_key: i64,
    revision: i64,
    route: Route,
    reserved: Money,
    estimated_input: u64,
    taken_over: bool,
    replied: bool,
    retries: Retries,
}

impl Driver {
    /// Outcomes of attempts that are not ours, or are settled already, are ignored.
    pub(super) async fn settle(&self, outcomes: &[Outcome], job: Option<JobId>) -> Result<()> {
        if outcomes.is_empty() {
            return Ok(());
        }
        let now = self.now();
        let (mut tx, mut run) = self.lock_run().await?;
        let mut open = self.open_attempts(&mut tx, outcomes, job).await?;
        let (mut attempts, mut items, mut outputs) = (Vec::new(), Vec::new(), Vec::new());
        let mut failed = Vec::new();
        for outcome in outcomes {
            let Some(mut open) = open.remove(&outcome.attempt) else { continue };
            attempts.push(self.book(&mut run, &open, outcome));
            match &outcome.verdict {
                Ok(usable) => {
                    run.usable += 1;
                    outputs.push((open, usable));
                }
                Err(failure) => {
                    failed.push(open.item);
                    items.push(self.after_failure(&mut run, &mut open, failure, now));
                }
            }
        }
        watch_failure_rate(&mut run, outcomes, now);

        tx.execute_rows(
            "UPDATE attempts SET state = 'settled', worker = NULL,
                cost = v.column2, usage = v.column3, cause = v.column4, message = v.column5
             FROM (VALUES :rows) AS v WHERE attempts.id = v.column1",
            attempts,
        )
        .await?;
        tx.execute_rows(
            "UPDATE items SET state = v.column2, cause = v.column3, not_before = v.column4, retries = v.column5
             FROM (VALUES :rows) AS v WHERE items.id = v.column1",
            items,
        )
        .await?;
        if !failed.is_empty() {
            counts::mark(&mut tx, sql!("items WHERE id IN :failed", failed = list(failed))).await?;
            run.cancel_pending(&mut tx).await?;
        }
        self.insert_outputs(&mut tx, &outputs, now).await?;
        run.commit(tx, now).await?;
        self.engine.wake.send_replace(());
        Ok(())
    }

    /// A condition on an attempt: it is not settled, and it is our call, our reply or a record of `job`.
    pub(super) fn open_and_ours(&self, job: Option<JobId>) -> Sql {
        sql!(
            "COALESCE(attempts.worker = :token, attempts.state = 'sent' AND attempts.job_id = :job)",
            token = self.token,
            job
        )
    }

    async fn open_attempts(
        &self,
        tx: &mut Tx,
        outcomes: &[Outcome],
        job: Option<JobId>,
    ) -> Result<HashMap<AttemptId, Open>> {
        let query = sql!(
            "SELECT attempts.id, item_id, article_key, revision_id, route, reserved, estimated_input,
                takeovers > 0 AS taken_over, attempts.state = 'received' AS replied, retries
             FROM attempts JOIN items ON items.id = attempts.item_id
             WHERE attempts.id IN :attempts AND :ours",
            attempts = list(outcomes.iter().map(|outcome| outcome.attempt)),
            ours = self.open_and_ours(job),
        );
        let open = tx.all(query, |row| {
            let open = Open {
                item: row.get("item_id")?,
                article_key: row.get("article_key")?,
                revision: row.get("revision_id")?,
                route: row.get("route")?,
                reserved: row.get("reserved")?,
                estimated_input: row.get("estimated_input")?,
                taken_over: row.get("taken_over")?,
                replied: row.get("replied")?,
                retries: row.json_if_any("retries")?.unwrap_or_default(),
            };
            Ok((row.get("id")?, open))
        });
        Ok(open.await?.into_iter().collect())
    }

    /// Turns the attempt's reservation into its cost, and returns its new row.
    fn book(&self, run: &mut LockedRun, open: &Open, outcome: &Outcome) -> Vec<Param> {
        let (cost, usage) = match outcome.charge {
            Charge::Nothing => (Money::ZERO, None),
            Charge::WorstCase => (open.reserved, None),
            Charge::For(usage) => {
                run.tally.replies += 1;
                run.tally.usage += usage;
                run.tally.estimated_input += open.estimated_input;
                (self.model.cost(usage, open.route), Some(Json(usage)))
            }
        };
        run.sent -= 1;
        run.reserved = run.reserved - open.reserved;
        run.spent += cost;
        let failure = outcome.verdict.as_ref().err();
        row![outcome.attempt, cost, usage, failure.map(|f| f.cause), failure.map(|f| &f.message)]
    }

    /// Decides whether the item is tried again and whether the run goes on, and returns the item's new row.
    fn after_failure(
        &self,
        run: &mut LockedRun,
        open: &mut Open,
        failure: &Failure,
        now: Timestamp,
    ) -> Vec<Param> {
        let budget = (self.task.max_tokens(), self.model.model.max_output_tokens);
        let pause =
            |run: &mut LockedRun, reason| run.pause(reason, Some(failure.message.clone()), now);
        // To an experiment a bad reply is a result, which a retry or a pause would only hide.
        let measured = self.in_experiment && failure.cause.is_a_bad_reply();
        let next = if measured { Next::GiveUp } else { open.retries.after(failure, budget) };
        let (state, not_before) = match next {
            Next::Retry { wait } => (ItemState::Pending, now + wait),
            Next::PauseRun(reason) => {
                pause(run, reason);
                (ItemState::Pending, now)
            }
            Next::GiveUp => {
                run.failed += 1;
                (ItemState::Failed, now)
            }
        };
        // Until one request has worked, a refused request says that they all will be.
        let was_sent = open.estimated_input > 0;
        if failure.cause == Cause::Configuration && was_sent && run.usable == 0 {
            pause(run, PauseReason::Configuration);
        }
        if speaks_of_quality(failure.cause) && !open.taken_over && !measured {
            run.tally.recent_attempts += u64::from(!open.replied);
            run.tally.recent_failures += 1;
        }
        row![open.item, state, failure.cause, not_before, Json(&open.retries)]
    }

    async fn insert_outputs(
        &self,
        tx: &mut Tx,
        outputs: &[(Open, &(Usable, Checked))],
        now: Timestamp,
    ) -> Result<()> {
        if outputs.is_empty() {
            return Ok(());
        }
        let items = list(outputs.iter().map(|(open, _)| open.item));
        tx.execute(sql!(
            "UPDATE items SET state = 'usable', cause = NULL WHERE id IN :items",
            items
        ))
        .await?;
        if self.in_experiment {
            let trials = outputs.iter().map(|(open, (usable, _))| {
                row![open.item, Json(&usable.flags), Json(&usable.output)]
            });
            let trials = trials.collect();
            return tx
                .execute_rows(
                    "INSERT INTO trial_outputs (item_id, flags, value) VALUES :rows",
                    trials,
                )
                .await;
        }
        let new = outputs.iter().map(|(open, (usable, checked))| NewOutput {
            article_key: open.article_key,
            revision: open.revision,
            origin: Origin::Generated {
                version: self.version_id,
                run: self.run,
                item: open.item,
                checked: *checked,
            },
            value: &usable.output,
            flags: &usable.flags,
        });
        outputs::insert(tx, self.task_id, &new.collect::<Vec<_>>(), now).await.map(drop)
    }
}

/// The other causes cost nothing, and have their own ways of slowing or pausing a run.
fn speaks_of_quality(cause: Cause) -> bool {
    !matches!(
        cause,
        Cause::Throttled | Cause::DailyQuota | Cause::Unreachable | Cause::Denied | Cause::Missing
    )
}

fn watch_failure_rate(run: &mut LockedRun, latest: &[Outcome], now: Timestamp) {
    let (attempts, failures) = (run.tally.recent_attempts, run.tally.recent_failures);
    if attempts < FAILURE_WINDOW {
        return;
    }
    (run.tally.recent_attempts, run.tally.recent_failures) = (0, 0);
    if failures * 2 > attempts {
        let example = latest.iter().find_map(|outcome| outcome.verdict.as_ref().err());
        let example = example.map(|failure| format!(", as in: {failure}")).unwrap_or_default();
        let detail = format!("{failures} of the last {attempts} attempts failed{example}");
        run.pause(PauseReason::FailureRate, Some(detail), now);
    }
}

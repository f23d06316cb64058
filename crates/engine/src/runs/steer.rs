//! Pausing, resuming, cancelling and the like.

use katachi_api::{
    Actor, AuditAction, Error, Money, PauseReason, Permission, Result, Route, RunId, RunRow,
    RunState, Steer, message,
};
use serde_json::json;

use super::LockedRun;
use crate::store::{Tx, sql};
use crate::{Engine, counts};

impl Engine {
    pub async fn steer(&self, actor: &Actor, id: RunId, steer: &Steer) -> Result<RunRow> {
        actor.require(Permission::Launch)?;
        let before = self.run_row(id).await?;
        if matches!(steer, Steer::Resume | Steer::RetryFailed) {
            self.check_endpoint(&before).await?;
        }

        let now = self.clock.now();
        let mut tx = self.store.write().await?;
        tx.lock("items").await?;
        let mut run = LockedRun::lock(&mut tx, id).await?;
        match (steer, run.state) {
            // Asking for what is already so is no error, since two people may both ask.
            (Steer::Resume, RunState::Running)
            | (Steer::Cancel, RunState::Cancelling | RunState::Cancelled) => {}
            (Steer::Pause, RunState::Running | RunState::Paused) => {
                // A person's pause replaces one that would end by itself.
                run.state = RunState::Running;
                run.pause(PauseReason::Requested, None, now);
            }
            (Steer::Resume, RunState::Paused) => run.resume(&mut tx, now).await?,
            (Steer::Cancel, RunState::Running | RunState::Paused) => run.cancel(&mut tx).await?,
            (Steer::RetryFailed, RunState::Running | RunState::Paused | RunState::Finished) => {
                let revived = revive_failed(&mut tx, id, before.route).await?;
                run.failed -= revived;
                if revived > 0 && run.state == RunState::Finished {
                    run.resume(&mut tx, now).await?;
                }
            }
            (
                &Steer::SetCap { max_cost_usd },
                RunState::Running | RunState::Paused | RunState::Finished,
            ) => {
                set_cap(&mut run, max_cost_usd)?;
                if run.pause.as_ref().is_some_and(|pause| pause.reason == PauseReason::Cap) {
                    run.resume(&mut tx, now).await?;
                }
            }
            (_, state) => return Err(Error::WrongState { run: id, state }),
        }
        self.audit(&mut tx, actor, AuditAction::Steer, &format!("run {id}"), json!(steer)).await?;
        run.commit(tx, now).await?;
        self.wake.send_replace(());
        self.run_row(id).await
    }

    /// A run stays with its endpoint, so that simulated outputs never mix with real ones.
    pub(crate) async fn check_endpoint(&self, run: &RunRow) -> Result<()> {
        let current = self.providers.endpoint(&run.model).await?;
        if current == run.endpoint {
            return Ok(());
        }
        Err(Error::OtherEndpoint { run: run.run, launched: run.endpoint.clone(), current })
    }
}

fn set_cap(run: &mut LockedRun, cap: Option<Money>) -> Result<()> {
    let committed = run.spent + run.reserved;
    if cap.is_some_and(|cap| cap < committed) {
        let reason = message!(
            "{committed} is already spent or in flight",
            "すでに {committed} を使用済みか送信中のため、それより低い上限額にはできません。"
        );
        return Err(Error::mistaken("max_cost_usd", reason));
    }
    run.cap = cap;
    Ok(())
}

/// Leaves out articles that a later run has taken or finished, which would be paid for twice.
async fn revive_failed(tx: &mut Tx, run: RunId, route: Route) -> Result<u64> {
    counts::mark(tx, sql!("items WHERE run_id = :run AND state = 'failed'", run)).await?;
    tx.execute(sql!(
        "UPDATE items SET state = 'pending', batched = :batched, cause = NULL, retries = NULL, not_before = 0
         WHERE run_id = :run AND state = 'failed'
           AND NOT EXISTS (
               SELECT 1 FROM items other
               WHERE other.task_id = items.task_id AND other.article_key = items.article_key
                 AND other.state IN ('pending', 'sent'))
           AND NOT EXISTS (
               SELECT 1 FROM outputs o
               WHERE o.article_key = items.article_key AND o.task_id = items.task_id AND o.run_id > :run)",
        batched = route == Route::Batch,
        run
    ))
    .await
}

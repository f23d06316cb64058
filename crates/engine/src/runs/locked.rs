//! A run's state and accounts, changed only while its row is locked.
//!
//! ```text
//! running ⇄ paused        running, paused ─▶ finished ─(retry failed)─▶ running
//!                         running, paused ─▶ cancelling ─▶ cancelled
//! ```

use std::time::Duration;

use katachi_api::{
    Error, Kind, Money, Pause, PauseReason, Result, RunId, RunState, Timestamp, Usage,
};
use serde::{Deserialize, Serialize};

use crate::budget::settle_budget;
use crate::counts;
use crate::review::draw_sample;
use crate::store::{Json, Sql, Tx, sql};

pub(crate) struct LockedRun {
    pub(crate) id: RunId,
    pub(crate) state: RunState,
    pub(crate) pause: Option<Pause>,
    pub(crate) probing: bool,
    pub(crate) next_job_at: Timestamp,
    pub(crate) cap: Option<Money>,
    pub(crate) spent: Money,
    pub(crate) reserved: Money,
    pub(crate) total: u64,
    pub(crate) sent: u64,
    pub(crate) usable: u64,
    pub(crate) failed: u64,
    pub(crate) cancelled: u64,
    pub(crate) tally: Tally,
    /// What pays for a regeneration or an experiment, in a person's daily budget.
    reservation: Option<i64>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Tally {
    /// Replies that reported their usage, their sum, and our estimate of the same input.
    pub(crate) replies: u64,
    pub(crate) usage: Usage,
    pub(crate) estimated_input: u64,
    /// Since the failure rate was last looked at.
    pub(crate) recent_attempts: u64,
    pub(crate) recent_failures: u64,
    /// Jobs in a row that came to nothing.
    pub(crate) failed_jobs: u32,
    /// When the run last resumed and how many items had ended by then, to measure its pace.
    pub(crate) resumed: Option<(Timestamp, u64)>,
}

impl LockedRun {
    pub(crate) async fn lock(tx: &mut Tx, id: RunId) -> Result<Self> {
        let query = sql!("UPDATE runs SET state = state WHERE id = :id RETURNING *", id);
        let run = tx.optional(query, |row| {
            Ok(Self {
                id,
                state: row.get("state")?,
                pause: row.json_if_any("pause")?,
                probing: row.get("probing")?,
                next_job_at: row.get("next_job_at")?,
                cap: row.get("cap")?,
                spent: row.get("spent")?,
                reserved: row.get("reserved")?,
                total: row.get("total")?,
                sent: row.get("sent")?,
                usable: row.get("usable")?,
                failed: row.get("failed")?,
                cancelled: row.get("cancelled")?,
                tally: row.json("tally")?,
                reservation: row.get("reservation_id")?,
            })
        });
        run.await?.ok_or_else(|| Error::not_found(Kind::Run, id))
    }

    pub(crate) async fn commit(self, mut tx: Tx, now: Timestamp) -> Result<()> {
        self.save(&mut tx, now).await?;
        tx.commit().await
    }

    /// Ends the run if nothing is left to do.
    pub(crate) async fn save(mut self, tx: &mut Tx, now: Timestamp) -> Result<()> {
        let id = self.id;
        let capped = self.pause.as_ref().is_some_and(|pause| pause.reason == PauseReason::Cap);
        if capped && self.reservation.is_some() {
            // Its owner cannot raise the cap, and a pause would go on holding their budget.
            self.cancel(tx).await?;
        }
        let no_open_job = sql!(
            "SELECT NOT EXISTS (SELECT 1 FROM jobs WHERE run_id = :id AND stage <> 'done')",
            id
        );
        if !self.state.has_ended() && self.ended() == self.total && tx.value(no_open_job).await? {
            let cancelled = self.state == RunState::Cancelling;
            self.state = if cancelled { RunState::Cancelled } else { RunState::Finished };
            self.pause = None;
            match self.reservation {
                Some(reservation) => settle_budget(tx, reservation, self.spent).await?,
                None => draw_sample(tx, id).await?,
            }
        }
        tx.execute(sql!(
            "UPDATE runs SET state = :state, pause = :pause, probing = :probing, next_job_at = :next_job_at,
                ended_at = CASE WHEN :ended THEN COALESCE(ended_at, :now) END,
                cap = :cap, spent = :spent, reserved = :reserved, total = :total, sent = :sent,
                usable = :usable, failed = :failed, cancelled = :cancelled, tally = :tally
             WHERE id = :id",
            state = self.state,
            pause = self.pause.as_ref().map(Json),
            probing = self.probing,
            next_job_at = self.next_job_at,
            ended = self.state.has_ended(),
            now,
            cap = self.cap,
            spent = self.spent,
            reserved = self.reserved,
            total = self.total,
            sent = self.sent,
            usable = self.usable,
            failed = self.failed,
            cancelled = self.cancelled,
            tally = Json(&self.tally),
            id,
        ))
        .await
        .map(drop)
    }

    fn ended(&self) -> u64 {
        self.usable + self.failed + self.cancelled
    }

    /// How much more may be reserved, if there is a cap.
    pub(crate) fn headroom(&self) -> Option<Money> {
        self.cap.map(|cap| cap - self.spent - self.reserved)
    }

    /// Pauses a running run. The first reason stands.
    pub(crate) fn pause(&mut self, reason: PauseReason, detail: Option<String>, now: Timestamp) {
        let passes_in_minutes = match reason {
            PauseReason::DailyQuota => Some(60),
            PauseReason::Throttled => Some(10),
            PauseReason::Unreachable => Some(1),
            _ => None,
        };
        if self.state == RunState::Running {
            self.state = RunState::Paused;
            let resumes_at = passes_in_minutes.map(|minutes| now + Duration::from_mins(minutes));
            self.pause = Some(Pause { reason, detail, needed_usd: None, resumes_at });
        }
    }

    /// Work that needs `needed` does not fit. Money in flight may come back, so only a run with
    /// none pauses.
    pub(crate) fn meet_cap(&mut self, needed: Money, now: Timestamp) {
        if self.reserved == Money::ZERO && self.state == RunState::Running {
            let cap = self.spent + needed;
            self.pause(
                PauseReason::Cap,
                Some(format!("going on needs a cap of at least {cap}")),
                now,
            );
            self.pause = self.pause.take().map(|pause| Pause { needed_usd: Some(cap), ..pause });
        }
    }

    pub(crate) async fn resume(&mut self, tx: &mut Tx, now: Timestamp) -> Result<()> {
        self.state = RunState::Running;
        self.pause = None;
        self.next_job_at = now;
        self.tally = Tally {
            recent_attempts: 0,
            recent_failures: 0,
            failed_jobs: 0,
            resumed: Some((now, self.ended())),
            ..self.tally
        };
        self.hurry_jobs(tx).await
    }

    pub(crate) async fn cancel(&mut self, tx: &mut Tx) -> Result<()> {
        self.state = RunState::Cancelling;
        self.pause = None;
        self.cancel_pending(tx).await?;
        self.hurry_jobs(tx).await
    }

    /// Ends the items that wait to be sent, if the run is being cancelled.
    pub(crate) async fn cancel_pending(&mut self, tx: &mut Tx) -> Result<()> {
        if self.state == RunState::Cancelling {
            self.cancel_items(tx, sql!("TRUE")).await?;
        }
        Ok(())
    }

    /// Ends those of the items that wait to be sent which meet `which`.
    pub(crate) async fn cancel_items(&mut self, tx: &mut Tx, which: Sql) -> Result<()> {
        let these = sql!("run_id = :id AND state = 'pending' AND :which", id = self.id, which);
        counts::mark(tx, sql!("items WHERE :these", these)).await?;
        let cancel = sql!("UPDATE items SET state = 'cancelled', cause = NULL WHERE :these", these);
        self.cancelled += tx.execute(cancel).await?;
        Ok(())
    }

    /// Makes every open job's next step due, including those that a pause was holding.
    async fn hurry_jobs(&self, tx: &mut Tx) -> Result<()> {
        tx.execute(sql!(
            "UPDATE jobs SET next_step_at = 0, failures = 0 WHERE run_id = :id AND stage <> 'done'",
            id = self.id
        ))
        .await
        .map(drop)
    }
}

//! The batch lane. A job moves through its stages one short, repeatable step at a time:
//!
//! ```text
//! uploading ─▶ submitting ─▶ waiting ─▶ reading ─▶ cleaning ─▶ done
//!     └────────────┴── never ran: its items go back ──┴──▲
//! ```

mod form;
mod job;
mod read;
mod spool;
mod submit;
mod upload;

use std::io;

use katachi_api::{AttemptId, Cause, Failure, JobStage, PauseReason, Result, RunState};

pub(crate) use self::job::HELD;
use self::job::Job;
use super::driver::Driver;
use super::retry::backoff;
use crate::off_thread;
use crate::store::temporary_file_fault;

/// A provider that fails this many steps in a row is taken to be away.
const FAILURES_TOLERATED: u32 = 6;

impl Driver {
    pub(super) async fn run_jobs(&self) -> Result<()> {
        // A step may be dropped anywhere: the next driver finds it as it would after a crash.
        self.stop.run_until_cancelled(self.take_steps()).await.unwrap_or(Ok(()))
    }

    async fn take_steps(&self) -> Result<()> {
        if self.route != katachi_api::Route::Batch {
            return std::future::pending().await;
        }
        loop {
            if let Some((job, state)) = self.claim_due_job().await? {
                self.step(job, state).await?;
            } else if let Some((job, size)) = self.form_job().await? {
                self.upload(job, size).await?;
            } else {
                self.rest().await;
            }
        }
    }

    async fn step(&self, job: Job, state: RunState) -> Result<()> {
        match job.stage {
            // Its file was in a worker that is gone.
            JobStage::Uploading => self.take_back(job, |_| {}).await,
            JobStage::Submitting => self.submit(job, state).await,
            JobStage::Waiting => self.poll(job, state).await,
            JobStage::Reading => self.read(job, state).await,
            JobStage::Cleaning | JobStage::Done => self.clean(job).await,
        }
    }

    /// The provider failed a step. It is taken again, after a wait or after the run is resumed.
    async fn postpone(&self, mut job: Job, failure: Failure, state: RunState) -> Result<()> {
        let lasting = pause_reason(failure.cause);
        // Signing in again brings a job's paid results back within reach.
        if state == RunState::Cancelling
            && lasting.is_some()
            && !self.engine.providers.is_signed_out().await
        {
            return self.write_off(job, failure.message).await;
        }
        job.failures += 1;
        job.message = Some(failure.message.clone());
        job.next_step_at = self.now() + backoff(job.failures);
        match lasting.or((job.failures >= FAILURES_TOLERATED).then_some(PauseReason::Unreachable)) {
            Some(reason) => self.hold(job, reason, Some(failure.message)).await,
            None => self.save(job).await,
        }
    }

    async fn clean(&self, mut job: Job) -> Result<()> {
        if !self.keep_files
            && let Err(failure) = self.engine.providers.remove_files(&job.name).await
        {
            job.failures += 1;
            if job.failures < FAILURES_TOLERATED && pause_reason(failure.cause).is_none() {
                job.next_step_at = self.now() + backoff(job.failures);
                return self.save(job).await;
            }
            // Leftover files are no reason to keep a run from ending.
            job.message = Some(format!("its files are still in S3: {failure}"));
        }
        job.enter(JobStage::Done);
        self.save(job).await
    }
}

async fn on_disk<T: Send + 'static>(
    work: impl FnOnce() -> io::Result<T> + Send + 'static,
) -> Result<T> {
    off_thread(work).await?.map_err(temporary_file_fault)
}

/// The failures that waiting does not cure.
fn pause_reason(cause: Cause) -> Option<PauseReason> {
    match cause {
        Cause::Denied => Some(PauseReason::Denied),
        Cause::Configuration => Some(PauseReason::Configuration),
        _ => None,
    }
}

/// Eleven letters and digits, the one form that every account accepts.
pub(crate) fn record_id(attempt: AttemptId) -> String {
    format!("K{:010}", attempt.0)
}

fn attempt_of(record_id: &str) -> Option<AttemptId> {
    record_id.strip_prefix('K')?.parse().ok()
}

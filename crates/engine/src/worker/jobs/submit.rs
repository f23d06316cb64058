//! Handing a job to Bedrock exactly once, and waiting for it.

use std::time::Duration;

use katachi_api::{Cause, JobStage, PauseReason, Result, RunState};
use katachi_providers::JobRequest;

use super::job::{HELD, Job};
use crate::worker::driver::Driver;

impl Driver {
    /// `job.steps` counts the calls to create it whose result is unknown.
    pub(super) async fn submit(&self, mut job: Job, state: RunState) -> Result<()> {
        let providers = &self.engine.providers;
        let request = JobRequest {
            name: job.name.clone(),
            token: job.token.clone(),
            model: self.model.id.clone(),
            dialect: self.model.model.dialect,
        };
        if job.steps > 0 {
            match providers.find_job(&request).await {
                Ok(Some(arn)) => return self.accepted(job, arn).await,
                Ok(None) => {}
                Err(failure) => return self.postpone(job, failure, state).await,
            }
        }

        let (mut tx, run) = self.lock_run().await?;
        match run.state {
            RunState::Running => job.steps += 1,
            RunState::Paused => job.next_step_at = HELD,
            _ => {
                drop(tx);
                return self.take_back(job, |_| {}).await;
            }
        }
        self.write_job(&mut tx, &job).await?;
        tx.commit().await?;
        if run.state == RunState::Paused {
            return Ok(());
        }

        let failure = match providers.create_job(&request).await {
            Ok(arn) => return self.accepted(job, arn).await,
            Err(failure) => failure,
        };
        let now = self.now();
        match failure.cause {
            Cause::Throttled => {
                job.note("WaitingForQuota", now);
                job.next_step_at = now + poll_interval(job.steps);
                job.message = Some(failure.message);
                self.save(job).await
            }
            // With no earlier call in doubt, a refusal proves that there is no job.
            Cause::Configuration | Cause::Denied if job.steps == 1 => {
                let reason =
                    super::pause_reason(failure.cause).unwrap_or(PauseReason::Configuration);
                self.take_back(job, |run| run.pause(reason, Some(failure.message), now)).await
            }
            _ => self.postpone(job, failure, state).await,
        }
    }

    async fn accepted(&self, mut job: Job, arn: String) -> Result<()> {
        job.enter(JobStage::Waiting);
        job.note("Submitted", self.now());
        job.next_step_at = self.now() + poll_interval(0);
        (job.arn, job.message) = (Some(arn), None);
        self.save(job).await
    }

    pub(super) async fn poll(&self, mut job: Job, state: RunState) -> Result<()> {
        let providers = &self.engine.providers;
        let seen = match providers.job(job.arn()).await {
            Ok(seen) => seen,
            Err(failure) => return self.postpone(job, failure, state).await,
        };
        let now = self.now();
        job.note(&seen.status, now);
        job.processed = seen.processed.unwrap_or(job.processed);
        job.message = seen.message;
        (job.steps, job.failures) = (job.steps + 1, 0);
        if seen.ended {
            job.enter(JobStage::Reading);
            job.note("Reading", now);
            return self.save(job).await;
        }
        if state == RunState::Cancelling && seen.status != "Stopping" {
            match providers.stop_job(job.arn()).await {
                Ok(()) => job.steps = 0,
                // It runs to its end, and its results are kept all the same.
                Err(failure) => job.message = Some(failure.message),
            }
        }
        job.next_step_at = now + poll_interval(job.steps);
        self.save(job).await
    }
}

/// From a second, backing off to a minute.
fn poll_interval(polls: u32) -> Duration {
    Duration::from_secs_f64(1.25_f64.powf(polls.into()).min(60.0))
}

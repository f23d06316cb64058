//! Reading an ended job's output, and accounting for every record that it was sent.

use katachi_api::{AttemptId, Cause, Failure, JobStage, PauseReason, Result, RunState};
use katachi_providers::JobState;

use super::job::Job;
use super::on_disk;
use super::spool::Spool;
use crate::store::{Row, sql};
use crate::worker::driver::Driver;
use crate::worker::settle::{Charge, Outcome};

/// A job that fails without running costs nothing, so one such failure is simply tried again.
const FAILED_JOBS_TOLERATED: u32 = 1;

impl Driver {
    /// Whatever its status, a job may have left paid results.
    pub(super) async fn read(&self, mut job: Job, state: RunState) -> Result<()> {
        let (ended, lines) = match self.receive_output(&job).await? {
            Ok(read) => read,
            Err(failure) => return self.postpone(job, failure, state).await,
        };
        let now = self.now();
        let totals = sql!(
            "SELECT COUNT(*) AS records, COUNT(r.attempt_id) AS replies,
                COUNT(CASE WHEN a.state = 'sent' THEN 1 END) AS missing
             FROM attempts a LEFT JOIN replies r ON r.attempt_id = a.id WHERE a.job_id = :job",
            job = job.id
        );
        let read = |row: &Row| Ok((row.get("records")?, row.get("replies")?, row.get("missing")?));
        let (records, replies, missing): (u64, u64, u64) =
            self.engine.store.read().one(totals, read).await?;
        let succeeded =
            ended.succeeded.unwrap_or(if ended.status == "Completed" { records } else { 0 });
        let billed_unseen = succeeded.saturating_sub(replies).min(missing);

        if lines == 0 && billed_unseen > 0 {
            let detail =
                format!("job {} answered {succeeded} records, but has no output in S3", job.name);
            return match state {
                RunState::Cancelling => self.write_off(job, detail).await,
                _ => self.hold(job, PauseReason::OutputMissing, Some(detail)).await,
            };
        }
        if ended.failed && missing == records {
            return self
                .take_back(job, |run| {
                    run.tally.failed_jobs += 1;
                    if run.tally.failed_jobs > FAILED_JOBS_TOLERATED {
                        run.pause(PauseReason::JobFailed, ended.message, now);
                    }
                })
                .await;
        }

        let message = format!("the job ended as {} without a result for this record", ended.status);
        self.settle_missing(&job, &message, billed_unseen).await?;
        job.enter(JobStage::Cleaning);
        job.note("Read", self.now());
        let (mut tx, mut run) = self.lock_run().await?;
        self.write_job(&mut tx, &job).await?;
        (run.tally.failed_jobs, run.next_job_at) = (0, now);
        run.commit(tx, self.now()).await
    }

    /// Returns the job's last state and how many lines it wrote, or how the provider failed.
    async fn receive_output(&self, job: &Job) -> Result<Result<(JobState, usize), Failure>> {
        let providers = &self.engine.providers;
        let opened =
            tokio::try_join!(providers.job(job.arn()), providers.read_output(&job.name, job.arn()));
        let (ended, mut output) = match opened {
            Ok(opened) => opened,
            Err(failure) => return Ok(Err(failure)),
        };
        let mut spool = on_disk(Spool::new).await?;
        let downloaded = loop {
            match output.next_records().await {
                Ok(Some(records)) => spool = on_disk(|| spool.append(records)).await?,
                Ok(None) => break Ok((ended, spool.lines)),
                Err(failure) => break Err(failure),
            }
        };
        drop(output);
        // What did arrive is stored even if the rest could not be had.
        let (mut page, mut rest) = on_disk(|| spool.sort()?.next_page()).await?;
        while !page.is_empty() {
            self.receive(&page, Some(job.id)).await?;
            (page, rest) = on_disk(|| rest.next_page()).await?;
        }
        Ok(downloaded)
    }

    /// Ends a cancelled run's job whose output cannot be had. All of it counts as spent, and its
    /// files stay in S3 for whoever can read them.
    pub(super) async fn write_off(&self, mut job: Job, reason: String) -> Result<()> {
        self.settle_missing(&job, &reason, u64::MAX).await?;
        job.enter(JobStage::Done);
        job.message = Some(reason);
        self.save(job).await
    }

    /// Settles the records that have no line. The first `billed` of them count at their worst case.
    async fn settle_missing(&self, job: &Job, message: &str, mut billed: u64) -> Result<()> {
        let mut after = AttemptId(0);
        loop {
            let page = sql!(
                "SELECT id FROM attempts WHERE job_id = :job AND id > :after AND state = 'sent' ORDER BY id LIMIT 500",
                job = job.id,
                after
            );
            let attempts: Vec<AttemptId> = self.engine.store.read().all(page, Row::first).await?;
            let Some(&last) = attempts.last() else { return Ok(()) };
            after = last;
            let outcome = |attempt| {
                let charge = if billed > 0 { Charge::WorstCase } else { Charge::Nothing };
                billed = billed.saturating_sub(1);
                Outcome { attempt, verdict: Err(Failure::new(Cause::Missing, message)), charge }
            };
            let outcomes: Vec<_> = attempts.into_iter().map(outcome).collect();
            self.settle(&outcomes, Some(job.id)).await?;
        }
    }
}

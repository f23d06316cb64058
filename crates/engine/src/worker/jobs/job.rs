//! A job's row: claiming it, and the ways in which a step saves it.

use katachi_api::{JobEvent, JobId, JobStage, Money, PauseReason, Result, RunState, Timestamp};

use crate::runs::LockedRun;
use crate::store::{Json, Row, Tx, internal, sql};
use crate::worker::driver::Driver;

/// The next step of a job that waits for its run to be resumed or cancelled.
pub(crate) const HELD: Timestamp = Timestamp::from_millis(i64::MAX);
const AT_ONCE: Timestamp = Timestamp::from_millis(0);

pub(super) struct Job {
    pub(super) id: JobId,
    pub(super) name: String,
    pub(super) token: String,
    pub(super) arn: Option<String>,
    pub(super) stage: JobStage,
    pub(super) next_step_at: Timestamp,
    pub(super) steps: u32,
    pub(super) failures: u32,
    pub(super) processed: u64,
    pub(super) message: Option<String>,
    timeline: Vec<JobEvent>,
}

impl Job {
    pub(super) fn from_row(row: &Row) -> Result<Self> {
        Ok(Self {
            id: row.get("id")?,
            name: row.get("name")?,
            token: row.get("token")?,
            arn: row.get("arn")?,
            stage: row.get("stage")?,
            next_step_at: row.get("next_step_at")?,
            steps: row.get("steps")?,
            failures: row.get("failures")?,
            processed: row.get("processed")?,
            message: row.get("message")?,
            timeline: row.json("timeline")?,
        })
    }

    pub(super) fn enter(&mut self, stage: JobStage) {
        (self.stage, self.next_step_at, self.steps, self.failures) = (stage, AT_ONCE, 0, 0);
    }

    /// Adds a status to the timeline, unless it is the latest there.
    pub(super) fn note(&mut self, status: &str, at: Timestamp) {
        if self.timeline.last().is_none_or(|last| last.status != status) {
            self.timeline.push(JobEvent { status: status.into(), at });
        }
    }

    pub(super) fn arn(&self) -> &str {
        self.arn.as_deref().expect("a job that Bedrock has accepted has an ARN")
    }
}

impl Driver {
    /// A job whose next step is due, and the state that its run is in.
    pub(super) async fn claim_due_job(&self) -> Result<Option<(Job, RunState)>> {
        let due = || {
            sql!(
                "SELECT id FROM jobs WHERE run_id = :run AND stage <> 'done' AND next_step_at <= :now
                   AND (worker IS NULL OR worker = :token OR :abandoned)
                 ORDER BY next_step_at LIMIT 1",
                run = self.run,
                now = self.now(),
                token = self.token,
                abandoned = self.abandoned(),
            )
        };
        // Looking first keeps an idle lane away from the write lock.
        if self.engine.store.read().optional(due(), Row::first::<JobId>).await?.is_none() {
            return Ok(None);
        }
        let (mut tx, run) = self.lock_run().await?;
        let claim = sql!(
            "UPDATE jobs SET worker = :token WHERE id = (:due) RETURNING *",
            token = self.token,
            due = due()
        );
        let job = tx.optional(claim, Job::from_row).await?;
        tx.commit().await?;
        Ok(job.map(|job| (job, run.state)))
    }

    pub(super) async fn save(&self, job: Job) -> Result<()> {
        let (mut tx, run) = self.lock_run().await?;
        self.write_job(&mut tx, &job).await?;
        run.commit(tx, self.now()).await?;
        self.engine.wake.send_replace(());
        Ok(())
    }

    /// Pauses the run, and keeps the job where it is until the run goes on.
    pub(super) async fn hold(
        &self,
        mut job: Job,
        reason: PauseReason,
        detail: Option<String>,
    ) -> Result<()> {
        let (mut tx, mut run) = self.lock_run().await?;
        run.pause(reason, detail, self.now());
        if run.state == RunState::Paused {
            job.next_step_at = HELD;
        }
        self.write_job(&mut tx, &job).await?;
        run.commit(tx, self.now()).await
    }

    /// Returns the items of a job that is known not to have run, as if they had never been in it.
    pub(super) async fn take_back(
        &self,
        mut job: Job,
        then: impl FnOnce(&mut LockedRun),
    ) -> Result<()> {
        let (mut tx, mut run) = self.lock_run().await?;
        job.enter(JobStage::Cleaning);
        self.write_job(&mut tx, &job).await?;
        let unanswered = sql!("FROM attempts WHERE job_id = :job AND state = 'sent'", job = job.id);
        let reserved =
            sql!("SELECT CAST(COALESCE(SUM(reserved), 0) AS BIGINT) :unanswered", unanswered);
        run.reserved = run.reserved - tx.value::<Money>(reserved).await?;
        let free = sql!(
            "UPDATE items SET state = 'pending' WHERE id IN (SELECT item_id :unanswered)",
            unanswered
        );
        run.sent -= tx.execute(free).await?;
        tx.execute(sql!("DELETE :unanswered", unanswered)).await?;
        run.cancel_pending(&mut tx).await?;
        then(&mut run);
        run.commit(tx, self.now()).await
    }

    pub(super) async fn write_job(&self, tx: &mut Tx, job: &Job) -> Result<()> {
        let ours = sql!("id = :id AND worker = :token", id = job.id, token = self.token);
        // One that Bedrock never heard of has no history worth a line on the run page.
        let write = if job.stage == JobStage::Done && job.arn.is_none() && job.message.is_none() {
            sql!("DELETE FROM jobs WHERE :ours", ours)
        } else {
            sql!(
                "UPDATE jobs SET arn = :arn, stage = :stage, next_step_at = :next_step_at, steps = :steps,
                    failures = :failures, processed = :processed, message = :message, timeline = :timeline
                 WHERE :ours",
                arn = job.arn,
                stage = job.stage,
                next_step_at = job.next_step_at,
                steps = job.steps,
                failures = job.failures,
                processed = job.processed,
                message = job.message,
                timeline = Json(&job.timeline),
                ours,
            )
        };
        match tx.execute(write).await? {
            0 => Err(internal(format!("another worker took over job {}", job.name))),
            _ => Ok(()),
        }
    }
}

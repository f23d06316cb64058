//! Deciding when the next job starts, and how large it is.

use std::time::Duration;

use katachi_api::{BatchQuota, JobEvent, Money, PauseReason, Result, Route, RunState};

use super::job::Job;
use crate::runs::{LockedRun, PROBES};
use crate::store::{Json, Sql, Tx, sql};
use crate::worker::dispatch::send_on_demand;
use crate::worker::driver::Driver;

/// How long a run waits before it looks again for room under the cap or the job quota.
pub(super) const WAIT_FOR_ROOM: Duration = Duration::from_secs(30);

/// What the next job should hold.
pub(super) struct JobSize {
    pub(super) records: u64,
    pub(super) quota: BatchQuota,
}

/// A typical pending record.
struct Typical {
    bytes: u64,
    worst_case: Money,
}

impl Driver {
    /// Starts a job if it is time for one. Items too few for a job go on demand instead.
    pub(super) async fn form_job(&self) -> Result<Option<(Job, JobSize)>> {
        if !self.engine.store.read().value::<bool>(self.may_form()).await? {
            return Ok(None);
        }
        let Some(typical) = self.typical_record().await? else { return Ok(None) };
        let quota = self.quota().await?;

        let now = self.now();
        let (mut tx, mut run) = self.lock_run().await?;
        if run.state != RunState::Running || !tx.value::<bool>(self.may_form()).await? {
            return Ok(None);
        }
        let mut formed = None;
        if run.probing && run.usable == 0 {
            send_on_demand(&mut tx, self.run, PROBES).await?;
            let detail =
                "none of the items tried before the batch was usable, so no job was submitted";
            run.pause(PauseReason::FailureRate, Some(detail.into()), now);
        } else {
            run.probing = false;
            if let Some(records) = self.next_size(&mut tx, &mut run, quota, &typical).await? {
                formed = Some((self.insert_job(&mut tx).await?, JobSize { records, quota }));
            }
        }
        run.commit(tx, now).await?;
        self.engine.wake.send_replace(());
        Ok(formed)
    }

    /// Items wait for a job, the probes have ended, and no job is about to add or return items.
    fn may_form(&self) -> Sql {
        sql!(
            "SELECT r.state = 'running' AND r.next_job_at <= :now
                AND EXISTS (:pending AND batched = TRUE)
                AND NOT (r.probing AND (r.sent > 0 OR EXISTS (:pending AND batched = FALSE)))
                AND NOT EXISTS (
                    SELECT 1 FROM jobs WHERE run_id = r.id AND stage IN ('uploading', 'submitting', 'reading'))
             FROM runs r WHERE r.id = :run",
            now = self.now(),
            pending = sql!("SELECT 1 FROM items WHERE run_id = r.id AND state = 'pending'"),
            run = self.run,
        )
    }

    async fn typical_record(&self) -> Result<Option<Typical>> {
        let sample = self.prepare(Route::Batch, 200).await?;
        let count = sample.len() as u64;
        Ok((count > 0).then(|| Typical {
            bytes: sample.iter().map(|request| request.bytes() as u64).sum::<u64>().div_ceil(count),
            worst_case: sample
                .iter()
                .map(|request| request.worst_case)
                .sum::<Money>()
                .times(1, count),
        }))
    }

    /// Prices are frozen with the run, but an admin's correction of a quota applies at once.
    async fn quota(&self) -> Result<BatchQuota> {
        let models = self.engine.all_models().await?;
        let listed = models
            .iter()
            .find(|model| model.id == self.model.model.id)
            .and_then(|model| model.batch);
        Ok(listed.or(self.model.model.batch).unwrap_or_default())
    }

    async fn next_size(
        &self,
        tx: &mut Tx,
        run: &mut LockedRun,
        quota: BatchQuota,
        typical: &Typical,
    ) -> Result<Option<u64>> {
        let count = sql!(
            "SELECT COUNT(*) FROM items WHERE run_id = :run AND state = 'pending' AND batched = TRUE",
            run = self.run
        );
        let pending: u64 = tx.value(count).await?;
        let least = u64::from(quota.min_records);
        // A tenth is kept spare, since the sample may be smaller than the rest.
        let fits_a_file = quota.max_bytes / 10 * 9 / typical.bytes.max(1);
        let allowed = pending.min(quota.max_records.into()).min(fits_a_file);
        if allowed < least {
            return send_on_demand(tx, self.run, pending).await.map(|()| None);
        }

        let each = typical.worst_case.nanos().max(1);
        let affordable =
            run.headroom().map_or(u64::MAX, |headroom| (headroom.nanos() / each) as u64);
        let live = sql!(
            "SELECT COUNT(*) FROM jobs WHERE stage IN ('uploading', 'submitting', 'waiting') AND model = :model",
            model = self.model.model.id
        );
        // The wave in flight will cost less than it reserved, and leave room for a larger next one.
        let wave_in_flight = affordable < allowed && run.reserved > Money::ZERO;
        if wave_in_flight || tx.value::<u32>(live).await? >= quota.max_jobs {
            run.next_job_at =
                self.now() + if wave_in_flight { WAIT_FOR_ROOM / 15 } else { WAIT_FOR_ROOM };
            return Ok(None);
        }
        if affordable < least {
            run.meet_cap(typical.worst_case.times(least, 1), self.now());
            return Ok(None);
        }
        let jobs = pending.div_ceil(allowed.min(affordable));
        Ok(Some(pending.div_ceil(jobs).max(least)))
    }

    async fn insert_job(&self, tx: &mut Tx) -> Result<Job> {
        let insert = sql!(
            "INSERT INTO jobs (run_id, name, token, model, stage, worker, timeline)
             VALUES (:run, :name, :token, :model, 'uploading', :worker, :timeline) RETURNING *",
            run = self.run,
            // Random, because other installations may share the account and the bucket.
            name = format!("katachi-{}-{:016x}", self.run, rand::random::<u64>()),
            token = format!("{:032x}", rand::random::<u128>()),
            model = self.model.model.id,
            worker = self.token,
            timeline = Json([JobEvent { status: "Uploading".into(), at: self.now() }]),
        );
        tx.one(insert, Job::from_row).await
    }
}

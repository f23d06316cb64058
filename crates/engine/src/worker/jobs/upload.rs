//! Writing a job's file and putting it in S3.

use std::fs::File;
use std::io::{self, BufWriter};

use katachi_api::{AttemptId, JobStage, PauseReason, Result, Route};
use katachi_providers::{line_len, write_line};

use super::form::{JobSize, WAIT_FOR_ROOM};
use super::job::Job;
use super::{on_disk, pause_reason, record_id};
use crate::store::temporary_file_fault;
use crate::worker::dispatch::{Claimed, send_on_demand};
use crate::worker::driver::Driver;
use crate::worker::retry::backoff;

const UPLOADS_TRIED: u32 = 4;

/// A job's file, as far as it is written.
struct Input {
    file: BufWriter<File>,
    records: u64,
    bytes: u64,
    /// No further record fitted within the limit on bytes.
    full: bool,
}

impl Driver {
    pub(super) async fn upload(&self, mut job: Job, size: JobSize) -> Result<()> {
        let input = self.write_input(&job, &size).await?;
        if input.records < size.quota.min_records.into() {
            return self.drop_undersized(job, &input, &size).await;
        }
        let file = input.file.into_inner().map_err(temporary_file_fault)?;
        let Err(failure) = self.engine.providers.upload(&job.name, file).await else {
            job.enter(JobStage::Submitting);
            return self.save(job).await;
        };
        let now = self.now();
        self.take_back(job, |run| {
            run.tally.failed_jobs += 1;
            run.next_job_at = now + backoff(run.tally.failed_jobs);
            let away = (run.tally.failed_jobs >= UPLOADS_TRIED).then_some(PauseReason::Unreachable);
            if let Some(reason) = pause_reason(failure.cause).or(away) {
                run.pause(
                    reason,
                    Some(format!("cannot upload the batch file to S3: {failure}")),
                    now,
                );
            }
        })
        .await
    }

    /// Record ids are those of the attempts, so they cannot repeat.
    async fn write_input(&self, job: &Job, size: &JobSize) -> Result<Input> {
        // It has no name, so even a crash leaves no article behind on the disk.
        let file =
            BufWriter::with_capacity(1 << 18, tempfile::tempfile().map_err(temporary_file_fault)?);
        let mut input = Input { file, records: 0, bytes: 0, full: false };
        let framing = line_len(&record_id(AttemptId(0)), b"");
        while input.records < size.records && !input.full {
            let mut prepared =
                self.prepare(Route::Batch, (size.records - input.records) as usize).await?;
            let mut bytes = input.bytes;
            prepared.retain(|request| {
                bytes += framing + request.bytes() as u64;
                bytes <= size.quota.max_bytes
            });
            input.full = bytes > size.quota.max_bytes;
            let Some(claimed) = self.claim(prepared, Route::Batch, Some(job.id)).await? else {
                break;
            };
            input = on_disk(move || input.append(&claimed)).await?;
        }
        Ok(input)
    }

    /// Bedrock would fail a job this small. Either its records were larger or dearer than the
    /// sample, or the run has stopped.
    async fn drop_undersized(&self, job: Job, input: &Input, size: &JobSize) -> Result<()> {
        let (mut tx, before) = self.lock_run().await?;
        let waiting = before.total - before.sent - before.usable - before.failed - before.cancelled;
        if input.full {
            send_on_demand(&mut tx, self.run, 1).await?;
        }
        tx.commit().await?;

        let (now, capped) = (self.now(), !input.full && waiting > 0 && before.cap.is_some());
        self.take_back(job, |run| {
            if capped {
                let so_far = before.reserved - run.reserved;
                let needed = so_far.times(size.quota.min_records.into(), input.records.max(1));
                run.meet_cap(needed, now);
                run.next_job_at = now + WAIT_FOR_ROOM;
            }
        })
        .await
    }
}

impl Input {
    fn append(mut self, claimed: &[Claimed]) -> io::Result<Self> {
        for Claimed { attempt, body } in claimed {
            let id = record_id(*attempt);
            write_line(&mut self.file, &id, body)?;
            self.records += 1;
            self.bytes += line_len(&id, body);
        }
        Ok(self)
    }
}

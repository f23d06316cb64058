//! Replies are stored first and judged second, so that no fault in judging loses a paid one.

use std::collections::{HashMap, HashSet};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use bytes::Bytes;
use katachi_api::{AttemptId, Cause, Failure, JobId, Result};

use super::driver::Driver;
use super::settle::{Charge, Outcome};
use crate::checks::{Checked, Checking, VersionChecks};
use crate::off_thread;
use crate::store::{Row, internal, list, row, sql};

/// An attempt that has outlived this many workers is taken to be what kills them.
const TAKEOVERS_ALLOWED: u32 = 3;

/// What the provider answered to one attempt.
pub(super) type Answer = (AttemptId, Result<Bytes, Failure>);

impl Driver {
    /// Records one answer each to some of our calls, or to records of `job`. Doing so twice changes
    /// nothing.
    pub(super) async fn receive(&self, answers: &[Answer], job: Option<JobId>) -> Result<()> {
        let (mut replies, mut outcomes) = (Vec::new(), Vec::new());
        for (attempt, answer) in answers {
            match answer {
                Ok(reply) => replies.push((*attempt, reply.clone())),
                Err(failure) => outcomes.push(Outcome::failed(*attempt, failure.clone())),
            }
        }
        let stored = self.store_replies(replies, job).await?;
        outcomes.extend(self.judge(stored).await?);
        self.settle(&outcomes, job).await
    }

    /// Returns those of the replies that are ours to judge.
    async fn store_replies(
        &self,
        mut replies: Vec<(AttemptId, Bytes)>,
        job: Option<JobId>,
    ) -> Result<Vec<(AttemptId, Bytes)>> {
        if replies.is_empty() {
            return Ok(replies);
        }
        let originals = replies.clone();
        let packed = off_thread(move || pack_replies(&originals)).await?.map_err(internal)?;

        let (mut tx, mut run) = self.lock_run().await?;
        let mark = sql!(
            "UPDATE attempts SET state = 'received', received_at = :now, worker = :token
             WHERE id IN :attempts AND :ours RETURNING id",
            now = self.now(),
            token = self.token,
            attempts = list(replies.iter().map(|(attempt, _)| attempt)),
            ours = self.open_and_ours(job),
        );
        let ours: HashSet<AttemptId> = tx.all(mark, Row::first).await?.into_iter().collect();
        let rows = packed.iter().filter(|(attempt, _)| ours.contains(attempt));
        let rows = rows.map(|(attempt, body)| row![attempt, body]).collect();
        tx.execute_rows(
            "INSERT INTO replies (attempt_id, body) VALUES :rows ON CONFLICT DO NOTHING",
            rows,
        )
        .await?;
        // Counted here, or a crash before they are settled would leave only the errors in the rate.
        run.tally.recent_attempts += ours.len() as u64;
        run.commit(tx, self.now()).await?;
        replies.retain(|(attempt, _)| ours.contains(attempt));
        Ok(replies)
    }

    async fn judge(&self, replies: Vec<(AttemptId, Bytes)>) -> Result<Vec<Outcome>> {
        if replies.is_empty() {
            return Ok(Vec::new());
        }
        let query = sql!(
            "SELECT a.id, r.id AS revision, r.characters FROM attempts a
             JOIN items i ON i.id = a.item_id JOIN revisions r ON r.id = i.revision_id WHERE a.id IN :attempts",
            attempts = list(replies.iter().map(|(attempt, _)| attempt)),
        );
        let read = |row: &Row| Ok((row.get("id")?, (row.get("revision")?, row.get("characters")?)));
        let articles: HashMap<AttemptId, _> =
            self.engine.store.read().all(query, read).await?.into_iter().collect();

        let task = Arc::clone(&self.task);
        let (mut outcomes, usable) = off_thread(move || {
            let (mut outcomes, mut all_usable) = (Vec::new(), Vec::new());
            for (attempt, reply) in replies {
                let (charge, verdict) = match survive(|| task.judge(&reply)) {
                    Ok(judged) => {
                        (judged.usage.map_or(Charge::WorstCase, Charge::For), judged.verdict)
                    }
                    Err(crash) => (Charge::WorstCase, Err(crash)),
                };
                let ((revision, characters), checked) = (articles[&attempt], Checked::default());
                match verdict {
                    Ok(usable) => all_usable.push(Checking {
                        key: (attempt, charge),
                        revision,
                        characters,
                        usable,
                        checked,
                    }),
                    Err(failure) => {
                        outcomes.push(Outcome { attempt, charge, verdict: Err(failure) })
                    }
                }
            }
            (outcomes, all_usable)
        })
        .await?;
        let checked = self.checks().await?.run(&self.engine, usable).await?;
        outcomes.extend(checked.into_iter().map(
            |Checking { key: (attempt, charge), usable, checked, .. }| Outcome {
                attempt,
                charge,
                verdict: Ok((usable, checked)),
            },
        ));
        Ok(outcomes)
    }

    /// The task's checks, which unlike the version can change while a run goes on.
    async fn checks(&self) -> Result<VersionChecks> {
        let mut db = self.engine.store.read();
        let latest = sql!("SELECT checks_number FROM tasks WHERE id = :task", task = self.task_id);
        let latest: i64 = db.value(latest).await?;
        let mut known = self.checks.lock().await;
        if known.number < latest {
            *known = VersionChecks::load(&mut db, self.version_id).await?;
        }
        Ok(known.clone())
    }

    /// Settles one attempt that a dead worker left, and says whether there was one. They go one
    /// at a time, so that only the attempt that kills workers is blamed for it.
    pub(super) async fn take_over_one(&self) -> Result<bool> {
        let left = sql!(
            "SELECT id FROM attempts WHERE run_id = :run AND :abandoned LIMIT 1",
            run = self.run,
            abandoned = self.abandoned(),
        );
        let Some(attempt) =
            self.engine.store.read().optional(left, Row::first::<AttemptId>).await?
        else {
            return Ok(false);
        };
        let (mut tx, _run) = self.lock_run().await?;
        let take = sql!(
            "UPDATE attempts SET worker = :token, takeovers = takeovers + 1 WHERE id = :attempt AND :abandoned
             RETURNING takeovers",
            token = self.token,
            attempt,
            abandoned = self.abandoned(),
        );
        let Some(takeovers) = tx.optional(take, Row::first::<u32>).await? else { return Ok(true) };
        let reply = sql!("SELECT body FROM replies WHERE attempt_id = :attempt", attempt);
        let reply = tx.optional(reply, Row::first::<Vec<u8>>).await?;
        tx.commit().await?;

        let failed = |cause, message| vec![Outcome::failed(attempt, Failure::new(cause, message))];
        let outcome = match reply {
            None => failed(Cause::Unanswered, "the worker stopped before the reply came"),
            Some(_) if takeovers > TAKEOVERS_ALLOWED => {
                failed(Cause::Crashed, "every worker that judged this reply stopped")
            }
            Some(reply) => self.judge(vec![(attempt, unpack_reply(&reply)?.into())]).await?,
        };
        // Failing here would count against the attempt, though the fault is the database's.
        self.patiently(|| self.settle(&outcome, None)).await.map(|()| true)
    }
}

/// Turns a panic over one item into that item's failure.
pub(crate) fn survive<T>(work: impl FnOnce() -> T) -> Result<T, Failure> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|_| {
        Failure::new(Cause::Crashed, "Katachi crashed on this item; the log has the cause")
    })
}

fn pack_replies(replies: &[(AttemptId, Bytes)]) -> std::io::Result<Vec<(AttemptId, Vec<u8>)>> {
    let mut compressor = zstd::bulk::Compressor::new(1)?;
    replies.iter().map(|(attempt, reply)| Ok((*attempt, compressor.compress(reply)?))).collect()
}

pub(crate) fn unpack_reply(packed: &[u8]) -> Result<Vec<u8>> {
    zstd::decode_all(packed).map_err(internal)
}

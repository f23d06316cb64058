//! The on-demand lane.

use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use katachi_api::{AttemptId, Cause, ModelRef, Result, Route, Timestamp};
use katachi_providers::CallError;
use tokio::task::JoinSet;

use super::POLL;
use super::concurrency::Concurrency;
use super::dispatch::Claimed;
use super::driver::Driver;
use super::replies::Answer;
use crate::store::internal;

const MOST_CALLS: u32 = 256;
/// A local server queues what it cannot run, and the queue would time out.
const MOST_LOCAL_CALLS: u32 = 4;
const LONGEST_RETRY_AFTER: Duration = Duration::from_mins(2);

struct Call {
    attempt: AttemptId,
    started: Timestamp,
    result: Result<Bytes, CallError>,
}

impl Driver {
    /// Returns only when nothing is in flight, even after an error, because those calls are paid for.
    pub(super) async fn make_calls(&self) -> Result<()> {
        let local = matches!(ModelRef::parse(&self.model.id), ModelRef::Local(_));
        let mut concurrency =
            Concurrency::new(if local { MOST_LOCAL_CALLS } else { MOST_CALLS }, self.now());
        let mut calls = JoinSet::new();
        let mut result = Ok(());
        loop {
            let mut woken = self.engine.wake.subscribe();
            let sending = result.is_ok() && !self.stop.is_cancelled();
            let room = concurrency.room(calls.len(), self.now());
            if sending && room > 0 {
                result = self.start_calls(room, &mut calls).await;
            } else if !sending && calls.is_empty() {
                return result;
            }
            let first = tokio::select! {
                Some(call) = calls.join_next() => call,
                _ = tokio::time::timeout(POLL, woken.changed()) => continue,
                () = self.stop.cancelled(), if sending => continue,
            };

            // All that ended while the last ones were being stored share one commit.
            let ended: Vec<_> =
                std::iter::successors(Some(first), |_| calls.try_join_next()).collect();
            let mut answers = Vec::new();
            for call in ended {
                match call {
                    Ok(call) => answers.push(self.note(call, &mut concurrency, calls.len())),
                    Err(panic) => result = Err(internal(panic)),
                }
            }
            // These replies exist only in memory.
            result = result.and(self.patiently(|| self.receive(&answers, None)).await);
        }
    }

    async fn start_calls(&self, room: usize, calls: &mut JoinSet<Call>) -> Result<()> {
        // Probes and retries of a batch run send the same bytes as its records.
        let route = if self.route == Route::Batch { Route::OnDemand } else { self.route };
        let prepared = self.prepare(route, room).await?;
        for Claimed { attempt, body } in
            self.claim(prepared, route, None).await?.unwrap_or_default()
        {
            let providers = Arc::clone(&self.engine.providers);
            let (model, dialect, started) =
                (self.model.id.clone(), self.model.model.dialect, self.now());
            calls.spawn(async move {
                Call { attempt, started, result: providers.invoke(&model, dialect, body).await }
            });
        }
        Ok(())
    }

    /// Lets the call's fate adjust the pace.
    fn note(&self, call: Call, concurrency: &mut Concurrency, in_flight: usize) -> Answer {
        match &call.result {
            Ok(_) => concurrency.replied(call.started),
            Err(CallError { failure, retry_after }) => {
                if matches!(failure.cause, Cause::Throttled | Cause::Unreachable) {
                    concurrency.throttled(call.started, in_flight, self.now());
                }
                if let Some(wait) = *retry_after {
                    concurrency.rest_until(self.now() + wait.min(LONGEST_RETRY_AFTER));
                }
            }
        }
        (call.attempt, call.result.map_err(|error| error.failure))
    }
}

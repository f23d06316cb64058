//! The worker, which carries runs forward. Any number of processes may run one at the same time.
//!
//! An item's way through it:
//!
//! ```text
//!            dispatch             calls, or jobs            replies            settle
//! pending ─▶ attempt committed ─▶ the provider answers ─▶ stored, judged ─▶ usable, failed,
//!    ▲       and its cost reserved                                          or cancelled
//!    └───────────────────────────────── retry ──────────────────────────────────┘
//! ```

mod calls;
mod concurrency;
mod dispatch;
mod driver;
mod jobs;
mod replies;
mod retry;
mod settle;

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use katachi_api::{Error, Result, RunId, RunRow, RunState};
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;

pub(crate) use self::dispatch::send_on_demand;
pub(crate) use self::jobs::{HELD, record_id};
pub(crate) use self::replies::{survive, unpack_reply};
pub(crate) use self::retry::Retries;
use crate::Engine;
use crate::runs::{LockedRun, select_runs};
use crate::store::{Sql, internal, sql};

/// How long a change made by another process can go unnoticed.
const POLL: Duration = Duration::from_millis(250);
/// A command gives up after this many errors. A server never does.
const ERRORS_TOLERATED: u32 = 5;

/// When [`Engine::work`] returns.
#[derive(Clone, Copy, PartialEq)]
pub enum Until {
    /// Only when it is told to stop.
    Stopped,
    /// When every run has ended or paused, and no automatic run is due.
    Idle,
    /// When this run has. No other is touched.
    Settled(RunId),
}

impl Engine {
    /// Carries runs forward. When `stop` is cancelled it sends nothing more, and returns once the
    /// calls in flight are answered and stored.
    pub async fn work(&self, until: Until, stop: &CancellationToken) -> Result<()> {
        let stop = stop.child_token();
        let mut worker = Worker {
            engine: self,
            until,
            stop: &stop,
            drivers: JoinSet::new(),
            driven: HashMap::new(),
            elsewhere: HashSet::new(),
        };
        let working = async {
            let _stop_on_return = stop.drop_guard_ref();
            worker.run().await
        };
        let worked = match until {
            Until::Stopped => {
                let (automating, keeping_up) = (self.keep_automating(&stop), self.keep_up(&stop));
                tokio::join!(working, Box::pin(automating), Box::pin(keeping_up)).0
            }
            Until::Idle | Until::Settled(_) => working.await,
        };
        while worker.drivers.join_next().await.is_some() {}
        worked
    }
}

struct Worker<'a> {
    engine: &'a Engine,
    until: Until,
    stop: &'a CancellationToken,
    drivers: JoinSet<Result<()>>,
    driven: HashMap<tokio::task::Id, RunId>,
    /// Runs of another endpoint, which are left to a process that uses it.
    elsewhere: HashSet<RunId>,
}

impl Worker<'_> {
    async fn run(&mut self) -> Result<()> {
        let mut woken = self.engine.wake.subscribe();
        match self.until {
            Until::Stopped => {}
            Until::Idle => self.resume_passed_pauses().await?,
            Until::Settled(run) => {
                let run = self.engine.run_row(run).await?;
                if !run.state.has_ended() {
                    self.engine.check_endpoint(&run).await?;
                }
            }
        }
        let mut errors = 0;
        while !self.stop.is_cancelled() {
            let mut turn = self.start_drivers().await;
            if turn.is_ok() && self.until != Until::Stopped && self.drivers.is_empty() {
                if self.until == Until::Idle && Box::pin(self.engine.automate(true)).await? {
                    continue;
                }
                break;
            }
            tokio::select! {
                Some(ended) = self.drivers.join_next_with_id() => {
                    let (task, driven) = ended.unwrap_or_else(|panic| (panic.id(), Err(internal(panic))));
                    self.driven.remove(&task);
                    turn = turn.and(driven);
                }
                _ = woken.changed() => {}
                () = tokio::time::sleep(4 * POLL) => {}
                () = self.stop.cancelled() => {}
            }
            if let Err(error) = turn {
                errors += 1;
                let gives_up = errors > ERRORS_TOLERATED || error == Error::StorageFull;
                if self.until != Until::Stopped && gives_up {
                    return Err(error);
                }
                tracing::warn!(%error, "the worker will try again");
                let pause = Duration::from_secs(errors.min(10).into());
                self.stop.run_until_cancelled(tokio::time::sleep(pause)).await;
            }
        }
        Ok(())
    }

    async fn start_drivers(&mut self) -> Result<()> {
        if self.until == Until::Stopped {
            self.resume_passed_pauses().await?;
        }
        let only = match self.until {
            Until::Settled(run) => Some(sql!("AND r.id = :run", run)),
            Until::Stopped | Until::Idle => None,
        };
        let busy = sql!(":has_work :only", has_work = has_work(), only);
        for run in select_runs(&mut self.engine.store.read(), busy).await? {
            if !self.driven.values().any(|&driven| driven == run.run) && self.is_ours(&run).await {
                let driver =
                    driver::drive(self.engine.clone(), run.run, self.until, self.stop.clone());
                self.driven.insert(self.drivers.spawn(driver).id(), run.run);
            }
        }
        Ok(())
    }

    async fn is_ours(&mut self, run: &RunRow) -> bool {
        let checked = self.engine.check_endpoint(run).await;
        if let Err(error) = &checked
            && self.elsewhere.insert(run.run)
        {
            tracing::warn!("run {} is left alone: {error}", run.run);
        }
        checked.is_ok()
    }

    /// Resumes runs whose pause passes by itself. Someone who asks to work until idle wants them
    /// tried now; a server waits for their time.
    async fn resume_passed_pauses(&mut self) -> Result<()> {
        let Engine { store, clock, .. } = self.engine;
        let eager = self.until == Until::Idle;
        let has_passed = |pause: &Option<katachi_api::Pause>| {
            pause
                .as_ref()
                .and_then(|pause| pause.resumes_at)
                .is_some_and(|at| eager || at <= clock.now())
        };
        for paused in select_runs(&mut store.read(), sql!("r.state = 'paused'")).await? {
            if has_passed(&paused.pause) && self.is_ours(&paused).await {
                let mut tx = store.write().await?;
                let mut run = LockedRun::lock(&mut tx, paused.run).await?;
                if run.state == RunState::Paused && has_passed(&run.pause) {
                    run.resume(&mut tx, clock.now()).await?;
                    run.commit(tx, clock.now()).await?;
                }
            }
        }
        Ok(())
    }
}

/// A condition on the run `r`. A paused run still collects what it has paid for.
fn has_work() -> Sql {
    sql!(
        "(r.state IN ('running', 'cancelling') OR r.state = 'paused' AND (
            EXISTS (SELECT 1 FROM attempts WHERE run_id = r.id AND worker IS NOT NULL)
            OR EXISTS (SELECT 1 FROM jobs WHERE run_id = r.id AND stage <> 'done' AND next_step_at < :held)))",
        held = HELD
    )
}

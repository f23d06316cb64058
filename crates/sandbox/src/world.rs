//! The state that every route shares.

use std::io;
use std::sync::{Mutex, MutexGuard, PoisonError};

use tokio_util::sync::CancellationToken;

use crate::Options;
use crate::batch::Jobs;
use crate::clock::Clock;
use crate::faults::{Armed, Fault, FaultKind};
use crate::ledger::{Call, Ledger};
use crate::reply::TagLists;
use crate::runtime::{PromptCache, TokenQuota};
use crate::s3::Store;

pub struct World {
    pub options: Options,
    pub clock: Clock,
    pub store: Store,
    pub jobs: Jobs,
    pub cache: PromptCache,
    pub quota: TokenQuota,
    pub tag_lists: TagLists,
    pub stopped: CancellationToken,
    faults: Mutex<Armed>,
    calls: Mutex<Vec<Call>>,
}

impl World {
    pub fn new(options: Options) -> io::Result<Self> {
        let clock = Clock::new();
        Ok(Self {
            store: Store::new(options.buckets.as_deref())?,
            jobs: Jobs::default(),
            cache: PromptCache::default(),
            quota: TokenQuota::new(options.tokens_per_minute),
            tag_lists: TagLists::default(),
            stopped: CancellationToken::new(),
            faults: Mutex::new(Armed::new(&options.faults, options.seed, clock.now())),
            calls: Mutex::default(),
            clock,
            options,
        })
    }

    pub fn set_faults(&self, faults: &[Fault]) {
        *lock(&self.faults) = Armed::new(faults, self.options.seed, self.clock.now());
    }

    /// The first of `candidates` that strikes now. The others keep their counts.
    pub fn strike(&self, candidates: &[FaultKind]) -> Option<FaultKind> {
        lock(&self.faults).strike(candidates, self.clock.now())
    }

    pub fn strikes(&self, fault: FaultKind) -> bool {
        self.strike(&[fault]).is_some()
    }

    /// Enters a call in the ledger and returns its sequence number.
    pub fn record(&self, call: Call) -> usize {
        let mut calls = lock(&self.calls);
        let sequence = calls.len();
        calls.push(Call { sequence, ..call });
        sequence
    }

    pub fn amend(&self, sequence: usize, change: impl FnOnce(&mut Call)) {
        change(&mut lock(&self.calls)[sequence]);
    }

    pub fn ledger(&self) -> Ledger {
        let jobs = self.jobs.entries();
        let calls = lock(&self.calls).clone();
        Ledger::new(calls, jobs)
    }
}

/// A panic in one request should not take the others with it.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Keeps file and CPU work off the async threads, which the demo shares with the console.
pub async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> io::Result<T> {
    Ok(tokio::task::spawn_blocking(work).await?)
}

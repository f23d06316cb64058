//! Real time, plus however far it has been advanced.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use jiff::Timestamp;

use crate::world::lock;

/// Keeps every date within four-digit years.
const FURTHEST: Duration = Duration::from_secs(1_000 * 365 * 24 * 3_600);

pub struct Clock {
    origin: Timestamp,
    started: Instant,
    ahead: Mutex<Duration>,
}

impl Clock {
    pub fn new() -> Self {
        Self { origin: Timestamp::now(), started: Instant::now(), ahead: Mutex::default() }
    }

    pub fn now(&self) -> Timestamp {
        self.origin + (self.started.elapsed() + *lock(&self.ahead))
    }

    pub fn advance(&self, by: Duration) {
        let mut ahead = lock(&self.ahead);
        *ahead = ahead.saturating_add(by).min(FURTHEST);
    }
}

/// ISO 8601 with milliseconds, as AWS writes it.
pub fn iso(time: Timestamp) -> String {
    format!("{time:.3}")
}

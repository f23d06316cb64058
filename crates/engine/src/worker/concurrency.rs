//! How many calls may be in flight. The account's quota is found by feel, since other runs,
//! replicas and programs share it.

use std::time::Duration;

use katachi_api::Timestamp;

const FIRST_LIMIT: f64 = 8.0;
/// A cached prefix lasts five minutes after its last use.
const STAYS_WARM: Duration = Duration::from_secs(270);
const SHORTEST_REST: Duration = Duration::from_millis(200);
const LONGEST_REST: Duration = Duration::from_secs(20);

pub(super) struct Concurrency {
    limit: f64,
    ceiling: f64,
    /// The limit doubles each round until the first throttle, and creeps after that.
    last_cut: Option<Timestamp>,
    /// Doubles with each throttle that no reply has followed.
    rest: Duration,
    resting_until: Timestamp,
    warm_until: Timestamp,
}

impl Concurrency {
    pub(super) fn new(ceiling: u32, now: Timestamp) -> Self {
        let ceiling = f64::from(ceiling);
        Self {
            limit: FIRST_LIMIT.min(ceiling),
            ceiling,
            last_cut: None,
            rest: SHORTEST_REST,
            resting_until: now,
            warm_until: now,
        }
    }

    /// How many more calls may start now.
    ///
    /// From cold, one call goes alone. It writes the cache and compiles the grammar for the others,
    /// and if the request is wrong, it is wrong once.
    pub(super) fn room(&self, in_flight: usize, now: Timestamp) -> usize {
        let allowed = match now {
            now if now < self.resting_until => 0,
            now if now >= self.warm_until => 1,
            _ => self.limit as usize,
        };
        allowed.saturating_sub(in_flight)
    }

    pub(super) fn replied(&mut self, started: Timestamp) {
        let growth = if self.last_cut.is_none() { 1.0 } else { 2.0 / self.limit };
        self.limit = (self.limit + growth).min(self.ceiling);
        self.rest = SHORTEST_REST;
        self.warm_until = self.warm_until.max(started + STAYS_WARM);
    }

    /// The calls that were admitted show what the quota carries, so the limit drops to just below them.
    pub(super) fn throttled(&mut self, started: Timestamp, in_flight: usize, now: Timestamp) {
        // Calls that began before the last cut tell nothing new.
        if self.last_cut.is_none_or(|cut| started >= cut) {
            self.limit = (self.limit.min(in_flight as f64) * 0.95).max(self.limit / 2.0).max(1.0);
            self.last_cut = Some(now);
            self.rest_until(now + self.rest);
            self.rest = (self.rest * 2).min(LONGEST_REST);
        }
    }

    pub(super) fn rest_until(&mut self, time: Timestamp) {
        self.resting_until = self.resting_until.max(time);
    }
}

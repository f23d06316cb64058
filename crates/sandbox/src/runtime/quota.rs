//! The per-minute token quota: a bucket per model that refills continuously.

use std::collections::HashMap;
use std::sync::Mutex;

use jiff::Timestamp;

use crate::models::Model;
use crate::world::lock;

pub struct TokenQuota {
    per_minute: Option<u64>,
    /// The tokens left, and when that was so. Burndown can leave a debt.
    buckets: Mutex<HashMap<&'static str, (f64, Timestamp)>>,
}

impl TokenQuota {
    pub fn new(per_minute: Option<u64>) -> Self {
        Self { per_minute, buckets: Mutex::default() }
    }

    /// Whether the call is admitted.
    pub fn reserve(&self, model: &Model, tokens: u64, now: Timestamp) -> bool {
        self.update(model, now, |left| Some(left - tokens as f64).filter(|left| *left >= 0.0))
    }

    /// Replaces a reservation with what the call really used.
    pub fn settle(&self, model: &Model, reserved: u64, spent: u64, now: Timestamp) {
        self.update(model, now, |left| Some(left + reserved as f64 - spent as f64));
    }

    fn update(
        &self,
        model: &Model,
        now: Timestamp,
        change: impl FnOnce(f64) -> Option<f64>,
    ) -> bool {
        let Some(capacity) = self.per_minute.map(|tokens| tokens as f64) else { return true };
        let mut buckets = lock(&self.buckets);
        let (left, since) = buckets.entry(model.id).or_insert((capacity, now));
        let now = now.max(*since);
        let refilled =
            (*left + capacity * now.duration_since(*since).as_secs_f64() / 60.0).min(capacity);
        change(refilled).map(|changed| (*left, *since) = (changed, now)).is_some()
    }
}

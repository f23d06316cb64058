use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};
use std::time::{Duration, SystemTime};

use katachi_api::Timestamp;

/// The day in UTC that holds this moment, which is what daily budgets and caps go by.
pub(crate) fn day_of(moment: Timestamp) -> Range<Timestamp> {
    const DAY: Duration = Duration::from_hours(24);
    let into_day = moment.millis().rem_euclid(DAY.as_millis() as i64);
    let midnight = Timestamp::from_millis(moment.millis() - into_day);
    midnight..midnight + DAY
}

/// The time that leases, retries and expiry go by. Tests move it forward instead of sleeping.
#[derive(Clone, Default)]
pub struct Clock {
    skipped_millis: Arc<AtomicI64>,
}

impl Clock {
    pub fn now(&self) -> Timestamp {
        let real = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        Timestamp::from_millis(self.skipped_millis.load(Ordering::Relaxed)) + real
    }

    pub fn advance(&self, by: Duration) {
        self.skipped_millis.fetch_add(by.as_millis() as i64, Ordering::Relaxed);
    }
}

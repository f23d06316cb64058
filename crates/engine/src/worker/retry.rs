//! What follows each cause of failure. Every way is bounded, so no item loops.

use std::collections::BTreeMap;
use std::time::Duration;

use katachi_api::{Cause, Failure, PauseReason};
use katachi_task::Adjustment;
use serde::{Deserialize, Serialize};

/// An item's failures so far, and what its next attempt does differently.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Retries {
    failures: BTreeMap<Cause, u32>,
    pub(super) adjustment: Adjustment,
}

pub(super) enum Next {
    Retry {
        wait: Duration,
    },
    /// The fault is not the item's, so it waits with the rest.
    PauseRun(PauseReason),
    GiveUp,
}

/// How many retries a cause gets, and what happens when they are used up.
fn policy(cause: Cause) -> (u32, Next) {
    match cause {
        Cause::Throttled => (30, Next::PauseRun(PauseReason::Throttled)),
        Cause::Unreachable => (3, Next::PauseRun(PauseReason::Unreachable)),
        Cause::DailyQuota => (0, Next::PauseRun(PauseReason::DailyQuota)),
        Cause::Denied => (0, Next::PauseRun(PauseReason::Denied)),
        Cause::Transient => (5, Next::GiveUp),
        Cause::Unanswered | Cause::Missing => (3, Next::GiveUp),
        Cause::Truncated | Cause::Invalid | Cause::Hollow => (2, Next::GiveUp),
        Cause::Refused => (1, Next::GiveUp),
        Cause::TooLong | Cause::Configuration | Cause::Crashed => (0, Next::GiveUp),
    }
}

impl Retries {
    /// For an item whose first attempt is adjusted already.
    pub(crate) fn starting_with(adjustment: Adjustment) -> Self {
        Self { adjustment, ..Self::default() }
    }

    /// `budget` is the task's `max_tokens` and the most that the model allows.
    pub(super) fn after(&mut self, failure: &Failure, (usual, most): (u32, u32)) -> Next {
        let count = self.failures.entry(failure.cause).or_default();
        *count += 1;
        let (count, (allowed, exhausted)) = (*count, policy(failure.cause));
        if count > allowed {
            // After a resume it gets the same patience again.
            if matches!(exhausted, Next::PauseRun(_)) {
                self.failures.remove(&failure.cause);
            }
            return exhausted;
        }
        match failure.cause {
            Cause::Truncated => {
                let spent = self.adjustment.max_tokens.unwrap_or(usual);
                if spent >= most {
                    return Next::GiveUp;
                }
                self.adjustment.max_tokens = Some(spent.saturating_mul(2).min(most));
            }
            Cause::Invalid | Cause::Hollow => {
                self.adjustment.correction = Some(failure.message.clone())
            }
            Cause::Refused | Cause::Missing => {}
            _ => return Next::Retry { wait: backoff(count) },
        }
        Next::Retry { wait: Duration::ZERO }
    }
}

/// About a second, doubling up to 16, with jitter so that items do not come back together.
pub(super) fn backoff(failures: u32) -> Duration {
    Duration::from_secs(1 << failures.saturating_sub(1).min(4))
        .mul_f64(rand::random_range(0.5..1.0))
}

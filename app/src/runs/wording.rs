//! The vocabulary of a run, in the reader's language.

use katachi_api::{Cause, ItemState, PauseReason, Usage};

use crate::ui::{Tone, count};

pub fn item_state(state: ItemState) -> (Tone, &'static str) {
    match state {
        ItemState::Pending => (Tone::Neutral, t!(runs.items.pending)),
        ItemState::Sent => (Tone::Active, t!(runs.items.sent)),
        ItemState::Usable => (Tone::Good, t!(runs.items.usable)),
        ItemState::Failed => (Tone::Bad, t!(runs.items.failed)),
        ItemState::Cancelled => (Tone::Warning, t!(runs.items.cancelled)),
    }
}

pub fn cause(cause: Cause) -> &'static str {
    match cause {
        Cause::Transient => t!(runs.causes.transient),
        Cause::Throttled => t!(runs.causes.throttled),
        Cause::DailyQuota => t!(runs.causes.daily_quota),
        Cause::Unreachable => t!(runs.causes.unreachable),
        Cause::Unanswered => t!(runs.causes.unanswered),
        Cause::Missing => t!(runs.causes.missing),
        Cause::Truncated => t!(runs.causes.truncated),
        Cause::Refused => t!(runs.causes.refused),
        Cause::Invalid => t!(runs.causes.invalid),
        Cause::Hollow => t!(runs.causes.hollow),
        Cause::TooLong => t!(runs.causes.too_long),
        Cause::Denied => t!(runs.causes.denied),
        Cause::Configuration => t!(runs.causes.configuration),
        Cause::Crashed => t!(runs.causes.crashed),
    }
}

pub fn meaning(cause: Cause) -> &'static str {
    match cause {
        Cause::Transient => t!(runs.meanings.transient),
        Cause::Throttled => t!(runs.meanings.throttled),
        Cause::DailyQuota => t!(runs.meanings.daily_quota),
        Cause::Unreachable => t!(runs.meanings.unreachable),
        Cause::Unanswered => t!(runs.meanings.unanswered),
        Cause::Missing => t!(runs.meanings.missing),
        Cause::Truncated => t!(runs.meanings.truncated),
        Cause::Refused => t!(runs.meanings.refused),
        Cause::Invalid => t!(runs.meanings.invalid),
        Cause::Hollow => t!(runs.meanings.hollow),
        Cause::TooLong => t!(runs.meanings.too_long),
        Cause::Denied => t!(runs.meanings.denied),
        Cause::Configuration => t!(runs.meanings.configuration),
        Cause::Crashed => t!(runs.meanings.crashed),
    }
}

/// Why a run is paused, and what to do about it.
pub fn pause(reason: PauseReason) -> (&'static str, &'static str) {
    match reason {
        PauseReason::Requested => (t!(runs.paused.requested), t!(runs.advice.requested)),
        PauseReason::Restored => (t!(runs.paused.restored), t!(runs.advice.restored)),
        PauseReason::Cap => (t!(runs.paused.cap), t!(runs.advice.cap)),
        PauseReason::DailyQuota => (t!(runs.paused.daily_quota), t!(runs.advice.daily_quota)),
        PauseReason::Throttled => (t!(runs.paused.throttled), t!(runs.advice.throttled)),
        PauseReason::Unreachable => (t!(runs.paused.unreachable), t!(runs.advice.unreachable)),
        PauseReason::Denied => (t!(runs.paused.denied), t!(runs.advice.denied)),
        PauseReason::Configuration => {
            (t!(runs.paused.configuration), t!(runs.advice.configuration))
        }
        PauseReason::JobFailed => (t!(runs.paused.job_failed), t!(runs.advice.job_failed)),
        PauseReason::OutputMissing => {
            (t!(runs.paused.output_missing), t!(runs.advice.output_missing))
        }
        PauseReason::FailureRate => (t!(runs.paused.failure_rate), t!(runs.advice.failure_rate)),
    }
}

/// A status that Bedrock adds later is shown as it comes.
pub fn job_status(status: &str) -> (Tone, &str) {
    match status {
        "Uploading" => (Tone::Active, t!(runs.job.uploading)),
        "WaitingForQuota" => (Tone::Warning, t!(runs.job.waiting_for_quota)),
        "Submitted" => (Tone::Active, t!(runs.job.submitted)),
        "Validating" => (Tone::Active, t!(runs.job.validating)),
        "Scheduled" => (Tone::Active, t!(runs.job.scheduled)),
        "InProgress" => (Tone::Active, t!(runs.job.in_progress)),
        "Completed" => (Tone::Good, t!(runs.job.completed)),
        "PartiallyCompleted" => (Tone::Warning, t!(runs.job.partially_completed)),
        "Stopping" => (Tone::Warning, t!(runs.job.stopping)),
        "Stopped" => (Tone::Warning, t!(runs.job.stopped)),
        "Expired" => (Tone::Bad, t!(runs.job.expired)),
        "Failed" => (Tone::Bad, t!(runs.job.failed)),
        "Reading" => (Tone::Active, t!(runs.job.reading)),
        "Read" => (Tone::Good, t!(runs.job.read)),
        other => (Tone::Neutral, other),
    }
}

pub fn usage(usage: Usage) -> String {
    let (input, output) = (count(usage.all_input()), count(usage.output));
    match usage.cache_read {
        0 => t!(runs.usage, input = input, output = output),
        read => t!(runs.usage_cached, input = input, output = output, cached = count(read)),
    }
}

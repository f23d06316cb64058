use serde::{Deserialize, Serialize};

use crate::{
    AttemptId, ExperimentId, ItemId, JobId, Message, Money, Route, RunId, Timestamp, Usage, words,
};

words! {
    pub enum RunState {
        Running,
        /// Nothing new is sent. What was sent is still collected.
        Paused,
        /// Waiting for what was sent, so that paid results are kept.
        Cancelling,
        Finished,
        Cancelled,
    }
}

impl RunState {
    pub fn has_ended(self) -> bool {
        matches!(self, Self::Finished | Self::Cancelled)
    }
}

/// A run as a list shows it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct RunRow {
    pub run: RunId,
    pub task: String,
    pub version: u32,
    pub model: String,
    pub route: Route,
    /// Where its calls go, which tells simulated outputs from real ones.
    pub endpoint: String,
    pub state: RunState,
    pub pause: Option<Pause>,
    /// The experiment that it is an arm of. Its outputs are then never published.
    pub experiment: Option<ExperimentId>,
    /// An editor asked for one output again, and will decide on it in review.
    pub regeneration: bool,
    pub total: u64,
    pub usable: u64,
    pub failed: u64,
    pub cancelled: u64,
    /// Spent so far. A call that was never answered counts at its worst case.
    pub cost_usd: Money,
    /// The worst case of all that is in flight.
    pub reserved_usd: Money,
    pub planned_usd: Money,
    pub max_cost_usd: Option<Money>,
    pub launched_by: String,
    pub launched_at: Timestamp,
    pub ended_at: Option<Timestamp>,
}

impl RunRow {
    pub fn unfinished(&self) -> u64 {
        self.total - self.usable - self.failed - self.cancelled
    }

    /// Whether it works through the archive, and so ends in a sign-off.
    pub fn is_ordinary(&self) -> bool {
        self.experiment.is_none() && !self.regeneration
    }

    pub fn cost_per_usable(&self) -> Option<Money> {
        (self.usable > 0).then(|| self.cost_usd.times(1, self.usable))
    }
}

/// All that the run page shows. The progress stream sends it whole, so a reconnect misses nothing.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct RunView {
    #[serde(flatten)]
    pub summary: RunRow,
    pub usage: Usage,
    /// Items in a batch job or a call right now.
    pub in_flight: u64,
    pub seconds_left: Option<u64>,
    /// How many of its outputs are the published ones.
    pub published: u64,
    pub jobs: Vec<JobView>,
    pub failures: Vec<FailureGroup>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Pause {
    pub reason: PauseReason,
    /// The provider's own words, where it had any.
    pub detail: Option<String>,
    /// At the cap: the lowest cap under which it could go on.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub needed_usd: Option<Money>,
    /// Set when the cause should pass by itself.
    pub resumes_at: Option<Timestamp>,
}

words! {
    pub enum PauseReason {
        /// A person paused it.
        Requested,
        /// More work would risk passing the cap.
        Cap,
        DailyQuota,
        /// Calls stay throttled however slowly they are sent.
        Throttled,
        Unreachable,
        /// The caller or the job's role lacks a permission, or access to the model.
        Denied,
        /// The provider refuses the requests as they are built.
        Configuration,
        JobFailed,
        /// A job's output is not where it should be, and sending again would pay twice.
        OutputMissing,
        FailureRate,
        /// This database is a backup, and the original may still be paying for the run.
        Restored,
    }
}

words! {
    /// Why an attempt gave no usable output.
    pub enum Cause {
        /// A server error or a grammar timeout.
        Transient,
        Throttled,
        DailyQuota,
        /// The request never left, so it cost nothing.
        Unreachable,
        /// The request left and no reply came, so it counts as spent.
        Unanswered,
        /// Its batch job ended without a line for it.
        Missing,
        Truncated,
        /// Declined by the model or stopped by a content filter.
        Refused,
        /// Not JSON, or not valid against the authored schema.
        Invalid,
        Hollow,
        /// The prompt does not fit the model's context.
        TooLong,
        Denied,
        /// The request could not be built, or the provider will never accept it.
        Configuration,
        /// Handling it kept crashing the worker.
        Crashed,
    }
}

impl Cause {
    /// The model answered, and answered badly. The other causes are the service's, or ours.
    pub fn is_a_bad_reply(self) -> bool {
        matches!(self, Self::Truncated | Self::Refused | Self::Invalid | Self::Hollow)
    }
}

/// An attempt that gave no usable output, in the provider's or the judge's words.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[error("{message}")]
pub struct Failure {
    pub cause: Cause,
    pub message: String,
    /// Present where the words are the judge's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub message_ja: Option<String>,
}

impl Failure {
    pub fn new(cause: Cause, message: impl ToString) -> Self {
        Self { cause, message: message.to_string(), message_ja: None }
    }

    pub fn worded(cause: Cause, Message { en, ja }: Message) -> Self {
        Self { cause, message: en, message_ja: Some(ja) }
    }

    /// Whether a call that ended like this, with no reply, counts as spent.
    pub fn may_be_billed(&self) -> bool {
        matches!(self.cause, Cause::Unanswered | Cause::Crashed)
    }
}

/// The attempts of a run that failed for one cause.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct FailureGroup {
    pub cause: Cause,
    pub attempts: u64,
    /// Items that ended as failed for this cause. The rest were tried again.
    pub failed_items: u64,
    /// The message of the latest one.
    pub example: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct JobView {
    pub id: JobId,
    pub name: String,
    pub arn: Option<String>,
    pub stage: JobStage,
    pub records: u64,
    /// As Bedrock counts them, which can lag by a minute.
    pub processed: u64,
    pub message: Option<String>,
    /// Each status that was seen, oldest first.
    pub timeline: Vec<JobEvent>,
}

words! {
    /// How far Katachi has got with a job.
    pub enum JobStage {
        Uploading,
        Submitting,
        /// With Bedrock.
        Waiting,
        Reading,
        Cleaning,
        Done,
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct JobEvent {
    /// One of Bedrock's statuses, or our own `Uploading`, `WaitingForQuota`, `Reading` or `Read`.
    pub status: String,
    pub at: Timestamp,
}

/// What an admin can do to a run.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(tag = "action", rename_all = "kebab-case")]
pub enum Steer {
    Pause,
    Resume,
    /// Stops sending, and keeps what was paid for.
    Cancel,
    /// Gives failed items a fresh set of attempts.
    RetryFailed,
    /// Sets or lifts the cap, and resumes a run that the cap had paused.
    SetCap {
        max_cost_usd: Option<Money>,
    },
}

words! {
    pub enum ItemState {
        Pending,
        /// In a call or a batch job.
        Sent,
        Usable,
        Failed,
        Cancelled,
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ItemRow {
    pub id: ItemId,
    pub article: String,
    pub title: String,
    pub state: ItemState,
    /// Why it failed, or why it waits to be tried again.
    pub cause: Option<Cause>,
    pub attempts: u32,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "openapi", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
#[serde(default)]
pub struct ItemFilter {
    pub state: Option<ItemState>,
    /// Items with an attempt that failed for this cause, whether or not a later one succeeded.
    pub cause: Option<Cause>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct AttemptView {
    pub id: AttemptId,
    pub route: Route,
    pub sent_at: Timestamp,
    /// Absent when the reply was usable, or has not come yet.
    pub cause: Option<Cause>,
    pub message: Option<String>,
    pub usage: Usage,
    pub cost_usd: Money,
    /// The provider's reply, exactly as it came.
    pub raw_reply: Option<String>,
}

use serde::{Deserialize, Serialize};

use crate::{DraftRow, LaneCount, Money, RunId, RunRow, Timestamp, VersionRow};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Overview {
    pub articles: u64,
    pub tasks: Vec<TaskCoverage>,
    /// Those that have not ended, then the latest that have.
    pub runs: Vec<RunRow>,
    /// Submitted drafts that the viewer may accept, and their own that were returned.
    pub waiting_drafts: Vec<DraftRow>,
    /// Over all runs and try-outs.
    pub cost_usd: Money,
}

/// Where the archive stands for one task. Each article is in exactly one of the counts.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct TaskCoverage {
    /// The task's latest version.
    pub version: VersionRow,
    /// A current output is published.
    pub published: u64,
    /// It has a current output, and none that is published.
    pub awaiting_review: u64,
    /// A run is working on it.
    pub in_progress: u64,
    pub stale: u64,
    /// It has no output, and an item for it failed.
    pub failed: u64,
    pub missing: u64,
    pub cost_usd: Money,
}

impl TaskCoverage {
    pub fn due(&self) -> u64 {
        self.stale + self.failed + self.missing
    }
}

/// How far a new installation has come on the way to its first published output.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct FirstSteps {
    /// A Region or a local model is set.
    pub connected: bool,
    /// Something has been sent to a model.
    pub tried: bool,
    /// A run has made outputs to review.
    pub ran: bool,
}

/// What waits for a person.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Waiting {
    pub lanes: Vec<LaneCount>,
    /// Runs that have ended and are not signed off. Empty for those who may not publish.
    pub to_sign_off: Vec<RunQuality>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Trends {
    /// The latest runs that have outputs, oldest first.
    pub quality: Vec<RunQuality>,
    /// Each of the last 30 days in UTC, oldest first. A run counts on the day of its launch.
    pub spend: Vec<DaySpend>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct RunQuality {
    pub run: RunId,
    pub task: String,
    pub version: u32,
    pub usable: u64,
    pub failed: u64,
    /// Flagged outputs that nobody has read.
    pub flagged: u64,
    /// Outputs that were corrected or rejected.
    pub defects: u64,
    pub sample_size: u64,
    pub sample_read: u64,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct DaySpend {
    pub day: Timestamp,
    pub cost_usd: Money,
}

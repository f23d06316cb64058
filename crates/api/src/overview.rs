use serde::{Deserialize, Serialize};

use crate::{DraftRow, Money, RunRow, VersionRow};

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

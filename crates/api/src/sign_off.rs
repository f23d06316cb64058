//! What is known about a run's quality when it comes to publishing it.

use serde::{Deserialize, Serialize};

use crate::{Check, RunId, Timestamp};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct SignOff {
    pub run: RunId,
    /// Drawn when the run ends, if it has unflagged outputs.
    pub sample: Option<Sample>,
    /// Unflagged and unread outputs that signing off now would add.
    pub ready: u64,
    /// Flagged outputs that wait for a person.
    pub held: u64,
    /// Unflagged and unread outputs that had no chance to be in the sample, because their flags
    /// were dismissed after the draw or they came later. The bound says nothing of them.
    pub uncovered: u64,
    /// Commonest first.
    pub checks: Vec<CheckCount>,
    /// The latest publication that stands.
    pub signed: Option<Signature>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Signature {
    pub by: String,
    pub at: Timestamp,
}

/// A random sample of a run's unflagged outputs.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Sample {
    pub seed: u32,
    /// The defect rate to rule out, from 0 to 1. It fixed the size.
    pub target: f64,
    /// How many outputs it was drawn from.
    pub population: u64,
    pub size: u64,
    pub read: u64,
    /// Those that were corrected or rejected.
    pub defects: u64,
    /// The exact one-sided 95% bound on the defect rate. It holds only once all are read.
    pub bound: f64,
}

impl Sample {
    pub fn is_read(&self) -> bool {
        self.read == self.size
    }

    /// Whether it holds every unflagged output, so that reading it leaves nothing to estimate.
    pub fn is_whole(&self) -> bool {
        self.size == self.population
    }

    pub fn passes(&self) -> bool {
        self.is_read() && (self.is_whole() || self.bound <= self.target)
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct CheckCount {
    pub check: Check,
    pub outputs: u64,
    pub dismissed: bool,
}

/// Stops one check from holding back a run's outputs, or takes that back.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct Dismiss {
    pub check: Check,
    pub dismissed: bool,
}

/// It applies to samples that are not drawn yet.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct SampleTarget {
    /// The defect rate to rule out, from 0.001 to 0.5.
    pub target: f64,
    /// The size of sample that this takes.
    #[serde(default)]
    pub size: u64,
}

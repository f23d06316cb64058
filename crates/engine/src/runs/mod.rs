//! Runs as people see and steer them. The work itself is in [`crate::worker`].

mod automatic;
mod estimate;
mod items;
mod launch;
mod locked;
mod plan;
mod regeneration;
mod selection;
mod steer;
mod views;

pub(crate) use self::locked::{LockedRun, Tally};
pub(crate) use self::plan::Planned;
pub(crate) use self::selection::{keys_of, narrow};
pub(crate) use self::views::{select_runs, task_of_run};

/// How many items go on demand before a batch, to prove the request that all its records share.
pub(crate) const PROBES: u64 = 3;

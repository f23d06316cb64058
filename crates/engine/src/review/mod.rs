//! People reading outputs: what they read, what they decide, and what that says of a run.

mod cards;
mod claims;
mod decisions;
pub(crate) mod diff;
mod feedback;
pub(crate) mod flags;
mod list;
pub(crate) mod queue;
mod sign_off;

pub(crate) use self::sign_off::{draw_sample, sample};

//! Authoring: what happens to a task's files before they are a version.

mod diff;
mod drafts;
mod merge;
mod preview;
mod steps;
mod try_out;

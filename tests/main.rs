//! Tests through the `katachi` binary and HTTP.

mod commands;
mod main_job;
mod soak;
mod support;

//! Tests through the `katachi` binary and HTTP.

mod access;
mod api;
mod checks;
mod commands;
mod daily;
mod files;
mod main_job;
mod manual;
#[cfg(target_os = "linux")]
mod pressure;
mod replicas;
mod security;
mod soak;
mod support;

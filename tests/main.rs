//! Tests through the `katachi` binary and HTTP.

mod access;
mod api;
mod checks;
mod commands;
mod daily;
mod files;
mod main_job;
mod manual;
mod security;
mod soak;
mod support;

//! The sandbox through its front door.

mod batch;
mod boto3;
mod client;
mod control;
mod faults;
mod refusals;
mod replies;
mod s3;
mod usage;

//! A Bedrock and S3 look-alike on loopback.
//!
//! One endpoint answers the AWS SDKs for Bedrock's runtime and control plane, S3 and STS. It
//! refuses what Bedrock refuses, derives replies from the schema and the article, misbehaves on
//! request, and keeps a [`Ledger`] of what it billed. It shares no code with the rest of Katachi,
//! so that it can disagree with it.

mod account;
mod batch;
mod caller;
mod clock;
mod dialect;
mod dice;
mod error;
mod faults;
mod ledger;
mod models;
mod prompt;
mod reply;
mod routes;
mod rules;
mod runtime;
mod s3;
mod subset;
mod tokens;
mod world;

use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use axum::serve::ListenerExt;
use tokio::net::TcpListener;

pub use crate::faults::{Fault, FaultKind, ParseFaultError};
pub use crate::ledger::{Call, JobEntry, JobStatus, Ledger, Outcome, Route, Totals, Usage};
use crate::world::World;

/// A running sandbox. It stops, and its objects are deleted, when this is dropped.
pub struct Sandbox {
    address: SocketAddr,
    world: Arc<World>,
}

#[derive(Clone, Debug)]
pub struct Options {
    /// Must be a loopback address, because signatures are not checked.
    pub listen: SocketAddr,
    /// Decides replies, the order of batch output, and where faults strike.
    pub seed: u64,
    pub faults: Vec<Fault>,
    /// How long an on-demand call takes, in real time.
    pub latency: Duration,
    /// How long a batch job takes, on the sandbox clock.
    pub job_duration: Duration,
    /// A job with fewer records fails validation.
    pub min_records: usize,
    /// The quota of unfinished jobs per model.
    pub max_jobs: usize,
    /// The on-demand token quota per model.
    pub tokens_per_minute: Option<u64>,
    /// The buckets that exist at the start. With `None`, every name exists.
    pub buckets: Option<Vec<String>>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            listen: (Ipv4Addr::LOCALHOST, 0).into(),
            seed: 0,
            faults: Vec::new(),
            latency: Duration::ZERO,
            job_duration: Duration::from_secs(2),
            min_records: 100,
            max_jobs: 100,
            tokens_per_minute: None,
            buckets: None,
        }
    }
}

impl Sandbox {
    pub async fn start(options: Options) -> io::Result<Self> {
        if !options.listen.ip().is_loopback() {
            let message = format!(
                "the sandbox listens on loopback only, and {} is not loopback",
                options.listen
            );
            return Err(io::Error::new(io::ErrorKind::InvalidInput, message));
        }
        let listener = TcpListener::bind(options.listen).await?;
        let address = listener.local_addr()?;
        let listener = listener.tap_io(|stream| {
            if let Err(error) = stream.set_nodelay(true) {
                tracing::debug!(%error, "small stream events may be delayed");
            }
        });
        let world = Arc::new(World::new(options)?);
        let stopped = world.stopped.clone().cancelled_owned();
        let server =
            axum::serve(listener, routes::router(world.clone())).with_graceful_shutdown(stopped);
        tokio::spawn(server.into_future());
        Ok(Self { address, world })
    }

    /// The value for `AWS_ENDPOINT_URL`.
    pub fn endpoint(&self) -> String {
        format!("http://{}", self.address)
    }

    /// Moves the clock that jobs, the prompt cache and quotas follow.
    pub fn advance(&self, by: Duration) {
        self.world.clock.advance(by);
    }

    /// Replaces the faults. Counts start again.
    pub fn set_faults(&self, faults: Vec<Fault>) {
        self.world.set_faults(&faults);
    }

    pub fn ledger(&self) -> Ledger {
        self.world.ledger()
    }

    /// Every stored object as `bucket/key`, in order.
    pub fn object_keys(&self) -> Vec<String> {
        self.world.store.paths()
    }
}

impl Drop for Sandbox {
    fn drop(&mut self) {
        self.world.stopped.cancel();
    }
}

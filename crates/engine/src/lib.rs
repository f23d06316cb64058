//! Everything that Katachi does, as operations on an [`Engine`].
//!
//! The pages, the REST API and the CLI are thin callers of these operations. Each takes the
//! [`Actor`](katachi_api::Actor) on whose behalf it runs, and checks its permission first.

mod accounts;
mod articles;
mod audit;
mod backup;
mod budget;
mod checks;
mod clock;
mod counts;
mod experiments;
mod export;
mod feed;
mod first_steps;
mod models;
mod note;
mod outputs;
mod overview;
mod paging;
mod prune;
mod publishing;
mod review;
mod runs;
mod search;
mod store;
mod studio;
mod tasks;
mod upkeep;
mod worker;

use std::sync::Arc;
use std::time::Duration;

use katachi_api::Result;
pub use katachi_formats::Source;
use katachi_providers::Providers;
use tokio::sync::watch;

pub use self::accounts::{Credential, Session};
pub use self::articles::Import;
pub use self::backup::restore;
pub use self::checks::Judge;
pub use self::clock::Clock;
pub use self::store::DatabaseUrl;
use self::store::{Store, internal, sql};
pub use self::worker::Until;

pub struct Settings {
    pub database: DatabaseUrl,
    pub providers: katachi_providers::Settings,
    /// How long a silent worker keeps its claims before another takes them over.
    pub lease: Duration,
    pub clock: Clock,
}

impl Settings {
    pub fn new(database: DatabaseUrl, providers: katachi_providers::Settings) -> Self {
        Self { database, providers, lease: Duration::from_secs(20), clock: Clock::default() }
    }
}

/// A handle on one installation. Clones share their connections.
#[derive(Clone)]
pub struct Engine {
    store: Store,
    providers: Arc<Providers>,
    clock: Clock,
    lease: Duration,
    /// Makes this process's worker prompt. Polling the database makes it certain.
    wake: watch::Sender<()>,
}

impl Engine {
    /// Opens the database, creating or migrating it as needed.
    pub async fn open(settings: Settings) -> Result<Self> {
        let engine = Self {
            store: Store::open(&settings.database).await?,
            providers: Arc::new(Providers::new(settings.providers)),
            clock: settings.clock,
            lease: settings.lease,
            wake: watch::Sender::new(()),
        };
        engine.add_starter_tasks().await?;
        Ok(engine)
    }

    /// Succeeds when the database answers.
    pub async fn ready(&self) -> Result<()> {
        self.store.read().execute(sql!("SELECT 1 FROM tasks LIMIT 1")).await.map(drop)
    }

    pub async fn close(&self) {
        self.store.close().await;
    }
}

/// Does CPU work off the async threads.
async fn off_thread<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(internal)
}

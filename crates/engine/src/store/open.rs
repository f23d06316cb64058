//! Connecting and migrating.

use std::fmt;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::{Arc, Once};
use std::time::Duration;

use katachi_api::{Error, Result};
use sqlx::SqlSafeStr;
use sqlx::error::BoxDynError;
use sqlx::migrate::{MigrateError, Migration, MigrationType, Migrator};
use sqlx::postgres::{PgConnectOptions, PgPoolOptions};
use sqlx::sqlite::{SqliteConnectOptions, SqliteJournalMode, SqlitePoolOptions, SqliteSynchronous};
use sqlx::{ConnectOptions, Connection};
use url::Url;

use super::{Statistics, Store, Turns};

/// How long a write waits for a connection. Publishing a very large run may be ahead of it.
const LONGEST_QUEUE: Duration = Duration::from_mins(2);

/// The migrations of one engine, in order.
macro_rules! migrations {
    ($engine:literal) => {
        migrations!($engine, ["1_archive", "2_runs", "3_accounts", "4_studio", "5_review", "6_daily", "7_experiments", "8_derived"])
    };
    ($engine:literal, [$($name:literal),*]) => {
        migrator(&[$(
            ($name, include_str!(concat!("../../../../migrations/", $engine, "/", $name, ".sql")))
        ),*])
    };
}

/// Which database to use. It prints without its password.
#[derive(Clone)]
pub enum DatabaseUrl {
    Sqlite(PathBuf),
    Postgres(Url),
}

impl Store {
    pub(crate) async fn open(url: &DatabaseUrl) -> Result<Self> {
        let opened = match url {
            DatabaseUrl::Sqlite(path) => open_sqlite(path).await,
            DatabaseUrl::Postgres(url) => open_postgres(url).await,
        };
        opened.map_err(|cause| cannot_open(url, &cause))
    }
}

pub(super) fn cannot_open(what: impl fmt::Display, cause: &BoxDynError) -> Error {
    let reason = match cause.downcast_ref() {
        Some(MigrateError::VersionMissing(_)) => {
            "a newer Katachi has used it; upgrade this one".to_owned()
        }
        _ => cause.to_string(),
    };
    Error::invalid(format!("cannot open {what}"), reason)
}

/// SQLite totals its memory under one lock, which every value of every row takes twice.
fn stop_counting_memory() {
    static ONCE: Once = Once::new();
    // SAFETY: No other thread may be in SQLite, and each way into it passes this `Once` first.
    #[expect(unsafe_code)]
    ONCE.call_once(|| unsafe {
        libsqlite3_sys::sqlite3_config(libsqlite3_sys::SQLITE_CONFIG_MEMSTATUS, 0);
    });
}

/// The only way into SQLite.
fn sqlite_options(path: &Path) -> SqliteConnectOptions {
    stop_counting_memory();
    SqliteConnectOptions::new().filename(path).disable_statement_logging()
}

async fn open_sqlite(path: &Path) -> Result<Store, BoxDynError> {
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder)?;
    }
    // sqlx takes no lock for SQLite's migrations, and two processes may start together.
    let first_start = File::create(path.with_added_extension("lock"))?;
    let _first_start =
        tokio::task::spawn_blocking(|| first_start.lock().map(|()| first_start)).await??;
    create_private(path)?;

    let options = sqlite_options(path).busy_timeout(Duration::from_secs(60)).row_buffer_size(512);
    let writing = options
        .clone()
        .page_size(16 * 1024)
        .journal_mode(SqliteJournalMode::Wal)
        // A commit that a power cut could undo would let us pay for the same work twice.
        .synchronous(SqliteSynchronous::Full)
        .pragma("cache_size", "-12000")
        // In pages. Every writer waits while a commit copies this much into the database.
        .pragma("wal_autocheckpoint", "400")
        // Gives back the space that a large transaction took.
        .pragma("journal_size_limit", "67108864");
    let pool = |size| {
        SqlitePoolOptions::new()
            .max_connections(size)
            .acquire_timeout(LONGEST_QUEUE)
            .test_before_acquire(false)
    };
    let writer = pool(1).connect_with(writing).await?;
    migrations!("sqlite").run(&writer).await?;
    let readers = pool(8).connect_lazy_with(options.pragma("query_only", "true"));
    Ok(Store::Sqlite { readers, writer, turns: Some(Turns::beside(path)?.into()) })
}

/// Opens a file that is a copy, or is to become one. Nothing else uses it, and it is thrown away
/// if anything fails, so it needs no locks and no journal on disk.
pub(super) async fn open_copy(path: &Path) -> Result<Store, BoxDynError> {
    let options = sqlite_options(path)
        .page_size(16 * 1024)
        .journal_mode(SqliteJournalMode::Memory)
        .synchronous(SqliteSynchronous::Off);
    let pool = SqlitePoolOptions::new().max_connections(1).connect_with(options).await?;
    migrations!("sqlite").run(&pool).await?;
    Ok(Store::Sqlite { readers: pool.clone(), writer: pool, turns: None })
}

/// The database holds unpublished text and password hashes, so a new one is its owner's alone.
fn create_private(path: &Path) -> std::io::Result<()> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    // An existing file is not opened: closing it would drop this process's SQLite locks on it.
    match options.write(true).create_new(true).open(path) {
        Err(error) if error.kind() != std::io::ErrorKind::AlreadyExists => Err(error),
        _ => Ok(()),
    }
}

async fn open_postgres(url: &Url) -> Result<Store, BoxDynError> {
    let options = PgConnectOptions::from_url(url)?
        .disable_statement_logging()
        // The default would take half the time of an import.
        .options([("default_toast_compression", "lz4")])
        // Most queries read a page of rows by key. A merge join would walk up to it from the start.
        .options([("enable_mergejoin", "off"), ("random_page_cost", "1.1")])
        // Compiling a query takes longer than any of ours gains from it.
        .options([("jit", "off"), ("client_min_messages", "warning")]);
    // A pool would retry a refused connection for a while, and then hide the reason.
    options.connect().await?.close().await?;
    let pool = || {
        // A restart is noticed all the same, and a busy connection is spared a round trip.
        PgPoolOptions::new().max_connections(8).test_before_acquire(false).before_acquire(
            |connection, known| {
                Box::pin(async move {
                    Ok(known.idle_for < Duration::from_millis(100)
                        || connection.ping().await.is_ok())
                })
            },
        )
    };
    let readers = pool().connect_lazy_with(options.clone());
    // A replica that vanishes would otherwise keep its locks until TCP gives up, in two hours.
    let writing = options.options([("idle_in_transaction_session_timeout", "30s")]);
    let writers = pool().acquire_timeout(LONGEST_QUEUE).connect_lazy_with(writing);
    migrations!("postgres").run(&readers).await?;
    let (turns, statistics) = (Arc::new(Turns::in_this_process()), Arc::new(Statistics::new()));
    Ok(Store::Postgres { readers, writers, turns, statistics })
}

fn migrator(files: &[(&'static str, &'static str)]) -> Migrator {
    let migrations = (1..).zip(files).map(|(version, &(name, sql))| {
        Migration::new(version, name.into(), MigrationType::Simple, sql.into_sql_str(), false)
    });
    Migrator::with_migrations(migrations.collect())
}

impl FromStr for DatabaseUrl {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        if let Some(rest) = text.strip_prefix("sqlite:") {
            return match rest.strip_prefix("//").unwrap_or(rest).split('?').next() {
                None | Some("" | ":memory:") => {
                    Err("a SQLite database needs a file: sqlite://PATH")
                }
                Some(path) => Ok(Self::Sqlite(path.into())),
            };
        }
        Url::parse(text)
            .ok()
            .filter(|url| matches!(url.scheme(), "postgres" | "postgresql"))
            .map(Self::Postgres)
            .ok_or("expected sqlite://PATH or postgres://USER@HOST/DATABASE")
    }
}

impl fmt::Display for DatabaseUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Sqlite(path) => write!(f, "sqlite://{}", path.display()),
            Self::Postgres(url) => {
                let mut shown = url.clone();
                _ = shown.set_password(None);
                shown.set_query(None);
                shown.fmt(f)
            }
        }
    }
}

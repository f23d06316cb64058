//! The database, which is SQLite or PostgreSQL. Each query is written once, in the SQL that both
//! understand, beside the operation that needs it. Nothing outside this module knows which runs.

mod copy;
mod fault;
mod open;
mod row;
mod sql;
mod statistics;
mod turns;
mod utf8;
mod values;

use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use futures::TryStreamExt;
use futures::stream::BoxStream;
use katachi_api::Result;
use sqlx::{PgPool, Postgres, Sqlite, SqlitePool, Transaction};

use self::fault::database_fault;
pub(crate) use self::fault::{internal, temporary_file_fault};
pub use self::open::DatabaseUrl;
pub(crate) use self::row::{Column, Row};
pub(crate) use self::sql::{
    Fragment, Param, Sql, ToParam, in_runs, list, long_list, row, rows, sql,
};
use self::statistics::Statistics;
use self::turns::{Turn, Turns};
pub(crate) use self::values::Json;

#[derive(Clone)]
pub(crate) enum Store {
    /// SQLite has one writer at a time, so writers queue here rather than spin on its lock.
    Sqlite {
        readers: SqlitePool,
        writer: SqlitePool,
        /// A copy, which nothing else uses, has none.
        turns: Option<Arc<Turns>>,
    },
    /// Writers may all be waiting for one lock, and then readers must still have connections.
    Postgres { readers: PgPool, writers: PgPool, turns: Arc<Turns>, statistics: Arc<Statistics> },
}

impl Store {
    pub(crate) fn read(&self) -> Db {
        match self {
            Self::Sqlite { readers, .. } => Db::Sqlite(readers.clone()),
            Self::Postgres { readers, .. } => Db::Postgres(readers.clone()),
        }
    }

    /// For several queries that must all see the same moment.
    pub(crate) async fn snapshot(&self) -> Result<Db> {
        let db = match self {
            Self::Sqlite { readers, .. } => readers.begin().await.map(Db::SqliteTx),
            Self::Postgres { readers, .. } => {
                let begin = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY";
                readers.begin_with(begin).await.map(Db::PostgresTx)
            }
        };
        db.map_err(database_fault)
    }

    /// Starts a transaction. Keep it short, and never hold it across a network call.
    pub(crate) async fn write(&self) -> Result<Tx> {
        self.begin(self.turns().map(Turns::short).unwrap_or_default()).await
    }

    /// [`Self::write`] for one step of a long job, which gives way to whatever a person waits for.
    pub(crate) async fn write_bulk(&self) -> Result<Tx> {
        if let Self::Postgres { statistics, .. } = self {
            statistics.refresh(&mut self.read()).await?;
        }
        match self.turns() {
            Some(turns) => self.begin(turns.bulk().await).await,
            None => self.write().await,
        }
    }

    fn turns(&self) -> Option<&Turns> {
        match self {
            Self::Sqlite { turns, .. } => turns.as_deref(),
            Self::Postgres { turns, .. } => Some(turns),
        }
    }

    async fn begin(&self, turn: Turn) -> Result<Tx> {
        let db = match self {
            // A deferred transaction would fail on its first write if another process had committed.
            Self::Sqlite { writer, .. } => {
                writer.begin_with("BEGIN IMMEDIATE").await.map(Db::SqliteTx)
            }
            Self::Postgres { writers, .. } => writers.begin().await.map(Db::PostgresTx),
        };
        Ok(Tx { db: db.map_err(database_fault)?, held: Vec::new(), _turn: turn })
    }

    /// Runs one statement that writes and needs no lock, and returns how many rows it changed.
    pub(crate) async fn write_one(&self, statement: Sql) -> Result<u64> {
        // A lease must not lapse in the queue of those who wait for a lock.
        if let Self::Postgres { .. } = self {
            return self.read().execute(statement).await;
        }
        let mut tx = self.write().await?;
        let changed = tx.execute(statement).await?;
        tx.commit().await?;
        Ok(changed)
    }

    pub(crate) async fn close(&self) {
        match self {
            Self::Sqlite { readers, writer, .. } => {
                readers.close().await;
                writer.close().await;
            }
            Self::Postgres { readers, writers, .. } => {
                readers.close().await;
                writers.close().await;
            }
        }
    }
}

/// Somewhere to run a query: a pool, or a transaction.
pub(crate) enum Db {
    Sqlite(SqlitePool),
    SqliteTx(Transaction<'static, Sqlite>),
    Postgres(PgPool),
    PostgresTx(Transaction<'static, Postgres>),
}

/// Expands `$body` once for each kind of `Db`, with the query and the executor of that kind.
macro_rules! dispatch {
    ($db:expr, $sql:expr, |$query:ident, $executor:ident| $body:expr) => {
        match $db {
            Db::Sqlite(pool) => dispatch!(@ $query = $sql.for_sqlite(), $executor = &*pool, $body),
            Db::SqliteTx(tx) => dispatch!(@ $query = $sql.for_sqlite(), $executor = &mut **tx, $body),
            Db::Postgres(pool) => dispatch!(@ $query = $sql.for_postgres(), $executor = &*pool, $body),
            Db::PostgresTx(tx) => dispatch!(@ $query = $sql.for_postgres(), $executor = &mut **tx, $body),
        }
    };
    (@ $query:ident = $built:expr, $executor:ident = $on:expr, $body:expr) => {{
        let ($query, $executor) = ($built, $on);
        $body
    }};
}

impl Db {
    /// Returns how many rows changed.
    pub(crate) async fn execute(&mut self, sql: Sql) -> Result<u64> {
        dispatch!(self, sql, |query, on| query.execute(on).await.map(|done| done.rows_affected()))
            .map_err(database_fault)
    }

    /// Visits the rows as they arrive, without holding them all.
    pub(crate) async fn each(
        &mut self,
        sql: Sql,
        visit: &mut (dyn FnMut(&Row) -> Result<()> + Send),
    ) -> Result<()> {
        let mut rows = self.stream(sql);
        while let Some(row) = rows.try_next().await.map_err(database_fault)? {
            visit(&row)?;
        }
        Ok(())
    }

    fn stream(&mut self, sql: Sql) -> BoxStream<'_, sqlx::Result<Row>> {
        dispatch!(self, sql, |query, on| Box::pin(query.fetch(on).map_ok(Row::from)))
    }

    pub(crate) async fn all<T: Send>(
        &mut self,
        sql: Sql,
        read: impl Fn(&Row) -> Result<T> + Send + Sync,
    ) -> Result<Vec<T>> {
        let mut found = Vec::new();
        self.each(sql, &mut |row| read(row).map(|value| found.push(value))).await?;
        Ok(found)
    }

    pub(crate) async fn optional<T: Send>(
        &mut self,
        sql: Sql,
        read: impl Fn(&Row) -> Result<T> + Send + Sync,
    ) -> Result<Option<T>> {
        Ok(self.all(sql, read).await?.into_iter().next())
    }

    pub(crate) async fn one<T: Send>(
        &mut self,
        sql: Sql,
        read: impl Fn(&Row) -> Result<T> + Send + Sync,
    ) -> Result<T> {
        self.optional(sql, read).await?.ok_or_else(|| internal(sqlx::Error::RowNotFound))
    }

    /// The one column of the one row.
    pub(crate) async fn value<T: Column + Send>(&mut self, sql: Sql) -> Result<T> {
        self.one(sql, Row::first).await
    }

    /// The `LIKE` that ignores case.
    pub(crate) fn ilike(&self) -> Sql {
        match self {
            Self::Sqlite(_) | Self::SqliteTx(_) => sql!("LIKE"),
            Self::Postgres(_) | Self::PostgresTx(_) => sql!("ILIKE"),
        }
    }

    /// A query for each string value, as `text`, at any depth of the JSON in `column`.
    pub(crate) fn json_strings(&self, column: Sql) -> Sql {
        match self {
            Self::Sqlite(_) | Self::SqliteTx(_) => {
                sql!("SELECT atom AS text FROM json_tree(:column) WHERE type = 'text'", column)
            }
            Self::Postgres(_) | Self::PostgresTx(_) => sql!(
                r"SELECT node #>> '{}' AS text
                  FROM jsonb_path_query(CAST(REPLACE(:column, '\u0000', '\ufffd') AS JSONB), 'strict $.**') node
                  WHERE jsonb_typeof(node) = 'string'",
                column
            ),
        }
    }
}

/// A transaction. Dropping it without [`Tx::commit`] rolls it back.
pub(crate) struct Tx {
    db: Db,
    /// The locks that it has.
    held: Vec<i64>,
    _turn: Turn,
}

impl Tx {
    pub(crate) async fn commit(self) -> Result<()> {
        match self.db {
            Db::SqliteTx(tx) => tx.commit().await.map_err(database_fault),
            Db::PostgresTx(tx) => tx.commit().await.map_err(database_fault),
            Db::Sqlite(_) | Db::Postgres(_) => unreachable!("a `Tx` holds a transaction"),
        }
    }

    /// Runs a statement whose one placeholder, `:rows`, follows `VALUES`. There may be any number
    /// of rows, or none.
    pub(crate) async fn execute_rows(
        &mut self,
        statement: &'static str,
        values: Vec<Vec<Param>>,
    ) -> Result<()> {
        for statement in in_runs(statement, values) {
            self.execute(statement).await?;
        }
        Ok(())
    }

    /// Waits until no other transaction holds the lock of this name, then holds it to the end.
    pub(crate) async fn lock(&mut self, name: &str) -> Result<()> {
        let hash = blake3::hash(name.as_bytes());
        let key = i64::from_le_bytes(std::array::from_fn(|at| hash.as_bytes()[at]));
        // On SQLite a transaction is alone from its start.
        if matches!(self.db, Db::PostgresTx(_)) && !self.held.contains(&key) {
            self.execute(sql!("SELECT pg_advisory_xact_lock(:key)", key)).await?;
            self.held.push(key);
        }
        Ok(())
    }
}

impl Deref for Tx {
    type Target = Db;

    fn deref(&self) -> &Db {
        &self.db
    }
}

impl DerefMut for Tx {
    fn deref_mut(&mut self) -> &mut Db {
        &mut self.db
    }
}

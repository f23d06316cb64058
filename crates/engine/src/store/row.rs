use katachi_api::Result;
use serde::de::DeserializeOwned;
use sqlx::error::BoxDynError;
use sqlx::postgres::PgRow;
use sqlx::sqlite::SqliteRow;
use sqlx::{ColumnIndex, Decode, Postgres, Row as _, Sqlite, Type};

use super::{Json, internal};

pub(crate) enum Row {
    Sqlite(SqliteRow),
    Postgres(PgRow),
}

/// A value that can be read from a column.
pub(crate) trait Column: Sized {
    /// How both databases hold it.
    type Stored: for<'r> Decode<'r, Sqlite>
        + for<'r> Decode<'r, Postgres>
        + Type<Sqlite>
        + Type<Postgres>;

    fn from_stored(stored: Self::Stored) -> Result<Self, BoxDynError>;
}

impl Row {
    pub(crate) fn get<T: Column>(&self, column: &str) -> Result<T> {
        self.at(column)
    }

    pub(crate) fn json<T: DeserializeOwned>(&self, column: &str) -> Result<T> {
        self.get(column).map(|Json(value)| value)
    }

    pub(crate) fn json_if_any<T: DeserializeOwned>(&self, column: &str) -> Result<Option<T>> {
        Ok(self.get::<Option<_>>(column)?.map(|Json(value)| value))
    }

    pub(crate) fn first<T: Column>(&self) -> Result<T> {
        self.at(0)
    }

    fn at<T: Column>(&self, index: impl ColumnIndex<SqliteRow> + ColumnIndex<PgRow>) -> Result<T> {
        let stored = match self {
            Self::Sqlite(row) => row.try_get(index),
            Self::Postgres(row) => row.try_get(index),
        };
        T::from_stored(stored.map_err(internal)?).map_err(internal)
    }
}

impl From<SqliteRow> for Row {
    fn from(row: SqliteRow) -> Self {
        Self::Sqlite(row)
    }
}

impl From<PgRow> for Row {
    fn from(row: PgRow) -> Self {
        Self::Postgres(row)
    }
}

//! Copying a whole database to a SQLite file, and back into a database of either kind. The file's
//! own schema says what there is to copy, so a new table needs no line here.

use std::path::Path;

use futures::TryStreamExt;
use katachi_api::{Error, Result};
use sqlx::{ConnectOptions, Connection};

use super::open::{cannot_open, open_copy};
use super::sql::names;
use super::{Db, Param, Row, Store, ToParam, Tx, database_fault, internal, rows, sql};

const ROWS_AT_ONCE: usize = 128;
const BYTES_AT_ONCE: usize = 4_000_000;

struct Table {
    name: String,
    /// Each one's name, and its type as SQLite's migrations spell it.
    columns: Vec<(String, String)>,
}

impl Store {
    /// Fills the empty file at `path` with one moment of this database, while writers carry on.
    pub(crate) async fn copy_to_file(&self, path: &Path) -> Result<Store> {
        let cannot_write = |cause: sqlx::Error| Error::invalid("cannot write the copy", cause);
        if let Self::Sqlite { readers, .. } = self {
            // A connection of its own, since the readers may write to no file at all.
            let options = (*readers.connect_options()).clone().pragma("query_only", "false");
            let mut connection = options.connect().await.map_err(internal)?;
            let vacuum = sqlx::query("VACUUM INTO ?").bind(path.to_string_lossy());
            vacuum.execute(&mut connection).await.map_err(cannot_write)?;
            connection.close().await.map_err(internal)?;
        }
        let copy = Self::open_file(path, path).await?;
        if let Self::Postgres { .. } = self {
            let mut snapshot = self.snapshot().await?;
            let mut tx = copy.write().await?;
            for table in tables(&mut tx).await? {
                table.copy(&mut snapshot, &mut tx).await?;
            }
            tx.commit().await?;
        }
        Ok(copy)
    }

    /// Opens a copy, and brings its schema up to date. An error calls it `shown_as`.
    pub(crate) async fn open_file(path: &Path, shown_as: &Path) -> Result<Store> {
        open_copy(path).await.map_err(|cause| cannot_open(shown_as.display(), &cause))
    }
}

impl Tx {
    /// Adds every row of a copy to this database, which must be empty.
    pub(crate) async fn fill_from(&mut self, copy: &Store) -> Result<()> {
        let mut from = copy.read();
        for table in tables(&mut from).await? {
            table.copy(&mut from, self).await?;
            // SQLite numbers new rows from the highest there is. PostgreSQL has to be told.
            let (first, kind) = &table.columns[0];
            if matches!(**self, Db::PostgresTx(_)) && kind == "INTEGER" {
                self.execute(sql!(
                    "SELECT setval(pg_get_serial_sequence(:name, :first), MAX(:column)) FROM :table",
                    name = table.name,
                    first,
                    column = names([first.as_str()]),
                    table = names([table.name.as_str()]),
                ))
                .await?;
            }
        }
        Ok(())
    }
}

/// The tables of a SQLite database in the order of their making, in which references point back.
async fn tables(db: &mut Db) -> Result<Vec<Table>> {
    let query = sql!(
        "SELECT t.name AS table_name, c.name, c.type FROM sqlite_schema t, pragma_table_info(t.name) c
         WHERE t.type = 'table' AND t.name <> '_sqlx_migrations' AND t.name NOT LIKE 'sqlite%'
         ORDER BY t.rowid, c.cid"
    );
    let mut tables: Vec<Table> = Vec::new();
    db.each(query, &mut |row| {
        let (name, column) = (row.get("table_name")?, (row.get("name")?, row.get("type")?));
        match tables.last_mut().filter(|table| table.name == name) {
            Some(table) => table.columns.push(column),
            None => tables.push(Table { name, columns: vec![column] }),
        }
        Ok(())
    })
    .await?;
    Ok(tables)
}

impl Table {
    async fn copy(&self, from: &mut Db, to: &mut Tx) -> Result<()> {
        let table = names([self.name.as_str()]);
        let columns = names(self.columns.iter().map(|(name, _)| name.as_str()));
        let mut source =
            from.stream(sql!("SELECT :columns FROM :table ORDER BY 1", columns, table));
        let (mut batch, mut bytes, mut ended) = (Vec::new(), 0, false);
        while !ended {
            match source.try_next().await.map_err(database_fault)? {
                Some(row) => {
                    let values = self.values(&row)?;
                    bytes += values.iter().map(size).sum::<usize>();
                    batch.push(values);
                }
                None => ended = true,
            }
            if batch.len() == ROWS_AT_ONCE || bytes >= BYTES_AT_ONCE || ended && !batch.is_empty() {
                let rows = rows(batch.drain(..));
                to.execute(sql!(
                    "INSERT INTO :table (:columns) VALUES :rows",
                    table,
                    columns,
                    rows
                ))
                .await?;
                bytes = 0;
            }
        }
        Ok(())
    }

    fn values(&self, row: &Row) -> Result<Vec<Param>> {
        let value = |(name, kind): &(String, String)| match kind.as_str() {
            "INTEGER" | "BIGINT" => row.get::<Option<i64>>(name).map(|value| value.to_param()),
            "BOOLEAN" => row.get::<Option<bool>>(name).map(|value| value.to_param()),
            "BLOB" => row.get::<Option<Vec<u8>>>(name).map(|value| value.to_param()),
            _ => row.get::<Option<String>>(name).map(|value| value.to_param()),
        };
        self.columns.iter().map(value).collect()
    }
}

fn size(value: &Param) -> usize {
    match value {
        Param::Text(Some(text)) => text.len(),
        Param::Bytes(Some(bytes)) => bytes.len(),
        _ => 0,
    }
}

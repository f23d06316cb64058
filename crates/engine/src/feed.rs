//! The changes feed: what a follower must do to hold what the export holds.
//!
//! Changes are numbered and committed under the lock on outputs, so no number ever appears behind
//! a cursor, even on PostgreSQL.

use katachi_api::{Actor, Change, ChangeKind, Error, Feed, Paging, Permission, Result};
use serde_json::Value;

use crate::Engine;
use crate::paging::{cursor, fetch_limit};
use crate::store::{Db, Row, sql};
use crate::tasks::task_id;

/// A change's number and time. The time tells it from a change that has the same number in a
/// restored copy.
type Position = [i64; 2];

const START: Position = [0, 0];

impl Engine {
    /// Only the latest change to each article is given, so a new follower reads no history and
    /// never sees what has been taken back.
    pub async fn changes(&self, actor: &Actor, task: &str, paging: &Paging) -> Result<Feed> {
        actor.require(Permission::Read)?;
        let mut db = self.store.read();
        let task = task_id(&mut db, task).await?;
        let from = cursor(paging)?.unwrap_or(START);
        check_position(&mut db, task, from).await?;
        let query = sql!(
            "SELECT c.id AS change, c.at, a.id, a.withdrawn, x.value, o.run_id, v.number, v.model
             FROM publication_changes c
             JOIN articles a ON a.key = c.article_key
             LEFT JOIN outputs o ON o.id = c.output_id
             LEFT JOIN output_values x ON x.output_id = o.id
             LEFT JOIN versions v ON v.id = o.version_id
             WHERE c.task_id = :task AND c.id > :after AND NOT EXISTS (
                SELECT 1 FROM publication_changes later
                WHERE later.article_key = c.article_key AND later.task_id = :task AND later.id > c.id)
             ORDER BY c.id LIMIT :limit",
            task,
            after = from[0],
            limit = fetch_limit(paging),
        );
        let read = |row: &Row| Ok(([row.get("change")?, row.get("at")?], change(row)?));
        let mut rows = db.all(query, read).await?;
        let more = rows.len() > paging.limit();
        rows.truncate(paging.limit());
        let [number, at] = rows.last().map_or(from, |(position, _)| *position);
        let changes = rows.into_iter().map(|(_, change)| change).collect();
        Ok(Feed { changes, cursor: format!("{number}_{at}"), more })
    }
}

async fn check_position(db: &mut Db, task: i64, position @ [number, at]: Position) -> Result<()> {
    let known = sql!(
        "SELECT EXISTS (SELECT 1 FROM publication_changes WHERE id = :number AND at = :at AND task_id = :task)",
        number,
        at,
        task
    );
    if position == START || db.value(known).await? {
        return Ok(());
    }
    let reason = "it is from another task's feed, or from after the backup that this database was \
                  restored from; empty your copy and read the feed from its start";
    Err(Error::invalid("cursor", reason))
}

fn change(row: &Row) -> Result<Change> {
    let output: Option<Value> = row.json_if_any("value")?;
    Ok(Change {
        id: row.get("id")?,
        change: match (&output, row.get("withdrawn")?) {
            (Some(_), _) => ChangeKind::Published,
            (None, true) => ChangeKind::Withdrawn,
            (None, false) => ChangeKind::Unpublished,
        },
        output,
        run: row.get("run_id")?,
        version: row.get("number")?,
        model: row.get("model")?,
    })
}

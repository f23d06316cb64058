//! Storing and reading outputs.

use std::collections::HashMap;

use katachi_api::{
    Error, Flag, ItemId, Kind, OutputId, OutputKind, OutputView, Result, RunId, Timestamp,
};
use serde_json::{Map, Value};

use crate::Engine;
use crate::checks::Checked;
use crate::review::flags;
use crate::store::{Db, Json, Row, Sql, Tx, list, row, sql};

pub(crate) struct NewOutput<'a> {
    pub(crate) article_key: i64,
    pub(crate) revision: i64,
    pub(crate) origin: Origin<'a>,
    pub(crate) value: &'a Value,
    pub(crate) flags: &'a [Flag],
}

#[derive(Clone, Copy)]
pub(crate) enum Origin<'a> {
    Generated {
        version: i64,
        run: RunId,
        item: ItemId,
        checked: Checked,
    },
    /// It is always stale, and may lack fields that the schema requires.
    Imported {
        author: &'a str,
    },
    Edited {
        version: i64,
        author: &'a str,
    },
}

/// The outputs of other tasks that a template reads, by the task's name.
pub(crate) type Inputs = Map<String, Value>;

/// Taken by whoever changes outputs, their review or what is published. It comes after any other
/// lock, that of a run included.
pub(crate) async fn lock(tx: &mut Tx) -> Result<()> {
    tx.lock("outputs").await
}

/// Stores outputs and queues them for review, without publishing them. Returns their ids in the same order.
pub(crate) async fn insert(
    tx: &mut Tx,
    task: i64,
    outputs: &[NewOutput<'_>],
    now: Timestamp,
) -> Result<Vec<OutputId>> {
    lock(tx).await?;
    let last: i64 = tx.value(sql!("SELECT COALESCE(MAX(id), 0) FROM outputs")).await?;
    let ids: Vec<_> = (last + 1..).map(OutputId).take(outputs.len()).collect();
    let (mut rows, mut values) = (Vec::new(), Vec::new());
    for (id, NewOutput { article_key, revision, origin, value, flags }) in ids.iter().zip(outputs) {
        let (kind, author, version, run, item, checked) = match *origin {
            Origin::Generated { version, run, item, checked } => {
                (OutputKind::Generated, None, Some(version), Some(run), Some(item), checked)
            }
            Origin::Imported { author } => {
                (OutputKind::Imported, Some(author), None, None, None, Checked::default())
            }
            Origin::Edited { version, author } => {
                (OutputKind::Edited, Some(author), Some(version), None, None, Checked::default())
            }
        };
        let mut row = row![id, task, article_key, revision, kind, author, version, run, item, now];
        row.extend(row![checked.checks_number, checked.fingerprint]);
        rows.push(row);
        values.push(row![id, Json(flags), Json(value)]);
    }
    tx.execute_rows(
        "INSERT INTO outputs (id, task_id, article_key, revision_id, kind, author, version_id, run_id,
            item_id, created_at, checks_number, fingerprint) VALUES :rows",
        rows,
    )
    .await?;
    tx.execute_rows("INSERT INTO output_values (output_id, flags, value) VALUES :rows", values)
        .await?;
    flags::index(tx, ids.iter().zip(outputs).map(|(id, output)| (*id, output.flags)).collect())
        .await?;
    flags::take_effect(tx, task, &sql!("o.id IN :ids", ids = list(&ids))).await?;
    Ok(ids)
}

impl Engine {
    /// Newest first.
    pub(crate) async fn outputs_of(&self, article_key: i64) -> Result<Vec<OutputView>> {
        let which = sql!("o.article_key = :article_key ORDER BY o.id DESC", article_key);
        select_outputs(&mut self.store.read(), which).await
    }
}

/// `which` is a condition on the output `o`, with any order and limit.
pub(crate) async fn select_outputs(db: &mut Db, which: Sql) -> Result<Vec<OutputView>> {
    let query = sql!(
        "SELECT o.id, t.name, o.kind, o.author, v.number, v.model, o.run_id, r.number AS revision,
            x.value, x.flags, o.status, o.created_at,
            NOT EXISTS (SELECT 1 FROM current_outputs c WHERE c.id = o.id) AS stale,
            EXISTS (SELECT 1 FROM published p WHERE p.output_id = o.id) AS is_published
         FROM outputs o
         JOIN output_values x ON x.output_id = o.id
         JOIN tasks t ON t.id = o.task_id
         JOIN revisions r ON r.id = o.revision_id
         LEFT JOIN versions v ON v.id = o.version_id
         WHERE :which",
        which
    );
    db.all(query, output_view).await
}

pub(crate) async fn output(db: &mut Db, id: OutputId) -> Result<OutputView> {
    let found = select_outputs(db, sql!("o.id = :id", id)).await?.pop();
    found.ok_or_else(|| Error::not_found(Kind::Output, id))
}

fn output_view(row: &Row) -> Result<OutputView> {
    Ok(OutputView {
        id: row.get("id")?,
        task: row.get("name")?,
        kind: row.get("kind")?,
        author: row.get("author")?,
        version: row.get("number")?,
        model: row.get("model")?,
        run: row.get("run_id")?,
        revision: row.get("revision")?,
        value: row.json("value")?,
        flags: row.json("flags")?,
        status: row.get("status")?,
        stale: row.get("stale")?,
        published: row.get("is_published")?,
        created_at: row.get("created_at")?,
    })
}

/// What is published now for these articles and tasks, by article.
pub(crate) async fn published_inputs(
    db: &mut Db,
    article_keys: &[i64],
    tasks: &std::collections::BTreeSet<String>,
) -> Result<HashMap<i64, Inputs>> {
    let links = sql!(
        "SELECT article_key AS owner, output_id FROM published
         WHERE article_key IN :keys AND task_id IN (SELECT id FROM tasks WHERE name IN :tasks)",
        keys = list(article_keys),
        tasks = list(tasks),
    );
    inputs(db, links).await
}

/// Groups outputs by their owner. `links` selects an `owner` and an `output_id`.
pub(crate) async fn inputs(db: &mut Db, links: Sql) -> Result<HashMap<i64, Inputs>> {
    let query = sql!(
        "SELECT l.owner, t.name, x.value FROM (:links) l
         JOIN outputs o ON o.id = l.output_id
         JOIN tasks t ON t.id = o.task_id
         JOIN output_values x ON x.output_id = o.id
         ORDER BY t.name",
        links
    );
    let mut inputs = HashMap::<i64, Inputs>::new();
    db.each(query, &mut |row| {
        let Json(value) = row.get("value")?;
        inputs.entry(row.get("owner")?).or_default().insert(row.get("name")?, value);
        Ok(())
    })
    .await?;
    Ok(inputs)
}

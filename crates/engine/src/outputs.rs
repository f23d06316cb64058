//! Reading outputs.

use std::collections::HashMap;

use katachi_api::{OutputView, Result};
use serde_json::{Map, Value};

use crate::Engine;
use crate::store::{Db, Json, Sql, list, sql};

/// The outputs of other tasks that a template reads, by the task's name.
pub(crate) type Inputs = Map<String, Value>;

impl Engine {
    /// Newest first.
    pub(crate) async fn outputs_of(&self, article_key: i64) -> Result<Vec<OutputView>> {
        let query = sql!(
            "SELECT o.id, t.name, v.number, v.model, o.run_id, r.number AS revision, x.value, x.flags,
                o.created_at,
                NOT EXISTS (SELECT 1 FROM current_outputs c WHERE c.id = o.id) AS stale,
                EXISTS (SELECT 1 FROM published p WHERE p.output_id = o.id) AS is_published
             FROM outputs o
             JOIN output_values x ON x.output_id = o.id
             JOIN versions v ON v.id = o.version_id
             JOIN tasks t ON t.id = o.task_id
             JOIN revisions r ON r.id = o.revision_id
             WHERE o.article_key = :article_key ORDER BY o.id DESC",
            article_key
        );
        let mut db = self.store.read();
        db.all(query, |row| {
            Ok(OutputView {
                id: row.get("id")?,
                task: row.get("name")?,
                version: row.get("number")?,
                model: row.get("model")?,
                run: row.get("run_id")?,
                revision: row.get("revision")?,
                value: row.json("value")?,
                flags: row.json("flags")?,
                stale: row.get("stale")?,
                published: row.get("is_published")?,
                created_at: row.get("created_at")?,
            })
        })
        .await
    }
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

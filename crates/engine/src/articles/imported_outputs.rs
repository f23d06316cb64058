//! Bringing in outputs that were made elsewhere, as the published "before".

use std::collections::{HashMap, HashSet};

use katachi_api::{Actor, Result, Upsert, message, repeated_id};
use katachi_formats::ImportedOutput;
use serde_json::Value;

use super::upsert::Stored;
use crate::Engine;
use crate::outputs::{self, NewOutput, Origin};
use crate::store::{Row, Tx, list, sql};

/// An article, with the output that was last imported for it.
struct Known {
    key: i64,
    revision: i64,
    seen_in: i64,
    imported: Option<Value>,
}

impl Engine {
    /// Returns one outcome for each output, in order. Publishing ranks an imported output below
    /// every other kind, so it never replaces a generated one or an edit.
    pub(super) async fn import_outputs(
        &self,
        tx: &mut Tx,
        actor: &Actor,
        task: i64,
        found: &[&ImportedOutput],
        import: i64,
    ) -> Result<Vec<Stored>> {
        tx.lock("articles").await?;
        let ids = list(found.iter().map(|found| &found.id));
        let query = sql!(
            "SELECT a.id, a.key, a.revision_id, a.seen_in, x.value FROM articles a
             LEFT JOIN output_values x ON x.output_id = (
                SELECT MAX(o.id) FROM outputs o
                WHERE o.article_key = a.key AND o.task_id = :task AND o.kind = 'imported')
             WHERE a.id IN :ids",
            task,
            ids
        );
        let known: HashMap<_, _> = tx.all(query, known_article).await?.into_iter().collect();
        tx.execute(sql!("UPDATE articles SET seen_in = :import WHERE id IN :ids", import, ids))
            .await?;

        let (mut seen, mut changed) = (HashSet::new(), Vec::new());
        let mut decide = |ImportedOutput { id, output }: &ImportedOutput| match known.get(id) {
            None => Err(message!(
                "there is no article `{id}`; import the articles first",
                "記事 `{id}` がありません。先に記事をインポートしてください"
            )),
            Some(known) if !seen.insert(known.key) || known.seen_in == import => {
                Err(repeated_id(id))
            }
            Some(known) if known.imported.as_ref().and_then(Value::as_object) == Some(output) => {
                Ok(Upsert::Unchanged)
            }
            Some(known) => {
                changed.push((known, Value::from(output.clone())));
                Ok(if known.imported.is_some() { Upsert::Updated } else { Upsert::Added })
            }
        };
        let stored = found.iter().map(|&found| decide(found)).collect();

        if !changed.is_empty() {
            let new = changed.iter().map(|(known, value)| NewOutput {
                article_key: known.key,
                revision: known.revision,
                origin: Origin::Imported { author: &actor.name },
                value,
                flags: &[],
            });
            let ids = outputs::insert(tx, task, &new.collect::<Vec<_>>(), self.clock.now()).await?;
            self.publish_outputs(tx, actor, task, None, sql!("o.id IN :ids", ids = list(ids)))
                .await?;
        }
        Ok(stored)
    }
}

fn known_article(row: &Row) -> Result<(String, Known)> {
    let known = Known {
        key: row.get("key")?,
        revision: row.get("revision_id")?,
        seen_in: row.get("seen_in")?,
        imported: row.json_if_any("value")?,
    };
    Ok((row.get("id")?, known))
}

//! Freeing the space of what nobody will read again.

use std::time::Duration;

use katachi_api::{Actor, AuditAction, Permission, Pruned, Result, Timestamp};
use serde_json::json;

use crate::store::{Sql, long_list, sql};
use crate::{Engine, counts, outputs};

const ROWS_AT_ONCE: u32 = 1000;

#[derive(Clone, Copy)]
enum Prunable {
    Replies,
    Outputs,
}

impl Engine {
    /// Deletes the raw replies and superseded outputs of runs that ended at least `age` ago.
    pub async fn prune(&self, actor: &Actor, age: Duration, dry_run: bool) -> Result<Pruned> {
        actor.require(Permission::Administer)?;
        let before = self.clock.now() - age;
        let (replies, reply_bytes) = self.prune_all(Prunable::Replies, before, dry_run).await?;
        let (outputs, output_bytes) = self.prune_all(Prunable::Outputs, before, dry_run).await?;
        let pruned = Pruned { replies, outputs, bytes: reply_bytes + output_bytes };
        if !dry_run {
            let mut tx = self.store.write().await?;
            self.audit(&mut tx, actor, AuditAction::Prune, "", json!(pruned)).await?;
            tx.commit().await?;
        }
        Ok(pruned)
    }

    /// Returns how many rows there were, and their size.
    async fn prune_all(
        &self,
        what: Prunable,
        before: Timestamp,
        dry_run: bool,
    ) -> Result<(u64, u64)> {
        let candidates = what.select(before);
        let (mut count, mut bytes, mut after) = (0, 0, 0);
        loop {
            let page = sql!(
                "SELECT * FROM (:candidates) c WHERE id > :after ORDER BY id LIMIT :limit",
                candidates,
                after,
                limit = ROWS_AT_ONCE
            );
            let mut db = self.store.read();
            let mut found: Vec<(i64, u64)> =
                db.all(page, |row| Ok((row.get("id")?, row.get("bytes")?))).await?;
            let Some(&(last, _)) = found.last() else { return Ok((count, bytes)) };
            if !dry_run {
                let mut tx = self.store.write_bulk().await?;
                outputs::lock(&mut tx).await?;
                // Chosen again under the lock, since someone may have approved one meanwhile.
                let again = sql!(
                    "SELECT * FROM (:candidates) c WHERE id IN :ids",
                    candidates,
                    ids = ids(&found)
                );
                found = tx.all(again, |row| Ok((row.get("id")?, row.get("bytes")?))).await?;
                if let Prunable::Outputs = what {
                    counts::mark(&mut tx, sql!("outputs WHERE id IN :ids", ids = ids(&found)))
                        .await?;
                }
                for statement in what.delete(&ids(&found)) {
                    tx.execute(statement).await?;
                }
                tx.commit().await?;
            }
            count += found.len() as u64;
            bytes += found.iter().map(|(_, size)| size).sum::<u64>();
            after = last;
        }
    }
}

fn ids(rows: &[(i64, u64)]) -> Sql {
    long_list(&rows.iter().map(|&(id, _)| id).collect::<Vec<_>>())
}

impl Prunable {
    /// A query for the `id` and `bytes` of each row that may go. An experiment's items and outputs
    /// have no task, and so are never among them.
    fn select(self, before: Timestamp) -> Sql {
        let old_runs = sql!("(SELECT id FROM runs WHERE ended_at <= :before)", before);
        match self {
            Self::Replies => sql!(
                "SELECT p.attempt_id AS id, CAST(OCTET_LENGTH(p.body) AS BIGINT) AS bytes
                 FROM replies p JOIN attempts a ON a.id = p.attempt_id JOIN items i ON i.id = a.item_id
                 WHERE a.state = 'settled' AND a.run_id IN :old_runs AND i.task_id IS NOT NULL",
                old_runs
            ),
            // Nobody decided anything about it, and a later output for its article is published.
            Self::Outputs => sql!(
                "SELECT o.id, CAST(OCTET_LENGTH(x.value) + OCTET_LENGTH(x.flags) AS BIGINT) AS bytes
                 FROM outputs o JOIN output_values x ON x.output_id = o.id
                 JOIN published p ON p.task_id = o.task_id AND p.article_key = o.article_key
                 JOIN outputs later ON later.id = p.output_id AND later.id > o.id AND later.kind = 'generated'
                 WHERE o.kind = 'generated' AND o.status = 'unread' AND o.run_id IN :old_runs
                   AND later.created_at <= :before
                   AND NOT EXISTS (SELECT 1 FROM decisions WHERE output_id = o.id)
                   AND NOT EXISTS (SELECT 1 FROM sample_outputs WHERE output_id = o.id)
                   AND NOT EXISTS (SELECT 1 FROM publication_outputs WHERE output_id = o.id)
                   AND NOT EXISTS (
                        SELECT 1 FROM publication_changes c
                        WHERE c.article_key = o.article_key AND c.task_id = o.task_id AND c.output_id = o.id)",
                old_runs,
                before
            ),
        }
    }

    fn delete(self, ids: &Sql) -> Vec<Sql> {
        match self {
            Self::Replies => vec![sql!("DELETE FROM replies WHERE attempt_id IN :ids", ids = *ids)],
            Self::Outputs => vec![
                sql!("DELETE FROM claims WHERE output_id IN :ids", ids = *ids),
                sql!("DELETE FROM review_queue WHERE output_id IN :ids", ids = *ids),
                sql!("DELETE FROM output_flags WHERE output_id IN :ids", ids = *ids),
                sql!("DELETE FROM output_values WHERE output_id IN :ids", ids = *ids),
                sql!("DELETE FROM outputs WHERE id IN :ids", ids = *ids),
            ],
        }
    }
}

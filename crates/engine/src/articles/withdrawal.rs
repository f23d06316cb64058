//! Withdrawing articles. Nothing is deleted and no decision is forgotten, so an article that is
//! upserted again comes back whole.

use katachi_api::{Actor, AuditAction, Permission, Result, RunId, Timestamp, Upserted, Withdrawn};
use serde_json::json;

use super::upsert::Incoming;
use crate::publishing::republish;
use crate::runs::{LockedRun, keys_of};
use crate::store::{Row, Tx, list, sql};
use crate::{Engine, counts, off_thread};

const IDS_AT_ONCE: usize = 500;

impl Engine {
    /// An unknown id is refused before anything is withdrawn.
    pub async fn withdraw(&self, actor: &Actor, ids: &[String]) -> Result<Withdrawn> {
        actor.require(Permission::Import)?;
        let mut withdrawn = 0;
        for keys in keys_of(&mut self.store.read(), ids).await?.chunks(IDS_AT_ONCE) {
            let mut tx = self.store.write().await?;
            tx.lock("articles").await?;
            let mark = sql!(
                "UPDATE articles SET withdrawn = TRUE WHERE key IN :keys AND NOT withdrawn RETURNING id",
                keys = list(keys)
            );
            for id in tx.all(mark, Row::first::<String>).await? {
                self.audit(&mut tx, actor, AuditAction::Withdraw, &id, json!({})).await?;
                withdrawn += 1;
            }
            republish_everywhere(&mut tx, keys, self.clock.now()).await?;
            tx.commit().await?;
            self.cancel_unsent(keys).await?;
        }
        Ok(Withdrawn { withdrawn })
    }

    /// Brings a withdrawn article back, as upserting it unchanged would.
    pub async fn bring_back(&self, actor: &Actor, id: &str) -> Result<Upserted> {
        actor.require(Permission::Import)?;
        let article = self.latest_revision(id).await?.article;
        self.upsert_one(actor, off_thread(|| Incoming::new(article)).await?).await
    }

    /// What is in flight is paid for already, and its output is kept.
    async fn cancel_unsent(&self, keys: &[i64]) -> Result<()> {
        let unsent = sql!(
            "task_id IN (SELECT id FROM tasks) AND article_key IN :keys
             AND state IN ('pending', 'sent') AND state <> 'sent'",
            keys = list(keys)
        );
        let runs = sql!("SELECT DISTINCT run_id FROM items WHERE :unsent", unsent);
        for id in self.store.read().all(runs, Row::first::<RunId>).await? {
            let mut tx = self.store.write().await?;
            let mut run = LockedRun::lock(&mut tx, id).await?;
            run.cancel_items(&mut tx, unsent.clone()).await?;
            run.commit(tx, self.clock.now()).await?;
        }
        Ok(())
    }
}

/// Chooses again what each task publishes for articles that have just left or come back.
pub(super) async fn republish_everywhere(tx: &mut Tx, keys: &[i64], now: Timestamp) -> Result<()> {
    if keys.is_empty() {
        return Ok(());
    }
    let articles = sql!("SELECT key FROM articles WHERE key IN :keys", keys = list(keys));
    // An article that has only items is counted too.
    let each_task = sql!(
        "(SELECT t.id AS task_id, a.key AS article_key FROM tasks t, (:articles) a) each_task",
        articles
    );
    counts::mark(tx, each_task).await?;
    for task in tx.all(sql!("SELECT id FROM tasks ORDER BY id"), Row::first).await? {
        republish(tx, task, &articles, now).await?;
    }
    Ok(())
}

//! Publishing a run's outputs, and taking that back.

use katachi_api::{Actor, AuditAction, Permission, Published, Result, Reverted, RunId};
use serde_json::json;

use crate::Engine;
use crate::runs::LockedRun;
use crate::store::sql;

impl Engine {
    /// Publishes the run's unflagged outputs, except where a newer output is published.
    pub async fn publish(&self, actor: &Actor, run: RunId) -> Result<Published> {
        actor.require(Permission::Publish)?;
        let mut tx = self.store.write().await?;
        tx.lock("published").await?;
        let task = LockedRun::lock(&mut tx, run).await?.task_id;
        let decision = sql!(
            "INSERT INTO publications (run_id, published_by, published_at) VALUES (:run, :name, :now)
             RETURNING id",
            run,
            name = actor.name,
            now = self.clock.now(),
        );
        let publication: i64 = tx.value(decision).await?;
        let changes = sql!(
            "INSERT INTO publication_changes (publication_id, article_key, previous_output_id, output_id)
             SELECT :publication, o.article_key, p.output_id, o.id
             FROM outputs o LEFT JOIN published p ON p.task_id = :task AND p.article_key = o.article_key
             WHERE o.run_id = :run AND NOT o.flagged AND o.id > COALESCE(p.output_id, 0)",
            publication,
            task,
            run
        );
        let published = tx.execute(changes).await?;
        tx.execute(sql!(
            "INSERT INTO published (task_id, article_key, output_id)
             SELECT :task, article_key, output_id FROM publication_changes WHERE publication_id = :publication
             ON CONFLICT (task_id, article_key) DO UPDATE SET output_id = excluded.output_id",
            task,
            publication
        ))
        .await?;
        let detail = json!({ "published": published });
        self.audit(&mut tx, actor, AuditAction::Publish, &format!("run {run}"), detail).await?;
        tx.commit().await?;
        Ok(Published { published })
    }

    /// Undoes the run's publications. Each article goes back to the latest decision that still
    /// stands, so undoing two runs in either order ends the same.
    pub async fn unpublish(&self, actor: &Actor, run: RunId) -> Result<Reverted> {
        actor.require(Permission::Publish)?;
        let mut tx = self.store.write().await?;
        tx.lock("published").await?;
        let task = LockedRun::lock(&mut tx, run).await?.task_id;
        tx.execute(sql!(
            "UPDATE publications SET undone_at = :now WHERE run_id = :run AND undone_at IS NULL",
            now = self.clock.now(),
            run
        ))
        .await?;
        let withdraw = sql!(
            "DELETE FROM published WHERE output_id IN (SELECT id FROM outputs WHERE run_id = :run)",
            run
        );
        let reverted = tx.execute(withdraw).await?;
        tx.execute(sql!(
            "INSERT INTO published (task_id, article_key, output_id)
             SELECT :task, c.article_key, MAX(c.output_id)
             FROM publication_changes c
             JOIN publications p ON p.id = c.publication_id AND p.undone_at IS NULL
             JOIN runs r ON r.id = p.run_id AND r.task_id = :task
             WHERE c.article_key IN (SELECT article_key FROM outputs WHERE run_id = :run)
             GROUP BY c.article_key
             ON CONFLICT (task_id, article_key) DO NOTHING",
            task,
            run
        ))
        .await?;
        let detail = json!({ "reverted": reverted });
        self.audit(&mut tx, actor, AuditAction::Unpublish, &format!("run {run}"), detail).await?;
        tx.commit().await?;
        Ok(Reverted { reverted })
    }
}

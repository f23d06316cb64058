//! Publishing a run's outputs, and taking that back.
//!
//! What is published follows from the decisions that stand, whatever their order. Of an article's
//! outputs that a person approved or a publication covers, it is the newest edit, or else the
//! newest generated one, or else the newest imported one. So to undo a decision is to forget it
//! and choose again.

use katachi_api::{
    Actor, AuditAction, Permission, Published, Result, Reverted, RunId, Sample, Timestamp,
};
use serde_json::json;

use crate::review::{queue, sample};
use crate::runs::task_of_run;
use crate::store::{Sql, Tx, sql};
use crate::{Engine, outputs};

impl Engine {
    /// Signs a run off: publishes its unflagged outputs that nobody has rejected.
    pub async fn publish(&self, actor: &Actor, run: RunId) -> Result<Published> {
        actor.require(Permission::Publish)?;
        self.check_again(task_of_run(&mut self.store.read(), run).await?).await?;
        let mut tx = self.store.write().await?;
        let published = self.publish_run(&mut tx, actor, run).await?;
        tx.commit().await?;
        Ok(published)
    }

    /// [`Self::publish`] with no check of permission, so that `actor` can be a policy. It may be
    /// called again as more outputs come. It leaves out what the present checks have yet to judge,
    /// so call [`Self::check_again`] first.
    pub(crate) async fn publish_run(
        &self,
        tx: &mut Tx,
        actor: &Actor,
        run: RunId,
    ) -> Result<Published> {
        let task = task_of_run(tx, run).await?;
        let unflagged = sql!(
            "o.run_id = :run AND NOT o.flagged
             AND o.checks_number = (SELECT checks_number FROM tasks WHERE id = :task)",
            run,
            task
        );
        let published = self.publish_outputs(tx, actor, task, Some(run), unflagged).await?;
        let mut detail = json!({ "published": published });
        if let Some(Sample { size, read, defects, .. }) = sample(tx, run).await? {
            detail["sample"] = json!({ "size": size, "read": read, "defects": defects });
        }
        self.audit(tx, actor, AuditAction::Publish, &format!("run {run}"), detail).await?;
        Ok(Published { published })
    }

    /// Records one publication of the task's outputs `o` that meet `which`. Returns for how many
    /// articles that changed what is published.
    pub(crate) async fn publish_outputs(
        &self,
        tx: &mut Tx,
        actor: &Actor,
        task: i64,
        run: Option<RunId>,
        which: Sql,
    ) -> Result<u64> {
        let now = self.clock.now();
        outputs::lock(tx).await?;
        let decision = sql!(
            "INSERT INTO publications (run_id, published_by, published_at) VALUES (:run, :name, :now)
             RETURNING id",
            run,
            name = actor.name,
            now,
        );
        let publication: i64 = tx.value(decision).await?;
        tx.execute(sql!(
            "INSERT INTO publication_outputs (output_id, publication_id)
             SELECT o.id, :publication FROM outputs o WHERE :which ON CONFLICT DO NOTHING",
            publication,
            which
        ))
        .await?;
        let articles = sql!("SELECT o.article_key FROM outputs o WHERE :which", which);
        republish(tx, task, &articles, now).await
    }

    /// Undoes the run's publications. What people approved or edited one by one stays.
    pub async fn unpublish(&self, actor: &Actor, run: RunId) -> Result<Reverted> {
        actor.require(Permission::Publish)?;
        let now = self.clock.now();
        let mut tx = self.store.write().await?;
        let task = task_of_run(&mut tx, run).await?;
        outputs::lock(&mut tx).await?;
        tx.execute(sql!(
            "UPDATE publications SET undone_at = :now WHERE run_id = :run AND undone_at IS NULL",
            now,
            run
        ))
        .await?;
        tx.execute(sql!(
            "DELETE FROM publication_outputs WHERE output_id IN (SELECT id FROM outputs WHERE run_id = :run)",
            run
        ))
        .await?;
        let articles = sql!("SELECT article_key FROM outputs WHERE run_id = :run", run);
        let reverted = republish(&mut tx, task, &articles, now).await?;
        let detail = json!({ "reverted": reverted });
        self.audit(&mut tx, actor, AuditAction::Unpublish, &format!("run {run}"), detail).await?;
        tx.commit().await?;
        Ok(Reverted { reverted })
    }
}

/// Chooses again what is published for the articles whose keys `articles` selects. Returns for
/// how many the choice changed.
pub(crate) async fn republish(
    tx: &mut Tx,
    task: i64,
    articles: &Sql,
    now: Timestamp,
) -> Result<u64> {
    let chosen = sql!(
        "SELECT a.key AS article_key, (
            SELECT o.id FROM outputs o
            WHERE o.article_key = a.key AND o.task_id = :task AND NOT a.withdrawn AND (o.status = 'approved' OR
                o.status = 'unread' AND EXISTS (SELECT 1 FROM publication_outputs WHERE output_id = o.id))
            ORDER BY o.kind = 'edited' DESC, o.kind = 'imported', o.id DESC LIMIT 1
         ) AS output_id
         FROM articles a WHERE a.key IN (:articles)",
        task,
        articles = *articles,
    );
    let changed = set_published(tx, task, chosen, now).await?;
    queue::refresh(tx, task, articles).await?;
    Ok(changed)
}

/// The only writer of `published`. `chosen` selects each `article_key` once, with its new
/// `output_id` or null for none. Returns how many of them are changes.
pub(crate) async fn set_published(
    tx: &mut Tx,
    task: i64,
    chosen: Sql,
    now: Timestamp,
) -> Result<u64> {
    outputs::lock(tx).await?;
    let before: i64 =
        tx.value(sql!("SELECT COALESCE(MAX(id), 0) FROM publication_changes")).await?;
    let record = sql!(
        "WITH chosen AS MATERIALIZED (:chosen)
         INSERT INTO publication_changes (task_id, article_key, previous_output_id, output_id, at)
         SELECT :task, c.article_key, p.output_id, c.output_id, :now
         FROM chosen c LEFT JOIN published p ON p.task_id = :task AND p.article_key = c.article_key
         WHERE c.output_id IS DISTINCT FROM p.output_id ORDER BY c.article_key",
        chosen,
        task,
        now
    );
    let changed = tx.execute(record).await?;
    let changes = sql!("publication_changes WHERE id > :before", before);
    tx.execute(sql!(
        "DELETE FROM published WHERE output_id IN (SELECT previous_output_id FROM :changes)",
        changes
    ))
    .await?;
    tx.execute(sql!(
        "INSERT INTO published (task_id, article_key, output_id)
         SELECT task_id, article_key, output_id FROM :changes AND output_id IS NOT NULL",
        changes
    ))
    .await?;
    Ok(changed)
}

//! Where the archive stands.

use katachi_api::{Actor, Overview, Permission, Result, TaskCoverage, VersionRow};

use crate::Engine;
use crate::runs::select_runs;
use crate::store::sql;
use crate::tasks::task_id;

impl Engine {
    pub async fn overview(&self, actor: &Actor) -> Result<Overview> {
        actor.require(Permission::Read)?;
        let mut db = self.store.read();
        let articles = db.value(sql!("SELECT COUNT(*) FROM articles WHERE NOT withdrawn")).await?;
        let mut tasks = Vec::new();
        for version in self.tasks(actor).await? {
            tasks.push(self.coverage(version, articles).await?);
        }
        let shown = sql!(
            "r.ended_at IS NULL OR r.id IN (SELECT id FROM runs ORDER BY id DESC LIMIT 5)
             ORDER BY r.ended_at IS NULL DESC, r.id DESC"
        );
        let runs = select_runs(&mut db, shown).await?;
        let (try_outs, waiting_drafts) =
            (self.try_outs_cost().await?, self.waiting_drafts(actor).await?);
        Ok(Overview {
            articles,
            cost_usd: tasks.iter().map(|task| task.cost_usd).chain([try_outs]).sum(),
            waiting_drafts,
            tasks,
            runs,
        })
    }

    async fn coverage(&self, version: VersionRow, articles: u64) -> Result<TaskCoverage> {
        let mut db = self.store.read();
        let task = task_id(&mut db, &version.task).await?;
        // Each output or item gives its article a standing, and the best one counts.
        let standings = sql!(
            "SELECT standing, COUNT(*) AS articles FROM (
                SELECT CAST(MIN(standing) AS BIGINT) AS standing FROM (
                    SELECT o.article_key, CASE
                        WHEN NOT EXISTS (SELECT 1 FROM current_outputs c WHERE c.id = o.id) THEN 3
                        WHEN EXISTS (SELECT 1 FROM published p WHERE p.output_id = o.id) THEN 0
                        ELSE 1 END AS standing
                    FROM outputs o WHERE o.task_id = :task
                    UNION ALL
                    SELECT article_key, 2 FROM items WHERE task_id = :task AND state IN ('pending', 'sent')
                    UNION ALL
                    SELECT article_key, 4 FROM items WHERE task_id = :task AND state = 'failed'
                ) each_one WHERE article_key NOT IN (SELECT key FROM articles WHERE withdrawn)
                GROUP BY article_key
             ) best GROUP BY standing",
            task
        );
        let mut counts = [0; 5];
        db.each(standings, &mut |row| {
            counts[row.get::<usize>("standing")?] = row.get("articles")?;
            Ok(())
        })
        .await?;
        let [published, awaiting_review, in_progress, stale, failed] = counts;
        let spent = sql!(
            "SELECT CAST(COALESCE(SUM(spent), 0) AS BIGINT) FROM runs WHERE task_id = :task",
            task
        );
        Ok(TaskCoverage {
            version,
            published,
            awaiting_review,
            in_progress,
            stale,
            failed,
            missing: articles.saturating_sub(counts.iter().sum()),
            cost_usd: db.value(spent).await?,
        })
    }
}

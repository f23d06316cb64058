//! What reviewers' decisions tell a prompt engineer about each version.

use katachi_api::{
    Actor, Feedback, OutputStatus, Page, Paging, Permission, Result, VersionFeedback,
};
use serde_json::Value;

use super::decisions::decision;
use super::diff::diff;
use crate::paging::{cursor, fetch_limit, page};
use crate::store::{Row, Sql, sql};
use crate::tasks::task_id;
use crate::{Engine, off_thread};

impl Engine {
    /// The versions that have outputs, newest first.
    pub async fn feedback_by_version(
        &self,
        actor: &Actor,
        task: &str,
    ) -> Result<Vec<VersionFeedback>> {
        actor.require(Permission::Read)?;
        let mut db = self.store.read();
        let task = task_id(&mut db, task).await?;
        // Each of these is counted in an index that holds only the few.
        let outputs = |which: Sql| {
            sql!(
                "CAST(SUM((SELECT COUNT(*) FROM outputs WHERE run_id = r.id AND :which)) AS BIGINT)",
                which
            )
        };
        let read =
            |status: OutputStatus| outputs(sql!("status <> 'unread' AND status = :status", status));
        let counts = sql!(
            "SELECT v.number, v.model, CAST(SUM(r.usable) AS BIGINT) AS outputs,
                :flagged AS flagged,
                :approved AS approved,
                :corrected AS corrected,
                :rejected AS rejected
             FROM runs r JOIN versions v ON v.id = r.version_id
             WHERE r.task_id = :task AND r.usable > 0 AND r.kind <> 'experiment'
             GROUP BY v.number, v.model ORDER BY v.number DESC",
            flagged = outputs(sql!("flagged")),
            approved = read(OutputStatus::Approved),
            corrected = read(OutputStatus::Corrected),
            rejected = read(OutputStatus::Rejected),
            task
        );
        let mut versions = db.all(counts, version_feedback).await?;
        let reasons = sql!(
            "SELECT v.number, d.reason, COUNT(*) AS outputs FROM :complaints AND d.reason IS NOT NULL
             GROUP BY v.number, d.reason ORDER BY outputs DESC, d.reason",
            complaints = complaints(task),
        );
        db.each(reasons, &mut |row| {
            let number: u32 = row.get("number")?;
            if let Some(version) = versions.iter_mut().find(|version| version.version == number) {
                version.reasons.push((row.get("reason")?, row.get("outputs")?));
            }
            Ok(())
        })
        .await?;
        Ok(versions)
    }

    /// The rejections and corrections of one version's generated outputs, newest first.
    pub async fn feedback(
        &self,
        actor: &Actor,
        task: &str,
        version: u32,
        paging: &Paging,
    ) -> Result<Page<Feedback>> {
        actor.require(Permission::Read)?;
        let mut db = self.store.read();
        let query = sql!(
            "SELECT d.*,
                (SELECT id FROM articles WHERE key = o.article_key) AS article,
                (SELECT title FROM revisions WHERE id = o.revision_id) AS title,
                (SELECT value FROM output_values WHERE output_id = o.id) AS generated,
                (SELECT value FROM output_values WHERE output_id = d.edit_id) AS edited
             FROM :complaints AND v.number = :version :after ORDER BY d.id DESC LIMIT :limit",
            complaints = complaints(task_id(&mut db, task).await?),
            version,
            after = cursor(paging)?.map(|[id]| sql!("AND d.id < :id", id)),
            limit = fetch_limit(paging),
        );
        let read = |row: &Row| {
            let (article, title) = (row.get("article")?, row.get("title")?);
            let feedback = Feedback { decision: decision(row)?, article, title, diff: Vec::new() };
            Ok((feedback, row.json::<Value>("generated")?, row.json_if_any::<Value>("edited")?))
        };
        let rows = db.all(query, read).await?.into_iter().map(|(feedback, generated, edited)| {
            let diff = edited.map(|edited| diff(&generated, &edited)).unwrap_or_default();
            ([feedback.decision.id.0], Feedback { diff, ..feedback })
        });
        Ok(page(off_thread(|| rows.collect()).await?, paging))
    }
}

/// What follows `FROM`: the decisions `d` against the task's generated outputs `o` of versions `v`.
fn complaints(task: i64) -> Sql {
    sql!(
        "decisions d JOIN outputs o ON o.id = d.output_id JOIN versions v ON v.id = o.version_id
         WHERE o.task_id = :task AND o.kind = 'generated' AND o.status IN ('corrected', 'rejected')
           AND d.kind <> 'approve' AND NOT d.undone",
        task
    )
}

fn version_feedback(row: &Row) -> Result<VersionFeedback> {
    Ok(VersionFeedback {
        version: row.get("number")?,
        model: row.get("model")?,
        outputs: row.get("outputs")?,
        flagged: row.get("flagged")?,
        approved: row.get("approved")?,
        corrected: row.get("corrected")?,
        rejected: row.get("rejected")?,
        reasons: Vec::new(),
    })
}

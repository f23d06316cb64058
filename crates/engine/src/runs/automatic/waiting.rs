//! Which articles an automatic run takes.

use katachi_api::Result;

use super::Switches;
use crate::store::{Db, Sql, sql};

impl Switches {
    /// A query for the `key`, `revision_id` and `tokens` of each article that waits for a run.
    pub(super) fn waiting(&self) -> Sql {
        sql!(":undone AND NOT :given_up", undone = self.undone(), given_up = self.given_up())
    }

    /// How many articles wait, and how many are skipped.
    pub(super) async fn count_undone(&self, db: &mut Db) -> Result<(u64, u64)> {
        let query = sql!(
            "SELECT (SELECT COUNT(*) FROM (:waiting) w) AS waiting,
                (SELECT COUNT(*) FROM (:undone AND :given_up) g) AS skipped",
            waiting = self.waiting(),
            undone = self.undone(),
            given_up = self.given_up(),
        );
        db.one(query, |row| Ok((row.get("waiting")?, row.get("skipped")?))).await
    }

    /// Articles that are new or changed since the switch went on, and have had no output since.
    ///
    /// An output of any version counts. Otherwise a draft would make the live version's outputs
    /// due again, and marking a version live would start on a backlog.
    fn undone(&self) -> Sql {
        let switched_on = sql!(":revision", revision = self.runs_after);
        sql!(
            "SELECT a.key, a.revision_id, a.tokens FROM articles a
             WHERE a.key IN (SELECT article_key FROM revisions WHERE id > :switched_on)
               AND NOT a.withdrawn AND a.tokens > 0
               AND (:changed OR a.key IN (
                    SELECT article_key FROM revisions WHERE id > :switched_on AND number = 1))
               AND NOT EXISTS (
                    SELECT 1 FROM outputs o
                    WHERE o.article_key = a.key AND o.task_id = :task AND o.kind <> 'imported'
                      AND (NOT :changed_after_output OR o.kind = 'edited' AND o.status = 'approved'))
               AND NOT EXISTS (
                    SELECT 1 FROM items i
                    WHERE i.task_id = :task AND i.article_key = a.key AND i.state IN ('pending', 'sent'))",
            task = self.task_id,
            changed = self.changed_since(&switched_on),
            changed_after_output = self.changed_since(&sql!("o.revision_id")),
            switched_on,
        )
    }

    /// A condition on the article `a`: trying it again would fail the same way, or would overrule
    /// whoever cancelled it.
    fn given_up(&self) -> Sql {
        sql!(
            "EXISTS (
                SELECT 1 FROM items i JOIN runs r ON r.id = i.run_id
                WHERE i.article_key = a.key AND i.task_id = :task AND i.state IN ('failed', 'cancelled')
                  AND CASE WHEN i.state = 'failed' THEN r.version_id = :live AND NOT :changed
                      ELSE :automatic AND r.id > :changed_after AND i.revision_id = a.revision_id END)",
            task = self.task_id,
            live = self.live_version_id,
            changed = self.changed_since(&sql!("i.revision_id")),
            automatic = self.its_runs(),
            changed_after = self.changed_after,
        )
    }

    /// A condition on the article `a`: a field that the live version reads has changed.
    fn changed_since(&self, revision: &Sql) -> Sql {
        sql!(
            "EXISTS (
                SELECT 1 FROM field_changes c
                JOIN version_fields f ON f.version_id = :live AND f.field IN (c.field, '*')
                WHERE c.article_key = a.key AND c.revision_id > :revision)",
            live = self.live_version_id,
            revision = *revision,
        )
    }
}

//! Judging stored outputs again, after their task's checks have changed.

use katachi_api::{Flag, OutputId, Result};
use katachi_task::Usable;

use super::{Checked, Checking, VersionChecks};
use crate::review::flags;
use crate::store::{Row, list, row, sql};
use crate::{Engine, outputs};

/// How many are judged in one transaction.
const PAGE_OUTPUTS: usize = 500;

impl Engine {
    /// Judges the generated outputs that earlier checks judged, and returns how many they were.
    /// It can stop anywhere, and whoever calls it next goes on from there.
    pub(crate) async fn check_again(&self, task: i64) -> Result<u64> {
        let mut db = self.store.read();
        let behind = sql!(
            "o.task_id = :task AND o.kind = 'generated'
             AND o.checks_number < (SELECT checks_number FROM tasks WHERE id = :task)",
            task
        );
        let versions =
            sql!("SELECT DISTINCT o.version_id FROM outputs o WHERE :behind ORDER BY 1", behind);
        let mut judged = 0;
        for version in db.all(versions, Row::first::<i64>).await? {
            let checks = VersionChecks::load(&mut db, version).await?;
            let mut after = OutputId(0);
            loop {
                let page = sql!(
                    "SELECT o.id, o.revision_id, r.characters, x.value, x.flags FROM outputs o
                     JOIN output_values x ON x.output_id = o.id JOIN revisions r ON r.id = o.revision_id
                     WHERE o.id > :after AND o.version_id = :version AND :behind ORDER BY o.id LIMIT :limit",
                    after,
                    version,
                    behind,
                    limit = PAGE_OUTPUTS,
                );
                let page = db.all(page, stored_output).await?;
                let Some(last) = page.last() else { break };
                after = last.key;
                judged += page.len() as u64;
                self.store_findings(task, checks.run(self, page).await?).await?;
            }
        }
        Ok(judged)
    }

    async fn store_findings(&self, task: i64, mut page: Vec<Checking<OutputId>>) -> Result<()> {
        let mut tx = self.store.write_bulk().await?;
        outputs::lock(&mut tx).await?;
        // Another process may have got there first, with later checks.
        let behind = sql!(
            "SELECT id FROM outputs WHERE id IN :ids AND checks_number < :number",
            ids = list(page.iter().map(|output| output.key)),
            number = page[0].checked.checks_number,
        );
        let behind: Vec<OutputId> = tx.all(behind, Row::first).await?;
        page.retain(|output| behind.contains(&output.key));
        let marks =
            page.iter().map(|it| row![it.key, it.checked.checks_number, it.checked.fingerprint]);
        tx.execute_rows(
            "UPDATE outputs SET checks_number = v.column2, fingerprint = v.column3
             FROM (VALUES :rows) AS v WHERE outputs.id = v.column1",
            marks.collect(),
        )
        .await?;
        flags::replace(&mut tx, page.iter().map(|it| (it.key, &*it.usable.flags)).collect())
            .await?;
        flags::take_effect(&mut tx, task, &sql!("o.id IN :ids", ids = list(behind))).await?;
        tx.commit().await
    }
}

fn stored_output(row: &Row) -> Result<Checking<OutputId>> {
    let mut flags: Vec<Flag> = row.json("flags")?;
    flags.retain(Flag::is_repair);
    Ok(Checking {
        key: row.get("id")?,
        revision: row.get("revision_id")?,
        characters: row.get("characters")?,
        usable: Usable { output: row.json("value")?, flags },
        checked: Checked::default(),
    })
}

//! Storing flags, and letting them hold outputs back.

use std::collections::BTreeMap;

use katachi_api::{Check, Flag, OutputId, Result};
use katachi_task::duplicate_flag;

use super::queue;
use crate::store::{Json, Sql, Tx, list, row, sql};

type Flags<'a> = Vec<(OutputId, &'a [Flag])>;

/// Gives stored outputs these flags instead of their own.
pub(crate) async fn replace(tx: &mut Tx, outputs: Flags<'_>) -> Result<()> {
    tx.execute_rows(
        "UPDATE output_values SET flags = v.column2 FROM (VALUES :rows) AS v
         WHERE output_values.output_id = v.column1 AND output_values.flags <> v.column2",
        outputs.iter().map(|(id, flags)| row![id, Json(flags)]).collect(),
    )
    .await?;
    let ids = list(outputs.iter().map(|(id, _)| id));
    tx.execute(sql!("DELETE FROM output_flags WHERE output_id IN :ids", ids)).await?;
    index(tx, outputs).await
}

pub(crate) async fn index(tx: &mut Tx, outputs: Flags<'_>) -> Result<()> {
    let mut rows = Vec::new();
    for (id, flags) in outputs {
        rows.extend(flags.iter().map(|flag| row![id, flag.check, flag.gravity as i64]));
    }
    tx.execute_rows(
        "INSERT INTO output_flags (output_id, name, gravity) VALUES :rows ON CONFLICT DO NOTHING",
        rows,
    )
    .await
}

/// Follows the checking of the outputs `o` that meet `which`, which are at most a page.
pub(crate) async fn take_effect(tx: &mut Tx, task: i64, which: &Sql) -> Result<()> {
    let duplicates = flag_duplicates(tx, which).await?;
    if !duplicates.is_empty() {
        hold_or_release(tx, task, &sql!("o.id IN :ids", ids = list(duplicates))).await?;
    }
    hold_or_release(tx, task, which).await
}

/// Brings `flagged` and the queue in line with the open flags of the outputs `o` that meet `which`.
pub(super) async fn hold_or_release(tx: &mut Tx, task: i64, which: &Sql) -> Result<()> {
    tx.execute(sql!(
        "UPDATE outputs SET flagged = NOT flagged WHERE id IN (
            SELECT o.id FROM outputs o
            WHERE :which AND o.flagged <> EXISTS (SELECT 1 FROM open_flags f WHERE f.output_id = o.id))",
        which = *which
    ))
    .await?;
    let articles = sql!("SELECT o.article_key FROM outputs o WHERE :which", which = *which);
    queue::refresh(tx, task, &articles).await
}

/// Flags each output that repeats an earlier one of another article, and the earlier one too if
/// it is of the same run. Returns those that gained the flag.
async fn flag_duplicates(tx: &mut Tx, which: &Sql) -> Result<Vec<OutputId>> {
    let twins = sql!(
        "WITH pairs AS MATERIALIZED (
            SELECT o.id, o.article_key, o.run_id, (
                SELECT t.id FROM outputs t
                WHERE t.fingerprint = o.fingerprint AND t.task_id = o.task_id AND t.id < o.id
                  AND t.article_key <> o.article_key
                ORDER BY t.id DESC LIMIT 1
            ) AS twin FROM outputs o WHERE :which AND o.fingerprint IS NOT NULL
         ), repeats AS (
            SELECT p.id, t.article_key AS other FROM pairs p JOIN outputs t ON t.id = p.twin
            UNION ALL
            SELECT t.id, p.article_key FROM pairs p JOIN outputs t ON t.id = p.twin AND t.run_id = p.run_id
         )
         SELECT r.id, a.id AS other, x.flags FROM repeats r
         JOIN articles a ON a.key = r.other JOIN output_values x ON x.output_id = r.id
         WHERE NOT EXISTS (SELECT 1 FROM output_flags f WHERE f.output_id = r.id AND f.name = :duplicate)
         ORDER BY a.key",
        which = *which,
        duplicate = Check::Duplicate,
    );
    let mut flagged = BTreeMap::<OutputId, Vec<Flag>>::new();
    tx.each(twins, &mut |row| {
        let mut flags = vec![duplicate_flag(&row.get::<String>("other")?)];
        flags.extend(row.json::<Vec<Flag>>("flags")?);
        flagged.entry(row.get("id")?).or_insert(flags);
        Ok(())
    })
    .await?;
    if !flagged.is_empty() {
        replace(tx, flagged.iter().map(|(id, flags)| (*id, &**flags)).collect()).await?;
    }
    Ok(flagged.into_keys().collect())
}

//! Gathering what an experiment's arms answered.

use std::collections::{BTreeMap, HashMap};

use katachi_api::{Cause, ExperimentRow, Result, RunId};
use katachi_task::compare::{Case, Trial};
use serde_json::{Value, json};

use crate::store::{Db, Row, list, sql};

/// The articles that the model answered in every arm. A failure of the service says nothing about
/// a version, so it leaves its article out.
pub(super) async fn load(db: &mut Db, experiment: &ExperimentRow) -> Result<Vec<Case>> {
    let mut arms = Vec::new();
    for run in &experiment.runs {
        arms.push(first_replies(db, run.run).await?);
    }
    let baseline = experiment.runs[0].run;
    let mut approved = approved_outputs(db, baseline).await?;
    let articles = sql!(
        "SELECT i.article_key, a.id, r.title, r.tags FROM items i
         JOIN articles a ON a.key = i.article_key JOIN revisions r ON r.id = i.revision_id
         WHERE i.run_id = :baseline ORDER BY i.id",
        baseline
    );
    let mut cases = Vec::new();
    db.each(articles, &mut |row| {
        let key = row.get("article_key")?;
        let trials: Vec<_> = arms.iter_mut().filter_map(|arm| arm.remove(&key)).collect();
        if let Ok(trials) = trials.try_into() {
            let tags: Vec<String> = row.json("tags")?;
            let own_tags = (!tags.is_empty()).then(|| json!({ "tags": tags }));
            let reference = approved.remove(&key).or(own_tags);
            cases.push(Case { id: row.get("id")?, title: row.get("title")?, trials, reference });
        }
        Ok(())
    })
    .await?;
    Ok(cases)
}

/// Each article's first attempt that the model itself answered, well or badly.
async fn first_replies(db: &mut Db, run: RunId) -> Result<BTreeMap<i64, Trial>> {
    let query = sql!(
        "SELECT i.article_key, a.cause, a.usage, a.cost, a.received_at - a.sent_at AS millis, o.value, o.flags <> '[]' AS flagged
         FROM items i
         JOIN attempts a ON a.id = (
            SELECT MIN(id) FROM attempts
            WHERE item_id = i.id AND state = 'settled' AND (cause IS NULL OR cause IN :bad_replies))
         LEFT JOIN trial_outputs o ON o.item_id = i.id AND a.cause IS NULL
         WHERE i.run_id = :run",
        bad_replies = list(Cause::ALL.iter().filter(|cause| cause.is_a_bad_reply())),
        run
    );
    let read = |row: &Row| {
        let trial = Trial {
            output: match row.get("cause")? {
                Some(cause) => Err(cause),
                None => Ok(row.json("value")?),
            },
            flagged: row.get::<Option<bool>>("flagged")?.unwrap_or(false),
            usage: row.json_if_any("usage")?.unwrap_or_default(),
            cost: row.get("cost")?,
            millis: row.get("millis")?,
        };
        Ok((row.get("article_key")?, trial))
    };
    Ok(db.all(query, read).await?.into_iter().collect())
}

/// The latest text that a person approved or wrote, for the same revision of each article.
async fn approved_outputs(db: &mut Db, run: RunId) -> Result<HashMap<i64, Value>> {
    let query = sql!(
        "SELECT i.article_key, x.value FROM items i
         JOIN runs r ON r.id = i.run_id
         JOIN output_values x ON x.output_id = (
            SELECT MAX(o.id) FROM outputs o
            WHERE o.article_key = i.article_key AND o.task_id = r.task_id AND o.revision_id = i.revision_id
              AND o.status = 'approved')
         WHERE i.run_id = :run",
        run
    );
    let approved = db.all(query, |row| Ok((row.get("article_key")?, row.json("value")?))).await?;
    Ok(approved.into_iter().collect())
}

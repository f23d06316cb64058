//! Totals over the whole archive, at a cost that does not grow with it.
//!
//! A write only marks the articles that it touched, and a server folds those into the totals a
//! moment later. A reader adds what is not folded yet, so it gets the exact figure at any time.

use std::collections::BTreeSet;

use katachi_api::Result;

use crate::store::{Db, Row, Sql, Tx, list, sql};
use crate::{Engine, outputs};

const ARTICLES_AT_ONCE: u32 = 500;

/// What is counted, by task and run, under which labels. The numbers are stored.
#[derive(Clone, Copy)]
pub(crate) enum Census {
    /// Articles, by where they stand.
    Coverage = 0,
    /// Outputs in the review queue, by lane.
    Lanes = 1,
    /// Outputs that are `published`, or `ready` for a sign-off.
    Publishing = 2,
    /// Unread outputs, by the checks that flagged them.
    Checks = 3,
}

pub(crate) struct Counts(Vec<Count>);

pub(crate) struct Count {
    pub(crate) task: i64,
    pub(crate) label: String,
    pub(crate) total: u64,
}

impl Counts {
    /// `which` is a condition on the `task_id` and `run_id` of `q`.
    pub(crate) async fn read(db: &mut Db, census: Census, which: Sql) -> Result<Self> {
        let unfolded = db.value::<bool>(any_marked()).await?.then(|| {
            sql!(
                "UNION ALL SELECT task_id, run_id, label, 1 FROM (:now) n
                 UNION ALL SELECT c.task_id, c.run_id, c.label, -1 FROM :before AND c.census = :census",
                now = census.labels(&sql!("TRUE")),
                before = counted(&sql!("TRUE")),
                census = census as i64,
            )
        });
        let query = sql!(
            "SELECT task_id, label, CAST(SUM(total) AS BIGINT) AS total
             FROM (SELECT task_id, run_id, label, total FROM counts WHERE census = :census :unfolded) q
             WHERE :which GROUP BY task_id, label HAVING SUM(total) > 0",
            census = census as i64,
            unfolded,
            which,
        );
        let read = |row: &Row| {
            Ok(Count {
                task: row.get("task_id")?,
                label: row.get("label")?,
                total: row.get("total")?,
            })
        };
        db.all(query, read).await.map(Self)
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &Count> {
        self.0.iter()
    }

    pub(crate) fn total(&self, is_wanted: impl Fn(&Count) -> bool) -> u64 {
        self.iter().filter(|count| is_wanted(count)).map(|count| count.total).sum()
    }
}

/// Follows any change that a [`Census`] can see. `rows` is what follows `FROM` to give a `task_id`
/// and an `article_key`. An experiment's items have no task, and are passed over.
pub(crate) async fn mark(tx: &mut Tx, rows: Sql) -> Result<()> {
    outputs::lock(tx).await?;
    tx.execute(sql!(
        "INSERT INTO uncounted (task_id, article_key)
         SELECT task_id, article_key FROM (SELECT task_id, article_key FROM :rows) changed
         WHERE task_id IS NOT NULL ON CONFLICT DO NOTHING",
        rows
    ))
    .await
    .map(drop)
}

impl Engine {
    /// Folds some marked articles into the totals, and says whether more wait.
    pub(crate) async fn fold_counts(&self) -> Result<bool> {
        if !self.store.read().value::<bool>(any_marked()).await? {
            return Ok(false);
        }
        let mut tx = self.store.write_bulk().await?;
        outputs::lock(&mut tx).await?;
        let next = sql!(
            "SELECT * FROM uncounted ORDER BY task_id, article_key LIMIT :limit",
            limit = ARTICLES_AT_ONCE
        );
        let next: Vec<(i64, i64)> =
            tx.all(next, |row| Ok((row.get("task_id")?, row.get("article_key")?))).await?;
        // Another replica may have got there first.
        if next.is_empty() {
            return Ok(false);
        }
        let (tasks, keys): (BTreeSet<i64>, BTreeSet<i64>) = next.into_iter().unzip();
        // Named one by one, since PostgreSQL cannot tell how few a range of this table holds.
        let these = sql!(
            "d.task_id IN :tasks AND d.article_key IN :keys",
            tasks = list(tasks),
            keys = list(keys)
        );

        add_to_totals(&mut tx, &these, -1).await?;
        tx.execute(sql!(
            "DELETE FROM counted
             WHERE (task_id, article_key) IN (SELECT task_id, article_key FROM uncounted d WHERE :these)",
            these
        ))
        .await?;
        for census in [Census::Coverage, Census::Lanes, Census::Publishing, Census::Checks] {
            tx.execute(sql!(
                "INSERT INTO counted (task_id, article_key, census, run_id, label)
                 SELECT task_id, article_key, :census, run_id, label FROM (:labels) n",
                census = census as i64,
                labels = census.labels(&these),
            ))
            .await?;
        }
        add_to_totals(&mut tx, &these, 1).await?;
        tx.execute(sql!("DELETE FROM counts WHERE total = 0")).await?;
        tx.execute(sql!("DELETE FROM uncounted AS d WHERE :these", these)).await?;
        let more = tx.value(any_marked()).await?;
        tx.commit().await.map(|()| more)
    }
}

fn any_marked() -> Sql {
    sql!("SELECT EXISTS (SELECT 1 FROM uncounted)")
}

/// What follows `FROM`: the rows `c` that the marked articles `d` last added.
fn counted(these: &Sql) -> Sql {
    sql!(
        "uncounted d CROSS JOIN counted c
         WHERE :these AND c.task_id = d.task_id AND c.article_key = d.article_key",
        these = *these
    )
}

async fn add_to_totals(tx: &mut Tx, these: &Sql, sign: i64) -> Result<()> {
    tx.execute(sql!(
        "INSERT INTO counts (census, run_id, task_id, label, total)
         SELECT c.census, c.run_id, c.task_id, c.label, :sign * COUNT(*) FROM :counted
         GROUP BY c.census, c.run_id, c.task_id, c.label
         ON CONFLICT (census, run_id, task_id, label) DO UPDATE SET total = counts.total + excluded.total",
        sign,
        counted = counted(these),
    ))
    .await
    .map(drop)
}

impl Census {
    /// A query for the `task_id`, `article_key`, `run_id` and `label` of all that there is to
    /// count of the marked articles `d` that meet `these`.
    fn labels(self, these: &Sql) -> Sql {
        let theirs = sql!("o.article_key = d.article_key AND o.task_id = d.task_id");
        let of_outputs = |label: Sql, joined: Sql| {
            sql!(
                "SELECT d.task_id, d.article_key, COALESCE(o.run_id, 0) AS run_id, :label AS label
                 FROM uncounted d CROSS JOIN outputs o :joined AND :theirs AND :these",
                label,
                joined,
                theirs,
                these = *these,
            )
        };
        let covered = sql!("EXISTS (SELECT 1 FROM publication_outputs c WHERE c.output_id = o.id)");
        match self {
            // Of an article's outputs the best counts, and `published` sorts after `awaiting-review`.
            Self::Coverage => sql!(
                "SELECT d.task_id, d.article_key, CAST(0 AS BIGINT) AS run_id, COALESCE(
                    (SELECT MAX(CASE
                        WHEN o.kind = 'edited' AND EXISTS (SELECT 1 FROM outdated_edits e WHERE e.id = o.id)
                            THEN 'awaiting-review'
                        WHEN NOT EXISTS (SELECT 1 FROM current_outputs c WHERE c.id = o.id) THEN NULL
                        WHEN o.status = 'approved' OR :covered THEN 'published'
                        ELSE 'awaiting-review' END) FROM :standing),
                    CASE WHEN EXISTS (:items AND i.state IN ('pending', 'sent')) THEN 'in-progress'
                        WHEN EXISTS (SELECT 1 FROM :standing) THEN 'stale'
                        WHEN EXISTS (:items AND i.state IN ('failed', 'cancelled') AND i.state <> 'cancelled')
                            THEN 'failed'
                        ELSE 'missing' END
                 ) AS label
                 FROM uncounted d CROSS JOIN articles a WHERE a.key = d.article_key AND NOT a.withdrawn AND :these",
                standing = sql!("outputs o WHERE :theirs AND o.status IN ('unread', 'approved')", theirs),
                items = sql!("SELECT 1 FROM items i WHERE i.task_id = d.task_id AND i.article_key = d.article_key"),
                covered,
                these = *these,
            ),
            Self::Lanes => of_outputs(
                sql!("CAST(w.lane AS TEXT)"),
                sql!("CROSS JOIN review_queue w WHERE w.output_id = o.id"),
            ),
            Self::Publishing => of_outputs(
                sql!("CASE WHEN p.output_id IS NULL THEN 'ready' ELSE 'published' END"),
                sql!(
                    "LEFT JOIN published p ON p.output_id = o.id WHERE o.run_id IS NOT NULL
                     AND (p.output_id IS NOT NULL OR o.status = 'unread' AND NOT o.flagged AND NOT :covered)",
                    covered
                ),
            ),
            Self::Checks => of_outputs(
                sql!("f.name"),
                sql!("CROSS JOIN output_flags f WHERE f.output_id = o.id AND o.status = 'unread'"),
            ),
        }
    }
}

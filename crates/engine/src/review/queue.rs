//! Which outputs wait for a person, and in what order.

use katachi_api::{Actor, Lane, LaneCount, Permission, QueueFilter, Result};

use crate::Engine;
use crate::articles::given;
use crate::counts::{self, Census, Counts};
use crate::store::{Row, Sql, Tx, list, sql};

/// An article is new for this long after its date.
const NEW_FOR_MILLIS: i64 = 7 * 24 * 60 * 60 * 1000;
/// Whatever its date, a later arrival is new if its run is no more than a day's reading.
const A_DAYS_READING: i64 = 100;
/// More than any output's id, so that gravity decides before it.
const GRAVITY_STEP: i64 = 1 << 48;

impl Engine {
    /// How many outputs wait in each lane, whatever `filter.lane` is.
    pub async fn lanes(&self, actor: &Actor, filter: &QueueFilter) -> Result<Vec<LaneCount>> {
        actor.require(Permission::Read)?;
        let mut db = self.store.read();
        let chosen = chosen(&QueueFilter { lane: None, ..filter.clone() });
        let mut lanes: Vec<_> =
            Lane::ALL.iter().map(|&lane| LaneCount { lane, outputs: 0 }).collect();
        if filter.check.is_none() {
            let counts = Counts::read(&mut db, Census::Lanes, chosen).await?;
            for LaneCount { lane, outputs } in &mut lanes {
                *outputs = counts.total(|count| count.label.parse() == Ok(*lane as i64));
            }
            return Ok(lanes);
        }
        let query = sql!(
            "SELECT q.lane, COUNT(*) AS outputs FROM review_queue q WHERE :chosen GROUP BY q.lane",
            chosen
        );
        db.each(query, &mut |row| {
            lanes[row.get::<usize>("lane")?].outputs = row.get("outputs")?;
            Ok(())
        })
        .await?;
        Ok(lanes)
    }
}

/// A condition on the queue's entry `q`.
pub(super) fn chosen(QueueFilter { task, run, check, lane }: &QueueFilter) -> Sql {
    sql!(
        "TRUE :of_task :of_run :flagged_by :in_lane",
        of_task = given(task)
            .map(|task| sql!("AND q.task_id = (SELECT id FROM tasks WHERE name = :task)", task)),
        of_run = run.map(|run| sql!("AND q.run_id = :run", run)),
        flagged_by = check.map(|check| sql!(
            "AND q.lane < :rest
             AND EXISTS (SELECT 1 FROM open_flags f WHERE f.output_id = q.output_id AND f.name = :check)",
            rest = Lane::Rest,
            check
        )),
        in_lane = lane.map(|lane| sql!("AND q.lane = :lane", lane)),
    )
}

/// Works out again which of some articles' outputs wait. `articles` selects their keys.
///
/// An output that a newer one has overtaken leaves the queue. If a sample needs it, it goes last.
pub(crate) async fn refresh(tx: &mut Tx, task: i64, articles: &Sql) -> Result<()> {
    // The sum keeps PostgreSQL from walking all the outputs of a task that it takes to have none.
    let theirs =
        sql!("o.task_id + 0 = :task AND o.article_key IN (:articles)", task, articles = *articles);
    let touched = sql!(
        "(SELECT :task AS task_id, key AS article_key FROM articles WHERE key IN (:articles)) a",
        task,
        articles = *articles
    );
    counts::mark(tx, touched).await?;
    tx.execute(sql!(
        "DELETE FROM review_queue WHERE output_id IN (SELECT o.id FROM outputs o WHERE :theirs)",
        theirs
    ))
    .await?;
    tx.execute(sql!(
        "WITH placed AS MATERIALIZED (
            SELECT o.id, o.run_id, CASE
                WHEN o.kind = 'edited' THEN
                    CASE WHEN EXISTS (SELECT 1 FROM outdated_edits e WHERE e.id = o.id) THEN :returned END
                WHEN NOT o.flagged AND EXISTS (SELECT 1 FROM publication_outputs WHERE output_id = o.id) THEN NULL
                WHEN EXISTS (
                    SELECT 1 FROM outputs n WHERE n.article_key = o.article_key AND n.task_id = o.task_id
                      AND n.id > o.id AND n.kind = 'generated'
                ) THEN CASE WHEN s.place IS NOT NULL THEN :rest END
                WHEN r.kind = 'regeneration' THEN :returned
                WHEN (a.dated > r.launched_at - :new_for OR r.total <= :a_days_reading AND
                        (SELECT imported_at FROM revisions WHERE id = o.revision_id) >
                        (SELECT MIN(launched_at) FROM runs WHERE task_id = :task))
                    AND NOT EXISTS (
                        SELECT 1 FROM outputs n WHERE n.article_key = o.article_key AND n.task_id = o.task_id
                          AND n.id < o.id
                    ) THEN :new
                WHEN s.place IS NOT NULL THEN :sample
                WHEN o.flagged THEN :flagged
                ELSE :rest
            END AS lane, CASE
                WHEN s.place IS NOT NULL THEN s.place
                WHEN o.flagged THEN
                    o.id - :gravity_step * (SELECT 1 + MAX(gravity) FROM open_flags f WHERE f.output_id = o.id)
                ELSE o.id
            END AS place
            FROM outputs o JOIN articles a ON a.key = o.article_key
            LEFT JOIN runs r ON r.id = o.run_id LEFT JOIN sample_outputs s ON s.output_id = o.id
            WHERE :theirs AND NOT a.withdrawn AND (o.kind = 'generated' AND o.status = 'unread' OR o.kind = 'edited')
         )
         INSERT INTO review_queue (output_id, task_id, run_id, lane, place)
         SELECT id, :task, run_id, lane, place FROM placed WHERE lane IS NOT NULL",
        task,
        theirs,
        new = Lane::New,
        returned = Lane::Returned,
        sample = Lane::Sample,
        flagged = Lane::Flagged,
        rest = Lane::Rest,
        new_for = NEW_FOR_MILLIS,
        a_days_reading = A_DAYS_READING,
        gravity_step = GRAVITY_STEP,
    ))
    .await
    .map(drop)
}

/// The outputs of articles that have just changed may be stale, and their edits go back to review.
pub(crate) async fn follow_changed_articles(tx: &mut Tx, article_keys: Vec<i64>) -> Result<()> {
    if article_keys.is_empty() {
        return Ok(());
    }
    let theirs = sql!("outputs WHERE article_key IN :keys", keys = list(article_keys));
    counts::mark(tx, theirs.clone()).await?;
    let edits = sql!(":theirs AND kind = 'edited'", theirs);
    for task in tx.all(sql!("SELECT DISTINCT task_id FROM :edits", edits), Row::first).await? {
        refresh(tx, task, &sql!("SELECT article_key FROM :edits", edits)).await?;
    }
    Ok(())
}

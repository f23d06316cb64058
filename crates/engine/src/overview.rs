//! Where the archive stands.

use katachi_api::{
    Actor, DaySpend, Lane, Money, Overview, Permission, QueueFilter, Result, RunQuality,
    TaskCoverage, Timestamp, Trends, VersionRow, Waiting,
};

use crate::Engine;
use crate::counts::{Census, Counts};
use crate::runs::select_runs;
use crate::store::{Db, Sql, sql};
use crate::tasks::task_id;

const DAY_MILLIS: i64 = 24 * 60 * 60 * 1000;
const DAYS_SHOWN: i64 = 30;
const RUNS_SHOWN: i64 = 12;

impl Engine {
    pub async fn overview(&self, actor: &Actor) -> Result<Overview> {
        actor.require(Permission::Read)?;
        let mut db = self.store.read();
        let articles = sql!(
            "SELECT (SELECT COALESCE(MAX(key), 0) FROM articles) - (SELECT COUNT(*) FROM articles WHERE withdrawn)"
        );
        let articles = db.value(articles).await?;
        let counts = Counts::read(&mut db, Census::Coverage, sql!("TRUE")).await?;
        let mut tasks = Vec::new();
        for version in self.tasks(actor).await? {
            tasks.push(coverage(&mut db, version, &counts, articles).await?);
        }
        let shown = sql!(
            "r.state = 'paused' OR r.ended_at IS NULL AND r.kind = 'ordinary'
             OR r.id IN (SELECT id FROM runs WHERE kind = 'ordinary' ORDER BY id DESC LIMIT 5)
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

    pub async fn waiting(&self, actor: &Actor) -> Result<Waiting> {
        let lanes = self.lanes(actor, &QueueFilter::default()).await?;
        let unsigned = sql!(
            ":may AND r.ended_at IS NOT NULL
             AND NOT EXISTS (SELECT 1 FROM publications p WHERE p.run_id = r.id AND p.undone_at IS NULL)
             AND (EXISTS (SELECT 1 FROM review_queue q WHERE q.run_id = r.id AND q.lane = :sample)
               OR EXISTS (
                SELECT 1 FROM review_queue q WHERE q.run_id = r.id AND q.lane = :rest
                  AND NOT EXISTS (SELECT 1 FROM sample_outputs s WHERE s.output_id = q.output_id)))",
            may = actor.role.may(Permission::Publish),
            sample = Lane::Sample,
            rest = Lane::Rest,
        );
        Ok(Waiting { lanes, to_sign_off: quality(&mut self.store.read(), unsigned).await? })
    }

    pub async fn trends(&self, actor: &Actor) -> Result<Trends> {
        actor.require(Permission::Read)?;
        let mut db = self.store.read();
        let first_day = self.clock.now().millis() / DAY_MILLIS + 1 - DAYS_SHOWN;
        let day =
            |day| DaySpend { day: Timestamp::from_millis(day * DAY_MILLIS), cost_usd: Money::ZERO };
        let mut spend: Vec<_> = (first_day..first_day + DAYS_SHOWN).map(day).collect();
        let runs = sql!(
            "SELECT launched_at / :day - :first_day AS day, spent FROM runs WHERE launched_at >= :first_day * :day",
            day = DAY_MILLIS,
            first_day
        );
        db.each(runs, &mut |row| {
            if let Some(day) = spend.get_mut(row.get::<usize>("day")?) {
                day.cost_usd += row.get("spent")?;
            }
            Ok(())
        })
        .await?;
        Ok(Trends { quality: quality(&mut db, sql!("r.usable + r.failed > 0")).await?, spend })
    }
}

async fn coverage(
    db: &mut Db,
    version: VersionRow,
    counts: &Counts,
    articles: u64,
) -> Result<TaskCoverage> {
    let task = task_id(db, &version.task).await?;
    let standings = ["published", "awaiting-review", "in-progress", "stale", "failed"]
        .map(|label| counts.total(|count| count.task == task && count.label == label));
    let [published, awaiting_review, in_progress, stale, failed] = standings;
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
        missing: articles.saturating_sub(standings.iter().sum()),
        cost_usd: db.value(spent).await?,
    })
}

/// The latest runs `r` that meet `which`, oldest first and without regenerations.
async fn quality(db: &mut Db, which: Sql) -> Result<Vec<RunQuality>> {
    let query = sql!(
        "SELECT r.id, t.name, v.number, r.usable, r.failed,
            (SELECT COUNT(*) FROM outputs WHERE run_id = r.id AND flagged AND status = 'unread') AS flagged,
            (SELECT COUNT(*) FROM outputs WHERE run_id = r.id AND status <> 'unread' AND status <> 'approved') AS defects,
            (SELECT COUNT(*) FROM sample_outputs WHERE run_id = r.id) AS sample_size,
            (SELECT COUNT(*) FROM sample_outputs s JOIN outputs o ON o.id = s.output_id
             WHERE s.run_id = r.id AND o.status <> 'unread') AS sample_read
         FROM (SELECT * FROM runs r WHERE r.kind = 'ordinary' AND :which ORDER BY r.id DESC LIMIT :limit) r
         JOIN tasks t ON t.id = r.task_id JOIN versions v ON v.id = r.version_id ORDER BY r.id",
        which,
        limit = RUNS_SHOWN,
    );
    db.all(query, |row| {
        Ok(RunQuality {
            run: row.get("id")?,
            task: row.get("name")?,
            version: row.get("number")?,
            usable: row.get("usable")?,
            failed: row.get("failed")?,
            flagged: row.get("flagged")?,
            defects: row.get("defects")?,
            sample_size: row.get("sample_size")?,
            sample_read: row.get("sample_read")?,
        })
    })
    .await
}

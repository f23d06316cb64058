//! Reading runs.

use katachi_api::{
    Actor, Error, FailureGroup, JobView, Kind, Page, Paging, Permission, Result, Route, RunId,
    RunRow, RunState, RunView, Timestamp,
};

use super::Tally;
use crate::Engine;
use crate::counts::{Census, Counts};
use crate::paging::{cursor, fetch_limit, page};
use crate::store::{Db, Row, Sql, sql};

impl Engine {
    /// Newest first, without regenerations.
    pub async fn runs(&self, actor: &Actor, paging: &Paging) -> Result<Page<RunRow>> {
        actor.require(Permission::Read)?;
        let which = sql!(
            "r.id < :before AND r.kind = 'ordinary' ORDER BY r.id DESC LIMIT :limit",
            before = cursor(paging)?.map_or(i64::MAX, |[id]| id),
            limit = fetch_limit(paging),
        );
        let runs = select_runs(&mut self.store.read(), which).await?;
        Ok(page(runs.into_iter().map(|row| ([row.run.0], row)).collect(), paging))
    }

    /// Oldest first.
    pub async fn unfinished_runs(&self, actor: &Actor) -> Result<Vec<RunRow>> {
        actor.require(Permission::Read)?;
        select_runs(&mut self.store.read(), sql!("r.ended_at IS NULL ORDER BY r.id")).await
    }

    pub async fn run(&self, actor: &Actor, id: RunId) -> Result<RunView> {
        actor.require(Permission::Read)?;
        let mut db = self.store.read();
        let now = self.clock.now();
        let view = db.optional(query(sql!("r.id = :id", id)), |row| {
            let (summary, tally) = (run_row(row)?, row.json::<Tally>("tally")?);
            Ok(RunView {
                usage: tally.usage,
                in_flight: row.get("sent")?,
                seconds_left: seconds_left(&summary, &tally, row.get("planned_seconds")?, now),
                summary,
                published: 0,
                jobs: Vec::new(),
                failures: Vec::new(),
            })
        });
        let view = view.await?.ok_or_else(|| Error::not_found(Kind::Run, id))?;
        // A run that is under way is asked about often, and seldom has anything published.
        let may_be_published = sql!(
            "SELECT EXISTS (SELECT 1 FROM publications WHERE run_id = :id AND undone_at IS NULL)
                OR EXISTS (SELECT 1 FROM outputs WHERE run_id = :id AND status <> 'unread')",
            id
        );
        let mut published = 0;
        if db.value(may_be_published).await? {
            let counts = Counts::read(&mut db, Census::Publishing, sql!("q.run_id = :id", id));
            published = counts.await?.total(|count| count.label == "published");
        }
        Ok(RunView {
            published,
            jobs: jobs(&mut db, id).await?,
            failures: failures(&mut db, id).await?,
            ..view
        })
    }

    pub(crate) async fn run_row(&self, id: RunId) -> Result<RunRow> {
        let found = select_runs(&mut self.store.read(), sql!("r.id = :id", id)).await?;
        found.into_iter().next().ok_or_else(|| Error::not_found(Kind::Run, id))
    }
}

/// `which` is a condition on the run `r`, with any order and limit.
pub(crate) async fn select_runs(db: &mut Db, which: Sql) -> Result<Vec<RunRow>> {
    db.all(query(which), run_row).await
}

pub(crate) async fn task_of_run(db: &mut Db, run: RunId) -> Result<i64> {
    let found = db.optional(sql!("SELECT task_id FROM runs WHERE id = :run", run), Row::first);
    found.await?.ok_or_else(|| Error::not_found(Kind::Run, run))
}

fn query(which: Sql) -> Sql {
    sql!(
        "SELECT r.*, t.name, v.number, v.model AS model_id
         FROM runs r JOIN tasks t ON t.id = r.task_id JOIN versions v ON v.id = r.version_id WHERE :which",
        which
    )
}

fn run_row(row: &Row) -> Result<RunRow> {
    Ok(RunRow {
        run: row.get("id")?,
        task: row.get("name")?,
        version: row.get("number")?,
        model: row.get("model_id")?,
        route: row.get("route")?,
        endpoint: row.get("endpoint")?,
        state: row.get("state")?,
        pause: row.json_if_any("pause")?,
        experiment: row.get("experiment_id")?,
        regeneration: row.get::<String>("kind")? == "regeneration",
        total: row.get("total")?,
        usable: row.get("usable")?,
        failed: row.get("failed")?,
        cancelled: row.get("cancelled")?,
        cost_usd: row.get("spent")?,
        reserved_usd: row.get("reserved")?,
        planned_usd: row.get("planned_cost")?,
        max_cost_usd: row.get("cap")?,
        launched_by: row.get("launched_by")?,
        launched_at: row.get("launched_at")?,
        ended_at: row.get("ended_at")?,
    })
}

/// Calls end at a steady pace. A job's records all end at once, so there the plan is the only guide.
fn seconds_left(run: &RunRow, tally: &Tally, planned_seconds: u64, now: Timestamp) -> Option<u64> {
    const ENOUGH_FOR_A_PACE: u64 = 10;
    let (since, ended_before) = tally.resumed.unwrap_or((run.launched_at, 0));
    let elapsed = now.since(since).as_secs();
    let ended = (run.total - run.unfinished()).saturating_sub(ended_before);
    let paced = match run.route {
        Route::Batch => ended > run.unfinished(),
        Route::OnDemand | Route::Cached => ended >= ENOUGH_FOR_A_PACE,
    };
    match run.state {
        RunState::Running if paced => Some(elapsed * run.unfinished() / ended),
        RunState::Running => planned_seconds.checked_sub(elapsed),
        _ => None,
    }
}

async fn jobs(db: &mut Db, run: RunId) -> Result<Vec<JobView>> {
    db.all(sql!("SELECT * FROM jobs WHERE run_id = :run ORDER BY id", run), |row| {
        Ok(JobView {
            id: row.get("id")?,
            name: row.get("name")?,
            arn: row.get("arn")?,
            stage: row.get("stage")?,
            records: row.get("records")?,
            processed: row.get("processed")?,
            message: row.get("message")?,
            timeline: row.json("timeline")?,
        })
    })
    .await
}

async fn failures(db: &mut Db, run: RunId) -> Result<Vec<FailureGroup>> {
    let query = sql!(
        "SELECT g.cause, g.attempts, latest.message, (
            SELECT COUNT(*) FROM items i WHERE i.run_id = :run AND i.state = 'failed' AND i.cause = g.cause
         ) AS failed_items
         FROM (
            SELECT cause, COUNT(*) AS attempts, MAX(id) AS latest_id FROM attempts
            WHERE run_id = :run AND cause IS NOT NULL GROUP BY cause
         ) g JOIN attempts latest ON latest.id = g.latest_id
         ORDER BY g.attempts DESC, g.cause",
        run
    );
    db.all(query, |row| {
        Ok(FailureGroup {
            cause: row.get("cause")?,
            attempts: row.get("attempts")?,
            failed_items: row.get("failed_items")?,
            example: row.get("message")?,
        })
    })
    .await
}

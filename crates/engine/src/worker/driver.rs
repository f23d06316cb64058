//! One process's work on one run, under one lease.

use std::sync::Arc;

use katachi_api::{Error, OutputMode, Result, Route, RunId, TaskSource, Timestamp};
use katachi_task::{PricedModel, Task};
use tokio::sync::Mutex;
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;

use super::retry::backoff;
use super::{POLL, Until, has_work};
use crate::Engine;
use crate::checks::VersionChecks;
use crate::runs::LockedRun;
use crate::store::{Sql, Tx, sql};
use crate::tasks::compile;

/// About a minute and a half: long enough for a database to restart.
const TRIES_TO_STORE: u32 = 10;

pub(super) struct Driver {
    pub(super) engine: Engine,
    pub(super) run: RunId,
    /// Marks every claim. A change to claimed work requires it, so a driver that has lost its
    /// lease cannot overwrite its successor.
    pub(super) token: i64,
    pub(super) task_id: i64,
    pub(super) version_id: i64,
    pub(super) task: Arc<Task>,
    pub(super) checks: Mutex<VersionChecks>,
    pub(super) model: PricedModel,
    pub(super) route: Route,
    pub(super) keep_files: bool,
    pub(super) in_experiment: bool,
    /// Cancelled when any lane ends, or the process stops.
    pub(super) stop: CancellationToken,
    process_stop: CancellationToken,
    in_server: bool,
}

/// Works until the run has nothing left to do, or `stop` is cancelled. Whatever goes wrong, the
/// lease ends with it, and the next driver takes over its claims as it would after a crash.
pub(super) async fn drive(
    engine: Engine,
    run: RunId,
    until: Until,
    stop: CancellationToken,
) -> Result<()> {
    let driver = Driver::load(engine, run, until, stop).await?;
    let (engine, token) = (&driver.engine, driver.token);
    renew_lease(engine, token).await?;
    // Its own task, so that nothing the lanes wait for can delay it.
    let renewing = AbortOnDropHandle::new(tokio::spawn(keep_lease(engine.clone(), token)));

    let (calls, jobs, watching) = tokio::join!(
        driver.lane(driver.make_calls()),
        driver.lane(driver.run_jobs()),
        driver.lane(driver.watch()),
    );

    drop(renewing);
    let expired = engine.clock.now();
    let release =
        sql!("DELETE FROM workers WHERE token = :token OR expires_at < :expired", token, expired);
    calls.and(jobs).and(watching).and(engine.store.write_one(release).await.map(drop))
}

impl Driver {
    async fn load(
        engine: Engine,
        run: RunId,
        until: Until,
        stop: CancellationToken,
    ) -> Result<Self> {
        let query = sql!(
            "SELECT r.task_id, r.version_id, r.route, r.keep_files, r.model, r.output_mode, v.source,
                r.experiment_id IS NOT NULL AS in_experiment
             FROM runs r JOIN versions v ON v.id = r.version_id WHERE r.id = :run",
            run
        );
        let mut db = engine.store.read();
        let frozen = db.one(query, |row| {
            let mut source: TaskSource = row.json("source")?;
            let arms_own: Option<OutputMode> = row.get("output_mode")?;
            source.settings.output_mode = arms_own.or(source.settings.output_mode);
            let ids = (row.get("task_id")?, row.get("version_id")?);
            let manner = (row.get("route")?, row.get("keep_files")?, row.get("in_experiment")?);
            Ok((ids, manner, row.json::<PricedModel>("model")?, source))
        });
        let ((task_id, version_id), (route, keep_files, in_experiment), model, source) =
            frozen.await?;
        let task = Arc::new(compile(&source, &model.model).await?);
        let checks = VersionChecks::load(&mut db, version_id).await?.into();
        let token = rand::random();
        Ok(Self {
            engine,
            run,
            token,
            task_id,
            version_id,
            task,
            checks,
            model,
            route,
            keep_files,
            in_experiment,
            stop: stop.child_token(),
            process_stop: stop,
            in_server: until == Until::Stopped,
        })
    }

    /// When one lane ends, the others wind down.
    async fn lane(&self, work: impl Future<Output = Result<()>>) -> Result<()> {
        let _stop_on_return = self.stop.drop_guard_ref();
        work.await
    }

    /// Takes over from dead workers, for as long as the run has work.
    async fn watch(&self) -> Result<()> {
        let busy = sql!(
            "SELECT :has_work FROM runs r WHERE r.id = :run",
            has_work = has_work(),
            run = self.run
        );
        while !self.stop.is_cancelled() && self.engine.store.read().value(busy.clone()).await? {
            if !self.take_over_one().await? {
                self.rest().await;
            }
        }
        Ok(())
    }

    /// Waits until there may be something new to do.
    pub(super) async fn rest(&self) {
        let mut woken = self.engine.wake.subscribe();
        let changed = tokio::time::timeout(POLL, woken.changed());
        self.stop.run_until_cancelled(changed).await;
    }

    /// Stores what is paid for. A server waits for room on the disk, or for its database, as long as
    /// it runs. A command waits a while.
    pub(super) async fn patiently<F>(&self, store: impl Fn() -> F) -> Result<()>
    where
        F: Future<Output = Result<()>>,
    {
        let mut failures = 0;
        loop {
            let Err(error) = store().await else { return Ok(()) };
            failures += 1;
            let will_pass = matches!(error, Error::StorageFull | Error::DatabaseUnavailable);
            let waits_on = will_pass && self.in_server && !self.process_stop.is_cancelled();
            if failures >= TRIES_TO_STORE && !waits_on {
                return Err(error);
            }
            tracing::warn!(%error, "holding on to replies until they can be stored");
            tokio::time::sleep(backoff(failures)).await;
        }
    }

    pub(super) fn now(&self) -> Timestamp {
        self.engine.clock.now()
    }

    pub(super) async fn lock_run(&self) -> Result<(Tx, LockedRun)> {
        let mut tx = self.engine.store.write_bulk().await?;
        let run = LockedRun::lock(&mut tx, self.run).await?;
        Ok((tx, run))
    }

    /// A condition on a `worker` column: someone else claimed the row, and their lease has lapsed.
    pub(super) fn abandoned(&self) -> Sql {
        sql!(
            "(worker IS NOT NULL AND worker <> :token
              AND worker NOT IN (SELECT token FROM workers WHERE expires_at > :now))",
            token = self.token,
            now = self.now(),
        )
    }
}

async fn keep_lease(engine: Engine, token: i64) {
    loop {
        tokio::time::sleep(engine.lease / 5).await;
        // The store has logged the cause, and the next renewal may well succeed.
        _ = renew_lease(&engine, token).await;
    }
}

async fn renew_lease(engine: &Engine, token: i64) -> Result<()> {
    let renew = sql!(
        "INSERT INTO workers (token, expires_at) VALUES (:token, :expires_at)
         ON CONFLICT (token) DO UPDATE SET expires_at = excluded.expires_at",
        token,
        expires_at = engine.clock.now() + engine.lease,
    );
    engine.store.write_one(renew).await.map(drop)
}

//! A run's sample and flags: the evidence on which it is signed off.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::RangeInclusive;

use katachi_api::{
    Actor, AuditAction, Check, CheckCount, Dismiss, Error, OutputId, Permission, Result, RunId,
    Sample, SampleTarget, SignOff, Signature, message,
};
use katachi_task::{defect_bound, sample_size};
use serde_json::json;

use super::{flags, queue};
use crate::counts::{Census, Counts};
use crate::runs::task_of_run;
use crate::store::{Db, Json, Row, Tx, row, sql};
use crate::tasks::task_id;
use crate::{Engine, outputs};

const TARGETS: RangeInclusive<f64> = 0.001..=0.5;
/// More than any sample's size, so that the queue finishes one run's sample before the next.
const PLACES_PER_RUN: i64 = 10_000;

impl Engine {
    pub async fn sign_off(&self, actor: &Actor, run: RunId) -> Result<SignOff> {
        actor.require(Permission::Read)?;
        let mut db = self.store.read();
        task_of_run(&mut db, run).await?;
        let of_run = sql!("q.run_id = :run", run);
        let publishing = Counts::read(&mut db, Census::Publishing, of_run.clone()).await?;
        let few = sql!(
            "SELECT (:unread AND flagged) AS held,
                (:unread AND outside_sample AND NOT flagged) +
                (:unread AND NOT outside_sample AND NOT flagged
                    AND id > (SELECT last_output_id FROM samples WHERE run_id = :run)) AS uncovered",
            unread = sql!("SELECT COUNT(*) FROM outputs WHERE run_id = :run AND status = 'unread'", run),
            run,
        );
        let (held, uncovered) =
            db.one(few, |row| Ok((row.get("held")?, row.get("uncovered")?))).await?;
        let dismissed = sql!("SELECT name FROM dismissals WHERE run_id = :run", run);
        let dismissed: Vec<Check> = db.all(dismissed, Row::first).await?;
        let mut checks = Vec::new();
        for count in Counts::read(&mut db, Census::Checks, of_run).await?.iter() {
            if let Ok(check) = count.label.parse() {
                let dismissed = dismissed.contains(&check);
                checks.push(CheckCount { check, outputs: count.total, dismissed });
            }
        }
        checks.sort_by_key(|count| (Reverse(count.outputs), <&str>::from(count.check)));
        let signed = sql!(
            "SELECT * FROM publications WHERE run_id = :run AND undone_at IS NULL ORDER BY id DESC LIMIT 1",
            run
        );
        let signature = |row: &Row| {
            Ok(Signature { by: row.get("published_by")?, at: row.get("published_at")? })
        };
        Ok(SignOff {
            run,
            sample: sample(&mut db, run).await?,
            ready: publishing.total(|count| count.label == "ready"),
            held,
            uncovered,
            checks,
            signed: db.optional(signed, signature).await?,
        })
    }

    /// It publishes nothing: the outputs that it frees wait for the run's next sign-off.
    pub async fn dismiss(&self, actor: &Actor, run: RunId, dismiss: &Dismiss) -> Result<SignOff> {
        actor.require(Permission::Review)?;
        let Dismiss { check, dismissed } = dismiss;
        let mut tx = self.store.write().await?;
        let task = task_of_run(&mut tx, run).await?;
        outputs::lock(&mut tx).await?;
        tx.execute(match dismissed {
            true => sql!("INSERT INTO dismissals (run_id, name) VALUES (:run, :check) ON CONFLICT DO NOTHING", run, check),
            false => sql!("DELETE FROM dismissals WHERE run_id = :run AND name = :check", run, check),
        })
        .await?;
        let affected = sql!(
            "o.run_id = :run AND EXISTS (SELECT 1 FROM output_flags WHERE output_id = o.id AND name = :check)",
            run,
            check
        );
        flags::hold_or_release(&mut tx, task, &affected).await?;
        self.audit(&mut tx, actor, AuditAction::Dismiss, &format!("run {run}"), json!(dismiss))
            .await?;
        tx.commit().await?;
        self.sign_off(actor, run).await
    }

    pub async fn sample_target(&self, actor: &Actor, task: &str) -> Result<SampleTarget> {
        actor.require(Permission::Read)?;
        let mut db = self.store.read();
        let task = task_id(&mut db, task).await?;
        let target = target_of(&mut db, task).await?;
        Ok(SampleTarget { target, size: sample_size(target) })
    }

    pub async fn set_sample_target(
        &self,
        actor: &Actor,
        task: &str,
        target: f64,
    ) -> Result<SampleTarget> {
        actor.require(Permission::Publish)?;
        if !TARGETS.contains(&target) {
            let reason = message!(
                "give a rate from 0.001 (0.1%) to 0.5 (50%)",
                "不良率は 0.1% から 50% の範囲で指定してください。"
            );
            return Err(Error::mistaken("target", reason));
        }
        let mut tx = self.store.write().await?;
        let id = task_id(&mut tx, task).await?;
        tx.execute(sql!(
            "UPDATE tasks SET sample_target = :target WHERE id = :id",
            target = Json(target),
            id
        ))
        .await?;
        self.audit(
            &mut tx,
            actor,
            AuditAction::SaveChecks,
            task,
            json!({ "sample_target": target }),
        )
        .await?;
        tx.commit().await?;
        Ok(SampleTarget { target, size: sample_size(target) })
    }
}

/// Draws the sample of a run that has just ended. A run never gets a second one, since drawing
/// until one passes would prove nothing.
pub(crate) async fn draw_sample(tx: &mut Tx, run: RunId) -> Result<()> {
    if tx.value(sql!("SELECT EXISTS (SELECT 1 FROM samples WHERE run_id = :run)", run)).await? {
        return Ok(());
    }
    outputs::lock(tx).await?;
    let task = task_of_run(tx, run).await?;
    let (target, seed) = (target_of(tx, task).await?, rand::random::<u32>());
    let size = sample_size(target) as usize;

    // Each output gets a lot from the seed, and the lowest lots are drawn.
    let (mut drawn, mut population) = (BinaryHeap::new(), 0_u64);
    tx.each(sql!("SELECT id FROM outputs WHERE run_id = :run AND NOT flagged", run), &mut |row| {
        let output: OutputId = row.first()?;
        drawn.push((*blake3::hash(format!("{seed} {output}").as_bytes()).as_bytes(), output));
        if drawn.len() > size {
            drawn.pop();
        }
        population += 1;
        Ok(())
    })
    .await?;
    tx.execute(sql!("UPDATE outputs SET outside_sample = flagged WHERE run_id = :run AND outside_sample <> flagged", run))
        .await?;
    if population == 0 {
        return Ok(());
    }
    tx.execute(sql!(
        "INSERT INTO samples (run_id, seed, target, population, last_output_id)
         SELECT :run, :seed, :target, :population, MAX(id) FROM outputs",
        run,
        seed,
        target = Json(target),
        population
    ))
    .await?;
    let places = drawn.into_sorted_vec().into_iter().zip(run.0 * PLACES_PER_RUN..);
    let rows = places.map(|((_, output), place)| row![output, run, place]).collect();
    tx.execute_rows("INSERT INTO sample_outputs (output_id, run_id, place) VALUES :rows", rows)
        .await?;
    let articles = sql!(
        "SELECT o.article_key FROM sample_outputs s JOIN outputs o ON o.id = s.output_id WHERE s.run_id = :run",
        run
    );
    queue::refresh(tx, task, &articles).await
}

pub(crate) async fn sample(db: &mut Db, run: RunId) -> Result<Option<Sample>> {
    let query = sql!(
        "SELECT s.seed, s.target, s.population, COUNT(*) AS size,
            COUNT(*) FILTER (WHERE o.status <> 'unread') AS read,
            COUNT(*) FILTER (WHERE o.status IN ('corrected', 'rejected')) AS defects
         FROM samples s JOIN sample_outputs m ON m.run_id = s.run_id JOIN outputs o ON o.id = m.output_id
         WHERE s.run_id = :run GROUP BY s.seed, s.target, s.population",
        run
    );
    db.optional(query, |row| {
        let (read, defects) = (row.get("read")?, row.get("defects")?);
        Ok(Sample {
            seed: row.get("seed")?,
            target: row.json("target")?,
            population: row.get("population")?,
            size: row.get("size")?,
            read,
            defects,
            bound: defect_bound(defects, read),
        })
    })
    .await
}

async fn target_of(db: &mut Db, task: i64) -> Result<f64> {
    db.value(sql!("SELECT sample_target FROM tasks WHERE id = :task", task))
        .await
        .map(|Json(it)| it)
}

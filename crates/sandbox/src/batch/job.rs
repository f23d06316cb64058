//! One job's life on the sandbox clock.

use std::io;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use rand::seq::IndexedRandom;
use serde_json::{Value, json};

use super::input::Input;
use super::output::{Counts, Output};
use super::spec::Spec;
use crate::caller::Caller;
use crate::clock::iso;
use crate::dice::dice;
use crate::error::ApiError;
use crate::faults::FaultKind;
use crate::ledger::{JobEntry, JobStatus};
use crate::models::Model;
use crate::world::{World, blocking, lock};

// Where each status begins, as a share of the job's duration.
const VALIDATING: f64 = 0.05;
const SCHEDULED: f64 = 0.15;
const IN_PROGRESS: f64 = 0.25;

const TICK: Duration = Duration::from_millis(100);
/// How long a request waits for a job's records to catch up with the clock.
const PATIENCE: Duration = Duration::from_secs(2);

const FATES: &[FaultKind] = &[
    FaultKind::RoleCannotRead,
    FaultKind::JobFailed,
    FaultKind::JobExpired,
    FaultKind::JobPartial,
    FaultKind::JobStopped,
];

pub struct Job {
    pub id: String,
    pub arn: String,
    pub spec: Spec,
    pub model: &'static Model,
    pub submitted: Timestamp,
    fate: Option<FaultKind>,
    state: Mutex<State>,
    /// The open files, between validation and the end. Whoever holds the lock does the work.
    work: Arc<tokio::sync::Mutex<Option<(Input, Output)>>>,
}

struct State {
    status: JobStatus,
    modified: Timestamp,
    message: Option<String>,
    records: usize,
    counts: Counts,
    create_calls: usize,
}

impl Job {
    pub fn submit(
        world: &Arc<World>,
        caller: &Caller,
        spec: Spec,
        model: &'static Model,
    ) -> Arc<Self> {
        let mut dice = dice(world.options.seed, &[spec.name.as_bytes()]);
        let letters = b"abcdefghijklmnopqrstuvwxyz0123456789";
        let id: String = (0..12)
            .filter_map(|_| letters.choose(&mut dice))
            .map(|letter| char::from(*letter))
            .collect();
        let submitted = world.clock.now();
        let job = Arc::new(Self {
            arn: caller.arn(&format!("model-invocation-job/{id}")),
            id,
            spec,
            model,
            submitted,
            fate: world.strike(FATES),
            state: Mutex::new(State {
                status: JobStatus::Submitted,
                modified: submitted,
                message: None,
                records: 0,
                counts: Counts::default(),
                create_calls: 1,
            }),
            work: Arc::default(),
        });
        tokio::spawn(job.clone().follow_clock(world.clone()));
        job
    }

    async fn follow_clock(self: Arc<Self>, world: Arc<World>) {
        while !self.status().is_terminal() && !world.stopped.is_cancelled() {
            self.catch_up(&world).await;
            tokio::time::sleep(TICK).await;
        }
    }

    /// Lets a caller who has just advanced the clock see the result at once, unless the job is large.
    pub async fn catch_up_briefly(self: &Arc<Self>, world: &Arc<World>) {
        if !self.status().is_terminal() {
            tokio::time::timeout(PATIENCE, self.catch_up(world)).await.ok();
        }
    }

    async fn catch_up(self: &Arc<Self>, world: &Arc<World>) {
        let mut work = self.work.clone().lock_owned().await;
        let (job, shared) = (self.clone(), world.clone());
        let step = blocking(move || {
            if let Err(error) = job.step(&shared, &mut work) {
                *work = None;
                job.fail(error.to_string(), shared.clock.now());
            }
        });
        if let Err(error) = step.await {
            self.fail(error.to_string(), world.clock.now());
        }
    }

    /// Does everything that is due by now. An error fails the job with that message.
    fn step(&self, world: &World, work: &mut Option<(Input, Output)>) -> io::Result<()> {
        let (now, duration) = (world.clock.now(), world.options.job_duration);
        let age = now.duration_since(self.submitted).unsigned_abs();
        let share = if age >= duration { 1.0 } else { age.div_duration_f64(duration) };
        let (status, modified) = {
            let state = lock(&self.state);
            (state.status, state.modified)
        };
        if status == JobStatus::Stopping {
            let wind_down = (duration / 10).min(Duration::from_millis(500));
            let is_over = now >= modified + wind_down;
            return if is_over {
                self.finish(world, work.take(), JobStatus::Stopped)
            } else {
                Ok(())
            };
        }
        if status.is_terminal() || share < VALIDATING {
            return Ok(());
        }
        if work.is_none() {
            self.enter(JobStatus::Validating, now);
            if share < SCHEDULED {
                return Ok(());
            }
            let input = Input::validate(world, self, self.fate == Some(FaultKind::RoleCannotRead))?;
            lock(&self.state).records = input.len();
            let output = Output::new(world, self, &input)?;
            *work = Some((input, output));
            self.enter(JobStatus::Scheduled, now);
        }

        let (reach, ending) = match self.fate {
            Some(FaultKind::JobFailed) => (0.0, JobStatus::Failed),
            Some(FaultKind::JobExpired) => (0.0, JobStatus::Expired),
            Some(FaultKind::JobPartial) => (0.6, JobStatus::PartiallyCompleted),
            Some(FaultKind::JobStopped) => (0.5, JobStatus::Stopped),
            _ => (1.0, JobStatus::Completed),
        };
        if let Some((input, output)) =
            work.as_mut().filter(|_| share >= IN_PROGRESS && ending != JobStatus::Expired)
        {
            self.enter(JobStatus::InProgress, now);
            let due = (input.len() as f64 * reach * (share - IN_PROGRESS) / (1.0 - IN_PROGRESS))
                .round() as usize;
            for index in output.counts.processed()..due {
                if self.status() == JobStatus::Stopping || world.stopped.is_cancelled() {
                    return Ok(());
                }
                output.process(world, input.record(index)?)?;
                lock(&self.state).counts = output.counts;
            }
        }
        match ending {
            _ if share < 1.0 => Ok(()),
            JobStatus::Failed => {
                Err(io::Error::other("The job failed because of an internal error. Try it again."))
            }
            _ => self.finish(world, work.take(), ending),
        }
    }

    fn finish(
        &self,
        world: &World,
        work: Option<(Input, Output)>,
        status: JobStatus,
    ) -> io::Result<()> {
        if let Some((mut input, mut output)) =
            work.filter(|(_, output)| output.counts.processed() > 0)
        {
            if status == JobStatus::PartiallyCompleted {
                // Reports differ on whether unprocessed records get a line, so half of them do.
                for index in (output.counts.processed()..input.len()).step_by(2) {
                    output.expire(input.record(index)?)?;
                }
            }
            output.publish(world, self, input.len())?;
        }
        self.enter(status, world.clock.now());
        Ok(())
    }

    fn fail(&self, message: String, now: Timestamp) {
        lock(&self.state).message = Some(message);
        self.enter(JobStatus::Failed, now);
    }

    fn enter(&self, status: JobStatus, now: Timestamp) {
        let mut state = lock(&self.state);
        if state.status != status && (state.status != JobStatus::Stopping || status.is_terminal()) {
            (state.status, state.modified) = (status, now);
        }
    }

    pub fn stop(&self, now: Timestamp) -> Result<(), ApiError> {
        let mut state = lock(&self.state);
        match state.status {
            JobStatus::Stopping => {}
            status if status.is_terminal() => {
                return Err(ApiError::validation(format!(
                    "The job cannot be stopped because it is {status:?}."
                )));
            }
            _ => (state.status, state.modified) = (JobStatus::Stopping, now),
        }
        Ok(())
    }

    pub fn status(&self) -> JobStatus {
        lock(&self.state).status
    }

    pub fn count_create_call(&self) {
        lock(&self.state).create_calls += 1;
    }

    /// The job as Get and List show it.
    pub fn describe(&self) -> Value {
        let state = lock(&self.state);
        let mut job = self.spec.echo.clone();
        job["jobArn"] = self.arn.as_str().into();
        job["status"] = json!(state.status);
        job["submitTime"] = iso(self.submitted).into();
        job["lastModifiedTime"] = iso(state.modified).into();
        job["jobExpirationTime"] =
            iso(self.submitted + SignedDuration::from_hours(self.spec.timeout_hours)).into();
        if state.status.is_terminal() {
            job["endTime"] = iso(state.modified).into();
        }
        if let Some(message) = &state.message {
            job["message"] = message.as_str().into();
        }
        let has_started = state.status == JobStatus::InProgress || state.counts.processed() > 0;
        state.counts.write_into(&mut job, if has_started { state.records } else { 0 });
        job
    }

    pub fn entry(&self) -> JobEntry {
        let state = lock(&self.state);
        JobEntry {
            name: self.spec.name.clone(),
            arn: self.arn.clone(),
            token: self.spec.token.clone(),
            model: self.spec.model.clone(),
            records: state.records,
            status: state.status,
            create_calls: state.create_calls,
            fault: self.fate,
        }
    }
}

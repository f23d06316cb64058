//! Batch inference: the four job operations.

mod input;
mod job;
mod output;
mod spec;

use std::sync::{Arc, Mutex};

use axum::extract::{Path, Query, State};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use bytes::Bytes;
use jiff::Timestamp;
use serde::Deserialize;
use serde_json::{Value, json};

use self::job::Job;
use self::spec::Spec;
use crate::account;
use crate::caller::{Caller, denied};
use crate::dialect::parse_body;
use crate::error::{ApiError, hang_up};
use crate::faults::FaultKind;
use crate::ledger::{JobEntry, JobStatus};
use crate::models::Target;
use crate::world::{World, lock};

/// Every job, oldest first.
#[derive(Default)]
pub struct Jobs(Mutex<Vec<Arc<Job>>>);

impl Jobs {
    pub fn entries(&self) -> Vec<JobEntry> {
        self.all().iter().map(|job| job.entry()).collect()
    }

    fn all(&self) -> Vec<Arc<Job>> {
        lock(&self.0).clone()
    }

    fn find(&self, arn: &str) -> Result<Arc<Job>, ApiError> {
        if !arn.starts_with("arn:") {
            return Err(ApiError::validation("The provided ARN is invalid"));
        }
        let job = lock(&self.0).iter().find(|job| job.arn == arn).cloned();
        job.ok_or_else(|| {
            ApiError::not_found("The specified model invocation job could not be found.")
        })
    }
}

pub fn routes() -> Router<Arc<World>> {
    Router::new()
        .route("/model-invocation-job", post(create))
        .route("/model-invocation-job/{arn}", get(describe))
        .route("/model-invocation-job/{arn}/stop", post(stop))
        .route("/model-invocation-jobs", get(list))
}

async fn create(
    State(world): State<Arc<World>>,
    caller: Caller,
    body: Bytes,
) -> Result<Response, ApiError> {
    let spec = Spec::read(&parse_body(&body)?)?;
    match world.strike(&[FaultKind::AccessDenied, FaultKind::PassRoleDenied]) {
        Some(FaultKind::AccessDenied) => {
            return Err(denied("bedrock:CreateModelInvocationJob"));
        }
        Some(_) => return Err(denied("iam:PassRole")),
        None => {}
    }
    let target = Target::find(&spec.model)?;
    let model = target
        .invocable()
        .ok()
        .filter(|model| model.batch && !model.no_batch_in.contains(&caller.region.as_str()));
    let model = model.ok_or_else(|| {
        ApiError::validation("Batch inference is not supported for the requested model")
    })?;
    catch_up(&world).await;

    let mut jobs = lock(&world.jobs.0);
    let created = |job: &Job| Json(json!({ "jobArn": job.arn })).into_response();
    if let Some(job) = jobs.iter().find(|job| spec.token.is_some() && job.spec.token == spec.token)
    {
        job.count_create_call();
        return Ok(created(job));
    }
    if let Some(job) = jobs.iter().find(|job| job.spec.name == spec.name) {
        job.count_create_call();
        return Err(ApiError::new(
            400,
            "ConflictException",
            "The provided job name is currently in use.",
        ));
    }
    let unfinished =
        jobs.iter().filter(|job| job.model.id == model.id && !job.status().is_terminal()).count();
    if unfinished >= world.options.max_jobs || world.strikes(FaultKind::JobQuota) {
        let message = "You have reached the quota of in-progress and submitted batch inference jobs for this model.";
        return Err(ApiError::new(400, "ServiceQuotaExceededException", message));
    }
    let job = Job::submit(&world, &caller, spec, model);
    jobs.push(job.clone());
    Ok(if world.strikes(FaultKind::CreateLostReply) { hang_up() } else { created(&job) })
}

async fn describe(
    State(world): State<Arc<World>>,
    Path(arn): Path<String>,
) -> Result<Json<Value>, ApiError> {
    let job = world.jobs.find(&arn)?;
    job.catch_up_briefly(&world).await;
    Ok(Json(job.describe()))
}

async fn stop(
    State(world): State<Arc<World>>,
    Path(arn): Path<String>,
) -> Result<Json<Value>, ApiError> {
    let job = world.jobs.find(&arn)?;
    job.catch_up_briefly(&world).await;
    job.stop(world.clock.now())?;
    Ok(Json(json!({})))
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ListQuery {
    submit_time_after: Option<String>,
    submit_time_before: Option<String>,
    status_equals: Option<JobStatus>,
    name_contains: Option<String>,
    max_results: Option<usize>,
    next_token: Option<String>,
    sort_order: Option<String>,
}

async fn list(
    State(world): State<Arc<World>>,
    Query(query): Query<ListQuery>,
) -> Result<Json<Value>, ApiError> {
    let time = |member, text: &Option<String>| {
        text.as_deref()
            .map(str::parse::<Timestamp>)
            .transpose()
            .map_err(|_| ApiError::constraint(member, "be a timestamp"))
    };
    let after = time("submitTimeAfter", &query.submit_time_after)?;
    let before = time("submitTimeBefore", &query.submit_time_before)?;
    if let Some(part) = &query.name_contains {
        spec::JOB_NAME.check("nameContains", part)?;
    }
    catch_up(&world).await;
    let mut jobs = world.jobs.all();
    jobs.retain(|job| {
        after.is_none_or(|after| job.submitted > after)
            && before.is_none_or(|before| job.submitted < before)
            && query.status_equals.is_none_or(|status| job.status() == status)
            && query.name_contains.as_ref().is_none_or(|part| job.spec.name.contains(part))
    });
    if query.sort_order.as_deref() != Some("Ascending") {
        jobs.reverse();
    }
    let summaries = jobs.iter().map(|job| job.describe()).collect();
    account::page(
        "invocationJobSummaries",
        summaries,
        query.max_results,
        query.next_token.as_deref(),
    )
}

async fn catch_up(world: &Arc<World>) {
    futures::future::join_all(world.jobs.all().iter().map(|job| job.catch_up_briefly(world))).await;
}

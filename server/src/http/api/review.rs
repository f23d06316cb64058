use axum::extract::{Path, Query, State};
use axum::http::StatusCode;
use axum::{Extension, Json};
use katachi_api::{
    Actor, Checks, ChecksSaved, Claim, Claimed, Decide, Decision, DecisionId, Dismiss, Feedback,
    FieldDiff, LaneCount, OutputFilter, OutputId, OutputRow, Page, Paging, QueueFilter, Release,
    ReviewCard, RunId, SampleTarget, SignOff, Trends, VersionFeedback, Waiting,
};
use katachi_engine::Engine;
use utoipa_axum::routes;

use super::{Created, Reply, Routes};
use crate::http::Refusal;

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(count_queue))
        .routes(routes!(claim_next))
        .routes(routes!(release_claims))
        .routes(routes!(list_outputs))
        .routes(routes!(claim_output))
        .routes(routes!(diff_output))
        .routes(routes!(decide))
        .routes(routes!(undo_decision))
        .routes(routes!(get_sign_off))
        .routes(routes!(dismiss_check))
        .routes(routes!(get_checks, save_checks))
        .routes(routes!(get_sample_target, set_sample_target))
        .routes(routes!(count_feedback))
        .routes(routes!(list_feedback))
        .routes(routes!(get_waiting))
        .routes(routes!(get_trends))
}

/// Counts the outputs in each lane of the queue.
#[utoipa::path(
    get, path = "/queue", params(QueueFilter),
    responses((status = OK, body = Vec<LaneCount>))
)]
async fn count_queue(
    State(engine): State<Engine>,
    actor: Extension<Actor>,
    Query(filter): Query<QueueFilter>,
) -> Reply<Vec<LaneCount>> {
    Ok(Json(engine.lanes(&actor, &filter).await?))
}

/// Claims the next outputs in the queue, and renews earlier claims.
#[utoipa::path(post, path = "/queue/claim", responses((status = OK, body = Claimed)))]
async fn claim_next(
    State(engine): State<Engine>,
    actor: Extension<Actor>,
    Json(claim): Json<Claim>,
) -> Reply<Claimed> {
    Ok(Json(engine.claim(&actor, &claim).await?))
}

/// Gives outputs back to the queue, or skips them.
#[utoipa::path(post, path = "/queue/release", responses((status = NO_CONTENT)))]
async fn release_claims(
    State(engine): State<Engine>,
    actor: Extension<Actor>,
    Json(release): Json<Release>,
) -> Result<StatusCode, Refusal> {
    engine.release(&actor, &release).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Lists outputs, newest first.
#[utoipa::path(
    get, path = "/outputs", params(OutputFilter, Paging),
    responses((status = OK, body = Page<OutputRow>))
)]
async fn list_outputs(
    State(engine): State<Engine>,
    actor: Extension<Actor>,
    Query(filter): Query<OutputFilter>,
    Query(paging): Query<Paging>,
) -> Reply<Page<OutputRow>> {
    Ok(Json(engine.outputs(&actor, &filter, &paging).await?))
}

/// Opens any output for review, and claims it unless someone else has.
#[utoipa::path(
    post, path = "/outputs/{output}/claim", params(("output" = OutputId, Path)),
    responses((status = OK, body = ReviewCard))
)]
async fn claim_output(
    State(engine): State<Engine>,
    actor: Extension<Actor>,
    Path(output): Path<OutputId>,
) -> Reply<ReviewCard> {
    Ok(Json(engine.claim_output(&actor, output).await?))
}

/// How an output differs from its article's published one.
#[utoipa::path(
    get, path = "/outputs/{output}/diff", params(("output" = OutputId, Path)),
    responses((status = OK, body = Vec<FieldDiff>))
)]
async fn diff_output(
    State(engine): State<Engine>,
    actor: Extension<Actor>,
    Path(output): Path<OutputId>,
) -> Reply<Vec<FieldDiff>> {
    Ok(Json(engine.diff_to_published(&actor, output).await?))
}

/// Approves, edits, rejects or regenerates an output.
#[utoipa::path(
    post, path = "/outputs/{output}/decisions", params(("output" = OutputId, Path)),
    responses((status = CREATED, body = Decision))
)]
async fn decide(
    State(engine): State<Engine>,
    actor: Extension<Actor>,
    Path(output): Path<OutputId>,
    Json(decide): Json<Decide>,
) -> Created<Decision> {
    Ok((StatusCode::CREATED, Json(engine.decide(&actor, output, &decide).await?)))
}

/// Takes back the latest decision on an article.
#[utoipa::path(
    post, path = "/decisions/{decision}/undo", params(("decision" = DecisionId, Path)),
    responses((status = OK, body = Decision))
)]
async fn undo_decision(
    State(engine): State<Engine>,
    actor: Extension<Actor>,
    Path(decision): Path<DecisionId>,
) -> Reply<Decision> {
    Ok(Json(engine.undo_decision(&actor, decision).await?))
}

/// A run's sample, its bound on the defect rate, and its flags.
#[utoipa::path(
    get, path = "/runs/{run}/sign-off", params(("run" = RunId, Path)),
    responses((status = OK, body = SignOff))
)]
async fn get_sign_off(
    State(engine): State<Engine>,
    actor: Extension<Actor>,
    Path(run): Path<RunId>,
) -> Reply<SignOff> {
    Ok(Json(engine.sign_off(&actor, run).await?))
}

/// Dismisses one check's flags on a run, or brings them back.
#[utoipa::path(
    post, path = "/runs/{run}/dismiss", params(("run" = RunId, Path)),
    responses((status = OK, body = SignOff))
)]
async fn dismiss_check(
    State(engine): State<Engine>,
    actor: Extension<Actor>,
    Path(run): Path<RunId>,
    Json(dismiss): Json<Dismiss>,
) -> Reply<SignOff> {
    Ok(Json(engine.dismiss(&actor, run, &dismiss).await?))
}

/// A task's checks.
#[utoipa::path(get, path = "/tasks/{task}/checks", responses((status = OK, body = Checks)))]
async fn get_checks(
    State(engine): State<Engine>,
    actor: Extension<Actor>,
    Path(task): Path<String>,
) -> Reply<Checks> {
    Ok(Json(engine.checks(&actor, &task).await?))
}

/// Changes a task's checks, and judges its stored outputs again.
#[utoipa::path(put, path = "/tasks/{task}/checks", responses((status = OK, body = ChecksSaved)))]
async fn save_checks(
    State(engine): State<Engine>,
    actor: Extension<Actor>,
    Path(task): Path<String>,
    Json(checks): Json<Checks>,
) -> Reply<ChecksSaved> {
    Ok(Json(engine.save_checks(&actor, &task, &checks).await?))
}

/// The defect rate that a task's samples are sized for.
#[utoipa::path(get, path = "/tasks/{task}/sample", responses((status = OK, body = SampleTarget)))]
async fn get_sample_target(
    State(engine): State<Engine>,
    actor: Extension<Actor>,
    Path(task): Path<String>,
) -> Reply<SampleTarget> {
    Ok(Json(engine.sample_target(&actor, &task).await?))
}

/// Sets the defect rate that a task's next samples are sized for.
#[utoipa::path(put, path = "/tasks/{task}/sample", responses((status = OK, body = SampleTarget)))]
async fn set_sample_target(
    State(engine): State<Engine>,
    actor: Extension<Actor>,
    Path(task): Path<String>,
    Json(sample): Json<SampleTarget>,
) -> Reply<SampleTarget> {
    Ok(Json(engine.set_sample_target(&actor, &task, sample.target).await?))
}

/// Counts approvals, corrections and rejections for each version.
#[utoipa::path(
    get, path = "/tasks/{task}/feedback",
    responses((status = OK, body = Vec<VersionFeedback>))
)]
async fn count_feedback(
    State(engine): State<Engine>,
    actor: Extension<Actor>,
    Path(task): Path<String>,
) -> Reply<Vec<VersionFeedback>> {
    Ok(Json(engine.feedback_by_version(&actor, &task).await?))
}

/// Lists one version's corrections and rejections, newest first.
#[utoipa::path(
    get, path = "/tasks/{task}/versions/{number}/feedback", params(("task" = String, Path), ("number" = u32, Path), Paging),
    responses((status = OK, body = Page<Feedback>))
)]
async fn list_feedback(
    State(engine): State<Engine>,
    actor: Extension<Actor>,
    Path((task, number)): Path<(String, u32)>,
    Query(paging): Query<Paging>,
) -> Reply<Page<Feedback>> {
    Ok(Json(engine.feedback(&actor, &task, number, &paging).await?))
}

/// What waits for you: the queue, and runs to sign off.
#[utoipa::path(get, path = "/overview/waiting", responses((status = OK, body = Waiting)))]
async fn get_waiting(State(engine): State<Engine>, actor: Extension<Actor>) -> Reply<Waiting> {
    Ok(Json(engine.waiting(&actor).await?))
}

/// The quality of the latest runs, and spend by day.
#[utoipa::path(get, path = "/overview/trends", responses((status = OK, body = Trends)))]
async fn get_trends(State(engine): State<Engine>, actor: Extension<Actor>) -> Reply<Trends> {
    Ok(Json(engine.trends(&actor).await?))
}

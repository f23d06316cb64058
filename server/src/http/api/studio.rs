use axum::extract::{Path, Query, State};
use axum::http::StatusCode;
use axum::response::Response;
use axum::response::sse::Event;
use axum::{Extension, Json};
use katachi_api::{
    Actor, AskPreview, Budget, DraftRow, DraftStep, DraftView, FileDiff, Preview, SaveDraft, Saved,
    SetBudget, StartTask, Timestamp, TryOut, TryOutEvent,
};
use katachi_engine::Engine;
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::{Created, Reply, Routes, event_stream};
use crate::http::Refusal;
use crate::http::guard::Pass;

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_drafts, start_task))
        .routes(routes!(save_draft))
        .routes(routes!(submit_draft))
        .routes(routes!(merge_draft))
        .routes(routes!(discard_draft))
        .routes(routes!(get_draft))
        .routes(routes!(diff_draft))
        .routes(routes!(accept_draft))
        .routes(routes!(return_draft))
        .routes(routes!(diff_versions))
        .routes(routes!(restore_version))
        .routes(routes!(preview))
        .routes(routes!(try_out))
        .routes(routes!(get_budget, set_budget))
}

/// Your drafts, and the submitted ones that you may accept.
#[utoipa::path(get, path = "/drafts", responses((status = OK, body = Vec<DraftRow>)))]
async fn list_drafts(
    State(engine): State<Engine>,
    actor: Extension<Actor>,
) -> Reply<Vec<DraftRow>> {
    Ok(Json(engine.drafts(&actor).await?))
}

/// Begins a new task as your draft of a starter.
#[utoipa::path(post, path = "/drafts", responses((status = CREATED, body = DraftRow)))]
async fn start_task(
    State(engine): State<Engine>,
    actor: Extension<Actor>,
    Json(start): Json<StartTask>,
) -> Created<DraftRow> {
    Ok((StatusCode::CREATED, Json(engine.start_task(&actor, &start).await?)))
}

/// Stores your draft. The answer is null if it equals the latest version.
#[utoipa::path(put, path = "/tasks/{task}/draft", responses((status = OK, body = Option<DraftRow>)))]
async fn save_draft(
    State(engine): State<Engine>,
    actor: Extension<Actor>,
    Path(task): Path<String>,
    Json(save): Json<SaveDraft>,
) -> Reply<Option<DraftRow>> {
    Ok(Json(engine.save_draft(&actor, &task, &save).await?))
}

/// Offers your draft to the prompt engineers.
#[utoipa::path(post, path = "/tasks/{task}/draft/submit", responses((status = OK, body = DraftRow)))]
async fn submit_draft(
    State(engine): State<Engine>,
    actor: Extension<Actor>,
    Path(task): Path<String>,
    Json(step): Json<DraftStep>,
) -> Reply<DraftRow> {
    Ok(Json(engine.submit_draft(&actor, &task, &step).await?))
}

/// Brings the latest version's changes into your draft.
#[utoipa::path(
    post, path = "/tasks/{task}/draft/merge", responses((status = OK, body = Option<DraftRow>))
)]
async fn merge_draft(
    State(engine): State<Engine>,
    actor: Extension<Actor>,
    Path(task): Path<String>,
    Json(step): Json<DraftStep>,
) -> Reply<Option<DraftRow>> {
    Ok(Json(engine.merge_draft(&actor, &task, &step).await?))
}

/// Deletes your draft, and answers with what it held.
#[utoipa::path(
    post, path = "/tasks/{task}/draft/discard", responses((status = OK, body = DraftView))
)]
async fn discard_draft(
    State(engine): State<Engine>,
    actor: Extension<Actor>,
    Path(task): Path<String>,
    Json(step): Json<DraftStep>,
) -> Reply<DraftView> {
    Ok(Json(engine.discard_draft(&actor, &task, &step).await?))
}

/// Your draft or a submitted one, with its files.
#[utoipa::path(
    get, path = "/tasks/{task}/drafts/{author}", responses((status = OK, body = DraftView))
)]
async fn get_draft(
    State(engine): State<Engine>,
    actor: Extension<Actor>,
    Path((task, author)): Path<(String, String)>,
) -> Reply<DraftView> {
    Ok(Json(engine.draft(&actor, &task, &author).await?))
}

/// What a draft changes in the version that it started from.
#[utoipa::path(
    get, path = "/tasks/{task}/drafts/{author}/diff", responses((status = OK, body = Vec<FileDiff>))
)]
async fn diff_draft(
    State(engine): State<Engine>,
    actor: Extension<Actor>,
    Path((task, author)): Path<(String, String)>,
) -> Reply<Vec<FileDiff>> {
    Ok(Json(engine.diff_draft(&actor, &task, &author).await?))
}

/// Saves your draft or a submitted one as the next version.
#[utoipa::path(
    post, path = "/tasks/{task}/drafts/{author}/accept", responses((status = OK, body = Saved))
)]
async fn accept_draft(
    State(engine): State<Engine>,
    actor: Extension<Actor>,
    Path((task, author)): Path<(String, String)>,
    Json(step): Json<DraftStep>,
) -> Reply<Saved> {
    Ok(Json(engine.accept_draft(&actor, &task, &author, &step).await?))
}

/// Gives a submitted draft back to its author.
#[utoipa::path(
    post, path = "/tasks/{task}/drafts/{author}/return", responses((status = OK, body = DraftRow))
)]
async fn return_draft(
    State(engine): State<Engine>,
    actor: Extension<Actor>,
    Path((task, author)): Path<(String, String)>,
    Json(step): Json<DraftStep>,
) -> Reply<DraftRow> {
    Ok(Json(engine.return_draft(&actor, &task, &author, &step).await?))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Since {
    /// The version to compare with. By default, the one before.
    from: Option<u32>,
}

/// How a version differs from any other.
#[utoipa::path(
    get, path = "/tasks/{task}/versions/{number}/diff",
    params(("task" = String, Path), ("number" = u32, Path), Since),
    responses((status = OK, body = Vec<FileDiff>))
)]
async fn diff_versions(
    State(engine): State<Engine>,
    actor: Extension<Actor>,
    Path((task, number)): Path<(String, u32)>,
    Query(since): Query<Since>,
) -> Reply<Vec<FileDiff>> {
    let from = since.from.unwrap_or(number.saturating_sub(1));
    Ok(Json(engine.diff_versions(&actor, &task, from, number).await?))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Restore {
    /// The `changed_at` of the draft that this replaces, if you have one.
    seen: Option<Timestamp>,
}

/// Makes a version's files your draft.
#[utoipa::path(
    post, path = "/tasks/{task}/versions/{number}/restore",
    responses((status = OK, body = Option<DraftRow>))
)]
async fn restore_version(
    State(engine): State<Engine>,
    actor: Extension<Actor>,
    Path((task, number)): Path<(String, u32)>,
    Json(restore): Json<Restore>,
) -> Reply<Option<DraftRow>> {
    Ok(Json(engine.restore_version(&actor, &task, number, restore.seen).await?))
}

/// Renders unsaved files for one article, with the exact requests. It spends nothing.
#[utoipa::path(post, path = "/preview", responses((status = OK, body = Preview)))]
async fn preview(
    State(engine): State<Engine>,
    actor: Extension<Actor>,
    Json(ask): Json<AskPreview>,
) -> Reply<Preview> {
    Ok(Json(engine.preview(&actor, &ask).await?))
}

/// Sends unsaved files to the model for a few articles, against your daily budget.
#[utoipa::path(
    post, path = "/try-outs",
    responses((
        status = OK, body = TryOutEvent, content_type = "text/event-stream",
        description = "Server-sent events, each a `TryOutEvent`, until every article has a verdict."
    ))
)]
async fn try_out(
    State(engine): State<Engine>,
    Extension(pass): Extension<Pass>,
    Json(ask): Json<TryOut>,
) -> Result<Response, Refusal> {
    let events = engine.try_out(&pass.actor, &ask).await?;
    Ok(event_stream(pass, Event::default(), events))
}

/// Your daily budget, and how much of it you have used.
#[utoipa::path(get, path = "/budget", responses((status = OK, body = Budget)))]
async fn get_budget(State(engine): State<Engine>, actor: Extension<Actor>) -> Reply<Budget> {
    Ok(Json(engine.budget(&actor).await?))
}

/// Sets the daily budget that each person has.
#[utoipa::path(put, path = "/budget", responses((status = OK, body = Budget)))]
async fn set_budget(
    State(engine): State<Engine>,
    actor: Extension<Actor>,
    Json(set): Json<SetBudget>,
) -> Reply<Budget> {
    Ok(Json(engine.set_budget(&actor, &set).await?))
}

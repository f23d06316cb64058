use axum::extract::{Path, Query, State};
use axum::http::StatusCode;
use axum::response::Response;
use axum::response::sse::Event;
use axum::{Extension, Json};
use futures::StreamExt;
use katachi_api::{
    Actor, AttemptView, ItemFilter, ItemId, ItemRow, Launch, Page, Paging, Published, Reverted,
    RunId, RunRow, RunView, Steer,
};
use katachi_engine::Engine;
use utoipa_axum::routes;

use super::{Created, Progress, Reply, Routes, event_stream};
use crate::http::Refusal;
use crate::http::guard::Pass;

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_runs, launch_run))
        .routes(routes!(get_run))
        .routes(routes!(follow_run))
        .routes(routes!(steer_run))
        .routes(routes!(publish_run))
        .routes(routes!(unpublish_run))
        .routes(routes!(list_items))
        .routes(routes!(list_attempts))
}

/// Lists the runs, newest first.
#[utoipa::path(get, path = "/runs", params(Paging), responses((status = OK, body = Page<RunRow>)))]
async fn list_runs(
    State(engine): State<Engine>,
    actor: Extension<Actor>,
    Query(paging): Query<Paging>,
) -> Reply<Page<RunRow>> {
    Ok(Json(engine.runs(&actor, &paging).await?))
}

/// Launches a run, which spends money.
#[utoipa::path(post, path = "/runs", responses((status = CREATED, body = RunRow)))]
async fn launch_run(
    State(engine): State<Engine>,
    actor: Extension<Actor>,
    Json(launch): Json<Launch>,
) -> Created<RunRow> {
    Ok((StatusCode::CREATED, Json(engine.launch(&actor, &launch).await?)))
}

/// A run's progress, jobs and failures.
#[utoipa::path(
    get, path = "/runs/{run}", params(("run" = RunId, Path)),
    responses((status = OK, body = RunView))
)]
async fn get_run(
    State(engine): State<Engine>,
    actor: Extension<Actor>,
    Path(run): Path<RunId>,
) -> Reply<RunView> {
    Ok(Json(engine.run(&actor, run).await?))
}

/// Follows a run as server-sent events.
///
/// One event comes at once and another on each change. The stream closes after the run has ended.
#[utoipa::path(
    get, path = "/runs/{run}/events", params(("run" = RunId, Path)),
    responses((
        status = OK, content_type = "text/event-stream",
        description = "Events named `run`, whose data is a whole `RunView`."
    ))
)]
async fn follow_run(
    State(engine): State<Engine>,
    State(progress): State<Progress>,
    Extension(pass): Extension<Pass>,
    Path(run): Path<RunId>,
) -> Result<Response, Refusal> {
    let views = progress.follow(engine, &pass.actor, run).await?;
    Ok(event_stream(pass, Event::default().event("run"), views.map(Ok)))
}

/// Pauses, resumes or cancels a run, retries its failures, or sets its cap.
#[utoipa::path(
    post, path = "/runs/{run}/steer", params(("run" = RunId, Path)),
    responses((status = OK, body = RunRow))
)]
async fn steer_run(
    State(engine): State<Engine>,
    actor: Extension<Actor>,
    Path(run): Path<RunId>,
    Json(steer): Json<Steer>,
) -> Reply<RunRow> {
    Ok(Json(engine.steer(&actor, run, &steer).await?))
}

/// Publishes a run's unflagged outputs.
#[utoipa::path(
    post, path = "/runs/{run}/publish", params(("run" = RunId, Path)),
    responses((status = OK, body = Published))
)]
async fn publish_run(
    State(engine): State<Engine>,
    actor: Extension<Actor>,
    Path(run): Path<RunId>,
) -> Reply<Published> {
    Ok(Json(engine.publish(&actor, run).await?))
}

/// Puts back what was published before this run.
#[utoipa::path(
    post, path = "/runs/{run}/unpublish", params(("run" = RunId, Path)),
    responses((status = OK, body = Reverted))
)]
async fn unpublish_run(
    State(engine): State<Engine>,
    actor: Extension<Actor>,
    Path(run): Path<RunId>,
) -> Reply<Reverted> {
    Ok(Json(engine.unpublish(&actor, run).await?))
}

/// Lists a run's items.
#[utoipa::path(
    get, path = "/runs/{run}/items", params(("run" = RunId, Path), ItemFilter, Paging),
    responses((status = OK, body = Page<ItemRow>))
)]
async fn list_items(
    State(engine): State<Engine>,
    actor: Extension<Actor>,
    Path(run): Path<RunId>,
    Query(filter): Query<ItemFilter>,
    Query(paging): Query<Paging>,
) -> Reply<Page<ItemRow>> {
    Ok(Json(engine.items(&actor, run, &filter, &paging).await?))
}

/// An item's attempts, with their raw replies.
#[utoipa::path(
    get, path = "/items/{item}/attempts", params(("item" = ItemId, Path)),
    responses((status = OK, body = Vec<AttemptView>))
)]
async fn list_attempts(
    State(engine): State<Engine>,
    actor: Extension<Actor>,
    Path(item): Path<ItemId>,
) -> Reply<Vec<AttemptView>> {
    Ok(Json(engine.attempts(&actor, item).await?))
}

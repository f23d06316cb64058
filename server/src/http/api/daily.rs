use axum::extract::{Path, Query, State};
use axum::{Extension, Json};
use katachi_api::{Actor, Automation, ChangeAutomation, Feed, Paging};
use katachi_engine::Engine;
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::routes;

use super::{Reply, Routes};

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(get_automation, change_automation)).routes(routes!(list_changes))
}

/// A task's switches, and where its automatic runs stand.
#[utoipa::path(get, path = "/tasks/{task}/automation", responses((status = OK, body = Automation)))]
async fn get_automation(
    State(engine): State<Engine>,
    actor: Extension<Actor>,
    Path(task): Path<String>,
) -> Reply<Automation> {
    Ok(Json(engine.automation(&actor, &task).await?))
}

/// Switches automatic runs or publishing on or off, or sets the live version or the daily cap.
#[utoipa::path(patch, path = "/tasks/{task}/automation", responses((status = OK, body = Automation)))]
async fn change_automation(
    State(engine): State<Engine>,
    actor: Extension<Actor>,
    Path(task): Path<String>,
    Json(change): Json<ChangeAutomation>,
) -> Reply<Automation> {
    Ok(Json(engine.change_automation(&actor, &task, &change).await?))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Position {
    /// The `cursor` of the last reply. Without it, the feed is read from its start.
    cursor: Option<String>,
    /// How many changes to return: 50 by default, and at most 500.
    limit: Option<u32>,
}

/// What has changed in the published outputs.
///
/// Store each change's `output` under its `id`, or delete the id if the output is null.
#[utoipa::path(
    get, path = "/tasks/{task}/changes", params(("task" = String, Path), Position),
    responses((status = OK, body = Feed))
)]
async fn list_changes(
    State(engine): State<Engine>,
    actor: Extension<Actor>,
    Path(task): Path<String>,
    Query(Position { cursor, limit }): Query<Position>,
) -> Reply<Feed> {
    Ok(Json(engine.changes(&actor, &task, &Paging { cursor, limit }).await?))
}

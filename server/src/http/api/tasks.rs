use axum::body::Body;
use axum::extract::{Path, Query, State};
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use axum::{Extension, Json};
use katachi_api::{
    Actor, Error, Export, ExportFormat, Page, Paging, Plan, RunRef, SaveVersion, Saved, Selection,
    VersionRow, VersionView,
};
use katachi_engine::Engine;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::routes;

use super::{Reply, Routes};
use crate::http::Refusal;
use crate::http::guard::Pass;

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_tasks))
        .routes(routes!(get_task))
        .routes(routes!(list_versions, save_version))
        .routes(routes!(get_version))
        .routes(routes!(plan_run))
        .routes(routes!(export_outputs))
}

/// The latest version of each task.
#[utoipa::path(get, path = "/tasks", responses((status = OK, body = Vec<VersionRow>)))]
async fn list_tasks(
    State(engine): State<Engine>,
    actor: Extension<Actor>,
) -> Reply<Vec<VersionRow>> {
    Ok(Json(engine.tasks(&actor).await?))
}

/// A task's latest version, with its files.
#[utoipa::path(get, path = "/tasks/{task}", responses((status = OK, body = VersionView)))]
async fn get_task(
    State(engine): State<Engine>,
    actor: Extension<Actor>,
    Path(task): Path<String>,
) -> Reply<VersionView> {
    Ok(Json(engine.version(&actor, &task, None).await?))
}

/// A task's versions, newest first.
#[utoipa::path(
    get, path = "/tasks/{task}/versions", params(("task" = String, Path), Paging),
    responses((status = OK, body = Page<VersionRow>))
)]
async fn list_versions(
    State(engine): State<Engine>,
    actor: Extension<Actor>,
    Path(task): Path<String>,
    Query(paging): Query<Paging>,
) -> Reply<Page<VersionRow>> {
    Ok(Json(engine.versions(&actor, &task, &paging).await?))
}

/// Saves the next version of a task, or the first of a new one.
#[utoipa::path(post, path = "/tasks/{task}/versions", responses((status = OK, body = Saved)))]
async fn save_version(
    State(engine): State<Engine>,
    actor: Extension<Actor>,
    Path(task): Path<String>,
    Json(save): Json<SaveVersion>,
) -> Reply<Saved> {
    Ok(Json(engine.save_version(&actor, &task, &save).await?))
}

/// One version, with its files.
#[utoipa::path(
    get, path = "/tasks/{task}/versions/{number}", responses((status = OK, body = VersionView))
)]
async fn get_version(
    State(engine): State<Engine>,
    actor: Extension<Actor>,
    Path((task, number)): Path<(String, u32)>,
) -> Reply<VersionView> {
    Ok(Json(engine.version(&actor, &task, Some(number)).await?))
}

/// Prices every route for a selection, and spends nothing.
#[utoipa::path(post, path = "/tasks/{task}/plan", responses((status = OK, body = Plan)))]
async fn plan_run(
    State(engine): State<Engine>,
    actor: Extension<Actor>,
    Path(task): Path<String>,
    Json(selection): Json<Selection>,
) -> Reply<Plan> {
    Ok(Json(engine.plan(&actor, &task, &selection).await?))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Download {
    /// A run's number or `latest`, for every item of that run.
    #[param(pattern = "^([0-9]+|latest)$")]
    run: Option<String>,
    /// By default `jsonl`.
    #[param(inline)]
    format: Option<ExportFormat>,
    /// Adds the articles.
    articles: Option<bool>,
}

/// Downloads the published outputs, or a run's items.
#[utoipa::path(
    get, path = "/tasks/{task}/export", params(("task" = String, Path), Download),
    responses((
        status = OK, description = "One `ExportLine` on each line or row.",
        content(
            (String = "application/x-ndjson"),
            (String = "text/csv"),
            (String = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"),
        )
    ))
)]
async fn export_outputs(
    State(engine): State<Engine>,
    Extension(pass): Extension<Pass>,
    Path(task): Path<String>,
    Query(download): Query<Download>,
) -> Result<Response, Refusal> {
    let run = download.run.map(|run| run.parse()).transpose();
    let run = run.map_err(|reason| Error::invalid("run", reason))?;
    let format = download.format.unwrap_or(ExportFormat::Jsonl);
    let export = Export { run, format, articles: download.articles.unwrap_or_default() };
    let file = engine.export(&pass.actor, &task, export).await?;
    let which = match run {
        None => "published".into(),
        Some(RunRef::Latest) => "latest-run".into(),
        Some(RunRef::Id(run)) => format!("run-{run}"),
    };
    let task = utf8_percent_encode(&task, NON_ALPHANUMERIC);
    let headers = [
        (CONTENT_TYPE, format.media_type().into()),
        (CONTENT_DISPOSITION, format!("attachment; filename*=UTF-8''{task}-{which}.{format}")),
    ];
    Ok((headers, Body::from_stream(pass.watch(file))).into_response())
}

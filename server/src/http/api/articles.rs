use std::io;

use axum::body::Body;
use axum::extract::{Path, Query, State};
use axum::routing::get;
use axum::{Extension, Json};
use futures::{StreamExt, TryStreamExt};
use katachi_api::{
    Actor, ArticleFilter, ArticleRow, ArticleView, Error, ImportReport, Overview, Page, Paging,
};
use katachi_engine::Engine;
use serde::Deserialize;
use tokio_util::io::{StreamReader, SyncIoBridge};
use tracing::Instrument;
use utoipa::IntoParams;
use utoipa_axum::routes;

use super::{Reply, Routes};
use crate::http::guard::Pass;
use crate::http::limits::{MAX_IMPORT_BYTES, chunks};

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(get_overview))
        .routes(routes!(list_articles))
        .routes(routes!(get_article))
        .routes(routes!(import_articles))
        // That path would otherwise hide an article whose id is `import`.
        .route(
            "/articles/import",
            get(|engine, actor| get_article(engine, actor, Path("import".into()))),
        )
}

/// Where the archive stands for each task, with the latest runs and the cost.
#[utoipa::path(get, path = "/overview", responses((status = OK, body = Overview)))]
async fn get_overview(State(engine): State<Engine>, actor: Extension<Actor>) -> Reply<Overview> {
    Ok(Json(engine.overview(&actor).await?))
}

/// Lists or searches the articles, newest first.
#[utoipa::path(
    get, path = "/articles", params(ArticleFilter, Paging),
    responses((status = OK, body = Page<ArticleRow>))
)]
async fn list_articles(
    State(engine): State<Engine>,
    actor: Extension<Actor>,
    Query(filter): Query<ArticleFilter>,
    Query(paging): Query<Paging>,
) -> Reply<Page<ArticleRow>> {
    Ok(Json(engine.articles(&actor, &filter, &paging).await?))
}

/// One article with all its outputs.
#[utoipa::path(
    get, path = "/articles/{id}",
    params(("id" = String, Path, description = "Percent-encoded, slashes included.")),
    responses((status = OK, body = ArticleView))
)]
async fn get_article(
    State(engine): State<Engine>,
    actor: Extension<Actor>,
    Path(id): Path<String>,
) -> Reply<ArticleView> {
    Ok(Json(engine.article(&actor, &id).await?))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Upload {
    /// The file's name, for the report and the audit log.
    name: Option<String>,
}

/// Adds or updates articles from a file.
///
/// The file is the whole body, and is read as it arrives. Sending it again changes nothing.
#[utoipa::path(
    post, path = "/articles/import", params(Upload),
    request_body(content = String, content_type = "application/octet-stream"),
    responses((status = OK, body = ImportReport))
)]
async fn import_articles(
    State(engine): State<Engine>,
    Extension(pass): Extension<Pass>,
    Query(upload): Query<Upload>,
    body: Body,
) -> Reply<ImportReport> {
    let actor = pass.actor.clone();
    let name = upload.name.unwrap_or_else(|| "upload.jsonl".into());
    let file = pass.watch(chunks(body, MAX_IMPORT_BYTES)?).map_err(io::Error::other).boxed();
    let file = SyncIoBridge::new(StreamReader::new(file));
    // In a task of its own, so that what was imported is audited even if the client hangs up.
    let import = async move { engine.import(&actor, name, file).await };
    Ok(Json(tokio::spawn(import.in_current_span()).await.map_err(|_| Error::Internal)??))
}

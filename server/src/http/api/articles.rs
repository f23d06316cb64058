use axum::extract::{Path, Query, State};
use axum::routing::{delete, get, put};
use axum::{Extension, Json};
use katachi_api::{
    Actor, Article, ArticleFilter, ArticleRow, ArticleView, Overview, Page, Paging, Upserted,
    Withdrawn,
};
use katachi_engine::Engine;
use serde_json::{Map, Value};
use utoipa_axum::routes;

use super::{Reply, Routes};

pub(super) fn routes() -> Routes {
    let import = || Path("import".into());
    Routes::new()
        .routes(routes!(get_overview))
        .routes(routes!(list_articles))
        .routes(routes!(get_article, upsert_article, withdraw_article))
        // The path for importing would otherwise hide an article whose id is `import`.
        .route("/articles/import", get(move |engine, actor| get_article(engine, actor, import())))
        .route(
            "/articles/import",
            put(move |engine, actor, body| upsert_article(engine, actor, import(), body)),
        )
        .route(
            "/articles/import",
            delete(move |engine, actor| withdraw_article(engine, actor, import())),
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

/// Adds or replaces one article, or brings a withdrawn one back.
///
/// The body is the whole article, and may leave out its `id`.
#[utoipa::path(
    put, path = "/articles/{id}", request_body = Article, responses((status = OK, body = Upserted))
)]
async fn upsert_article(
    State(engine): State<Engine>,
    actor: Extension<Actor>,
    Path(id): Path<String>,
    Json(fields): Json<Map<String, Value>>,
) -> Reply<Upserted> {
    Ok(Json(engine.upsert_article(&actor, &id, fields).await?))
}

/// Withdraws an article. Nothing is deleted.
#[utoipa::path(delete, path = "/articles/{id}", responses((status = OK, body = Withdrawn)))]
async fn withdraw_article(
    State(engine): State<Engine>,
    actor: Extension<Actor>,
    Path(id): Path<String>,
) -> Reply<Withdrawn> {
    Ok(Json(engine.withdraw(&actor, &[id]).await?))
}

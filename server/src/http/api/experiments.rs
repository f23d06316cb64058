use axum::extract::{Path, Query, State};
use axum::http::StatusCode;
use axum::{Extension, Json};
use katachi_api::{
    Actor, ArticleSet, BlindPair, Compare, ExperimentId, ExperimentPlan, ExperimentRow,
    ExperimentView, Page, Paging, Vote,
};
use katachi_engine::Engine;
use utoipa_axum::routes;

use super::{Created, Reply, Routes};
use crate::http::Refusal;

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_experiments, launch_experiment))
        .routes(routes!(plan_experiment))
        .routes(routes!(get_experiment))
        .routes(routes!(stop_experiment))
        .routes(routes!(get_blind_pair))
        .routes(routes!(vote))
        .routes(routes!(get_latest_verdict))
        .routes(routes!(list_article_sets))
}

/// Lists the experiments, newest first.
#[utoipa::path(get, path = "/experiments", params(Paging), responses((status = OK, body = Page<ExperimentRow>)))]
async fn list_experiments(
    State(engine): State<Engine>,
    actor: Extension<Actor>,
    Query(paging): Query<Paging>,
) -> Reply<Page<ExperimentRow>> {
    Ok(Json(engine.experiments(&actor, &paging).await?))
}

/// Prices an experiment, and spends nothing.
#[utoipa::path(post, path = "/experiment-plans", responses((status = OK, body = ExperimentPlan)))]
async fn plan_experiment(
    State(engine): State<Engine>,
    actor: Extension<Actor>,
    Json(compare): Json<Compare>,
) -> Reply<ExperimentPlan> {
    Ok(Json(engine.plan_experiment(&actor, &compare).await?))
}

/// Launches an experiment. Its cap is reserved from your daily budget.
#[utoipa::path(post, path = "/experiments", responses((status = CREATED, body = ExperimentRow)))]
async fn launch_experiment(
    State(engine): State<Engine>,
    actor: Extension<Actor>,
    Json(compare): Json<Compare>,
) -> Created<ExperimentRow> {
    Ok((StatusCode::CREATED, Json(engine.launch_experiment(&actor, &compare).await?)))
}

/// An experiment's runs and, once they have ended, its figures and verdict.
#[utoipa::path(
    get, path = "/experiments/{experiment}", params(("experiment" = ExperimentId, Path)),
    responses((status = OK, body = ExperimentView))
)]
async fn get_experiment(
    State(engine): State<Engine>,
    actor: Extension<Actor>,
    Path(experiment): Path<ExperimentId>,
) -> Reply<ExperimentView> {
    Ok(Json(engine.experiment(&actor, experiment).await?))
}

/// Cancels an experiment's runs. It is then judged on the articles that all three had finished.
#[utoipa::path(
    post, path = "/experiments/{experiment}/stop", params(("experiment" = ExperimentId, Path)),
    responses((status = OK, body = ExperimentRow))
)]
async fn stop_experiment(
    State(engine): State<Engine>,
    actor: Extension<Actor>,
    Path(experiment): Path<ExperimentId>,
) -> Reply<ExperimentRow> {
    Ok(Json(engine.stop_experiment(&actor, experiment).await?))
}

/// Two unlabelled outputs to choose between, or null when every pair has a vote.
#[utoipa::path(
    get, path = "/experiments/{experiment}/pair", params(("experiment" = ExperimentId, Path)),
    responses((status = OK, body = Option<BlindPair>))
)]
async fn get_blind_pair(
    State(engine): State<Engine>,
    actor: Extension<Actor>,
    Path(experiment): Path<ExperimentId>,
) -> Reply<Option<BlindPair>> {
    Ok(Json(engine.blind_pair(&actor, experiment).await?))
}

/// Votes on a pair.
#[utoipa::path(
    post, path = "/experiments/{experiment}/votes", params(("experiment" = ExperimentId, Path)),
    responses((status = NO_CONTENT))
)]
async fn vote(
    State(engine): State<Engine>,
    actor: Extension<Actor>,
    Path(experiment): Path<ExperimentId>,
    Json(vote): Json<Vote>,
) -> Result<StatusCode, Refusal> {
    engine.vote(&actor, experiment, &vote).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// The latest experiment to have ended with this version as its candidate, or null.
#[utoipa::path(
    get, path = "/tasks/{task}/versions/{number}/verdict",
    params(("task" = String, Path), ("number" = u32, Path)),
    responses((status = OK, body = Option<ExperimentRow>))
)]
async fn get_latest_verdict(
    State(engine): State<Engine>,
    actor: Extension<Actor>,
    Path((task, number)): Path<(String, u32)>,
) -> Reply<Option<ExperimentRow>> {
    Ok(Json(engine.latest_verdict(&actor, &task, number).await?))
}

/// Lists the saved article sets.
#[utoipa::path(get, path = "/article-sets", responses((status = OK, body = Vec<ArticleSet>)))]
async fn list_article_sets(
    State(engine): State<Engine>,
    actor: Extension<Actor>,
) -> Reply<Vec<ArticleSet>> {
    Ok(Json(engine.article_sets(&actor).await?))
}

use axum::extract::State;
use axum::{Extension, Json};
use katachi_api::{Actor, Connection, Diagnosis, InferenceProfile, Model};
use katachi_engine::Engine;
use utoipa_axum::routes;

use super::{Reply, Routes};

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_models, save_model))
        .routes(routes!(list_profiles))
        .routes(routes!(get_connection))
        .routes(routes!(run_doctor))
}

/// The models, with their capabilities and prices.
#[utoipa::path(get, path = "/models", responses((status = OK, body = Vec<Model>)))]
async fn list_models(State(engine): State<Engine>, actor: Extension<Actor>) -> Reply<Vec<Model>> {
    Ok(Json(engine.models(&actor).await?))
}

/// Adds a model, or replaces the one with this id.
#[utoipa::path(post, path = "/models", responses((status = OK, body = Model)))]
async fn save_model(
    State(engine): State<Engine>,
    actor: Extension<Actor>,
    Json(model): Json<Model>,
) -> Reply<Model> {
    Ok(Json(engine.save_model(&actor, &model).await?))
}

/// Asks Bedrock for the account's inference profiles.
#[utoipa::path(get, path = "/profiles", responses((status = OK, body = Vec<InferenceProfile>)))]
async fn list_profiles(
    State(engine): State<Engine>,
    actor: Extension<Actor>,
) -> Reply<Vec<InferenceProfile>> {
    Ok(Json(engine.profiles(&actor).await?))
}

/// How this installation reaches models.
#[utoipa::path(get, path = "/connection", responses((status = OK, body = Connection)))]
async fn get_connection(
    State(engine): State<Engine>,
    actor: Extension<Actor>,
) -> Reply<Connection> {
    Ok(Json(engine.connection(&actor).await?))
}

/// Checks the connection to AWS by using it.
#[utoipa::path(post, path = "/doctor", responses((status = OK, body = Diagnosis)))]
async fn run_doctor(State(engine): State<Engine>, actor: Extension<Actor>) -> Reply<Diagnosis> {
    Ok(Json(engine.doctor(&actor).await?))
}

//! One router for four services, and the routes that control the sandbox itself.

use std::sync::Arc;
use std::time::Duration;

use axum::extract::{DefaultBodyLimit, Request, State};
use axum::http::{StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post, put};
use axum::{Json, Router, middleware};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::caller::Caller;
use crate::error::ApiError;
use crate::faults::{Fault, FaultKind, ParseFaultError};
use crate::world::{World, blocking};
use crate::{account, batch, clock, runtime, s3};

const MAX_BODY_BYTES: usize = 25_000_000;

pub fn router(world: Arc<World>) -> Router {
    Router::new()
        .merge(runtime::routes())
        .merge(batch::routes())
        .merge(account::routes())
        .route_layer(middleware::from_extractor::<Caller>())
        .route("/_sandbox/ledger", get(ledger))
        .route("/_sandbox/clock", post(advance_clock))
        .route("/_sandbox/faults", put(set_faults))
        .fallback(by_signature)
        .layer(middleware::from_fn_with_state(Arc::clone(&world), refuse_expired))
        .layer(DefaultBodyLimit::max(MAX_BODY_BYTES))
        .with_state(world)
}

/// Each service says it in its own protocol.
async fn refuse_expired(State(world): State<Arc<World>>, request: Request, next: Next) -> Response {
    const MESSAGE: &str = "The security token included in the request is expired";
    let caller = Caller::of(request.headers()).filter(|_| world.strikes(FaultKind::ExpiredToken));
    let Some(Caller { service, .. }) = caller else { return next.run(request).await };
    let error = format!("<Error><Code>ExpiredToken</Code><Message>{MESSAGE}</Message></Error>");
    match service.as_str() {
        "s3" => (StatusCode::BAD_REQUEST, error).into_response(),
        "sts" => (StatusCode::FORBIDDEN, format!("<ErrorResponse>{error}</ErrorResponse>"))
            .into_response(),
        _ => ApiError::new(403, "ExpiredTokenException", MESSAGE).into_response(),
    }
}

/// Any other path can be a bucket, unless the request was signed for another service.
async fn by_signature(State(world): State<Arc<World>>, request: Request) -> Response {
    match Caller::of(request.headers()) {
        Some(caller) if caller.service != "s3" => {
            let message = format!(
                "The sandbox does not simulate {} {}",
                request.method(),
                request.uri().path()
            );
            ApiError::new(404, "UnknownOperationException", message).into_response()
        }
        caller => s3::serve(world, caller, request).await,
    }
}

async fn ledger(State(world): State<Arc<World>>) -> Result<impl IntoResponse, ApiError> {
    let body = blocking(move || serde_json::to_vec(&world.ledger()))
        .await?
        .map_err(std::io::Error::from)?;
    Ok(([(header::CONTENT_TYPE, "application/json")], body))
}

#[derive(Deserialize)]
struct Advance {
    seconds: f64,
}

async fn advance_clock(
    State(world): State<Arc<World>>,
    Json(advance): Json<Advance>,
) -> Result<Json<Value>, ApiError> {
    let by = Duration::try_from_secs_f64(advance.seconds)
        .map_err(|error| ApiError::validation(format!("seconds: {error}")))?;
    world.clock.advance(by);
    Ok(Json(json!({ "now": clock::iso(world.clock.now()) })))
}

async fn set_faults(
    State(world): State<Arc<World>>,
    Json(specs): Json<Vec<String>>,
) -> Result<StatusCode, ApiError> {
    let faults: Result<Vec<Fault>, ParseFaultError> =
        specs.iter().map(|spec| spec.parse()).collect();
    world.set_faults(&faults.map_err(|error| ApiError::validation(error.to_string()))?);
    Ok(StatusCode::NO_CONTENT)
}

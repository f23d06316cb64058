//! On-demand calls: InvokeModel, Converse, their streams, and CountTokens.

mod cache;
mod quota;
mod stream;

use std::sync::Arc;

use axum::extract::{Path, State};
use axum::response::{IntoResponse, Response};
use axum::routing::post;
use axum::{Json, Router};
use base64::prelude::{BASE64_STANDARD, Engine};
use bytes::Bytes;
use serde_json::{Value, json};

use self::cache::Prefix;
pub use self::cache::PromptCache;
pub use self::quota::TokenQuota;
use crate::dialect::{Dialect, parse_body};
use crate::error::{ApiError, hang_up};
use crate::faults::FaultKind;
use crate::ledger::{Call, Outcome, Route};
use crate::models::{Access, Target};
use crate::reply::{Question, Reply};
use crate::world::{World, blocking};

/// Faults that answer a call before the model runs.
const ERRORS: &[FaultKind] = &[
    FaultKind::AccessDenied,
    FaultKind::DailyQuota,
    FaultKind::Throttle,
    FaultKind::ServerError,
    FaultKind::Unavailable,
    FaultKind::Overloaded,
    FaultKind::ModelTimeout,
];

pub fn routes() -> Router<Arc<World>> {
    let on = |route| post(move |State(world), Path(model), body| call(world, route, model, body));
    Router::new()
        .route("/model/{model}/invoke", on(Route::Invoke))
        .route("/model/{model}/invoke-with-response-stream", on(Route::InvokeStream))
        .route("/model/{model}/converse", on(Route::Converse))
        .route("/model/{model}/converse-stream", on(Route::ConverseStream))
        .route("/model/{model}/count-tokens", post(count_tokens))
}

async fn call(
    world: Arc<World>,
    route: Route,
    model: String,
    body: Bytes,
) -> Result<Response, ApiError> {
    let flight =
        blocking(move || Flight::depart(world, Call::new(route, model.into()), &body)).await??;
    if is_stream(route) {
        return Ok(stream::respond(flight).await);
    }
    tokio::time::sleep(flight.world.options.latency).await;
    if flight.loss.is_some() {
        return Ok(hang_up());
    }
    let usage = flight.reply.usage;
    let headers = [
        ("content-type", "application/json".to_owned()),
        ("x-amzn-requestid", format!("sandbox-{}", flight.sequence)),
        ("x-amzn-bedrock-input-token-count", usage.input_tokens.to_string()),
        ("x-amzn-bedrock-output-token-count", usage.output_tokens.to_string()),
    ];
    let body = flight.dialect.body(&flight.reply).to_string();
    flight.deliver();
    Ok((headers, body).into_response())
}

fn is_stream(route: Route) -> bool {
    matches!(route, Route::InvokeStream | Route::ConverseStream)
}

/// A call that was admitted and billed. However it ends, dropping it settles the quota and fills
/// the cache; the ledger calls it unanswered unless it is delivered.
struct Flight {
    world: Arc<World>,
    sequence: usize,
    dialect: Dialect,
    reply: Reply,
    /// The fault that will keep the reply from arriving.
    loss: Option<FaultKind>,
    reserved_tokens: u64,
    prefixes: Vec<Prefix>,
}

impl Flight {
    fn depart(world: Arc<World>, mut call: Call, body: &[u8]) -> Result<Self, ApiError> {
        let flight = Self::admit(&world, &mut call, body);
        let sequence = world.record(call);
        let mut flight = flight?;
        flight.sequence = sequence;
        Ok(flight)
    }

    fn admit(world: &Arc<World>, call: &mut Call, body: &[u8]) -> Result<Self, ApiError> {
        let model = Target::find(&call.model)?.invocable()?;
        let dialect = match call.route {
            Route::Converse | Route::ConverseStream => Dialect::Converse,
            _ => model.dialect,
        };
        let body = parse_body(body)?;
        let question = Question::read(model, dialect, &body, call)?;
        if let Some(fault) = world.strike(ERRORS) {
            return Err(call.fail(fault));
        }
        let reserved_tokens = question.accepted.input_tokens + question.accepted.max_tokens;
        if !world.quota.reserve(model, reserved_tokens, world.clock.now()) {
            call.outcome = Outcome::Throttled;
            return Err(ApiError::throttled("Too many tokens, please wait before trying again."));
        }

        let loss = world.strike(match is_stream(call.route) {
            true => &[FaultKind::DroppedConnection, FaultKind::StreamError],
            false => &[FaultKind::DroppedConnection],
        });
        let mut reply = question.answer(world, loss.is_none());
        let prefixes = cache::prefixes(model, &question.prompt);
        world.cache.charge(&prefixes, &mut reply, world.clock.now());
        call.outcome = Outcome::Unanswered;
        call.fault = loss;
        reply.bill(call);
        Ok(Self {
            world: world.clone(),
            sequence: 0,
            dialect,
            reply,
            loss,
            reserved_tokens,
            prefixes,
        })
    }

    fn deliver(self) {
        self.world.amend(self.sequence, |call| {
            call.outcome = Outcome::Replied;
            call.clean = self.reply.is_clean();
        });
    }
}

impl Drop for Flight {
    fn drop(&mut self) {
        let (model, usage, now) = (self.reply.model, self.reply.usage, self.world.clock.now());
        let spent =
            usage.input_tokens + usage.cache_write_tokens + usage.output_tokens * model.burndown;
        self.world.quota.settle(model, self.reserved_tokens, spent, now);
        self.world.cache.keep(&self.prefixes, now);
    }
}

async fn count_tokens(Path(model): Path<String>, body: Bytes) -> Result<Json<Value>, ApiError> {
    let Target { model, access } = Target::find(&model)?;
    if access != Access::Direct || !model.counts_tokens {
        return Err(ApiError::validation("The provided model doesn't support counting tokens."));
    }
    blocking(move || {
        let input = &parse_body(&body)?["input"];
        let tokens = match input["invokeModel"]["body"].as_str() {
            Some(encoded) => {
                let body = parse_body(&BASE64_STANDARD.decode(encoded).unwrap_or_default())?;
                model.dialect.read(model, &body)?.input_tokens()
            }
            None => Dialect::Converse.read(model, &input["converse"])?.input_tokens(),
        };
        Ok(Json(json!({ "inputTokens": tokens })))
    })
    .await?
}

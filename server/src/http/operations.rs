//! Health, readiness, metrics and the request log.

use std::time::{Duration, Instant};

use axum::extract::{MatchedPath, Request, State};
use axum::http::{Method, StatusCode};
use axum::middleware::Next;
use axum::response::Response;
use axum::routing::get;
use axum::{Extension, Router};
use katachi_api::{Actor, Overview, RunRow, RunState};
use katachi_engine::Engine;
use metrics::{counter, gauge, histogram};
use metrics_exporter_prometheus::{BuildError, PrometheusBuilder, PrometheusHandle};
use tracing::{Instrument, field};

use super::{Refusal, Server};

const SECONDS_BUCKETS: [f64; 9] = [0.005, 0.02, 0.05, 0.1, 0.25, 1.0, 2.5, 10.0, 60.0];
const READY_WITHIN: Duration = Duration::from_secs(3);

pub(super) fn routes() -> Result<Router<Server>, BuildError> {
    let recorder = PrometheusBuilder::new().set_buckets(&SECONDS_BUCKETS)?.install_recorder()?;
    tokio::spawn(drain_samples(recorder.clone()));
    Ok(Router::new()
        .route("/healthz", get("ok\n"))
        .route("/readyz", get(ready))
        .route("/metrics", get(scrape).layer(Extension(recorder))))
}

async fn ready(State(engine): State<Engine>) -> (StatusCode, &'static str) {
    match tokio::time::timeout(READY_WITHIN, engine.ready()).await {
        Ok(Ok(())) => (StatusCode::OK, "ready\n"),
        _ => (StatusCode::SERVICE_UNAVAILABLE, "the database does not answer\n"),
    }
}

async fn scrape(
    State(engine): State<Engine>,
    Extension(actor): Extension<Actor>,
    Extension(recorder): Extension<PrometheusHandle>,
) -> Result<String, Refusal> {
    set_gauges(&engine.overview(&actor).await?, &engine.unfinished_runs(&actor).await?);
    gauge!("katachi_search_backlog").set(engine.search_backlog(&actor).await? as f64);
    Ok(recorder.render())
}

fn set_gauges(overview: &Overview, unfinished: &[RunRow]) {
    gauge!("katachi_articles").set(overview.articles as f64);
    for state in RunState::ALL.iter().filter(|state| !state.has_ended()) {
        let runs = unfinished.iter().filter(|run| run.state == *state).count();
        gauge!("katachi_runs", "state" => state.to_string()).set(runs as f64);
    }
    for coverage in &overview.tasks {
        let task = &coverage.version.task;
        gauge!("katachi_cost_usd", "task" => task.clone()).set(f64::from(coverage.cost_usd));
        for (state, articles) in [
            ("published", coverage.published),
            ("awaiting-review", coverage.awaiting_review),
            ("in-progress", coverage.in_progress),
            ("stale", coverage.stale),
            ("failed", coverage.failed),
            ("missing", coverage.missing),
        ] {
            gauge!("katachi_coverage", "task" => task.clone(), "state" => state)
                .set(articles as f64);
        }
    }
}

/// Samples pile up until they are folded into buckets, whether or not anyone scrapes.
async fn drain_samples(recorder: PrometheusHandle) {
    loop {
        tokio::time::sleep(Duration::from_secs(10)).await;
        recorder.run_upkeep();
    }
}

/// Logs and counts a request. The query is left out, since it can hold a one-time link's code.
pub(super) async fn observe(request: Request, next: Next) -> Response {
    // Labels come from closed sets, so that no client can make the metrics grow.
    let route = request.extensions().get().map_or("other", MatchedPath::as_str).to_owned();
    let method = match *request.method() {
        Method::GET | Method::POST | Method::PUT | Method::PATCH | Method::DELETE => {
            request.method().to_string()
        }
        _ => "other".into(),
    };
    let id = request.headers().get("x-request-id").and_then(|id| id.to_str().ok());
    let span = tracing::info_span!(
        "request",
        id,
        method = %request.method(),
        path = request.uri().path(),
        user = field::Empty,
    );

    let started = Instant::now();
    let response = next.run(request).instrument(span.clone()).await;
    let (status, elapsed) = (response.status().as_u16(), started.elapsed());

    let millis = elapsed.as_millis() as u64;
    if matches!(route.as_str(), "/healthz" | "/readyz" | "/metrics") && status == 200 {
        tracing::debug!(parent: &span, status, millis, "answered");
    } else {
        tracing::info!(parent: &span, status, millis, "answered");
    }
    histogram!("katachi_http_request_seconds", "route" => route.clone()).record(elapsed);
    let labels = [("route", route), ("method", method), ("status", status.to_string())];
    counter!("katachi_http_requests_total", &labels).increment(1);
    response
}

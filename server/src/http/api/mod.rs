//! The REST API. Each handler calls one operation of the engine, which checks the permission.

mod articles;
mod daily;
mod document;
mod experiments;
mod import;
mod models;
mod people;
mod progress;
mod reference;
mod review;
mod runs;
mod studio;
mod tasks;

use std::convert::Infallible;

use axum::body::Bytes;
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::response::sse::{Event, KeepAlive};
use axum::response::{Html, IntoResponse, Response, Sse};
use axum::routing::{any, get};
use axum::{Json, Router};
use futures::{Stream, StreamExt, future};
use serde::Serialize;
use utoipa_axum::router::OpenApiRouter;

pub(super) use self::progress::Progress;
use super::guard::Pass;
use super::{Refusal, Server};

pub(super) const UPLOAD_PATHS: [&str; 2] =
    ["/api/v1/articles/import", "/api/v1/articles/import/preview"];

type Routes = OpenApiRouter<Server>;
type Reply<T> = Result<Json<T>, Refusal>;
type Created<T> = Result<(StatusCode, Json<T>), Refusal>;

/// Every module of routes, under its heading in the reference.
fn sections() -> impl IntoIterator<Item = (&'static str, Routes)> {
    [
        ("Articles", articles::routes().merge(import::routes())),
        ("Tasks", tasks::routes()),
        ("Studio", studio::routes()),
        ("Runs", runs::routes()),
        ("Review", review::routes()),
        ("The daily loop", daily::routes()),
        ("Experiments", experiments::routes()),
        ("Models", models::routes()),
        ("People", people::routes()),
    ]
}

pub(super) fn routes() -> Router<Server> {
    let mut all = Routes::with_openapi(document::outline());
    for (heading, mut routes) in sections() {
        document::add_section(routes.get_openapi_mut(), heading);
        all = all.nest("/api/v1", routes);
    }
    let (api, document) = all.split_for_parts();
    let document = serde_json::json!(document);
    let json = ([(CONTENT_TYPE, "application/json")], Bytes::from(document.to_string()));
    api.route("/api/openapi.json", get(json))
        .route("/api/docs", get(Html(Bytes::from(reference::page(&document)))))
        .route("/api/docs.css", get(([(CONTENT_TYPE, "text/css")], include_str!("reference.css"))))
        .route("/api", any(StatusCode::NOT_FOUND))
        .route("/api/", any(StatusCode::NOT_FOUND))
        .route("/api/{*unknown}", any(StatusCode::NOT_FOUND))
}

/// Sends each item as the data of a copy of `blank`, until an error or the loss of the pass.
fn event_stream<T: Serialize + Send + 'static>(
    pass: Pass,
    blank: Event,
    items: impl Stream<Item = katachi_api::Result<T>> + Send + 'static,
) -> Response {
    let items = pass.watch(items).filter_map(|item| future::ready(item.ok()));
    let events = items.map(move |item| {
        Ok::<_, Infallible>(blank.clone().data(serde_json::json!(item).to_string()))
    });
    // The header stops nginx from holding events back in its buffer.
    ([("x-accel-buffering", "no")], Sse::new(events).keep_alive(KeepAlive::new())).into_response()
}

pub(super) fn owns(path: &str) -> bool {
    path == "/api" || path.starts_with("/api/")
}

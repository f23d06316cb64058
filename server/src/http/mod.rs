//! The HTTP server: the pages, the REST API, and what every request passes on its way to them.

mod api;
pub mod assets;
mod connections;
mod door;
mod guard;
mod limits;
mod operations;
mod origin;
mod pages;
mod refusal;

use std::net::SocketAddr;

use anyhow::Context;
use axum::Router;
use axum::extract::{DefaultBodyLimit, FromRef};
use axum::middleware::{from_fn, from_fn_with_state, map_response};
use axum::response::IntoResponse;
use katachi_api::Error;
use katachi_engine::Engine;
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;
use tower::ServiceBuilder;
use tower_http::CompressionLevel;
use tower_http::catch_panic::CatchPanicLayer;
use tower_http::compression::CompressionLayer;
use tower_http::request_id::{MakeRequestUuid, PropagateRequestIdLayer, SetRequestIdLayer};
use url::Url;

use self::refusal::Refusal;

#[derive(Clone, Default)]
pub struct Options {
    /// Lets anyone on this machine sign in without a password.
    pub demo: bool,
    /// Where people reach the console, if that is through a proxy.
    pub public_url: Option<Url>,
    /// Takes the client's address from the last entry of `X-Forwarded-For`.
    pub trusted_proxy: bool,
}

impl Options {
    /// An address of the console for a person to open.
    pub fn link(&self, listening: SocketAddr, path: &str) -> String {
        match &self.public_url {
            Some(url) => url.origin().ascii_serialization() + path,
            None if listening.ip().is_unspecified() => {
                format!("http://localhost:{}{path}", listening.port())
            }
            None => format!("http://{listening}{path}"),
        }
    }
}

/// What handlers share.
#[derive(Clone, FromRef)]
struct Server {
    engine: Engine,
    options: Options,
    progress: api::Progress,
}

/// Serves until `shutdown`, then gives the requests under way a moment to finish.
pub async fn serve(
    engine: Engine,
    listener: TcpListener,
    options: Options,
    shutdown: CancellationToken,
) -> anyhow::Result<()> {
    let progress = api::Progress::new(shutdown.clone());
    let router = router(Server { engine, options, progress })?;
    connections::serve(listener, router, shutdown).await;
    Ok(())
}

fn router(server: Server) -> anyhow::Result<Router> {
    // A request passes these from top to bottom.
    let layers = ServiceBuilder::new()
        .layer(SetRequestIdLayer::x_request_id(MakeRequestUuid))
        .layer(PropagateRequestIdLayer::x_request_id())
        .layer(from_fn(operations::observe))
        .layer(map_response(origin::confine))
        .layer(from_fn(refusal::reshape))
        .layer(from_fn_with_state(server.options.clone(), origin::require_local_host))
        .layer(origin::refuse_cross_site(&server.options)?)
        .layer(from_fn_with_state(server.clone(), guard::admit))
        .layer(from_fn(limits::bound_body))
        .layer(DefaultBodyLimit::disable());

    let routes = Router::new()
        .merge(api::routes())
        .merge(door::routes(&server.options))
        .merge(operations::routes().context("cannot set up metrics")?)
        .with_state(server.clone())
        .merge(pages::router(server.engine, server.options.demo));
    Ok(routes
        .layer(CatchPanicLayer::custom(|_| Refusal(Error::Internal).into_response()))
        .layer(layers)
        .layer(CompressionLayer::new().quality(CompressionLevel::Fastest)))
}

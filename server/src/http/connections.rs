//! Accepting connections. `axum::serve` would let a silent client hold one open for ever.

use std::pin::pin;
use std::time::Duration;

use axum::Router;
use axum::extract::ConnectInfo;
use axum::serve::Listener;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::TcpListener;
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;
use tower::Layer;

/// Longer than the usual proxies keep an idle connection, so that they are the ones to close it.
const IDLE: Duration = Duration::from_secs(75);
const GRACE: Duration = Duration::from_secs(5);

pub(super) async fn serve(mut listener: TcpListener, router: Router, shutdown: CancellationToken) {
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(IDLE);

    let mut open = JoinSet::new();
    while let Some((socket, peer)) =
        shutdown.run_until_cancelled(Listener::accept(&mut listener)).await
    {
        // Pages and events are written in small pieces, which should not wait for each other.
        _ = socket.set_nodelay(true);
        let service = axum::Extension(ConnectInfo(peer)).layer(router.clone());
        let connection =
            http.serve_connection(TokioIo::new(socket), TowerToHyperService::new(service));
        let shutdown = shutdown.clone();
        open.spawn(async move {
            let mut connection = pin!(connection);
            if shutdown.run_until_cancelled(connection.as_mut()).await.is_none() {
                connection.as_mut().graceful_shutdown();
                _ = connection.await;
            }
        });
        while open.try_join_next().is_some() {}
    }

    drop(listener);
    if tokio::time::timeout(GRACE, open.join_all()).await.is_err() {
        tracing::warn!("cut off the requests that were still open");
    }
}

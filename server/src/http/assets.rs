//! The files that the build script embedded. Their addresses hold a hash, so they never change.

use std::collections::BTreeMap;

use axum::Router;
use axum::http::header::{ACCEPT_ENCODING, CACHE_CONTROL, CONTENT_ENCODING, CONTENT_TYPE, VARY};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::routing::get;

include!(concat!(env!("OUT_DIR"), "/assets.rs"));

struct Asset {
    name: &'static str,
    path: &'static str,
    plain: &'static [u8],
    /// Only release builds take the time to compress.
    brotli: Option<&'static [u8]>,
}

pub fn router() -> Router {
    Router::new().route("/assets/{*file}", get(serve))
}

/// Why this binary has no browser bundle, and the fix. Its pages can be read, but not operated.
pub fn missing() -> Option<&'static str> {
    MISSING
}

/// The address of each asset, by its plain name.
pub fn addresses() -> BTreeMap<String, String> {
    ASSETS.iter().map(|asset| (asset.name.to_owned(), asset.path.to_owned())).collect()
}

async fn serve(uri: axum::http::Uri, request: HeaderMap) -> Response {
    let Some(asset) = ASSETS.iter().find(|asset| asset.path == uri.path()) else {
        return StatusCode::NOT_FOUND.into_response();
    };
    let content_type = match asset.name.rsplit('.').next() {
        Some("css") => "text/css; charset=utf-8",
        Some("js") => "text/javascript; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "application/wasm",
    };
    let headers = [
        (CONTENT_TYPE, content_type),
        (CACHE_CONTROL, "public, max-age=31536000, immutable"),
        (VARY, "accept-encoding"),
    ];
    match asset.brotli.filter(|_| accepts_brotli(&request)) {
        Some(brotli) => (headers, [(CONTENT_ENCODING, "br")], brotli).into_response(),
        None => (headers, asset.plain).into_response(),
    }
}

fn accepts_brotli(request: &HeaderMap) -> bool {
    let accepted = request.get(ACCEPT_ENCODING).and_then(|value| value.to_str().ok());
    accepted.is_some_and(|codings| codings.split(',').any(|coding| coding.trim() == "br"))
}

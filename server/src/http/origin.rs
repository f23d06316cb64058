//! Keeping other sites out, and our replies to ourselves.

use std::net::IpAddr;

use axum::extract::{Request, State};
use axum::http::header::{self, HeaderName, HeaderValue};
use axum::http::uri::Authority;
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use katachi_api::Error;
use tower_http::csrf::{CsrfLayer, ProtectionError};

use super::{Options, Refusal};

/// A reply that sets one of these itself keeps its own, as pages and assets do.
const DEFAULT_HEADERS: [(&str, &str); 7] = [
    ("content-security-policy", "default-src 'none'; style-src 'self'; frame-ancestors 'none'"),
    ("cache-control", "no-store"),
    ("cross-origin-opener-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
    ("referrer-policy", "same-origin"),
    ("x-content-type-options", "nosniff"),
    ("x-frame-options", "DENY"),
];

pub(super) async fn confine(mut response: Response) -> Response {
    for (name, value) in DEFAULT_HEADERS {
        let name = HeaderName::from_static(name);
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}

type Rejection = fn(ProtectionError) -> Response;

/// Refuses a write that the browser says came from elsewhere, be it only another port.
pub(super) fn refuse_cross_site(options: &Options) -> anyhow::Result<CsrfLayer<Rejection>> {
    let mut layer = CsrfLayer::new();
    if let Some(url) = &options.public_url {
        layer = layer.add_trusted_origin(url.origin().ascii_serialization())?;
    }
    Ok(layer.with_rejection_response::<Rejection>(|_| Refusal(Error::CrossSite).into_response()))
}

/// A site whose name is made to resolve to loopback counts as the demo's own origin, and could
/// walk through its open door. Only the `Host` header gives it away.
pub(super) async fn require_local_host(
    State(options): State<Options>,
    request: Request,
    next: Next,
) -> Result<Response, Refusal> {
    if options.demo && !request.headers().get(header::HOST).is_some_and(is_local) {
        return Err(Error::invalid("Host", "the demo answers only at localhost").into());
    }
    Ok(next.run(request).await)
}

fn is_local(host: &HeaderValue) -> bool {
    Authority::try_from(host.as_bytes()).is_ok_and(|authority| {
        let name = authority.host().trim_matches(['[', ']']);
        name.eq_ignore_ascii_case("localhost")
            || name.parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
    })
}

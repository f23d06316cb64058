//! The console: its pages, the server functions behind them, and its assets.

use axum::Router;
use axum::body::{Body, to_bytes};
use axum::extract::Request;
use axum::http::HeaderValue;
use axum::http::header::{ACCEPT_LANGUAGE, CACHE_CONTROL, CONTENT_SECURITY_POLICY};
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum_extra::extract::CookieJar;
use katachi_app::{App, CallError, LANGUAGE_COOKIE, Visit, choose_locale, document};
use katachi_engine::Engine;
use leptos::nonce::use_nonce;
use leptos::prelude::{expect_context, provide_context};
use leptos::server_fn::axum::server_fn_paths;
use leptos::server_fn::error::SERVER_FN_ERROR_HEADER;
use leptos_axum::ResponseOptions;

use super::{Refusal, assets};

pub fn router(engine: Engine, demo: bool) -> Router {
    let context = move || {
        provide_context(engine.clone());
        provide_context(visit(&expect_context(), demo));
    };
    let page_context = context.clone();
    // A page is sent whole, so that its status and title can depend on what it loads.
    let page = leptos_axum::render_app_async_with_context(
        move || {
            page_context();
            set_page_headers(&expect_context());
        },
        document,
    );
    let function = move |request: Request| async move {
        let response = leptos_axum::handle_server_fns_with_context(context, request).await;
        with_error_status(response.into_response()).await
    };

    let mut router = assets::router();
    for path in page_paths() {
        router = router.route(&path, get(page.clone()));
    }
    for (path, _) in server_fn_paths() {
        router = router.route(path, post(function.clone()));
    }
    router.fallback(page)
}

/// Every page, as axum writes paths.
fn page_paths() -> Vec<String> {
    leptos_axum::generate_route_list(App).iter().map(|route| route.path().to_owned()).collect()
}

fn visit(request: &Parts, demo: bool) -> Visit {
    let cookies = CookieJar::from_headers(&request.headers);
    let switched_to = cookies.get(LANGUAGE_COOKIE).map(|cookie| cookie.value());
    let accepted = request.headers.get(ACCEPT_LANGUAGE).and_then(|value| value.to_str().ok());
    Visit {
        viewer: request.extensions.get().cloned(),
        demo,
        locale: choose_locale(switched_to, accepted.unwrap_or_default()),
        assets: assets::addresses(),
    }
}

fn set_page_headers(response: &ResponseOptions) {
    let nonce = use_nonce().expect("leptos_axum makes a nonce for each page");
    let policy = format!(
        "default-src 'none'; script-src 'self' 'nonce-{nonce}' 'wasm-unsafe-eval'; \
         style-src 'self' 'nonce-{nonce}'; img-src 'self' data:; connect-src 'self'; \
         form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    );
    response.insert_header(CONTENT_SECURITY_POLICY, policy.parse().expect("a nonce is Base64"));
    response.insert_header(CACHE_CONTROL, HeaderValue::from_static("no-store"));
}

/// Leptos answers every error of a server function with 500, even a plain refusal.
async fn with_error_status(response: Response) -> Response {
    if !response.headers().contains_key(SERVER_FN_ERROR_HEADER) {
        return response;
    }
    let (head, body) = response.into_parts();
    let body = to_bytes(body, usize::MAX).await.unwrap_or_default();
    match serde_json::from_slice::<CallError>(&body) {
        Ok(CallError { error }) => Refusal(error).into_response(),
        Err(_) => Response::from_parts(head, Body::from(body)),
    }
}

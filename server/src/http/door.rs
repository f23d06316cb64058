//! The forms that begin and end a session. They are plain posts, so they work before the Wasm has
//! loaded and password managers understand them. A refused one goes back to its page with the
//! error's code as `problem`.

use std::net::{IpAddr, SocketAddr};

use axum::extract::{ConnectInfo, State};
use axum::http::HeaderMap;
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::post;
use axum::{Extension, Form, Router};
use axum_extra::extract::CookieJar;
use axum_extra::extract::cookie::{Cookie, SameSite};
use katachi_api::{Actor, Error, Result, Role};
use katachi_engine::Session;
use serde::Deserialize;
use url::form_urlencoded;

use super::{Options, Refusal, Server};

pub(super) fn routes(options: &Options) -> Router<Server> {
    let routes = Router::new()
        .route("/session", post(sign_in))
        .route("/session/welcome", post(accept_link))
        .route("/session/password", post(change_password))
        .route("/session/end", post(sign_out));
    if options.demo { routes.route("/session/demo", post(sign_in_to_demo)) } else { routes }
}

#[derive(Deserialize)]
struct SignIn {
    name: String,
    password: String,
    #[serde(default)]
    next: String,
}

async fn sign_in(
    State(server): State<Server>,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    headers: HeaderMap,
    Form(SignIn { name, password, next }): Form<SignIn>,
) -> Response {
    let from = client(peer, &headers, &server.options);
    match server.engine.sign_in(&name, &password, from).await {
        Ok(session) => enter(session, &next, &server.options),
        Err(error) => {
            tracing::warn!(%from, "refused a sign-in: {error}");
            back("/sign-in", ("next", &next), &error)
        }
    }
}

#[derive(Deserialize)]
struct DemoSignIn {
    role: Role,
    #[serde(default)]
    next: String,
}

async fn sign_in_to_demo(
    State(server): State<Server>,
    Form(DemoSignIn { role, next }): Form<DemoSignIn>,
) -> Result<Response, Refusal> {
    Ok(enter(server.engine.sign_in_to_demo(role).await?, &next, &server.options))
}

#[derive(Deserialize)]
struct AcceptLink {
    code: String,
    #[serde(default)]
    name: String,
    password: String,
    again: String,
}

async fn accept_link(State(server): State<Server>, Form(form): Form<AcceptLink>) -> Response {
    let accepted = async {
        let password = confirmed(&form.password, &form.again)?;
        server.engine.accept_link(&form.code, &form.name, password).await
    };
    match accepted.await {
        Ok(session) => enter(session, "/", &server.options),
        Err(error) => back("/welcome", ("code", &form.code), &error),
    }
}

#[derive(Deserialize)]
struct ChangePassword {
    current: String,
    password: String,
    again: String,
}

async fn change_password(
    State(server): State<Server>,
    Extension(actor): Extension<Actor>,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    headers: HeaderMap,
    Form(form): Form<ChangePassword>,
) -> Response {
    let changed = async {
        let password = confirmed(&form.password, &form.again)?;
        let from = client(peer, &headers, &server.options);
        server.engine.change_password(&actor, &form.current, password, from).await
    };
    match changed.await {
        Ok(session) => enter(session, "/settings/password?changed=true", &server.options),
        Err(error) => back("/settings/password", ("", ""), &error),
    }
}

async fn sign_out(State(server): State<Server>, headers: HeaderMap) -> Result<Response, Refusal> {
    if let Some(secret) = session_secret(&headers, &server.options) {
        server.engine.sign_out(&secret).await?;
    }
    let mut removal = cookie(String::new(), &server.options);
    removal.make_removal();
    Ok((CookieJar::new().add(removal), Redirect::to("/sign-in")).into_response())
}

fn confirmed<'a>(password: &'a str, again: &str) -> Result<&'a str> {
    if password == again { Ok(password) } else { Err(Error::PasswordsDiffer) }
}

fn enter(session: Session, next: &str, options: &Options) -> Response {
    let next = if stays_here(next) { next } else { "/" };
    (CookieJar::new().add(cookie(session.secret, options)), Redirect::to(next)).into_response()
}

/// Browsers read `//host` and `/\host` as other sites, and drop tabs and line breaks first.
fn stays_here(next: &str) -> bool {
    next.starts_with('/')
        && !next.starts_with("//")
        && next.bytes().all(|byte| byte.is_ascii_graphic() && byte != b'\\')
}

fn back(page: &str, kept: (&str, &str), error: &Error) -> Response {
    let error = serde_json::json!(error);
    redirect(page, &[kept, ("problem", error["code"].as_str().unwrap_or_default())]).into_response()
}

/// Empty values are left out of the query.
pub(super) fn redirect(page: &str, query: &[(&str, &str)]) -> Redirect {
    let given = query.iter().filter(|(_, value)| !value.is_empty());
    let query = form_urlencoded::Serializer::new(String::new()).extend_pairs(given).finish();
    Redirect::to(format!("{page}?{query}").trim_end_matches('?'))
}

/// The last entry of `X-Forwarded-For` is the one that our proxy wrote. A client can forge the rest.
fn client(peer: SocketAddr, headers: &HeaderMap, options: &Options) -> IpAddr {
    let forwarded = || {
        let entries = headers.get_all("x-forwarded-for").iter().next_back()?.as_bytes();
        let last = str::from_utf8(entries.rsplit(|&byte| byte == b',').next()?).ok()?.trim();
        last.parse().or_else(|_| last.parse().map(|with_port: SocketAddr| with_port.ip())).ok()
    };
    options.trusted_proxy.then(forwarded).flatten().unwrap_or(peer.ip())
}

pub(super) fn session_secret(headers: &HeaderMap, options: &Options) -> Option<String> {
    CookieJar::from_headers(headers).get(cookie_name(options)).map(|cookie| cookie.value().into())
}

fn cookie(secret: String, options: &Options) -> Cookie<'static> {
    Cookie::build((cookie_name(options), secret))
        .path("/")
        .http_only(true)
        // Strict would show the sign-in page to whoever follows a link from chat or mail.
        .same_site(SameSite::Lax)
        .secure(is_https(options))
        .max_age(Session::LIFETIME.try_into().expect("a month is in range"))
        .build()
}

fn cookie_name(options: &Options) -> &'static str {
    match (is_https(options), options.demo) {
        // The prefix stops a sibling subdomain from planting a session.
        (true, _) => "__Host-katachi_session",
        // Cookies ignore ports, and the demo may run beside a real installation.
        (false, true) => "katachi_demo_session",
        (false, false) => "katachi_session",
    }
}

fn is_https(options: &Options) -> bool {
    options.public_url.as_ref().is_some_and(|url| url.scheme() == "https")
}

//! Finds out who is calling. Whatever is not listed here as public needs someone signed in, and
//! the engine then decides what they may do.

use std::time::Duration;

use axum::extract::{Request, State};
use axum::http::header::AUTHORIZATION;
use axum::http::{HeaderMap, Uri};
use axum::middleware::Next;
use axum::response::{IntoResponse, Redirect, Response};
use futures::{Stream, StreamExt, stream};
use katachi_api::{Actor, Error, Result};
use katachi_engine::{Credential, Engine};

use super::{Options, Refusal, Server, api, door};

/// These are the same for everyone, and so never ask the database who is calling.
const IMPERSONAL: [&str; 5] =
    ["/healthz", "/readyz", "/api/openapi.json", "/api/docs", "/api/docs.css"];
const ASSETS: &str = "/assets/";
const WAYS_IN: [&str; 6] =
    ["/sign-in", "/welcome", "/session", "/session/demo", "/session/welcome", "/session/end"];
const RECHECK_EVERY: Duration = Duration::from_secs(1);

/// Puts the [`Actor`] and their [`Pass`] in the request's extensions.
pub(super) async fn admit(
    State(Server { engine, options, .. }): State<Server>,
    mut request: Request,
    next: Next,
) -> Result<Response, Refusal> {
    let path = request.uri().path();
    if IMPERSONAL.contains(&path) || path.starts_with(ASSETS) {
        return Ok(next.run(request).await);
    }
    let for_scripts = api::owns(path) || path == "/metrics";
    let credential = presented(request.headers(), &options, for_scripts);
    match Pass::take(engine, credential).await {
        Ok(pass) => {
            tracing::Span::current().record("user", &pass.actor.name);
            request.extensions_mut().insert(pass.actor.clone());
            request.extensions_mut().insert(pass);
        }
        Err(Error::Unauthenticated) if WAYS_IN.contains(&path) => {}
        Err(Error::Unauthenticated) if !for_scripts && request.method().is_safe() => {
            return Ok(to_sign_in(request.uri()).into_response());
        }
        Err(error) => return Err(error.into()),
    }
    Ok(next.run(request).await)
}

/// A token opens the API only. Other kinds of `Authorization` belong to a proxy in front.
fn presented(headers: &HeaderMap, options: &Options, for_scripts: bool) -> Option<Credential> {
    let authorization = headers.get(AUTHORIZATION).and_then(|value| value.to_str().ok());
    match authorization.and_then(|value| value.split_once(' ')) {
        Some((scheme, token)) if for_scripts && scheme.eq_ignore_ascii_case("bearer") => {
            Some(Credential::Token(token.trim().into()))
        }
        _ => door::session_secret(headers, options).map(Credential::Session),
    }
}

fn to_sign_in(wanted: &Uri) -> Redirect {
    let next = wanted.path_and_query().map(|next| next.as_str()).filter(|next| *next != "/");
    door::redirect("/sign-in", &[("next", next.unwrap_or_default())])
}

/// A caller's right to be here, which a long request must keep checking.
#[derive(Clone)]
pub(super) struct Pass {
    engine: Engine,
    credential: Credential,
    pub(super) actor: Actor,
}

impl Pass {
    async fn take(engine: Engine, credential: Option<Credential>) -> Result<Self> {
        let credential = credential.ok_or(Error::Unauthenticated)?;
        let actor = engine.authenticate(&credential).await?;
        Ok(Self { engine, credential, actor })
    }

    /// Resolves when the caller is signed out, disabled or demoted.
    async fn lost(self) -> Error {
        loop {
            tokio::time::sleep(RECHECK_EVERY).await;
            match self.engine.authenticate(&self.credential).await {
                Ok(now) if now.role >= self.actor.role => {}
                Ok(_) => return Error::Unauthenticated,
                // Nobody can revoke it meanwhile.
                Err(Error::DatabaseUnavailable) => {}
                Err(error) => return error,
            }
        }
    }

    /// Ends a transfer with an error when the pass is lost, so that it never looks complete.
    pub(super) fn watch<T: Send>(
        self,
        transfer: impl Stream<Item = Result<T>> + Send + 'static,
    ) -> impl Stream<Item = Result<T>> + Send {
        // A task of its own: a stalled reader must not leave a check half done on a connection.
        let lost = tokio_util::task::AbortOnDropHandle::new(tokio::spawn(self.lost()));
        stream::try_unfold((transfer.boxed(), lost), |(mut transfer, mut lost)| async move {
            let item = tokio::select! {
                biased;
                cause = &mut lost => return Err(cause.unwrap_or(Error::Internal)),
                item = transfer.next() => item.transpose()?,
            };
            Ok(item.map(|item| (item, (transfer, lost))))
        })
    }
}

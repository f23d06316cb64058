//! The one shape of every failure.

use axum::Json;
use axum::body::to_bytes;
use axum::extract::Request;
use axum::http::header::{CONTENT_TYPE, WWW_AUTHENTICATE};
use axum::http::{HeaderValue, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use katachi_api::{Error, Kind};
use serde::Serialize;
use utoipa::ToSchema;

/// An engine's error on its way to a client.
pub(super) struct Refusal(pub(super) Error);

#[derive(Serialize, ToSchema)]
pub(super) struct ErrorReply {
    #[schema(inline)]
    error: Explained,
}

#[derive(Serialize, ToSchema)]
struct Explained {
    #[serde(flatten)]
    error: Error,
    /// For people. Scripts should go by `code`.
    message: String,
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self(error)
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let status = status(&self.0);
        let error = Explained { message: self.0.to_string(), error: self.0 };
        let mut response = (status, Json(ErrorReply { error })).into_response();
        if status == StatusCode::UNAUTHORIZED {
            response.headers_mut().insert(WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
        }
        response
    }
}

fn status(error: &Error) -> StatusCode {
    use Error::*;
    match error {
        Invalid { .. } | InvalidName | WeakPassword | PasswordsDiffer => StatusCode::BAD_REQUEST,
        Unauthenticated | WrongPassword => StatusCode::UNAUTHORIZED,
        Forbidden { .. } | CrossSite => StatusCode::FORBIDDEN,
        NotFound { .. } => StatusCode::NOT_FOUND,
        WrongMethod => StatusCode::METHOD_NOT_ALLOWED,
        VersionConflict { .. }
        | DraftChanged
        | TaskExists { .. }
        | Claimed { .. }
        | AlreadyDecided { .. }
        | NotRegenerable
        | BudgetSpent { .. }
        | NothingDue { .. }
        | WrongState { .. }
        | OtherEndpoint { .. }
        | NameTaken
        | LastAdmin => StatusCode::CONFLICT,
        LinkExpired => StatusCode::GONE,
        TooLarge { .. } | TooMany { .. } => StatusCode::PAYLOAD_TOO_LARGE,
        InvalidTask { .. } | Unpriced { .. } | RouteUnavailable { .. } => {
            StatusCode::UNPROCESSABLE_ENTITY
        }
        // Not 502, whose body many proxies replace with their own.
        NoProvider { .. } | Unreachable { .. } | Provider { .. } => StatusCode::FAILED_DEPENDENCY,
        TooManyTries => StatusCode::TOO_MANY_REQUESTS,
        StorageFull => StatusCode::INSUFFICIENT_STORAGE,
        DatabaseUnavailable => StatusCode::SERVICE_UNAVAILABLE,
        Internal => StatusCode::INTERNAL_SERVER_ERROR,
    }
}

/// Gives the API's shape to what axum's router and extractors refuse in plain text.
pub(super) async fn reshape(request: Request, next: Next) -> Response {
    const MAX_REASON_BYTES: usize = 4096;
    let uri = request.uri().clone();
    let response = next.run(request).await;
    let shaped =
        response.headers().get(CONTENT_TYPE).is_some_and(|kind| kind == "application/json");
    if shaped || !response.status().is_client_error() || !super::api::owns(uri.path()) {
        return response;
    }
    let error = match response.status() {
        StatusCode::NOT_FOUND => Error::not_found(Kind::Path, uri.path()),
        StatusCode::METHOD_NOT_ALLOWED => Error::WrongMethod,
        _ => match to_bytes(response.into_body(), MAX_REASON_BYTES).await {
            Ok(reason) => Error::invalid("request", String::from_utf8_lossy(&reason)),
            Err(_) => Error::invalid("request", "it does not match the OpenAPI document"),
        },
    };
    Refusal(error).into_response()
}

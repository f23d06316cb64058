//! Errors as AWS puts them on the wire.

use std::fmt::Display;
use std::io;
use std::time::Duration;

use axum::Json;
use axum::body::Body;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use bytes::Bytes;
use futures::{Stream, StreamExt, stream};
use serde_json::json;

const OVERLOADED: u16 = 529;

/// Answers as Bedrock's JSON; S3 wraps it to answer as XML.
#[derive(Clone, Debug)]
pub struct ApiError {
    pub status: u16,
    pub name: &'static str,
    pub message: String,
}

impl ApiError {
    pub fn new(status: u16, name: &'static str, message: impl Into<String>) -> Self {
        Self { status, name, message: message.into() }
    }

    pub fn validation(message: impl Into<String>) -> Self {
        Self::new(400, "ValidationException", message)
    }

    /// A request that Bedrock passed on and the model's own server refused.
    pub fn from_model(message: impl Display) -> Self {
        Self::validation(format!("The model returned the following errors: {message}"))
    }

    /// A member that breaks a constraint of the API model.
    pub fn constraint(member: &str, rule: &str) -> Self {
        Self::validation(format!(
            "1 validation error detected: Value at '{member}' failed to satisfy constraint: Member must {rule}"
        ))
    }

    pub fn not_found(message: impl Into<String>) -> Self {
        Self::new(404, "ResourceNotFoundException", message)
    }

    pub fn throttled(message: &str) -> Self {
        Self::new(429, "ThrottlingException", message)
    }

    pub fn overloaded() -> Self {
        Self::new(OVERLOADED, "overloaded_error", "Overloaded")
    }

    pub fn status_code(&self) -> StatusCode {
        StatusCode::from_u16(self.status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR)
    }
}

impl From<io::Error> for ApiError {
    fn from(error: io::Error) -> Self {
        Self::new(500, "InternalServerException", format!("The sandbox itself failed: {error}"))
    }
}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        let body = Json(json!({ "message": self.message }));
        let mut response =
            (self.status_code(), [("x-amzn-errortype", self.name)], body).into_response();
        if self.status == OVERLOADED {
            response.headers_mut().insert(header::RETRY_AFTER, HeaderValue::from(1));
        }
        response
    }
}

/// Closes the connection before any byte of a response is sent.
pub fn hang_up() -> Response {
    Body::from_stream(stream::iter([Err::<Bytes, _>(io::Error::from(
        io::ErrorKind::ConnectionReset,
    ))]))
    .into_response()
}

/// Sends `start`, then closes the connection in the middle of the body.
pub fn hang_up_after(start: impl Stream<Item = io::Result<Bytes>> + Send + 'static) -> Body {
    Body::from_stream(start.chain(stream::once(async {
        // The server flushes only while the body is pending.
        tokio::time::sleep(Duration::from_millis(5)).await;
        Err(io::ErrorKind::ConnectionReset.into())
    })))
}

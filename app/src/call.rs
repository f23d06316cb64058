//! What every server function shares.

use katachi_api::Error;
use leptos::server_fn::codec::JsonEncoding;
use leptos::server_fn::error::{FromServerFnError, ServerFnErrorErr};
use serde::{Deserialize, Serialize};

/// The engine, and the person on whose behalf to call it.
#[cfg(feature = "ssr")]
pub async fn caller() -> Result<(katachi_engine::Engine, katachi_api::Actor), CallError> {
    let actor = leptos_axum::extract().await.map_err(|_| Error::Unauthenticated);
    let axum::Extension(actor) = actor?;
    Ok((leptos::prelude::expect_context(), actor))
}

/// An [`Error`] in the REST API's envelope, so a page can also read a middleware's refusal.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct CallError {
    pub error: Error,
}

impl CallError {
    /// The browser got no answer from Katachi itself.
    pub fn offline(reason: impl ToString) -> Self {
        Error::Unreachable { endpoint: "Katachi".into(), reason: reason.to_string() }.into()
    }

    /// The status of a page that shows this in place of its content.
    pub(crate) fn status(&self) -> u16 {
        match self.error {
            Error::Unauthenticated => 401,
            Error::Forbidden { .. } => 403,
            Error::NotFound { .. } => 404,
            Error::Internal | Error::StorageFull | Error::DatabaseUnavailable => 500,
            _ => 422,
        }
    }
}

impl From<Error> for CallError {
    fn from(error: Error) -> Self {
        Self { error }
    }
}

impl std::fmt::Display for CallError {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.error.fmt(f)
    }
}

impl FromServerFnError for CallError {
    type Encoder = JsonEncoding;

    fn from_server_fn_error(error: ServerFnErrorErr) -> Self {
        if cfg!(feature = "ssr") {
            Error::invalid("request", error).into()
        } else {
            Self::offline(t!(errors.offline))
        }
    }
}

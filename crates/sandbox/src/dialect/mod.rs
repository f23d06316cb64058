//! The body shapes of requests and replies.

mod claude;
mod converse;
mod field;
mod openai;

use serde_json::Value;

pub use self::field::Field;
use crate::error::ApiError;
use crate::models::Model;
use crate::prompt::Prompt;
use crate::reply::Reply;

#[derive(Clone, Copy, PartialEq)]
pub enum Dialect {
    Claude,
    OpenAi,
    /// Nova's own body, a close relative of Converse.
    Nova,
    Converse,
}

impl Dialect {
    pub fn read<'a>(self, model: &Model, body: &'a Value) -> Result<Prompt<'a>, ApiError> {
        let body = Field::root(body);
        match self {
            Self::Claude => claude::read(&body).map_err(ApiError::from_model),
            Self::OpenAi => openai::read(&body).map_err(ApiError::from_model),
            Self::Nova | Self::Converse => converse::read(&body, self, model).map_err(|message| {
                ApiError::validation(format!("Malformed input request: {message}"))
            }),
        }
    }

    pub fn body(self, reply: &Reply) -> Value {
        match self {
            Self::Claude => claude::body(reply),
            Self::OpenAi => openai::body(reply),
            Self::Nova | Self::Converse => converse::body(reply, self),
        }
    }

    /// The reply as a stream. Each Converse and Nova event is wrapped in its name.
    pub fn events(self, reply: &Reply) -> Vec<Value> {
        match self {
            Self::Claude => claude::events(reply),
            Self::OpenAi => openai::events(reply),
            Self::Nova | Self::Converse => converse::events(reply, self),
        }
    }
}

pub use self::converse::spell_out_unions;

pub fn parse_body(bytes: &[u8]) -> Result<Value, ApiError> {
    let body = str::from_utf8(bytes).ok().and_then(|text| text.parse().ok());
    body.ok_or_else(|| {
        ApiError::validation("Malformed input request, please reformat your input and try again.")
    })
}

/// Text in the small pieces that a stream carries.
fn pieces(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let piece;
        (piece, text) = text.split_at(text.ceil_char_boundary(48));
        (!piece.is_empty()).then_some(piece)
    })
}

/// A tool call that was cut off has no input.
fn tool_input(json: &str) -> Value {
    json.parse().unwrap_or_else(|_| Value::Object(Default::default()))
}

//! The shapes of requests and replies. Each dialect is one module and one line of [`codec`].

mod claude;
mod converse;
mod openai;
mod reply;
mod request;

use katachi_api::Dialect;
use serde::de::DeserializeOwned;
use serde_json::Value;

pub(crate) use self::reply::Reply;
pub(crate) use self::request::{Constants, OUTPUT_NAME, Parts};
use crate::StreamedReply;
use crate::settings::Settings;

pub(crate) fn codec(dialect: Dialect) -> &'static Codec {
    match dialect {
        Dialect::Claude => &claude::CODEC,
        Dialect::Openai => &openai::CODEC,
        Dialect::Converse => &converse::CODEC,
    }
}

pub(crate) struct Codec {
    /// The members of a request that no article changes, given the schema to send.
    pub constants: fn(&Settings, &Value) -> Value,
    /// Writes a request straight from borrowed text. This runs once for every attempt.
    pub write: fn(&Parts, &Constants) -> Vec<u8>,
    /// Unknown members are ignored, and any member may be null.
    pub read: fn(&[u8]) -> serde_json::Result<Reply>,
    /// Takes one event of a stream, and returns the text that it adds to the answer.
    pub push: fn(&mut StreamedReply, &Value) -> Option<String>,
    /// The reply that the events add up to, with this stop reason and without its usage.
    pub assemble: fn(&StreamedReply, Option<&Value>) -> Value,
}

fn read<Body: DeserializeOwned + Into<Reply>>(body: &[u8]) -> serde_json::Result<Reply> {
    serde_json::from_slice::<Body>(body).map(Into::into)
}

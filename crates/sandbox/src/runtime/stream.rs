//! Replies as an AWS event stream.

use std::io;

use aws_smithy_eventstream::frame::write_message_to;
use aws_smithy_types::event_stream::{Header, HeaderValue, Message};
use axum::body::Body;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use base64::prelude::{BASE64_STANDARD, Engine};
use bytes::Bytes;
use futures::{StreamExt, stream};
use serde_json::{Value, json};

use super::Flight;
use crate::dialect::Dialect;
use crate::error::hang_up_after;
use crate::faults::FaultKind;

/// Half of the latency passes before the headers, and the rest between the events.
pub async fn respond(flight: Flight) -> Response {
    let wait = flight.world.options.latency / 2;
    tokio::time::sleep(wait).await;

    let loss = flight.loss;
    let mut frames = frames(&flight);
    if loss.is_some() {
        frames.truncate(frames.len() / 2);
    }
    if loss == Some(FaultKind::StreamError) {
        let payload =
            json!({ "message": "The model stream ended unexpectedly. Try your request again." });
        frames.push(frame("exception", ":exception-type", "modelStreamErrorException", &payload));
    }
    let last = frames.len() - 1;
    let pause = wait.div_f64(frames.len() as f64);
    let mut flight = Some(flight);
    let paced = stream::iter(frames).enumerate().then(move |(index, frame)| {
        let landing = flight.take_if(|_| index == last);
        async move {
            if !pause.is_zero() {
                tokio::time::sleep(pause).await;
            }
            if let Some(flight) = landing.filter(|_| loss.is_none()) {
                flight.deliver();
            }
            frame
        }
    });
    let body = match loss {
        Some(FaultKind::DroppedConnection) => hang_up_after(paced),
        _ => Body::from_stream(paced),
    };
    let types = [
        (header::CONTENT_TYPE.as_str(), "application/vnd.amazon.eventstream"),
        ("x-amzn-bedrock-content-type", "application/json"),
    ];
    (types, body).into_response()
}

fn frames(flight: &Flight) -> Vec<io::Result<Bytes>> {
    let mut events = flight.dialect.events(&flight.reply);
    if flight.dialect == Dialect::Converse {
        let named = events.iter().filter_map(Value::as_object).flatten();
        return named.map(|(name, payload)| frame("event", ":event-type", name, payload)).collect();
    }
    let (usage, latency) = (flight.reply.usage, flight.reply.latency_ms);
    if let Some(last) = events.last_mut() {
        last["amazon-bedrock-invocationMetrics"] = json!({
            "inputTokenCount": usage.input_tokens,
            "outputTokenCount": usage.output_tokens,
            "cacheReadInputTokenCount": usage.cache_read_tokens,
            "cacheWriteInputTokenCount": usage.cache_write_tokens,
            "invocationLatency": latency,
            "firstByteLatency": latency / 2,
        });
    }
    let chunk = |event: &Value| json!({ "bytes": BASE64_STANDARD.encode(event.to_string()) });
    events.iter().map(|event| frame("event", ":event-type", "chunk", &chunk(event))).collect()
}

fn frame(kind: &str, name_header: &'static str, name: &str, payload: &Value) -> io::Result<Bytes> {
    let headers =
        [(":message-type", kind), (name_header, name), (":content-type", "application/json")]
            .map(|(key, value)| Header::new(key, HeaderValue::String(value.to_owned().into())));
    let mut frame = Vec::new();
    write_message_to(&Message::new_from_parts(headers.into(), payload.to_string()), &mut frame)
        .map_err(io::Error::other)?;
    Ok(frame.into())
}

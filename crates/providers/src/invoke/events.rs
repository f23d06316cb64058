//! Turns the bytes of a streamed reply into JSON events.

use aws_smithy_eventstream::frame::{DecodedFrame, MessageFrameDecoder};
use aws_smithy_eventstream::smithy::parse_response_headers;
use aws_smithy_types::base64;
use aws_smithy_types::event_stream::Message;
use bytes::{Bytes, BytesMut};
use futures::{StreamExt, TryStreamExt, stream};
use katachi_api::{Cause, Failure};
use serde::Deserialize;
use serde_json::Value;

use super::Chunks;
use crate::classify::{Complaint, connection_lost};

pub(super) fn decode(chunks: Chunks, framing: impl Framing + Send + 'static) -> Chunks {
    let start = (chunks, framing, BytesMut::new());
    let events = stream::try_unfold(start, |(mut chunks, mut framing, mut buffer)| async {
        loop {
            if let Some(event) = framing.next_event(&mut buffer)? {
                return Ok(Some((unless_error(event)?, (chunks, framing, buffer))));
            }
            match chunks.try_next().await? {
                Some(chunk) => buffer.extend_from_slice(&chunk),
                None if buffer.is_empty() && !framing.is_inside_event() => return Ok(None),
                None => return Err(Failure::new(Cause::Unanswered, "the reply broke off")),
            }
        }
    });
    events.boxed()
}

pub(super) trait Framing {
    /// Takes the next event from the buffer, if all of it has arrived.
    fn next_event(&mut self, buffer: &mut BytesMut) -> Result<Option<Bytes>, Failure>;

    fn is_inside_event(&self) -> bool;
}

/// Claude and OpenAI-compatible servers report a failure in mid-reply as an ordinary event.
fn unless_error(event: Bytes) -> Result<Bytes, Failure> {
    #[derive(Deserialize)]
    struct Event {
        error: Option<Value>,
    }
    match serde_json::from_slice(&event) {
        Ok(Event { error: Some(error) }) => Err(Complaint::from_json(&error).failure()),
        _ => Ok(event),
    }
}

/// Bedrock's binary event stream.
#[derive(Default)]
pub(super) struct Frames {
    decoder: MessageFrameDecoder,
    inside_frame: bool,
}

impl Framing for Frames {
    fn next_event(&mut self, buffer: &mut BytesMut) -> Result<Option<Bytes>, Failure> {
        self.inside_frame |= !buffer.is_empty();
        match self.decoder.decode_frame(buffer).map_err(connection_lost)? {
            DecodedFrame::Incomplete => Ok(None),
            DecodedFrame::Complete(frame) => {
                self.inside_frame = false;
                event_of(&frame).map(Some)
            }
        }
    }

    fn is_inside_event(&self) -> bool {
        self.inside_frame
    }
}

fn event_of(frame: &Message) -> Result<Bytes, Failure> {
    #[derive(Deserialize)]
    struct Chunk {
        bytes: String,
    }
    let headers = parse_response_headers(frame).map_err(connection_lost)?;
    let (name, payload) = (headers.smithy_type.as_str(), frame.payload());
    if headers.message_type.as_str() != "event" {
        let error = serde_json::from_slice(payload).unwrap_or_default();
        Err(Complaint { name: Some(name), ..Complaint::from_json(&error) }.failure())
    } else if name == "chunk" {
        let chunk: Chunk = serde_json::from_slice(payload).map_err(connection_lost)?;
        Ok(base64::decode(chunk.bytes).map_err(connection_lost)?.into())
    } else {
        Ok([format!("{{{}:", Value::from(name)).as_bytes(), payload, b"}"].concat().into())
    }
}

/// A local server's stream.
#[derive(Default)]
pub(super) struct ServerSentEvents {
    /// The `data` lines of the event so far.
    data: Vec<u8>,
}

impl Framing for ServerSentEvents {
    fn next_event(&mut self, buffer: &mut BytesMut) -> Result<Option<Bytes>, Failure> {
        while let Some(end) = memchr::memchr(b'\n', buffer) {
            let line = buffer.split_to(end + 1);
            if let Some(data) = line.strip_prefix(b"data:") {
                self.data.extend_from_slice(data);
            } else if line.trim_ascii().is_empty() {
                let event = std::mem::take(&mut self.data);
                if !matches!(event.trim_ascii(), b"" | b"[DONE]") {
                    return Ok(Some(Bytes::copy_from_slice(event.trim_ascii())));
                }
            }
        }
        Ok(None)
    }

    fn is_inside_event(&self) -> bool {
        !matches!(self.data.trim_ascii(), b"" | b"[DONE]")
    }
}

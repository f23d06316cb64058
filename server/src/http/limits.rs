//! Limits on what a request may send.

use std::time::Duration;

use axum::body::{Body, Bytes, HttpBody};
use axum::extract::Request;
use axum::middleware::Next;
use axum::response::Response;
use futures::{Stream, TryStreamExt, stream};
use katachi_api::{Actor, Error, Result};

use super::{Refusal, api};

const MEGABYTE: u64 = 1_000_000;
const MAX_ANONYMOUS_BYTES: u64 = 16_000;
const MAX_BYTES: u64 = 8 * MEGABYTE;
pub(super) const MAX_IMPORT_BYTES: u64 = 10_000 * MEGABYTE;
const MAX_JSON_DEPTH: u32 = 64;
const MAX_SILENCE: Duration = Duration::from_secs(60);

/// Reads the whole body within the limits, so that no handler needs its own. An import streams.
pub(super) async fn bound_body(request: Request, next: Next) -> Result<Response, Refusal> {
    let is_upload = request.method() == "POST" && api::UPLOAD_PATHS.contains(&request.uri().path());
    if is_upload || request.body().is_end_stream() {
        return Ok(next.run(request).await);
    }
    let (parts, body) = request.into_parts();
    let signed_in = parts.extensions.get::<Actor>().is_some();
    let limit = if signed_in { MAX_BYTES } else { MAX_ANONYMOUS_BYTES };
    let bytes = chunks(body, limit)?.map_ok(Vec::from).try_concat().await?;
    if nests_too_deep(&bytes) {
        let limit = format!("{MAX_JSON_DEPTH} levels");
        return Err(Error::TooLarge { what: "the nesting of the JSON".into(), limit }.into());
    }
    Ok(next.run(Request::from_parts(parts, bytes.into())).await)
}

/// A body that fails once it passes `limit` or falls silent, or at once if it says that it will.
pub(super) fn chunks(body: Body, limit: u64) -> Result<impl Stream<Item = Result<Bytes>>> {
    if body.size_hint().lower() > limit {
        return Err(too_large(limit));
    }
    Ok(stream::try_unfold((body.into_data_stream(), 0), move |(mut body, read)| async move {
        let chunk = tokio::time::timeout(MAX_SILENCE, body.try_next())
            .await
            .map_err(|_| Error::invalid("body", "nothing arrived for a minute"))?
            .map_err(|cause| Error::invalid("body", cause))?;
        let Some(chunk) = chunk else { return Ok(None) };
        let read = read + chunk.len() as u64;
        if read > limit { Err(too_large(limit)) } else { Ok(Some((chunk, (body, read)))) }
    }))
}

fn too_large(limit: u64) -> Error {
    let limit = match limit {
        ..MEGABYTE => format!("{} kB", limit / 1000),
        _ => format!("{} MB", limit / MEGABYTE),
    };
    Error::TooLarge { what: "the request's body".into(), limit }
}

fn nests_too_deep(body: &[u8]) -> bool {
    if !matches!(body.trim_ascii_start().first(), Some(b'{' | b'[')) {
        return false;
    }
    let (mut depth, mut in_string) = (0_u32, false);
    let mut bytes = body.iter();
    while let Some(byte) = bytes.next() {
        match (byte, in_string) {
            (b'\\', true) => _ = bytes.next(),
            (b'"', _) => in_string = !in_string,
            (b'{' | b'[', false) if depth == MAX_JSON_DEPTH => return true,
            (b'{' | b'[', false) => depth += 1,
            (b'}' | b']', false) => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    false
}

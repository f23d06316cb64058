//! Uploads and downloads of single objects.

use std::io::{self, BufRead, Read, SeekFrom};
use std::ops::Range;
use std::sync::Arc;

use axum::body::Body;
use axum::http::{Method, StatusCode, header};
use axum::response::{AppendHeaders, IntoResponse, Response};
use futures::TryStreamExt;
use tokio::io::{AsyncReadExt, AsyncSeekExt};
use tokio_util::io::{ReaderStream, StreamReader, SyncIoBridge};

use super::Operation;
use super::store::{Draft, Object};
use crate::error::{ApiError, hang_up_after};
use crate::faults::FaultKind;
use crate::world::blocking;

impl Operation {
    pub(super) async fn put_object(&mut self) -> Result<Response, ApiError> {
        let object = self.receive().await?;
        self.world.store.put(self.path(), object.clone());
        Ok([(header::ETAG, &object.etag)].into_response())
    }

    /// Streams the request body to a file.
    pub(super) async fn receive(&mut self) -> Result<Arc<Object>, ApiError> {
        let is_chunked = self
            .header("content-encoding")
            .is_some_and(|encoding| encoding.contains("aws-chunked"))
            || self
                .header("x-amz-content-sha256")
                .is_some_and(|digest| digest.starts_with("STREAMING-"));
        let body = std::mem::take(&mut self.body).into_data_stream().map_err(io::Error::other);
        let body = SyncIoBridge::new(StreamReader::new(body));
        let (mut draft, now) = (self.world.store.draft()?, self.world.clock.now());
        blocking(move || {
            let received = if is_chunked {
                append_chunks(body, &mut draft)
            } else {
                draft.append(body).map(drop)
            };
            received.map_err(|error| ApiError::new(400, "IncompleteBody", error.to_string()))?;
            Ok(draft.finish(now)?)
        })
        .await?
    }

    pub(super) async fn get_object(&mut self, method: &Method) -> Result<Response, ApiError> {
        let object = self.world.store.get(&self.path());
        let object = object
            .ok_or_else(|| ApiError::new(404, "NoSuchKey", "The specified key does not exist."))?;
        if self
            .header("if-match")
            .is_some_and(|etag| etag.trim_matches('"') != object.etag.trim_matches('"'))
        {
            return Err(ApiError::new(
                412,
                "PreconditionFailed",
                "At least one of the preconditions did not hold",
            ));
        }
        let range = self.header("range").and_then(|range| byte_range(range, object.size));
        if range.as_ref().is_some_and(Range::is_empty) {
            return Err(ApiError::new(
                416,
                "InvalidRange",
                "The requested range is not satisfiable",
            ));
        }
        let status = if range.is_some() { StatusCode::PARTIAL_CONTENT } else { StatusCode::OK };
        let content_range = (range.as_ref()).map(|range| {
            (
                header::CONTENT_RANGE,
                format!("bytes {}-{}/{}", range.start, range.end - 1, object.size),
            )
        });
        let Range { start, end } = range.unwrap_or(0..object.size);
        let length = end - start;
        let headers = [
            (header::CONTENT_LENGTH, length.to_string()),
            (header::CONTENT_TYPE, "application/octet-stream".to_owned()),
            (header::ACCEPT_RANGES, "bytes".to_owned()),
            (header::ETAG, object.etag.clone()),
            (
                header::LAST_MODIFIED,
                object.modified.strftime("%a, %d %b %Y %H:%M:%S GMT").to_string(),
            ),
        ];

        let mut file = tokio::fs::File::from_std(object.open()?);
        file.seek(SeekFrom::Start(start)).await?;
        let first = |bytes| ReaderStream::with_capacity(file.take(bytes), 1 << 18);
        let is_cut =
            method == Method::GET && length > 1 && self.world.strikes(FaultKind::S3CutDownload);
        let body = if is_cut {
            hang_up_after(first(length / 2))
        } else {
            Body::from_stream(first(length))
        };
        Ok((status, headers, AppendHeaders(content_range), body).into_response())
    }

    pub(super) fn delete_object(&self) -> Response {
        self.world.store.delete(&self.path());
        StatusCode::NO_CONTENT.into_response()
    }
}

/// Decodes `aws-chunked`: each chunk follows its size in hex, and trailers follow an empty one.
fn append_chunks(mut body: impl BufRead, draft: &mut Draft) -> io::Result<()> {
    let mut line = String::new();
    loop {
        line.clear();
        body.by_ref().take(1_024).read_line(&mut line)?;
        let size = line.split(';').next().unwrap_or_default().trim();
        let size =
            u64::from_str_radix(size, 16).map_err(|_| io::Error::other("A chunk has no size"))?;
        if size == 0 {
            return io::copy(&mut body, &mut io::sink()).map(drop);
        }
        if draft.append(body.by_ref().take(size))? < size {
            return Err(io::Error::other("A chunk is shorter than its size"));
        }
        body.read_exact(&mut [0; 2])?;
    }
}

/// As in HTTP, a header that cannot be read is ignored. An empty range cannot be satisfied.
fn byte_range(header: &str, size: u64) -> Option<Range<u64>> {
    Some(match header.strip_prefix("bytes=")?.split_once('-')? {
        ("", suffix) => size.saturating_sub(suffix.parse().ok()?)..size,
        (first, "") => first.parse().ok()?..size,
        (first, last) => first.parse().ok()?..last.parse::<u64>().ok()?.saturating_add(1).min(size),
    })
}

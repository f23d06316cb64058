//! The lines of a job's input and output files.

use std::borrow::Cow;
use std::io;

use bytes::Bytes;
use katachi_api::{Cause, Failure};
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::classify::Complaint;

/// What became of one line of a job's input.
#[derive(Debug, Clone, PartialEq)]
pub struct Record {
    pub id: String,
    /// The model's reply, exactly as it stands in the file.
    pub result: Result<Bytes, Failure>,
}

const LINE_END: &[u8] = b"}\n";

/// Writes one line of a job's input. `body` is the request, as JSON.
pub fn write_line(out: &mut impl io::Write, record_id: &str, body: &[u8]) -> io::Result<()> {
    out.write_all(line_start(record_id).as_bytes())?;
    // In JSON a raw line break can only be layout, so a space does as well.
    let mut written = 0;
    for line_break in memchr::memchr2_iter(b'\n', b'\r', body) {
        out.write_all(&body[written..line_break])?;
        out.write_all(b" ")?;
        written = line_break + 1;
    }
    out.write_all(&body[written..])?;
    out.write_all(LINE_END)
}

/// How many bytes [`write_line`] writes.
pub fn line_len(record_id: &str, body: &[u8]) -> u64 {
    (line_start(record_id).len() + body.len() + LINE_END.len()) as u64
}

fn line_start(record_id: &str) -> String {
    format!(r#"{{"recordId":{},"modelInput":"#, Value::from(record_id))
}

/// Having no field for the echoed input, this skips it without decoding or copying it.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct OutputLine<'a> {
    #[serde(borrow)]
    record_id: Cow<'a, str>,
    #[serde(borrow)]
    model_output: Option<&'a RawValue>,
    error: Option<Value>,
}

/// A garbled line gives nothing, so its record counts as missing and the others are still read.
pub(super) fn read_line(line: &[u8]) -> Option<Record> {
    let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line).trim_ascii();
    if line.is_empty() {
        return None;
    }
    let line: OutputLine = serde_json::from_slice(line)
        .inspect_err(|error| tracing::warn!(%error, "skipped a garbled line of batch output"))
        .ok()?;
    let result = match line.model_output {
        Some(reply) => Ok(Bytes::copy_from_slice(reply.get().as_bytes())),
        None => Err(record_failure(&line.error?)),
    };
    Some(Record { id: line.record_id.into_owned(), result })
}

fn record_failure(error: &Value) -> Failure {
    let mut failure = Complaint::from_json(error).failure();
    if error["expired"] == true {
        failure.cause = Cause::Missing;
    } else if error["retryable"] == true && failure.cause == Cause::Configuration {
        failure.cause = Cause::Transient;
    }
    failure
}

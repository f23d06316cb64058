//! JSON Lines: the format that large archives come in, so the one that has to be fast.

use std::io::{self, BufRead};

use encoding_rs::UTF_8;
use katachi_api::{ImportFormat, Position, message};
use serde_json::Value;

use super::json::not_json;
use super::{Bodies, Format};
use crate::import::Outcome;
use crate::import::input::{Input, Text, UNKNOWN_ENCODING};
use crate::import::limits::MAX_RECORD_BYTES;
use crate::import::sink::{Row, Sink, Stop};
use crate::reason::from_io;

pub(in crate::import) const FORMAT: Format = Format {
    name: ImportFormat::Jsonl,
    extensions: &["jsonl", "ndjson", "json"],
    recognises,
    read,
    is_table: false,
    bodies: Bodies::Unknown,
};

fn recognises(extension: &str, sample: &str) -> bool {
    let mut lines = sample.split(['\n', '\r']).map(str::trim_end).filter(|line| !line.is_empty());
    let first = lines.next().unwrap_or_default();
    let is_object = |line: &str| line.starts_with('{') && line.ends_with('}');
    match extension {
        "jsonl" | "ndjson" => first != "{" && !first.starts_with('['),
        _ => is_object(first) && lines.next().is_some(),
    }
}

fn read(input: Input, sink: &mut Sink) -> Result<(), Stop> {
    let mut lines = Lines::new(sink.decode(input)?);
    while let Some((number, row)) =
        lines.next().map_err(|error| Stop::at(Position::Line(lines.number), from_io(&error)))?
    {
        sink.put(Some(Position::Line(number)), row)?;
    }
    Ok(())
}

/// A line ends with LF, CRLF or CR.
pub(in crate::import) struct Lines<'a> {
    text: Text<'a>,
    buffer: Vec<u8>,
    number: u64,
    /// An LF that comes next belongs to the line before.
    after_cr: bool,
}

impl<'a> Lines<'a> {
    pub fn new(text: Text<'a>) -> Self {
        Self { text, buffer: Vec::new(), number: 0, after_cr: false }
    }

    pub fn next(&mut self) -> io::Result<Option<(u64, Outcome<Row>)>> {
        while self.read_line()? {
            let row = match self.buffer.trim_ascii() {
                _ if self.is_too_long() => Outcome::Rejected(message!(
                    "the line is over the limit of 8 MB",
                    "行が上限の 8 MB を超えています"
                )),
                [] => continue,
                line => parse(line),
            };
            return Ok(Some((self.number, row)));
        }
        Ok(None)
    }

    /// Says whether there was a line. Of one that is too long, only the start is kept.
    fn read_line(&mut self) -> io::Result<bool> {
        self.buffer.clear();
        self.number += 1;
        if self.after_cr && self.text.fill_buf()?.starts_with(b"\n") {
            self.text.consume(1);
        }
        loop {
            let has_room = !self.is_too_long();
            let chunk = self.text.fill_buf()?;
            if chunk.is_empty() {
                return Ok(!self.buffer.is_empty());
            }
            let end = memchr::memchr2(b'\n', b'\r', chunk);
            let length = end.unwrap_or(chunk.len());
            if has_room {
                self.buffer.extend_from_slice(&chunk[..length]);
            }
            self.after_cr = chunk.get(length) == Some(&b'\r');
            self.text.consume(length + usize::from(end.is_some()));
            if end.is_some() {
                return Ok(true);
            }
        }
    }

    fn is_too_long(&self) -> bool {
        self.buffer.len() as u64 > MAX_RECORD_BYTES
    }
}

fn parse(line: &[u8]) -> Outcome<Row> {
    // On Japanese, this is several times faster than the validation in serde_json.
    let Some(line) = UTF_8.decode_without_bom_handling_and_without_replacement(line) else {
        return Outcome::Rejected(UNKNOWN_ENCODING.into());
    };
    match serde_json::from_str::<Value>(&line) {
        Ok(value) => value.into(),
        Err(error) => {
            // serde_json counts from the start of this line, so its "line 1" would mislead.
            let error = error.to_string().replace(" line 1 column", " byte");
            Outcome::Rejected(not_json(error))
        }
    }
}

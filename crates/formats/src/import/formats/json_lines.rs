//! JSON Lines: the format that large archives come in, so the one that has to be fast.

use std::io::{self, BufRead, Read};

use katachi_api::{ImportFormat, Position, message};
use serde_json::Value;

use super::Format;
use super::json::not_json;
use crate::import::Outcome;
use crate::import::input::{Input, Text, UNKNOWN_ENCODING};
use crate::import::limits::MAX_RECORD_BYTES;
use crate::import::sink::{Row, Sink, Stop};
use crate::reason::from_io;

pub(super) const FORMAT: Format = Format {
    name: ImportFormat::Jsonl,
    extensions: &["jsonl", "ndjson", "json"],
    recognises,
    read,
};

fn recognises(extension: &str, sample: &str) -> bool {
    let mut lines = sample.lines().map(str::trim_end).filter(|line| !line.is_empty());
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

pub(in crate::import) struct Lines<'a> {
    text: Text<'a>,
    buffer: Vec<u8>,
    number: u64,
}

impl<'a> Lines<'a> {
    pub fn new(text: Text<'a>) -> Self {
        Self { text, buffer: Vec::new(), number: 0 }
    }

    pub fn next(&mut self) -> io::Result<Option<(u64, Outcome<Row>)>> {
        loop {
            self.buffer.clear();
            self.number += 1;
            let read =
                (&mut self.text).take(MAX_RECORD_BYTES).read_until(b'\n', &mut self.buffer)?;
            if read == 0 {
                return Ok(None);
            }
            let line = self.buffer.trim_ascii();
            let row = if read as u64 == MAX_RECORD_BYTES && !self.buffer.ends_with(b"\n") {
                self.text.skip_until(b'\n')?;
                Outcome::Rejected(message!(
                    "the line is over the limit of 8 MB",
                    "行が上限の 8 MB を超えています"
                ))
            } else if line.is_empty() {
                continue;
            } else {
                parse(line)
            };
            return Ok(Some((self.number, row)));
        }
    }
}

fn parse(line: &[u8]) -> Outcome<Row> {
    match serde_json::from_slice::<Value>(line) {
        Ok(value) => value.into(),
        Err(_) if str::from_utf8(line).is_err() => Outcome::Rejected(UNKNOWN_ENCODING.into()),
        Err(_) if memchr::memmem::find(line, b"}\r{").is_some() => Outcome::Rejected(message!(
            "the lines end with CR alone; save the file with LF or CRLF",
            "改行が CR だけになっています。LF か CRLF で保存し直してください"
        )),
        Err(error) => {
            // serde_json counts from the start of this line, so its "line 1" would mislead.
            let error = error.to_string().replace(" line 1 column", " byte");
            Outcome::Rejected(not_json(error))
        }
    }
}

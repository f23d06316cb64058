//! JSON Lines, plain or gzipped.

use std::io::{self, BufRead, BufReader, Read};

use flate2::bufread::MultiGzDecoder;
use katachi_api::Article;
use serde::Serialize;
use serde_json::Value;

use crate::article::article_from_fields;
use crate::text::{NOT_UTF8, decode};

const MAX_LINE_BYTES: u64 = 8_000_000;
const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];

/// One line of a file: an article, or why it is not one.
pub struct Record {
    pub line: u64,
    pub article: Result<Article, String>,
}

/// Streams the articles of a file. A bad line is a record too; an `Err` means that the rest of
/// the file cannot be read.
pub fn read_json_lines<'a>(
    input: impl Read + 'a,
) -> io::Result<impl Iterator<Item = io::Result<Record>> + 'a> {
    let mut input = BufReader::with_capacity(1 << 16, input);
    let bytes: Box<dyn Read> = if input.fill_buf()?.starts_with(&GZIP_MAGIC) {
        Box::new(MultiGzDecoder::new(input))
    } else {
        Box::new(input)
    };
    let mut lines = Lines {
        text: BufReader::with_capacity(1 << 18, decode(bytes)),
        buffer: Vec::new(),
        number: 0,
    };
    Ok(std::iter::from_fn(move || lines.next_record().transpose()))
}

struct Lines<R> {
    text: R,
    buffer: Vec<u8>,
    number: u64,
}

impl<R: BufRead> Lines<R> {
    fn next_record(&mut self) -> io::Result<Option<Record>> {
        loop {
            self.buffer.clear();
            self.number += 1;
            let read = (&mut self.text).take(MAX_LINE_BYTES).read_until(b'\n', &mut self.buffer)?;
            if read == 0 {
                return Ok(None);
            }
            let line = self.buffer.trim_ascii();
            if self.number == 1 && line.starts_with(b"[") {
                return Err(io::Error::other("it is a JSON array; write one object a line"));
            }
            let article = if read as u64 == MAX_LINE_BYTES && !self.buffer.ends_with(b"\n") {
                self.text.skip_until(b'\n')?;
                Err("the line is over the limit of 8 MB".into())
            } else if line.is_empty() {
                continue;
            } else {
                parse(line)
            };
            return Ok(Some(Record { line: self.number, article }));
        }
    }
}

fn parse(line: &[u8]) -> Result<Article, String> {
    match serde_json::from_slice(line) {
        Ok(Value::Object(fields)) => article_from_fields(fields),
        Ok(_) => Err("expected a JSON object".into()),
        Err(_) if str::from_utf8(line).is_err() => Err(NOT_UTF8.into()),
        Err(error) => {
            // serde_json counts from the start of this line, so its "line 1" would mislead.
            Err(format!("not valid JSON: {}", error.to_string().replace(" line 1 column", " byte")))
        }
    }
}

/// Appends one line. Text outside ASCII stays as it is, never as `\u` escapes.
pub fn write_json_line(out: &mut Vec<u8>, value: &impl Serialize) {
    serde_json::to_writer(&mut *out, value).expect("our types have only string keys");
    out.push(b'\n');
}

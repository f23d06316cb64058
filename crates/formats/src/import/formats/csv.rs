//! CSV and its relatives with tabs, semicolons or bars.
//!
//! The `csv` crate finds a parse for any input. Here a quote that is never closed, or one after a
//! space, must not silently join or split articles, so the rows are split by hand.

use std::io::{self, BufRead, Cursor, Read};

use katachi_api::{ImportFormat, Position, Text};

use super::{Bodies, Format};
use crate::import::input::{Input, UNKNOWN_ENCODING};
use crate::import::limits::{MAX_COLUMNS, MAX_RECORD_BYTES, RECORD_TOO_LARGE, TOO_MANY_COLUMNS};
use crate::import::sink::{Sink, Stop};
use crate::import::table::{self, Cells, TOP_ROWS};
use crate::reason::{from_io, refuse};
use crate::text::unix_line_ends;

pub(super) const FORMAT: Format = Format {
    name: ImportFormat::Csv,
    extensions: &["csv", "tsv", "tab"],
    recognises: |_, sample| {
        let is_binary = sample.bytes().take(200).any(|byte| byte < b'\t');
        !is_binary && sample.bytes().any(|byte| SEPARATORS.contains(&byte))
    },
    read,
    is_table: true,
    bodies: Bodies::Unknown,
};

const SEPARATORS: [u8; 4] = *b"|;\t,";
const SAMPLE_BYTES: u64 = 1 << 16;
const UNCLOSED: Text = Text {
    en: "a quote opens in this row and is not closed properly",
    ja: "この行で始まる引用符が正しく閉じられていません",
};

fn read(input: Input, sink: &mut Sink) -> Result<(), Stop> {
    let mut text = sink.decode(input)?;
    let mut sample = Vec::new();
    (&mut text).take(SAMPLE_BYTES).read_to_end(&mut sample)?;
    let separator = separator(&sample, sink);
    table::read(Rows { text: Cursor::new(sample).chain(text), separator, number: 0 }, sink)
}

/// The separator that reveals a header, or failing that, the most cells in the first rows.
fn separator(sample: &[u8], sink: &Sink) -> u8 {
    let merit = |&separator: &u8| {
        let rows = Rows { text: sample, separator, number: 0 };
        let top: Vec<_> = rows.map_while(Result::ok).take(TOP_ROWS).collect();
        let header = top.iter().find(|row| row.is_header(sink));
        let split_rows = top.iter().filter(|row| row.filled() > 1).count();
        (header.map(|row| (std::cmp::Reverse(row.number), row.filled())), split_rows)
    };
    SEPARATORS.into_iter().max_by_key(merit).unwrap_or(b',')
}

struct Rows<R> {
    text: R,
    separator: u8,
    number: u64,
}

impl<R: BufRead> Iterator for Rows<R> {
    type Item = Result<Cells, Stop>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            self.number += 1;
            match self.row() {
                Ok(Some(row)) if row.is_blank() => {}
                row => {
                    return row
                        .map_err(|why| Stop::at(Position::Row(self.number), from_io(&why)))
                        .transpose();
                }
            }
        }
    }
}

impl<R: BufRead> Rows<R> {
    fn row(&mut self) -> io::Result<Option<Cells>> {
        if self.peek()?.is_none() {
            return Ok(None);
        }
        let (mut cells, mut problem) = (Vec::new(), None);
        let mut room = MAX_RECORD_BYTES as usize;
        loop {
            let (cell, is_sound) = self.cell(&mut room)?;
            match String::from_utf8(cell) {
                Ok(cell) if is_sound => cells.push(unix_line_ends(cell)),
                Ok(_) => problem = Some(UNCLOSED),
                Err(_) => problem = Some(UNKNOWN_ENCODING),
            }
            if cells.len() > MAX_COLUMNS {
                return Err(refuse(TOO_MANY_COLUMNS));
            }
            if !self.eat(self.separator)? {
                self.eat(b'\r')?;
                self.eat(b'\n')?;
                let cells = problem.map_or(Ok(cells), |problem| Err(problem.into()));
                return Ok(Some(Cells { number: self.number, cells }));
            }
        }
    }

    /// The cell, and whether its quotes make sense.
    fn cell(&mut self, room: &mut usize) -> io::Result<(Vec<u8>, bool)> {
        let ends = [self.separator, b'\n', b'\r'];
        let mut cell = Vec::new();
        while self.eat(b' ')? {}
        if !self.eat(b'"')? {
            self.copy_until(ends, &mut cell, room)?;
            return Ok((cell, true));
        }
        loop {
            self.copy_until([b'"'; 3], &mut cell, room)?;
            if !self.eat(b'"')? {
                return Ok((cell, false));
            }
            if !self.eat(b'"')? {
                break;
            }
            cell.push(b'"');
        }
        let mut after = Vec::new();
        self.copy_until(ends, &mut after, room)?;
        if after.trim_ascii().is_empty() {
            return Ok((cell, true));
        }
        // `"Hello" world` is text that starts with a quotation, unless it ran over other cells.
        let is_sound = !cell.iter().any(|byte| ends.contains(byte));
        Ok(([b"\"", &cell[..], b"\"", &after].concat(), is_sound))
    }

    fn copy_until(
        &mut self,
        ends: [u8; 3],
        cell: &mut Vec<u8>,
        room: &mut usize,
    ) -> io::Result<()> {
        loop {
            let buffer = self.text.fill_buf()?;
            let end = memchr::memchr3(ends[0], ends[1], ends[2], buffer);
            let length = end.unwrap_or(buffer.len());
            *room = room.checked_sub(length + 1).ok_or_else(|| refuse(RECORD_TOO_LARGE))?;
            cell.extend_from_slice(&buffer[..length]);
            self.text.consume(length);
            if end.is_some() || length == 0 {
                return Ok(());
            }
        }
    }

    fn peek(&mut self) -> io::Result<Option<u8>> {
        Ok(self.text.fill_buf()?.first().copied())
    }

    fn eat(&mut self, byte: u8) -> io::Result<bool> {
        let is_next = self.peek()? == Some(byte);
        self.text.consume(is_next.into());
        Ok(is_next)
    }
}

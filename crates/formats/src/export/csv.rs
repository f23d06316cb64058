//! CSV as Excel wants it: UTF-8 with a byte order mark, and CRLF between rows.

use std::io::{self, Cursor, Read};
use std::mem;

use katachi_api::ExportLine;

use super::cells::{BODY, Cell, Table, guard};
use super::{ExportError, Exporter};

/// The header is sent before any row is known, so the body's columns are fixed: half a million
/// characters' worth.
const BODY_WIDTH: usize = 16;

pub(super) struct Csv {
    table: Table,
    widths: Vec<usize>,
    /// Goes out with the first page, or alone if there is none.
    header: Vec<u8>,
}

impl Csv {
    pub fn new(table: Table) -> io::Result<Self> {
        let width = |name: &String| if name == BODY { BODY_WIDTH } else { 1 };
        let widths: Vec<_> = table.columns().iter().map(width).collect();
        let mut header = "\u{feff}".as_bytes().to_vec();
        write_row(&mut header, table.header(&widths).iter().map(|name| guard(name)))?;
        Ok(Self { table, widths, header })
    }
}

impl Exporter for Csv {
    fn page(&mut self, lines: &[ExportLine]) -> Result<Vec<u8>, ExportError> {
        let mut bytes = mem::take(&mut self.header);
        for line in lines {
            let mut fields = Vec::new();
            for (at, (cell, width)) in
                self.table.row(line).into_iter().zip(&self.widths).enumerate()
            {
                let end = fields.len() + width;
                match cell {
                    Cell::Number(number) => fields.push(number.to_string()),
                    Cell::Text(parts) => fields.extend(parts.iter().map(|part| guard(part))),
                }
                if fields.len() > end {
                    let column = self.table.columns().swap_remove(at);
                    return Err(ExportError::TooLong { id: line.id.clone(), column });
                }
                fields.resize(end, String::new());
            }
            write_row(&mut bytes, fields)?;
        }
        Ok(bytes)
    }

    fn finish(self: Box<Self>) -> Result<Box<dyn Read + Send>, ExportError> {
        Ok(Box::new(Cursor::new(self.header)))
    }
}

/// Quotes all text, so that a semicolon in it starts no cell where Excel splits at semicolons.
fn write_row(out: &mut Vec<u8>, fields: impl IntoIterator<Item = String>) -> io::Result<()> {
    let mut writer = csv::WriterBuilder::new()
        .terminator(csv::Terminator::CRLF)
        .quote_style(csv::QuoteStyle::NonNumeric)
        .from_writer(out);
    writer.write_record(fields)?;
    writer.flush()
}

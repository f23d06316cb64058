//! Writing exports, a page of rows at a time.

pub(crate) mod cells;
mod csv;
mod xlsx;

use std::io::{self, Read};

use katachi_api::{ExportFormat, ExportLine};
use serde::Serialize;

use self::cells::Table;
use crate::OutputColumns;

/// The file is the bytes of every page, followed by those of `finish`.
pub trait Exporter: Send {
    /// May return nothing, in a format that can be written only at the end.
    fn page(&mut self, lines: &[ExportLine]) -> Result<Vec<u8>, ExportError>;

    /// May block for as long as it takes to write the whole file to disk.
    fn finish(self: Box<Self>) -> Result<Box<dyn Read + Send>, ExportError>;
}

/// `with_articles` gives a table the columns for [`ExportLine::article`].
pub fn exporter(
    format: ExportFormat,
    columns: OutputColumns,
    with_articles: bool,
) -> Result<Box<dyn Exporter>, ExportError> {
    let table = Table::new(columns, with_articles);
    Ok(match format {
        ExportFormat::Jsonl => Box::new(JsonLines::default()),
        ExportFormat::Csv => Box::new(csv::Csv::new(table)?),
        ExportFormat::Xlsx => Box::new(xlsx::Xlsx::new(table)?),
    })
}

#[derive(Debug, thiserror::Error)]
pub enum ExportError {
    #[error("`{column}` of `{id}` is longer than a CSV export can hold; use xlsx or JSON Lines")]
    TooLong { id: String, column: String },
    #[error("the workbook cannot be written: {0}")]
    Workbook(#[from] rust_xlsxwriter::XlsxError),
    #[error(transparent)]
    Io(#[from] io::Error),
}

#[derive(Default)]
struct JsonLines {
    /// Room for a page is taken at once, since growing to it would copy the page twice over.
    last_page_bytes: usize,
}

impl Exporter for JsonLines {
    fn page(&mut self, lines: &[ExportLine]) -> Result<Vec<u8>, ExportError> {
        let mut bytes = Vec::with_capacity(self.last_page_bytes * 3 / 2);
        lines.iter().for_each(|line| write_json_line(&mut bytes, line));
        self.last_page_bytes = bytes.len();
        Ok(bytes)
    }

    fn finish(self: Box<Self>) -> Result<Box<dyn Read + Send>, ExportError> {
        Ok(Box::new(io::empty()))
    }
}

/// Appends one line. Text outside ASCII stays as it is, never as `\u` escapes.
pub fn write_json_line(out: &mut Vec<u8>, value: &impl Serialize) {
    serde_json::to_writer(&mut *out, value).expect("our types have only string keys");
    out.push(b'\n');
}

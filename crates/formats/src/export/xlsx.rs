//! Excel workbooks. The rows wait in a temporary file until the longest text of each column is
//! known, because that decides the header.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, Write};

use katachi_api::ExportLine;
use rust_xlsxwriter::{Format, Workbook};

use super::cells::{Cell, Table};
use super::{ExportError, Exporter, write_json_line};

const COLUMN_WIDTH: u16 = 24;

pub(super) struct Xlsx {
    table: Table,
    /// How many cells each column needs.
    widths: Vec<usize>,
    rows: File,
}

impl Xlsx {
    pub fn new(table: Table) -> io::Result<Self> {
        Ok(Self { widths: vec![1; table.columns().len()], table, rows: tempfile::tempfile()? })
    }
}

impl Exporter for Xlsx {
    fn page(&mut self, lines: &[ExportLine]) -> Result<Vec<u8>, ExportError> {
        let mut bytes = Vec::new();
        for line in lines {
            let row = self.table.row(line);
            for (cell, width) in row.iter().zip(&mut self.widths) {
                if let Cell::Text(parts) = cell {
                    *width = parts.len().max(*width);
                }
            }
            write_json_line(&mut bytes, &row);
        }
        self.rows.write_all(&bytes)?;
        Ok(Vec::new())
    }

    fn finish(mut self: Box<Self>) -> Result<Box<dyn Read + Send>, ExportError> {
        let mut workbook = Workbook::new();
        let sheet = workbook.add_worksheet_with_constant_memory()?;
        let bold = Format::new().set_bold();
        for (column, name) in (0..).zip(self.table.header(&self.widths)) {
            sheet.set_column_width(column, COLUMN_WIDTH)?;
            sheet.write_string_with_format(0, column, name, &bold)?;
        }
        sheet.set_freeze_panes(1, 1)?;

        self.rows.rewind()?;
        for (row, line) in (1..).zip(BufReader::new(&self.rows).lines()) {
            let cells: Vec<Cell> = serde_json::from_str(&line?).map_err(io::Error::from)?;
            let mut first = 0;
            for (cell, &width) in cells.into_iter().zip(&self.widths) {
                match cell {
                    Cell::Number(number) => _ = sheet.write_number(row, first, number)?,
                    Cell::Text(parts) => {
                        // A string cell is never run as a formula, whatever it starts with.
                        for (column, part) in (first..).zip(parts) {
                            sheet.write_string(row, column, part)?;
                        }
                    }
                }
                first += width as u16;
            }
        }

        let mut file = tempfile::tempfile()?;
        workbook.save_to_writer(&mut file)?;
        file.rewind()?;
        Ok(Box::new(file))
    }
}

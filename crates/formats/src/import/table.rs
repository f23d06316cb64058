//! What CSV files and sheets have in common: a header somewhere near the top, and rows under it.

use std::cmp::Reverse;
use std::rc::Rc;

use katachi_api::{Message, Position, message};
use serde_json::Value;

use super::Outcome;
use super::sink::{Row, Sink, Stop};

/// How many rows may be searched for the header.
pub(super) const TOP_ROWS: usize = 20;

/// A row that is not blank.
pub(super) struct Cells {
    pub number: u64,
    pub cells: Result<Vec<String>, Message>,
}

impl Cells {
    /// How many cells have something in them.
    pub fn filled(&self) -> usize {
        self.cells.iter().flatten().filter(|cell| !cell.trim().is_empty()).count()
    }

    pub fn is_blank(&self) -> bool {
        self.cells.is_ok() && self.filled() == 0
    }

    /// A lone cell is a title, even if it says "Content".
    pub fn is_header(&self, sink: &Sink) -> bool {
        self.filled() > 1 && self.cells.as_ref().is_ok_and(|cells| sink.is_header(cells))
    }
}

pub(super) fn read(
    mut rows: impl Iterator<Item = Result<Cells, Stop>>,
    sink: &mut Sink,
) -> Result<(), Stop> {
    let Cells { number, cells } = find_header(&mut rows, sink)?;
    let at_header = |reason| Stop::at(Position::Row(number), reason);
    let columns: Rc<[String]> =
        cells.map_err(at_header)?.iter().map(|name| name.trim().into()).collect();
    sink.start_table(&columns).map_err(at_header)?;

    for row in rows {
        let Cells { number, cells } = row?;
        // Files that were joined together repeat their header.
        if cells.as_ref().is_ok_and(|cells| cells.iter().map(|cell| cell.trim()).eq(columns.iter()))
        {
            continue;
        }
        let row = cells.and_then(|cells| under(&columns, cells));
        sink.put(Some(Position::Row(number)), Outcome::from(row))?;
    }
    Ok(())
}

/// Failing a row that names the columns, the fullest one, so that its names can be shown.
fn find_header(
    rows: &mut impl Iterator<Item = Result<Cells, Stop>>,
    sink: &Sink,
) -> Result<Cells, Stop> {
    let mut others = Vec::new();
    for row in rows.take(TOP_ROWS) {
        let row = row?;
        if row.is_header(sink) {
            return Ok(row);
        }
        others.push(row);
    }
    let fullest = others.into_iter().min_by_key(|row| Reverse(row.filled()));
    fullest.ok_or_else(|| Stop::because(message!("it has no rows", "行がありません")))
}

fn under(columns: &Rc<[String]>, mut cells: Vec<String>) -> Result<Row, Message> {
    if cells.iter().skip(columns.len()).any(|cell| !cell.trim().is_empty()) {
        let (cells, columns) = (cells.len(), columns.len());
        return Err(message!(
            "it has {cells} cells under {columns} columns; name every column, and put text that holds the separator in quotes",
            "{columns}列の見出しに対してセルが{cells}個あります。すべての列に名前を付け、区切り文字を含む文字列は引用符で囲んでください"
        ));
    }
    // Sheets, and some programs that write CSV, leave out the empty cells at the end of a row.
    cells.resize(columns.len(), String::new());
    Ok(Row { columns: columns.clone(), values: cells.into_iter().map(Value::String).collect() })
}

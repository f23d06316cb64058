//! Excel workbooks.

use std::fs::File;
use std::io::{self, BufReader, Read};

use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx};
use katachi_api::{ImportFormat, Position, message};
use zip::ZipArchive;

use super::{Bodies, Format};
use crate::import::input::Input;
use crate::import::limits::{
    MAX_COLUMNS, MAX_RECORD_BYTES, RECORD_TOO_LARGE, TOO_MANY_COLUMNS, Unpacking,
};
use crate::import::mapping::{fold, quoted};
use crate::import::sink::{Sink, Stop};
use crate::import::table::{self, Cells, TOP_ROWS};
use crate::reason::refuse;
use crate::text::unix_line_ends;

pub(in crate::import) const FORMAT: Format = Format {
    name: ImportFormat::Xlsx,
    extensions: &["xlsx", "xls"],
    recognises: |_, sample| sample.starts_with("PK\x03\x04"),
    read,
    is_table: true,
    bodies: Bodies::Unknown,
};

/// Excel keeps all text in one table, which has to be in memory while the rows stream.
const MAX_SHARED_BYTES: u64 = 1_000_000_000;

type Workbook = Xlsx<BufReader<File>>;

fn read(input: Input, sink: &mut Sink) -> Result<(), Stop> {
    if !input.head.starts_with(b"PK") {
        return Err(Stop::because(message!(
            "it is not a plain xlsx workbook; save it as one, without a password",
            "通常の xlsx ブックではありません。パスワードなしの xlsx で保存し直してください"
        )));
    }
    let unpacking = input.unpacking.clone();
    read_workbook(input.into_file()?, &unpacking, sink)
}

pub(in crate::import) fn read_workbook(
    file: File,
    unpacking: &Unpacking,
    sink: &mut Sink,
) -> Result<(), Stop> {
    measure(&file, unpacking)?;
    let mut file = BufReader::new(file);
    io::Seek::rewind(&mut file)?;
    let mut workbook = Workbook::new(file).map_err(Stop::in_library)?;
    let sheet = choose_sheet(&mut workbook, sink)?;
    table::read(rows(&mut workbook, &sheet)?, sink)
}

/// Unpacks every part once without keeping it, because the sizes that a zip declares can be false.
fn measure(file: &File, unpacking: &Unpacking) -> io::Result<()> {
    let mut archive = ZipArchive::new(BufReader::new(file))?;
    for index in 0..archive.len() {
        let part = archive.by_index(index)?;
        let limit = if part.name()?.contains("worksheets/") { u64::MAX } else { MAX_SHARED_BYTES };
        if io::copy(&mut unpacking.unpacked(part).take(limit), &mut io::sink())? == limit {
            return Err(refuse(message!(
                "its text is over the limit of 1 GB; save it as CSV",
                "テキストが上限の 1 GB を超えています。CSV で保存してください"
            )));
        }
    }
    Ok(())
}

fn choose_sheet(workbook: &mut Workbook, sink: &mut Sink) -> Result<String, Stop> {
    let sheets = workbook.sheets_metadata().to_vec();
    let sheets: Vec<_> = sheets.into_iter().filter(|s| s.typ == SheetType::WorkSheet).collect();
    let names: Vec<_> = sheets.iter().map(|sheet| sheet.name.clone()).collect();
    sink.survey.sheets.clone_from(&names);
    if let Some(chosen) = &sink.options.sheet {
        let found = names.iter().find(|name| *name == chosen);
        return found
            .or_else(|| names.iter().find(|name| fold(name) == fold(chosen)))
            .cloned()
            .ok_or_else(|| {
                let names = quoted(&names);
                Stop::because(message!(
                    "it has no sheet `{chosen}`, only {names}",
                    "シート `{chosen}` がありません。あるのは {names} です"
                ))
            });
    }
    let mut tables = Vec::new();
    for sheet in sheets.iter().filter(|sheet| sheet.visible == SheetVisible::Visible) {
        let top = rows(workbook, &sheet.name)?.take(TOP_ROWS);
        if top.map_while(Result::ok).any(|row| row.is_header(sink)) {
            tables.push(sheet.name.clone());
        }
    }
    if tables.len() > 1 {
        let names = quoted(&tables);
        return Err(Stop::because(message!(
            "several sheets fit: {names}; choose one",
            "読み取れるシートが複数あります。{names} から選んでください"
        )));
    }
    tables
        .into_iter()
        .chain(names)
        .next()
        .ok_or_else(|| Stop::because(message!("it has no sheets", "シートがありません")))
}

fn rows(
    workbook: &mut Workbook,
    sheet: &str,
) -> Result<impl Iterator<Item = Result<Cells, Stop>>, Stop> {
    let mut reader = workbook.worksheet_cells_reader(sheet).map_err(Stop::in_library)?;
    let (mut ahead, mut ended) = (None, false);
    let mut next_row = move || {
        let (mut number, mut cells, mut bytes) = (None, Vec::new(), 0);
        while !ended {
            let cell = match ahead.take() {
                None => reader.next_cell().map_err(Stop::in_library)?,
                cell => cell,
            };
            let Some(cell) = cell else {
                ended = true;
                break;
            };
            let (row, column) = cell.get_position();
            let (row, column) = (u64::from(row) + 1, column as usize);
            if *number.get_or_insert(row) != row {
                ahead = Some(cell);
                break;
            }
            if column >= MAX_COLUMNS {
                return Err(Stop::at(Position::Row(row), TOO_MANY_COLUMNS));
            }
            if bytes <= MAX_RECORD_BYTES {
                cells.resize(cells.len().max(column + 1), String::new());
                cells[column] = text(cell.get_value());
                bytes += cells[column].len() as u64;
            }
        }
        let cells = if bytes > MAX_RECORD_BYTES { Err(RECORD_TOO_LARGE.into()) } else { Ok(cells) };
        Ok(number.map(|number| Cells { number, cells }))
    };
    let rows = std::iter::from_fn(move || next_row().transpose());
    Ok(rows.filter(|row| !row.as_ref().is_ok_and(Cells::is_blank)))
}

/// What the cell would be in a CSV file.
fn text(value: &DataRef) -> String {
    match value {
        DataRef::Empty => String::new(),
        DataRef::SharedString(text) => unix_line_ends((*text).into()),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            unix_line_ends(text.clone())
        }
        DataRef::Int(number) => number.to_string(),
        // Excel keeps fifteen digits, so a longer number is shown as the rounded one that it is.
        DataRef::Float(number) if number.abs() >= 1e15 => format!("{number:E}").replace('E', "E+"),
        DataRef::Float(number) => number.to_string(),
        DataRef::Bool(truth) => truth.to_string(),
        DataRef::Error(error) => error.to_string(),
        DataRef::DateTime(time) if time.is_duration() => time.as_f64().to_string(),
        DataRef::DateTime(time) => match time.to_ymd_hms_milli() {
            (year, month, day, 0, 0, 0, _) => format!("{year:04}-{month:02}-{day:02}"),
            (year, month, day, hour, minute, second, _) => {
                format!("{year:04}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}")
            }
        },
    }
}

//! The files of `references/`, as templates see them.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use katachi_schema::Message;
use minijinja::Value;
use minijinja::value::{Enumerator, Object};

use super::context::from_json;
use crate::problem::{Problems, abridged, listed};

const MAX_FILES: usize = 32;
const MAX_TOTAL_MEGABYTES: usize = 2;

/// What is wrong with a file, and on which line.
type Fault = (Option<u32>, Message);

/// Set when a template asks for a column that its table lacks, which an `if`, a `selectattr` or a
/// `sort` would otherwise pass over in silence.
pub(super) type MissingColumn = Arc<OnceLock<Message>>;

/// The name that templates know a file by, and its extension.
pub(crate) fn split_name(file: &str) -> (&str, &str) {
    file.rsplit_once('.').unwrap_or((file, ""))
}

pub(crate) fn load(
    files: &BTreeMap<String, String>,
    missing: &MissingColumn,
    problems: &mut Problems,
) -> Value {
    let bytes: usize = files.values().map(String::len).sum();
    if files.len() > MAX_FILES || bytes > MAX_TOTAL_MEGABYTES << 20 {
        problems.add("references", None, message!(
            "the references are over the limit of {MAX_FILES} files and {MAX_TOTAL_MEGABYTES} MB in all",
            "参照ファイルが上限（{MAX_FILES} 個、合計 {MAX_TOTAL_MEGABYTES} MB）を超えています",
        ));
        return Value::UNDEFINED;
    }
    let mut references = BTreeMap::new();
    for (file, text) in files {
        let (name, extension) = split_name(file);
        let loaded = match extension.to_ascii_lowercase().as_str() {
            _ if !is_plain_file_name(file) => Err((
                None,
                message!(
                    "a reference needs a plain file name of up to 100 bytes, with no folder or leading dot",
                    "参照ファイルの名前は 100 バイト以内とし、フォルダー名や先頭のドット、特殊な記号は含めないでください",
                ),
            )),
            _ if references.contains_key(name) => Err((
                None,
                message!(
                    "another file is also `references.{name}`; rename one of them",
                    "`references.{name}` に当たるファイルがほかにもあります。どちらかの名前を変えてください",
                ),
            )),
            "csv" => table(file, text, b',', missing),
            "tsv" => table(file, text, b'\t', missing),
            "json" => json(text),
            _ => Ok(text.trim_end().into()),
        };
        match loaded {
            Ok(value) => drop(references.insert(name, value)),
            Err((line, message)) => {
                problems.add(&format!("references/{}", abridged(file, 100)), line, message);
            }
        }
    }
    Value::from_pairs(references)
}

/// `task pull` writes these names to disk, on any system.
fn is_plain_file_name(file: &str) -> bool {
    (1..=100).contains(&file.len())
        && !file.starts_with('.')
        && !file.contains(|c: char| c.is_control() || r#"/\:*?"<>|"#.contains(c))
}

fn json(text: &str) -> Result<Value, Fault> {
    serde_json::from_str(text).map(|json| from_json(&json)).map_err(|error| {
        let message = message!("this is not JSON: {error}", "JSON として読み込めません（{error}）");
        (Some(error.line() as u32), message)
    })
}

fn table(file: &str, text: &str, delimiter: u8, missing: &MissingColumn) -> Result<Value, Fault> {
    // Spreadsheets save rows that only ever held formatting as a line of delimiters.
    let mut records =
        records(text, delimiter).filter(|record| record.iter().any(|cell| !cell.is_empty()));

    let header = records.next().unwrap_or_default();
    let mut positions = BTreeMap::new();
    for (position, name) in header.iter().enumerate().filter(|(_, name)| !name.is_empty()) {
        if positions.insert(name.to_owned(), position).is_some() {
            let message =
                message!("two columns are named `{name}`", "`{name}` という列が 2 つあります");
            return Err((line(&header), message));
        }
    }
    let names = header.iter().filter(|name| !name.is_empty()).map(Value::from).collect();
    let columns =
        Arc::new(Columns { file: file.into(), names, positions, missing: missing.clone() });

    let expected = header.len();
    let rows = records.map(|record| {
        if record.iter().skip(expected).any(|cell| !cell.is_empty()) {
            let found = record.len();
            return Err((line(&record), message!(
                "this row has {found} cells and the header has {expected}; put quotes around a cell that holds the delimiter",
                "見出しは {expected} 列ですが、この行は {found} 列あります。区切り文字を含むセルは引用符で囲んでください",
            )));
        }
        let bytes = header.as_slice().len() + record.as_slice().len() + 8 * expected;
        let cells = record.iter().map(Value::from).collect();
        Ok(Value::from_object(Row { columns: columns.clone(), cells, bytes }))
    });
    let rows = rows.collect::<Result<Vec<_>, _>>()?;
    if rows.is_empty() {
        return Err((
            None,
            message!(
                "the table has no rows; its first line names the columns, and the rows follow",
                "表にデータがありません。1 行目に列名を、2 行目以降にデータを書いてください",
            ),
        ));
    }
    if let Some(line) = unclosed_quote(text, delimiter) {
        return Err((
            Some(line),
            message!(
                "a quote opens here and never closes, so the rows after it would be lost",
                "ここで始まる引用符が閉じられていないため、以降の行を読み込めません",
            ),
        ));
    }
    Ok(rows.into())
}

/// The line of a row that swallows the rest of the file, found by seeing whether it also swallows
/// one more row.
fn unclosed_quote(text: &str, delimiter: u8) -> Option<u32> {
    let extended = format!("{text}\nend");
    let last = records(&extended, delimiter).last()?;
    line(&last).filter(|_| last != vec!["end"])
}

fn records(text: &str, delimiter: u8) -> impl Iterator<Item = csv::StringRecord> {
    let mut reader = csv::ReaderBuilder::new();
    reader.delimiter(delimiter).has_headers(false).flexible(true).trim(csv::Trim::All);
    let records = reader.from_reader(text.as_bytes()).into_records();
    records.map(|record| record.expect("a flexible reader accepts any UTF-8 text"))
}

fn line(record: &csv::StringRecord) -> Option<u32> {
    record.position().map(|at| at.line() as u32)
}

#[derive(Debug)]
struct Columns {
    file: String,
    names: Vec<Value>,
    positions: BTreeMap<String, usize>,
    missing: MissingColumn,
}

#[derive(Debug)]
pub(super) struct Row {
    columns: Arc<Columns>,
    cells: Vec<Value>,
    /// About its size when printed, with the names of its columns.
    pub bytes: usize,
}

impl Object for Row {
    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        let Columns { file, names, positions, missing } = &*self.columns;
        let Some(&position) = key.as_str().and_then(|name| positions.get(name)) else {
            missing.get_or_init(|| {
                let (key, names) = (abridged(&key.to_string(), 100), listed(names));
                message!(
                    "`{file}` has no column `{key}`; its columns are {names}",
                    "`{file}` に `{key}` という列はありません。列は {names} です",
                )
            });
            return None;
        };
        Some(self.cells.get(position).cloned().unwrap_or_else(|| "".into()))
    }

    fn enumerate(self: &Arc<Self>) -> Enumerator {
        let columns = self.columns.clone();
        Enumerator::Iter(Box::new((0..columns.names.len()).map(move |i| columns.names[i].clone())))
    }
}

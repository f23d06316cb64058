//! The files of `references/`, as templates see them.

use std::collections::BTreeMap;
use std::sync::Arc;

use katachi_schema::Message;
use minijinja::Value;
use minijinja::value::{Enumerator, Object};

use super::context::from_json;
use super::errors::worded;
use crate::problem::{Problems, abridged, listed};

const MAX_FILES: usize = 32;
const MAX_TOTAL_MEGABYTES: usize = 2;

/// What is wrong with a file, and on which line.
type Fault = (Option<u32>, Message);

/// The name that templates know a file by, and its extension.
pub(super) fn split_name(file: &str) -> (&str, &str) {
    file.rsplit_once('.').unwrap_or((file, ""))
}

pub(super) fn load(files: &BTreeMap<String, String>, problems: &mut Problems) -> Value {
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
            "csv" => table(file, text, b','),
            "tsv" => table(file, text, b'\t'),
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

fn table(file: &str, text: &str, delimiter: u8) -> Result<Value, Fault> {
    let mut reader = csv::ReaderBuilder::new();
    reader.delimiter(delimiter).has_headers(false).flexible(true).trim(csv::Trim::All);
    // Spreadsheets save rows that only ever held formatting as a line of delimiters.
    let mut records = (reader.from_reader(text.as_bytes()).into_records())
        .map(|record| record.expect("a flexible reader accepts any UTF-8 text"))
        .filter(|record| record.iter().any(|cell| !cell.is_empty()));
    let line = |record: &csv::StringRecord| record.position().map(|at| at.line() as u32);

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
    let columns = Arc::new(Columns { file: file.into(), names, positions });

    let expected = header.len();
    let rows = records.map(|record| {
        if record.iter().skip(expected).any(|cell| !cell.is_empty()) {
            let found = record.len();
            return Err((line(&record), message!(
                "this row has {found} cells and the header has {expected}; put quotes around a cell that holds the delimiter",
                "見出しは {expected} 列ですが、この行は {found} 列あります。区切り文字を含むセルは引用符で囲んでください",
            )));
        }
        let cells = record.iter().map(Value::from).collect();
        Ok(Value::from_object(Row { columns: columns.clone(), cells }))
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
    let mut reader = csv::ReaderBuilder::new();
    reader.delimiter(delimiter).has_headers(false).flexible(true);
    let last = reader.from_reader(extended.as_bytes()).into_records().last()?.ok()?;
    last.position().filter(|_| last != vec!["end"]).map(|at| at.line() as u32)
}

#[derive(Debug)]
struct Columns {
    file: String,
    names: Vec<Value>,
    positions: BTreeMap<String, usize>,
}

#[derive(Debug)]
struct Row {
    columns: Arc<Columns>,
    cells: Vec<Value>,
}

impl Object for Row {
    /// A column that the table lacks is an error even in an `if`, where undefined would be false.
    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        let Columns { file, names, positions } = &*self.columns;
        Some(match key.as_str().and_then(|name| positions.get(name)) {
            Some(&position) => self.cells.get(position).cloned().unwrap_or_else(|| "".into()),
            None => {
                let names = listed(names.iter().take(20));
                Value::from(worded(message!(
                    "`{file}` has no column `{key}`; its columns are {names}",
                    "`{file}` に `{key}` という列はありません。列は {names} です",
                )))
            }
        })
    }

    fn enumerate(self: &Arc<Self>) -> Enumerator {
        let columns = self.columns.clone();
        Enumerator::Iter(Box::new((0..columns.names.len()).map(move |i| columns.names[i].clone())))
    }
}

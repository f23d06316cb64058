//! A value that is not in the reference column that it must come from.

use std::collections::{BTreeMap, HashSet};

use katachi_api::{ReferenceColumn, TaskSource};
use katachi_schema::Message;
use serde_json::Value;

use super::{Flags, Subject};
use crate::checks::{FILE, normalised};
use crate::outline::{Outline, entry, property};
use crate::problem::{Problems, abridged, listed};
use crate::template::references;

const MOST_COLUMNS: usize = 32;

pub(super) fn find(subject: &Subject, flags: &mut Flags) {
    for column in &subject.checker.columns {
        for text in subject.all_texts.iter().filter(|text| column.governs(&text.path)) {
            if !column.keys.contains(&normalised(text.written)) {
                let (value, file) = (abridged(text.written, 60), &column.file);
                let message =
                    message!("“{value}” is not in {file}.", "「{value}」は {file} にありません。");
                flags.whole(text, message);
            }
        }
    }
}

#[derive(Debug)]
pub(in crate::checks) struct Column {
    field: String,
    file: String,
    values: Vec<String>,
    keys: HashSet<String>,
}

impl Column {
    pub fn load_all(
        asked: &[ReferenceColumn],
        source: &TaskSource,
        outline: &Outline,
        problems: &mut Problems,
    ) -> Vec<Self> {
        if asked.len() > MOST_COLUMNS {
            let message = message!(
                "at most {MOST_COLUMNS} fields can be checked against references",
                "参照ファイルと照合できるフィールドは {MOST_COLUMNS} 個までです",
            );
            problems.add(FILE, None, message);
        }
        let mut columns = Vec::<Self>::new();
        for asked in asked.iter().take(MOST_COLUMNS) {
            let field = abridged(&asked.field, 100);
            let loaded = if !holds_text(outline, &asked.field) {
                Err(message!(
                    "the schema has no text field `{field}` to check against a reference",
                    "参照ファイルと照合する文字列のフィールド `{field}` がスキーマにありません",
                ))
            } else if columns.iter().any(|column| column.governs(&asked.field)) {
                Err(message!(
                    "`{field}` is checked against two reference columns; keep one",
                    "`{field}` に参照列が 2 つ指定されています。どちらかを削除してください",
                ))
            } else {
                Self::load(asked, source, problems)
            };
            match loaded {
                Ok(column) => columns.push(column),
                Err(message) => problems.add(FILE, None, message),
            }
        }
        columns
    }

    fn load(
        ReferenceColumn { field, file, column }: &ReferenceColumn,
        source: &TaskSource,
        problems: &mut Problems,
    ) -> Result<Self, Message> {
        let file = file.strip_prefix("references/").unwrap_or(file);
        let text = source.references.get(file).ok_or_else(|| {
            message!("`references/` has no file `{file}`", "`references/` に `{file}` がありません")
        })?;
        let loaded = references::load(
            &BTreeMap::from([(file.into(), text.clone())]),
            &Default::default(),
            problems,
        );
        let table = loaded.get_attr(references::split_name(file).0).unwrap_or_default();
        let rows: Vec<_> = table.try_iter().into_iter().flatten().collect();
        let names: Vec<_> = rows
            .first()
            .and_then(|row| row.as_object().and(row.try_iter().ok()))
            .into_iter()
            .flatten()
            .collect();
        if !names.iter().any(|name| name.as_str() == Some(column)) {
            let names = listed(names.iter().take(20));
            return Err(match names.is_empty() {
                true => message!(
                    "`{file}` is not a table with named columns",
                    "`{file}` は列名のある表ではありません",
                ),
                false => message!(
                    "`{file}` has no column `{column}`; its columns are {names}",
                    "`{file}` に `{column}` という列はありません。列は {names} です",
                ),
            });
        }
        let cells = rows.iter().filter_map(|row| row.get_attr(column).ok());
        let mut keys = HashSet::new();
        let values = (cells.filter(|cell| !cell.is_undefined() && !cell.is_none()))
            .map(|cell| cell.to_string())
            .filter(|value| !value.is_empty() && keys.insert(normalised(value)))
            .collect();
        Ok(Self { field: field.clone(), file: file.into(), values, keys })
    }

    pub fn governs(&self, path: &str) -> bool {
        names(path).eq(names(&self.field))
    }

    pub fn values(&self) -> &[String] {
        &self.values
    }
}

/// A path without its list positions.
fn names(path: &str) -> impl Iterator<Item = &str> {
    path.split('.').filter(|name| !name.bytes().all(|byte| byte.is_ascii_digit()))
}

/// Whether the schema lets a string, or a list of them, be at this path.
fn holds_text(outline: &Outline, path: &str) -> bool {
    const MOST_NESTED_LISTS: usize = 3;
    let through_lists = |mut schemas| {
        for _ in 0..MOST_NESTED_LISTS {
            schemas = outline.applicable(schemas, &Value::Null);
            let entries: Vec<_> = schemas.iter().filter_map(|schema| entry(schema, 0)).collect();
            schemas.retain(|schema| entry(schema, 0).is_none());
            schemas.extend(entries);
        }
        schemas
    };
    let schemas = names(path).fold(through_lists(vec![outline.root()]), |schemas, name| {
        through_lists(schemas.iter().filter_map(|schema| property(schema, name)).collect())
    });
    schemas.iter().any(|schema| match &schema["type"] {
        Value::Array(types) => types.iter().any(|one| one == "string"),
        Value::Null => schema.get("enum").is_some(),
        one => one == "string",
    })
}

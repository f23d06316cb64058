//! Export lines as the cells of a spreadsheet.

use katachi_api::{Article, ExportLine, Flag};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::OutputColumns;
use crate::output_columns::{OTHER_FIELDS, Shape};

const BEFORE: [&str; 3] = ["id", "title", "status"];
const AFTER: [&str; 7] = [OTHER_FIELDS, "flags", "cause", "version", "model", "run", "reviewer"];
pub(super) const BODY: &str = "article.body";
const ARTICLE: [&str; 6] =
    ["article.url", "article.lang", "article.tags", "article.published_at", "article.fields", BODY];

/// Excel holds 32,767 UTF-16 units in a cell. The rest is room for [`guard`].
const CELL_UNITS: usize = 32_760;

pub(super) struct Table {
    outputs: OutputColumns,
    with_articles: bool,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Cell {
    Number(f64),
    /// In as many parts as a spreadsheet needs cells for it; an empty cell has none.
    Text(Vec<String>),
}

impl Table {
    pub fn new(outputs: OutputColumns, with_articles: bool) -> Self {
        Self { outputs, with_articles }
    }

    pub fn columns(&self) -> Vec<String> {
        let is_taken = |name: &str| {
            let mut ours = BEFORE.iter().chain(&AFTER).chain(&ARTICLE).chain(&["output"]);
            ours.any(|own| own.eq_ignore_ascii_case(name))
        };
        let outputs = self.outputs.names().map(|name| match is_taken(name) {
            true => format!("output.{name}"),
            false => name.into(),
        });
        let article = ARTICLE.into_iter().filter(|_| self.with_articles);
        let after = AFTER.into_iter().chain(article).map(String::from);
        BEFORE.into_iter().map(String::from).chain(outputs).chain(after).collect()
    }

    /// The header, where each column is followed by those that continue it.
    pub fn header(&self, widths: &[usize]) -> Vec<String> {
        let spread =
            |(name, &width): (String, _)| (1..=width).map(move |part| part_name(&name, part));
        self.columns().into_iter().zip(widths).flat_map(spread).collect()
    }

    pub fn row(&self, line: &ExportLine) -> Vec<Cell> {
        let mut row = vec![text(&line.id), text(&line.title), text(line.status.into())];
        let mut rest = line.output.clone().unwrap_or_default();
        for column in self.outputs.iter() {
            // A value of another type than the schema's would not read back from this column.
            let value = rest.as_object_mut().and_then(|rest| {
                let value = column.take(rest)?;
                let cell = column.shape.write(&value);
                if column.shape.read(&cell).as_ref() != Some(&value) {
                    column.insert(rest, value);
                    return None;
                }
                let number = value.as_f64().filter(|number| number.abs() < 1e15);
                Some(number.map_or_else(|| text(&cell), Cell::Number))
            });
            row.push(value.unwrap_or(EMPTY));
        }
        let has_rest = !rest.is_null() && rest != Value::Object(Map::new());
        row.extend([
            optional(has_rest.then_some(rest)),
            text(&line.flags.iter().map(flag).collect::<Vec<_>>().join("\n")),
            optional(line.cause.as_ref()),
            line.version.map_or(EMPTY, |version| Cell::Number(version.into())),
            optional(line.model.as_ref()),
            optional(line.run),
            optional(line.reviewer.as_ref()),
        ]);
        if self.with_articles {
            row.extend(line.article.as_ref().map_or([EMPTY; 6], article));
        }
        row
    }
}

const EMPTY: Cell = Cell::Text(Vec::new());

fn article(article: &Article) -> [Cell; 6] {
    let tags =
        (!article.tags.is_empty()).then(|| Shape::TextList.write(&article.tags.clone().into()));
    [
        optional(article.url.as_ref()),
        optional(article.lang.as_ref()),
        optional(tags),
        optional(article.published_at),
        optional((!article.fields.is_empty()).then(|| Value::Object(article.fields.clone()))),
        text(&article.body),
    ]
}

fn flag(Flag { check, field, message, .. }: &Flag) -> String {
    if field.is_empty() {
        format!("{check}: {message}")
    } else {
        format!("{check} ({field}): {message}")
    }
}

fn optional(value: Option<impl ToString>) -> Cell {
    value.map_or(EMPTY, |value| text(&value.to_string()))
}

fn text(mut text: &str) -> Cell {
    let mut parts = Vec::new();
    while !text.is_empty() {
        let mut units = 0;
        let is_past_the_cell = |c: char| {
            units += c.len_utf16();
            units > CELL_UNITS
        };
        let end = if text.len() > CELL_UNITS { text.find(is_past_the_cell) } else { None };
        let (part, rest) = text.split_at(end.unwrap_or(text.len()));
        parts.push(part.to_owned());
        text = rest;
    }
    Cell::Text(parts)
}

/// The name of a column's part, counted from 1.
pub(crate) fn part_name(column: &str, part: usize) -> String {
    if part == 1 { column.into() } else { format!("{column} (part {part})") }
}

/// Puts an apostrophe before text that a spreadsheet would run as a formula when it opens a CSV.
pub(super) fn guard(text: &str) -> String {
    if needs_guard(text) { format!("'{text}") } else { text.into() }
}

pub(crate) fn unguard(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|text| needs_guard(text)).unwrap_or(cell)
}

/// Text that only looks guarded is guarded too, so that [`unguard`] gives it back.
fn needs_guard(text: &str) -> bool {
    let text = text.trim_start_matches('\'');
    // Japanese Excel takes the full-width signs as well.
    text.starts_with(['\t', '\r'])
        || text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠'])
}

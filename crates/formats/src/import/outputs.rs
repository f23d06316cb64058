//! From rows to existing outputs.

use std::rc::Rc;

use katachi_api::{ImportFormat, ImportOptions, Message, SkipKind, message};
use serde_json::{Map, Value};

use super::formats::Format;
use super::mapping::{Columns, check_fields, quoted};
use super::sink::{Consumer, Row};
use super::{Outcome, values};
use crate::OutputColumns;
use crate::export::cells::{part_name, unguard};
use crate::output_columns::{OTHER_FIELDS, Shape};

/// An output made elsewhere. It may lack fields, and has not been checked against the schema.
#[derive(Debug, Clone, PartialEq)]
pub struct ImportedOutput {
    /// The article's id.
    pub id: String,
    pub output: Map<String, Value>,
}

pub(super) struct Outputs<'a> {
    options: &'a ImportOptions,
    task: &'a OutputColumns,
    latest: Option<Layout>,
}

/// Where the values are. Each is in one column, or in several when it is too long for a cell.
struct Layout {
    columns: Rc<[String]>,
    id: Vec<usize>,
    /// An object with some or all of the output.
    object: Vec<usize>,
    /// In the order of the task's columns.
    fields: Vec<Vec<usize>>,
    /// The task's nested objects that are given whole.
    groups: Vec<(String, usize)>,
}

impl<'a> Outputs<'a> {
    pub fn new(options: &'a ImportOptions, task: &'a OutputColumns) -> Result<Self, Message> {
        check_fields(options, &["id"].into_iter().chain(task.names()).collect::<Vec<_>>())?;
        Ok(Self { options, task, latest: None })
    }

    fn layout(&self, names: &Rc<[String]>) -> Result<Layout, Message> {
        let columns = Columns::new(names);
        let with_parts = |first: Option<usize>| {
            let Some(first) = first else { return Vec::new() };
            let part = |number| columns.named(&part_name(&names[first], number)).ok()?;
            [first].into_iter().chain((2..).map_while(part)).collect()
        };
        let mut id = None;
        for field in ["id", "slug", "url"] {
            if id.is_none() {
                id = columns.of_field(field, self.options)?;
            }
        }
        let id = id.ok_or_else(|| columns.unmapped("id"))?;

        let (mut fields, mut groups) = (Vec::new(), Vec::new());
        for column in self.task.iter() {
            let found = match self.options.mapping.get(&column.name).filter(|_| column.name != "id")
            {
                Some(chosen) => columns.named(chosen)?,
                None => (columns.named(&format!("output.{}", column.name))?)
                    .or(columns.named(&column.name)?.filter(|&at| at != id)),
            };
            fields.push(with_parts(found));
            if let [group, _, ..] = &column.path[..] {
                groups.extend(columns.named(group)?.map(|at| (group.clone(), at)));
            }
        }
        groups.dedup();
        let is_free = |at: &usize| !fields.iter().any(|parts| parts.contains(at));
        let object =
            with_parts(columns.named("output")?.filter(is_free).or(columns.named(OTHER_FIELDS)?));
        if object.is_empty() && groups.is_empty() && fields.iter().all(Vec::is_empty) {
            let wanted = quoted(self.task.names());
            return Err(columns.listed_after(message!(
                "no column is `output` or one of {wanted}",
                "`output` の列も、{wanted} のどの列もありません"
            )));
        }
        Ok(Layout { columns: names.clone(), id: vec![id], object, fields, groups })
    }

    fn output(&mut self, format: &Format, row: Row) -> Result<ImportedOutput, Message> {
        let layout = match self.latest.take() {
            Some(layout) if layout.columns == row.columns => layout,
            _ => self.layout(&row.columns)?,
        };
        let layout = self.latest.insert(layout);
        let cell = |parts: &[usize]| -> String {
            let parts = parts.iter().filter_map(|&at| row.values[at].as_str());
            parts
                .map(|part| if format.name == ImportFormat::Csv { unguard(part) } else { part })
                .collect()
        };
        let value = |parts: &[usize], shape: Shape| match format.is_table {
            true => shape.read(&cell(parts)),
            false => parts.first().map(|&at| row.values[at].clone()),
        };

        let id = if format.is_table {
            cell(&layout.id).into()
        } else {
            row.values[layout.id[0]].clone()
        };
        values::check_cell("id", &id)?;
        let id = values::id(id)?;
        let mut output = match value(&layout.object, Shape::Any) {
            None | Some(Value::Null) => Map::new(),
            Some(Value::Object(output)) => output,
            Some(other) => {
                serde_json::from_str(other.as_str().unwrap_or_default()).map_err(|_| {
                    message!(
                        "`output` should be a JSON object",
                        "`output` は JSON のオブジェクトにしてください"
                    )
                })?
            }
        };
        // Beside an `output` object, `title` and its like are the article's and not the task's.
        if layout.object.first().is_none_or(|&at| row.columns[at] == OTHER_FIELDS) {
            for (name, at) in &layout.groups {
                let group = value(&[*at], Shape::Any).filter(Value::is_object);
                output.extend(group.map(|group| (name.clone(), group)));
            }
            for (column, parts) in self.task.iter().zip(&layout.fields) {
                if let Some(value) = value(parts, column.shape) {
                    column.insert(&mut output, value);
                }
            }
        }
        Ok(ImportedOutput { id, output })
    }
}

impl Consumer for Outputs<'_> {
    type Item = ImportedOutput;

    fn is_header(&self, cells: &[String]) -> bool {
        self.layout(&cells.into()).is_ok()
    }

    fn start_table(&mut self, _: &Format, columns: &Rc<[String]>) -> Result<(), Message> {
        Columns::new(columns).check_chosen(self.options)?;
        self.layout(columns).map(|layout| self.latest = Some(layout))
    }

    fn consume(&mut self, format: &Format, row: Row) -> Outcome<ImportedOutput> {
        match self.output(format, row) {
            Ok(found) if found.output.is_empty() => Outcome::Skipped(SkipKind::Empty),
            other => other.into(),
        }
    }
}

//! From rows to articles.

use std::collections::BTreeMap;
use std::rc::Rc;

use katachi_api::{
    ARTICLE_FIELDS, Article, ImportFormat, ImportOptions, Markup, Message, SkipKind, Text,
    Timestamp, message,
};
use serde_json::{Map, Value};

use super::Outcome;
use super::dates::Dates;
use super::formats::{Bodies, Format};
use super::mapping::{Columns, check_fields};
use super::sink::{Consumer, Row};
use super::values::{self, SkipRule};
use crate::html;

pub(super) struct Articles {
    options: ImportOptions,
    dates: Dates,
    /// Nearly every record has the keys of the one before it.
    latest: Option<Rc<Layout>>,
    first: Option<Rc<Layout>>,
    /// Once a file has shown ids, a record without one is a mistake, and gets no stand-in.
    file_has_ids: bool,
}

/// Where the fields are among one list of columns.
struct Layout {
    columns: Rc<[String]>,
    /// In the order of [`ARTICLE_FIELDS`].
    fields: [Option<usize>; 7],
    /// The column that serves as the id when there is none.
    stand_in: Option<usize>,
    skip_rules: Vec<(usize, SkipRule)>,
    problem: Option<Message>,
}

impl Articles {
    pub fn new(options: &ImportOptions) -> Result<Self, Message> {
        check_fields(options, &ARTICLE_FIELDS)?;
        let dates = Dates::new(options)?;
        Ok(Self { options: options.clone(), dates, latest: None, first: None, file_has_ids: false })
    }

    /// The first columns that were seen, and the column of each field.
    pub fn first_mapping(&self) -> (Vec<String>, BTreeMap<String, String>) {
        let Some(layout) = &self.first else { return Default::default() };
        let mut fields = layout.fields;
        fields[0] = fields[0].or(layout.stand_in);
        let mapping = ARTICLE_FIELDS
            .into_iter()
            .zip(fields)
            .filter_map(|(field, index)| Some((field.to_owned(), layout.columns[index?].clone())));
        (layout.columns.to_vec(), mapping.collect())
    }

    fn layout(&mut self, format: &Format, columns: &Rc<[String]>) -> Rc<Layout> {
        let known = self.latest.take().filter(|layout| layout.columns == *columns);
        let layout = known.unwrap_or_else(|| Rc::new(Layout::new(format, columns, &self.options)));
        self.first.get_or_insert_with(|| layout.clone());
        self.latest.insert(layout).clone()
    }

    fn article(
        &self,
        format: &Format,
        layout: &Layout,
        mut row: Vec<Value>,
    ) -> Result<Outcome<Article>, Message> {
        let stand_in = layout.stand_in.filter(|_| !self.file_has_ids).map(|at| row[at].clone());
        let [id, title, body, url, lang, tags, date] = layout.take(&mut row);
        let mut id = stand_in.unwrap_or(id);
        let in_table = format.is_table;
        if in_table {
            for (field, cell) in [("id", &id), ("title", &title), ("body", &body)] {
                values::check_cell(field, cell)?;
            }
            id = without_decimal_zero(id);
        }
        let id = values::id(id)?;

        // JSON with our own name for the body is our own format, and is taken as it is.
        let is_plain = matches!(format.name, ImportFormat::Jsonl | ImportFormat::Json)
            && body.is_string()
            && layout.fields[2].is_some_and(|at| layout.columns[at].eq_ignore_ascii_case("body"));
        let body = values::text("body", body)?.ok_or_else(|| {
            Columns::new(&layout.columns)
                .listed_after(message!("`body` is missing", "`body` がありません"))
        })?;
        let body = self.markdown(format, is_plain, body)?;
        if !is_plain && body.trim().is_empty() {
            return Ok(Outcome::Skipped(SkipKind::Empty));
        }
        Ok(Outcome::Read(Article {
            id,
            title: values::label("title", title)?.unwrap_or_default(),
            body,
            url: values::label("url", url)?,
            lang: values::label("lang", lang)?.map(|lang| lang.to_lowercase()),
            tags: if in_table { values::tags_in_cell(tags)? } else { values::tags(tags)? },
            published_at: self.date(date)?,
            fields: layout.other_fields(row, in_table),
        }))
    }

    fn markdown(&self, format: &Format, is_plain: bool, body: String) -> Result<String, Message> {
        let body = if body.contains('\r') { body.replace("\r\n", "\n") } else { body };
        let is_html = match (format.bodies, self.options.markup) {
            (Bodies::Converted, _) => false,
            (_, Some(markup)) | (Bodies::Usually(markup), None) => markup == Markup::Html,
            (Bodies::Unknown, None) => !is_plain && html::looks_like_html(&body),
        };
        if is_html { html::post_to_markdown(&body) } else { Ok(body) }
    }

    fn date(&self, value: Value) -> Result<Option<Timestamp>, Message> {
        // A column called `published` holds a date or a yes or no.
        if values::truth(&value).is_some() {
            return Ok(None);
        }
        let Some(text) = values::label("published_at", value)? else { return Ok(None) };
        self.dates.parse(&text).map_err(|Text { en, ja }| {
            message!(
                "`published_at` is {text:.60}: {en}",
                "`published_at` の値「{text:.60}」を読み取れません。{ja}"
            )
        })
    }
}

impl Consumer for Articles {
    type Item = Article;

    fn is_header(&self, cells: &[String]) -> bool {
        Columns::new(cells).of_field("body", &self.options) != Ok(None)
    }

    fn start_file(&mut self) {
        self.latest = None;
        self.file_has_ids = false;
    }

    fn start_table(&mut self, format: &Format, names: &Rc<[String]>) -> Result<(), Message> {
        let layout = self.layout(format, names);
        let columns = Columns::new(names);
        columns.check_chosen(&self.options)?;
        let missing = match (&layout.problem, layout.fields) {
            (Some(problem), _) => return Err(problem.clone()),
            (_, [_, _, None, ..]) => "body",
            (_, [None, ..]) if layout.stand_in.is_none() => "id",
            _ => return Ok(()),
        };
        Err(columns.unmapped(missing))
    }

    fn consume(&mut self, format: &Format, row: Row) -> Outcome<Article> {
        let layout = self.layout(format, &row.columns);
        self.file_has_ids |= layout.fields[0].is_some();
        if let Some(kind) = layout.skip_rules.iter().find_map(|(at, rule)| rule(&row.values[*at])) {
            return Outcome::Skipped(kind);
        }
        match &layout.problem {
            Some(problem) => Outcome::Rejected(problem.clone()),
            None => self.article(format, &layout, row.values).unwrap_or_else(Outcome::Rejected),
        }
    }
}

impl Layout {
    fn new(format: &Format, names: &Rc<[String]>, options: &ImportOptions) -> Self {
        let columns = Columns::new(names);
        let mut problem = None;
        let mut find = |field| {
            columns.of_field(field, options).unwrap_or_else(|ambiguity| {
                problem.get_or_insert(ambiguity);
                None
            })
        };
        let fields = ARTICLE_FIELDS.map(&mut find);
        let [id, title, _, url, ..] = fields;
        let stand_in =
            match id.is_some() || options.mapping.get("id").is_some_and(|c| !c.is_empty()) {
                true => None,
                false => find("slug").or(url).or(title.filter(|_| format.is_table)),
            };
        let rules = columns.folded().enumerate();
        let skip_rules =
            rules.filter_map(|(at, name)| Some((at, values::skip_rule(name)?))).collect();
        Self { columns: names.clone(), fields, stand_in, skip_rules, problem }
    }

    /// Moves the fields out of a row, and copies only where two share a column.
    fn take(&self, row: &mut [Value]) -> [Value; 7] {
        std::array::from_fn(|field| match self.fields[field] {
            Some(at) if self.fields[field + 1..].contains(&Some(at)) => row[at].clone(),
            Some(at) => row[at].take(),
            None => Value::Null,
        })
    }

    fn other_fields(&self, row: Vec<Value>, in_table: bool) -> Map<String, Value> {
        let mut fields = Map::new();
        for (at, (name, value)) in self.columns.iter().zip(row).enumerate() {
            if self.fields.contains(&Some(at)) {
                continue;
            }
            let (mut name, value) = match value.as_str().map(str::trim) {
                None | Some("") if in_table => continue,
                Some(cell) if in_table => (template_name(name, at), cell.into()),
                _ => (name.clone(), value),
            };
            if ARTICLE_FIELDS.contains(&name.as_str()) || fields.contains_key(&name) {
                name = format!("{name}_{}", at + 1);
            }
            fields.insert(name, value);
        }
        fields
    }
}

/// `Word Count` as a template would write it: `word_count`.
fn template_name(column: &str, index: usize) -> String {
    match column.split_whitespace().collect::<Vec<_>>().join("_") {
        name if name.is_empty() => format!("column_{}", index + 1),
        name => name.to_lowercase(),
    }
}

/// Data frames write the id 12 as 12.0.
fn without_decimal_zero(id: Value) -> Value {
    let whole = id.as_str().and_then(|text| text.trim().strip_suffix(".0"));
    whole.filter(|digits| digits.parse::<u64>().is_ok()).map(Value::from).unwrap_or(id)
}

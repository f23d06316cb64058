//! Markdown files with YAML or TOML front matter, or with none.

use katachi_api::{ImportFormat, Markup, Message, SkipKind, message};
use serde::Deserialize;
use serde_json::{Map, Value};
use serde_saphyr::DuplicateKeyPolicy;

use super::{Bodies, Format};
use crate::import::Outcome;
use crate::import::input::{Input, read_document};
use crate::import::mapping::Columns;
use crate::import::sink::{Row, Sink, Stop};

pub(super) const FORMAT: Format = Format {
    name: ImportFormat::Markdown,
    extensions: &["md", "markdown", "mdx", "mdown", "mkd"],
    recognises: |extension, sample| {
        sample.starts_with("---")
            || sample.starts_with("+++")
            || (extension != "txt" && sample.starts_with("# "))
    },
    read,
    is_table: false,
    bodies: Bodies::Usually(Markup::Markdown),
};

const MAX_FRONT_MATTER_BYTES: usize = 256_000;

type Fields = Map<String, Value>;

fn read(input: Input, sink: &mut Sink) -> Result<(), Stop> {
    let path = input.stem().to_owned();
    let text = read_document(sink.decode(input)?)?;
    let row = match split(&text) {
        Ok((fields, body)) => document(&path, fields, body, sink),
        Err(reason) => Outcome::Rejected(reason),
    };
    sink.put(None, row)
}

/// Adds what the path and the body say to what the front matter says.
pub(super) fn document(path: &str, mut fields: Fields, body: &str, sink: &Sink) -> Outcome<Row> {
    if path.split('/').any(|folder| folder == "_drafts") {
        return Outcome::Skipped(SkipKind::Draft);
    }
    fields.retain(|_, value| !value.is_null() && value != "");
    // Zola keeps tags one level down.
    if let Some(tags) = fields.get("taxonomies").and_then(|all| all.get("tags")).cloned() {
        fields.entry("tags").or_insert(tags);
    }
    let keys: Vec<_> = fields.keys().cloned().collect();
    let columns = Columns::new(&keys);
    let lacks = |field| columns.of_field(field, sink.options) == Ok(None);

    let mut body = body.trim_start_matches('\n');
    if lacks("title")
        && let Some((title, rest)) = opening_heading(body)
    {
        fields.insert("title".into(), title.into());
        body = rest.trim_start_matches('\n');
    }
    // Jekyll keeps the date in the file's name.
    let name = path.rsplit('/').next().unwrap_or(path);
    let date = name.get(..10).filter(|date| date.parse::<jiff::civil::Date>().is_ok());
    let has_no_date =
        lacks("published_at") || fields.get("published").is_some_and(Value::is_boolean);
    if let Some(date) = date.filter(|_| has_no_date) {
        fields.entry("date").or_insert(date.into());
    }
    if columns.named("id") == Ok(None) {
        fields.insert("id".into(), path.into());
    }
    fields.insert("body".into(), body.trim_end().into());
    Outcome::Read(fields.into())
}

/// The heading that the text starts with, and the text after it.
pub(super) fn opening_heading(body: &str) -> Option<(&str, &str)> {
    let (first, rest) = body.split_once('\n').unwrap_or((body, ""));
    let (second, after) = rest.split_once('\n').unwrap_or((rest, ""));
    let title = first.trim_start_matches('#');
    if title.len() < first.len() && title.starts_with([' ', '\u{3000}']) {
        let title = title.trim();
        Some((title.split_once(" {#").map_or(title, |(title, _anchor)| title), rest))
    } else {
        let is_underline = second.starts_with("==") && second.trim_end().bytes().all(|c| c == b'=');
        is_underline.then_some((first, after))
    }
}

/// The front matter and the body.
pub(super) fn split(text: &str) -> Result<(Fields, &str), Message> {
    let mut lines = text.trim_start().split_inclusive('\n');
    let opening = lines.next().unwrap_or_default();
    let fence = opening.trim_end();
    if !["---", "+++"].contains(&fence) {
        return Ok((Fields::new(), text));
    }
    let rest = &text.trim_start()[opening.len()..];
    let is_end =
        |line: &str| line.trim_end() == fence || (fence == "---" && line.trim_end() == "...");
    let length: usize = lines.take_while(|line| !is_end(line)).map(str::len).sum();
    let (matter, mut body) = rest.split_at(length);
    if body.is_empty() {
        return Err(message!(
            "the front matter has no closing `{fence}`",
            "フロントマターを閉じる `{fence}` がありません"
        ));
    }
    if matter.len() > MAX_FRONT_MATTER_BYTES {
        return Err(message!(
            "the front matter is over the limit of 256 kB",
            "フロントマターが上限の 256 kB を超えています"
        ));
    }
    // Pandoc ends it with `...` and Hakyll with `---`, so some files have both.
    for end in ["...", fence] {
        let line = body.split_inclusive('\n').next().unwrap_or_default();
        if line.trim_end() == end {
            body = &body[line.len()..];
        }
    }
    // With the opening fence as a blank line, the parsers' line numbers are the file's.
    let matter = format!("\n{matter}");
    let fields = if fence == "+++" { from_toml(&matter) } else { from_yaml(&matter) };
    Ok((
        fields.map_err(|error| {
            message!(
                "the front matter cannot be read: {error}",
                "フロントマターを読み取れません（{error}）"
            )
        })?,
        body,
    ))
}

fn from_yaml(matter: &str) -> Result<Fields, String> {
    /// Read again as text, because `title: 1.10` is not the number 1.1.
    #[derive(Deserialize)]
    struct Labels {
        id: Option<String>,
        title: Option<String>,
    }
    let options = || {
        serde_saphyr::options! {
            duplicate_keys: DuplicateKeyPolicy::LastWins,
            strict_booleans: true,
            leading_zero_numbers_as_strings: true,
            with_snippet: false,
            budget: serde_saphyr::budget! {
                max_nodes: 50_000,
                max_total_scalar_bytes: 4 * MAX_FRONT_MATTER_BYTES,
            },
        }
    };
    let fields: Option<Fields> = serde_saphyr::from_str_with_options(matter, options())
        .map_err(|error| error.to_string())?;
    let mut fields = fields.unwrap_or_default();
    if let Ok(Labels { id, title }) = serde_saphyr::from_str_with_options(matter, options()) {
        let labels = [("id", id), ("title", title)].into_iter();
        fields.extend(labels.filter_map(|(key, text)| Some((key.to_owned(), text?.into()))));
    }
    Ok(fields)
}

fn from_toml(matter: &str) -> Result<Fields, String> {
    fn fields(table: toml::Table) -> Fields {
        table.into_iter().map(|(key, value)| (key, json(value))).collect()
    }
    fn json(value: toml::Value) -> Value {
        match value {
            toml::Value::String(text) => text.into(),
            toml::Value::Integer(number) => number.into(),
            toml::Value::Float(number) => number.into(),
            toml::Value::Boolean(truth) => truth.into(),
            toml::Value::Datetime(time) => time.to_string().into(),
            toml::Value::Array(items) => items.into_iter().map(json).collect(),
            toml::Value::Table(table) => fields(table).into(),
        }
    }
    matter.parse().map(fields).map_err(|error: toml::de::Error| {
        let before = &matter.as_bytes()[..error.span().map_or(0, |span| span.start)];
        format!("{} at line {}", error.message(), before.split(|&byte| byte == b'\n').count())
    })
}

//! Exports of a Contentful space.
//!
//! The file is read twice, because locales and assets come after the entries that need them.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::io::Seek;

use katachi_api::{ImportFormat, Message, Position, SkipKind, message};
use serde_json::{Map, Value};

use super::json::each_record;
use super::{Bodies, Format, rich_text};
use crate::import::Outcome;
use crate::import::input::{Input, spool};
use crate::import::mapping::{Columns, quoted};
use crate::import::sink::{Row, Sink, Stop};

pub(super) const FORMAT: Format = Format {
    name: ImportFormat::Contentful,
    extensions: &["contentful", "json"],
    recognises: |_, sample| {
        sample.starts_with('{') && sample.contains("\"sys\"") && sample.contains("\"linkType\"")
    },
    read,
    is_table: false,
    bodies: Bodies::Unknown,
};

const LISTS: [&str; 9] = [
    "entries",
    "items",
    "assets",
    "locales",
    "tags",
    "contentTypes",
    "editorInterfaces",
    "webhooks",
    "roles",
];

fn read(input: Input, sink: &mut Sink) -> Result<(), Stop> {
    let mut file = spool(sink.decode(input)?)?;
    let mut space = Space::default();
    each_record(&file, &LISTS, |list, item| {
        space.note(list, &item);
        Ok(())
    })?;
    sink.survey.locales = space.fallbacks.keys().cloned().collect();
    sink.survey.content_types = space.fields_by_type.keys().cloned().collect();
    space.choose_locale(sink.options.locale.as_deref()).map_err(Stop::because)?;
    let wanted = space.content_type(sink).map_err(Stop::because)?;

    file.rewind()?;
    let mut number = 0;
    each_record(&file, &LISTS, |list, item| {
        let row = match list {
            "entries" | "items" if content_type(&item) == wanted => space.row(&item, sink),
            "entries" | "items" => Outcome::Skipped(SkipKind::OtherType),
            "assets" => return sink.put(None, Outcome::Skipped(SkipKind::Attachment)),
            _ => return Ok(()),
        };
        number += 1;
        sink.put(Some(Position::Entry(number)), row)
    })
}

#[derive(Default)]
pub(super) struct Space {
    fields_by_type: BTreeMap<String, BTreeSet<String>>,
    /// Every locale, with the one that it falls back to.
    fallbacks: BTreeMap<String, Option<String>>,
    default_locale: Option<String>,
    /// The chosen locale and its fallbacks.
    locales: Vec<String>,
    /// The names and files of entries, assets and tags by id, in every locale.
    names: HashMap<String, Value>,
    files: HashMap<String, Value>,
}

impl Space {
    fn note(&mut self, list: &str, item: &Value) {
        let (id, fields) = (text(&item["sys"]["id"]), &item["fields"]);
        match list {
            "locales" => {
                let fallback = item["fallbackCode"].as_str().map(Into::into);
                self.fallbacks.insert(text(&item["code"]).into(), fallback);
                if item["default"] == true {
                    self.default_locale = Some(text(&item["code"]).into());
                }
            }
            "entries" | "items" => {
                let known = self.fields_by_type.entry(content_type(item).into()).or_default();
                for (name, value) in members(fields) {
                    known.insert(name.clone());
                    for (locale, _) in members(value).filter(|_| is_localised(item)) {
                        self.fallbacks.entry(locale.clone()).or_default();
                    }
                }
            }
            "assets" => _ = self.files.insert(id.into(), fields["file"].clone()),
            "tags" => {}
            _ => return,
        }
        let name =
            [&fields["name"], &fields["title"], &item["name"]].into_iter().find(|n| !n.is_null());
        self.names.extend(name.map(|name| (id.to_owned(), name.clone())));
    }

    fn choose_locale(&mut self, chosen: Option<&str>) -> Result<(), Message> {
        let all = || self.fallbacks.keys();
        let first = match chosen.or(self.default_locale.as_deref()) {
            Some(code) => all().find(|known| known.eq_ignore_ascii_case(code)),
            None if self.fallbacks.is_empty() => return Ok(()),
            None => all().next().filter(|_| self.fallbacks.len() == 1),
        };
        let first = first.ok_or_else(|| {
            let locales = quoted(all());
            message!(
                "choose one of the locales {locales}",
                "ロケールを {locales} から選んでください"
            )
        })?;
        let chain = std::iter::successors(Some(first), |code| self.fallbacks.get(*code)?.as_ref());
        self.locales = chain.take(self.fallbacks.len()).cloned().collect();
        Ok(())
    }

    /// The chosen type, or else the only one that has a body.
    fn content_type(&self, sink: &Sink) -> Result<&str, Message> {
        let fitting =
            self.fields_by_type.iter().filter(|(name, fields)| match &sink.options.content_type {
                Some(chosen) => name.eq_ignore_ascii_case(chosen),
                None => {
                    self.fields_by_type.len() == 1
                        || sink.is_header(&Vec::from_iter(fields.iter().cloned()))
                }
            });
        match fitting.map(|(name, _)| name).collect::<Vec<_>>()[..] {
            [only] => Ok(only),
            _ if self.fields_by_type.is_empty() => {
                Err(message!("it has no entries", "エントリーがありません"))
            }
            _ => {
                let types = quoted(self.fields_by_type.keys());
                Err(message!(
                    "choose one of the content types {types}",
                    "コンテンツタイプを {types} から選んでください"
                ))
            }
        }
    }

    fn row(&self, entry: &Value, sink: &Sink) -> Outcome<Row> {
        let sys = &entry["sys"];
        let is_published = ["publishedVersion", "revision"].iter().any(|key| !sys[key].is_null());
        if !is_published || !sys["archivedVersion"].is_null() {
            return Outcome::Skipped(SkipKind::Draft);
        }
        let names: Vec<_> = members(&entry["fields"]).map(|(name, _)| name.clone()).collect();
        let columns = Columns::new(&names);
        let column = |field| columns.of_field(field, sink.options).ok().flatten();
        let body = column("body");

        let mut fields = Map::new();
        for (at, (name, value)) in members(&entry["fields"]).enumerate() {
            // A field that is not translated has a value only in the default locale.
            let untranslated =
                || value.get(self.default_locale.as_ref()?).filter(|_| Some(at) != body);
            let value = if is_localised(entry) {
                self.in_locale(value).or_else(untranslated)
            } else {
                Some(value)
            };
            match value {
                Some(value) => _ = fields.insert(name.clone(), self.plain(value)),
                None if Some(at) == body => return Outcome::Skipped(SkipKind::Empty),
                None => {}
            }
        }
        let tags = &entry["metadata"]["tags"];
        let locale = sys["locale"].as_str().or(self.locales.first().map(String::as_str));
        let date = sys.get("firstPublishedAt").unwrap_or(&sys["createdAt"]);
        for (field, value) in
            [("lang", locale.into()), ("published_at", date.clone()), ("tags", self.plain(tags))]
        {
            if column(field).is_none() {
                fields.insert(field.into(), value);
            }
        }
        fields.entry("id").or_insert(sys["id"].clone());
        Outcome::Read(fields.into())
    }

    fn in_locale<'v>(&self, value: &'v Value) -> Option<&'v Value> {
        self.locales.iter().find_map(|locale| value.get(locale))
    }

    /// Rich Text as Markdown, and a link as the address or the name of its target.
    fn plain(&self, value: &Value) -> Value {
        match value {
            Value::Array(items) => items.iter().map(|item| self.plain(item)).collect(),
            _ if value["nodeType"] == "document" => rich_text::to_markdown(value, self).into(),
            _ if value["sys"]["type"] == "Link" => {
                let name = || self.name(value).unwrap_or(text(&value["sys"]["id"])).to_owned();
                self.url(value).unwrap_or_else(name).into()
            }
            _ => value.clone(),
        }
    }

    pub fn name(&self, link: &Value) -> Option<&str> {
        self.linked(&self.names, link)?.as_str()
    }

    pub fn url(&self, link: &Value) -> Option<String> {
        let url = self.linked(&self.files, link)?["url"].as_str()?;
        Some(if url.starts_with("//") { format!("https:{url}") } else { url.into() })
    }

    fn linked<'s>(&self, all: &'s HashMap<String, Value>, link: &Value) -> Option<&'s Value> {
        let value = all.get(text(&link["sys"]["id"]))?;
        self.in_locale(value).or_else(|| members(value).next().map(|(_, any)| any)).or(Some(value))
    }
}

/// An export has every locale in each field. The delivery API gives one, and names it.
fn is_localised(entry: &Value) -> bool {
    entry["sys"]["locale"].is_null()
}

fn content_type(entry: &Value) -> &str {
    text(&entry["sys"]["contentType"]["sys"]["id"])
}

fn members(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

pub(super) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

//! WordPress exports (WXR).

use katachi_api::{ImportFormat, Markup, Message, SkipKind};
use serde_json::{Value, json};

use super::xml::{Element, each_item};
use super::{Bodies, Format};
use crate::html;
use crate::import::input::Input;
use crate::import::sink::{Row, Sink, Stop};
use crate::import::{Outcome, values};

pub(super) const FORMAT: Format = Format {
    name: ImportFormat::Wordpress,
    extensions: &["wxr", "xml"],
    recognises: |_, sample| sample.starts_with('<') && sample.contains("<wp:wxr_version"),
    read,
    is_table: false,
    bodies: Bodies::Usually(Markup::Html),
};

const MAX_TYPES_LISTED: usize = 50;

fn read(input: Input, sink: &mut Sink) -> Result<(), Stop> {
    let wanted = sink.options.content_type.as_deref().unwrap_or("post");
    // The site's language says nothing about one post, so it is not used.
    each_item(sink.decode(input)?, |position, item, _| {
        let post_type = item.text_of(&["wp:post_type"]).unwrap_or("post");
        let never_wanted = values::post_type(&post_type.into());
        let seen = &mut sink.survey.content_types;
        if never_wanted.is_none()
            && seen.len() < MAX_TYPES_LISTED
            && !seen.iter().any(|t| t == post_type)
        {
            seen.push(post_type.into());
        }
        let row = match post_type == wanted {
            true => post(&item),
            false => Outcome::Skipped(never_wanted.unwrap_or(SkipKind::OtherType)),
        };
        sink.put(Some(position), row)
    })
}

fn post(item: &Element) -> Outcome<Row> {
    let is_public = item.text_of(&["wp:status"]).is_none_or(|status| status == "publish")
        && item.text_of(&["wp:post_password"]).is_none();
    if !is_public {
        return Outcome::Skipped(SkipKind::Draft);
    }
    Outcome::from(record(item)).and_then(Into::into)
}

fn record(item: &Element) -> Result<Value, Message> {
    let terms = |domains: &[&str]| -> Result<Vec<String>, Message> {
        let is_wanted =
            |term: &&Element| term.attribute("domain").is_some_and(|d| domains.contains(&d));
        let terms = item.all("category").filter(is_wanted);
        let mut names: Vec<_> =
            terms.map(|term| html::resolve_entities(&term.text)).collect::<Result<_, _>>()?;
        names.dedup();
        Ok(names)
    };
    let in_utc = item.text_of(&["wp:post_date_gmt"]).filter(|time| !time.starts_with("0000"));
    let date = in_utc.map(|time| format!("{time}Z"));
    let mut record = json!({
        "id": item.text_of(&["wp:post_id", "guid", "link", "wp:post_name"]),
        "title": html::to_text(item.text_of(&["title"]).unwrap_or_default())?,
        "body": item.text_of(&["content:encoded"]).unwrap_or_default(),
        "url": item.text_of(&["link"]),
        "tags": terms(&["post_tag", "tag"])?,
        "published_at": date.as_deref().or(item.text_of(&["wp:post_date", "pubDate"])),
        "categories": terms(&["category"])?,
    });
    for (field, name) in
        [("slug", "wp:post_name"), ("author", "dc:creator"), ("excerpt", "excerpt:encoded")]
    {
        if let Some(text) = item.text_of(&[name]) {
            record[field] = text.into();
        }
    }
    Ok(record)
}

//! RSS and Atom.

use katachi_api::{ImportFormat, Message};
use serde_json::{Value, json};

use super::xml::{Element, each_item};
use super::{Bodies, Format};
use crate::html;
use crate::import::Outcome;
use crate::import::input::Input;
use crate::import::sink::{Sink, Stop};

pub(super) const FORMAT: Format = Format {
    name: ImportFormat::Feed,
    extensions: &["xml", "rss", "atom", "rdf"],
    recognises: |_, sample| {
        sample.starts_with('<')
            && ["<rss", "<feed", "<rdf:RDF"].iter().any(|root| sample.contains(root))
    },
    read,
    is_table: false,
    bodies: Bodies::Converted,
};

fn read(input: Input, sink: &mut Sink) -> Result<(), Stop> {
    each_item(sink.decode(input)?, |position, item, language| {
        sink.put(Some(position), Outcome::from(record(&item, language)).and_then(Into::into))
    })
}

fn record(item: &Element, language: Option<&str>) -> Result<Value, Message> {
    let is_page = |link: &&Element| link.attribute("rel").is_none_or(|rel| rel == "alternate");
    let url = (item.text_of(&["link"]))
        .or_else(|| item.all("link").filter(is_page).find_map(|link| link.attribute("href")));
    let title = match item.first(&["title"]) {
        Some(title) if is_html(title) => html::to_text(&title.text)?,
        Some(title) => html::resolve_entities(&title.text)?,
        None => String::new(),
    };
    let body = match item.first(&["content:encoded", "content", "description", "summary"]) {
        Some(body) if is_html(body) => html::to_markdown(&body.text)?,
        // RSS does not say whether its text is HTML, and nearly always it is.
        Some(body) if item.name == "item" => html::post_to_markdown(&body.text)?,
        Some(body) => body.text.trim().to_owned(),
        None => String::new(),
    };
    let tags = item.all("category").chain(item.all("dc:subject"));
    let tags: Vec<_> = tags.map(|tag| tag.attribute("term").unwrap_or(&tag.text)).collect();
    let mut record = json!({
        "id": item.text_of(&["guid", "id"]).or(url),
        "title": title,
        "body": body,
        "url": url,
        "lang": item.attribute("xml:lang").or(language),
        "tags": tags,
        "published_at": item.text_of(&["published", "pubDate", "dc:date", "updated"]),
    });
    let author = item.all("author").find_map(|author| author.text_of(&["name"]));
    if let Some(author) = author.or(item.text_of(&["dc:creator", "author"])) {
        record["author"] = author.into();
    }
    if item.all("app:control").any(|control| control.text_of(&["app:draft"]) == Some("yes")) {
        record["draft"] = true.into();
    }
    Ok(record)
}

fn is_html(element: &Element) -> bool {
    element.attribute("type").is_some_and(|kind| kind.contains("html"))
}

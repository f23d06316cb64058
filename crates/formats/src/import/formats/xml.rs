//! Streams the items of an XML file, each as a small tree.

use std::io::BufReader;

use katachi_api::{Message, Position, message};
use quick_xml::Reader;
use quick_xml::escape::{partial_escape, resolve_xml_entity, unescape};
use quick_xml::events::{BytesStart, Event};

use crate::import::input::Text;
use crate::import::limits::RecordMeter;
use crate::import::sink::Stop;
use crate::reason::from_io;
use crate::text::unix_line_ends;

const MAX_DEPTH: usize = 200;
const MAX_ITEM_ELEMENTS: usize = 200_000;

#[derive(Default)]
pub(super) struct Element {
    /// With its prefix, which for these formats is fixed by custom.
    pub name: String,
    attributes: Vec<(String, String)>,
    /// Its own text, without that of its children.
    pub text: String,
    children: Vec<Element>,
}

impl Element {
    fn new(tag: &BytesStart) -> Self {
        let attributes = tag.attributes().flatten().map(|attribute| {
            let value = unescape(&attribute.value).unwrap_or(attribute.value.as_ref().into());
            (attribute.key.0.to_owned(), value.into_owned())
        });
        Self { name: tag.name().0.into(), attributes: attributes.collect(), ..Self::default() }
    }

    pub fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    pub fn all(&self, name: &str) -> impl Iterator<Item = &Self> {
        self.children.iter().filter(move |child| child.name == name)
    }

    /// The first child with any text, trying the names in order.
    pub fn first(&self, names: &[&str]) -> Option<&Self> {
        let mut named =
            names.iter().flat_map(|name| self.children.iter().filter(move |c| c.name == *name));
        named.find(|child| !child.text.trim().is_empty())
    }

    pub fn text_of(&self, names: &[&str]) -> Option<&str> {
        self.first(names).map(|child| child.text.trim())
    }
}

/// Calls `each` for every `item` or `entry`, with the language declared for the whole file.
pub(super) fn each_item(
    text: Text,
    mut each: impl FnMut(Position, Element, Option<&str>) -> Result<(), Stop>,
) -> Result<(), Stop> {
    let meter = RecordMeter::default();
    let mut reader = Reader::from_reader(BufReader::new(meter.watch(text)));
    reader.config_mut().expand_empty_elements = true;
    reader.config_mut().allow_dangling_amp = true;
    let (mut tree, mut buffer, mut count) = (Tree::default(), Vec::new(), 0);
    loop {
        buffer.clear();
        let position = Position::Entry(count + 1);
        let event = reader.read_event_into(&mut buffer).map_err(|error| match error {
            quick_xml::Error::Io(error) => Stop::at(position, from_io(&error)),
            error => Stop::at(
                position,
                message!("not valid XML: {error}", "XML として読み取れません（{error}）"),
            ),
        })?;
        if matches!(event, Event::Eof) && tree.open.is_empty() {
            return Ok(());
        }
        if let Some(item) = tree.add(event).map_err(|reason| Stop::at(position, reason))? {
            count += 1;
            each(position, item, tree.language.as_deref())?;
        }
        if tree.item_elements == 0 {
            meter.start_record();
        }
    }
}

#[derive(Default)]
struct Tree {
    open: Vec<Element>,
    /// How many elements the current item has so far; zero between items.
    item_elements: usize,
    item_depth: usize,
    /// Inside Atom's XHTML, whose tags are kept as text: how many of them are open.
    xhtml_depth: Option<usize>,
    language: Option<String>,
}

impl Tree {
    /// Returns the item that the event completes.
    fn add(&mut self, event: Event) -> Result<Option<Element>, Message> {
        match (event, self.xhtml_depth) {
            (Event::Start(tag), Some(depth)) => {
                self.xhtml_depth = Some(depth + 1);
                self.append(&format!("<{}>", &*tag));
            }
            (Event::End(tag), Some(depth @ 1..)) => {
                self.xhtml_depth = Some(depth - 1);
                // HTML would read `</br>` as a second line break.
                if &*tag != "br" {
                    self.append(&format!("</{}>", &*tag));
                }
            }
            (Event::GeneralRef(name), Some(_)) => self.append(&format!("&{};", &*name)),
            (Event::CData(text), Some(_)) => self.append(&partial_escape(&*text)),
            (Event::Start(tag), None) => self.start(Element::new(&tag))?,
            (Event::End(_), _) => return Ok(self.end()),
            (Event::Text(text), _) => self.append(&text),
            (Event::CData(text), None) => self.append(&text),
            (Event::GeneralRef(name), None) => {
                match (name.resolve_char_ref(), resolve_xml_entity(&name)) {
                    (Ok(Some(character)), _) => self.append(character.encode_utf8(&mut [0; 4])),
                    (_, Some(text)) => self.append(text),
                    // `&nbsp;` and its kind are HTML's, and are resolved with it.
                    _ => self.append(&format!("&{};", &*name)),
                }
            }
            (Event::DocType(text), _) if text.contains("<!ENTITY") => {
                return Err(message!(
                    "it defines XML entities, which are not read",
                    "XML のエンティティを定義したファイルは読み取りません"
                ));
            }
            (Event::Eof, _) => {
                return Err(message!(
                    "the file ends too early; export it again",
                    "ファイルが途中で終わっています。エクスポートし直してください"
                ));
            }
            _ => {}
        }
        Ok(None)
    }

    fn start(&mut self, element: Element) -> Result<(), Message> {
        if self.open.is_empty() {
            if !["rss", "feed", "rdf:RDF"].contains(&element.name.as_str()) {
                return Err(message!(
                    "it is XML, but not RSS, Atom or a WordPress export",
                    "XML ですが、RSS、Atom、WordPress のエクスポートのどれでもありません"
                ));
            }
            self.language = element.attribute("xml:lang").map(Into::into);
        }
        if self.item_elements > 0 {
            self.item_elements += 1;
        } else if element.name == "item" || element.name == "entry" {
            (self.item_elements, self.item_depth) = (1, self.open.len());
        }
        if self.open.len() == MAX_DEPTH || self.item_elements > MAX_ITEM_ELEMENTS {
            return Err(message!(
                "it is over the limit of 200 levels, or of 200,000 elements in an entry",
                "上限（入れ子は200階層、1エントリーの要素は200,000個）を超えています"
            ));
        }
        self.xhtml_depth = (element.attribute("type") == Some("xhtml")).then_some(0);
        self.open.push(element);
        Ok(())
    }

    fn end(&mut self) -> Option<Element> {
        self.xhtml_depth = None;
        let mut element = self.open.pop()?;
        element.text = unix_line_ends(element.text);
        if self.item_elements == 0 {
            if element.name == "language" {
                self.language = Some(element.text);
            }
        } else if self.open.len() == self.item_depth {
            self.item_elements = 0;
            return Some(element);
        } else {
            self.open.last_mut()?.children.push(element);
        }
        None
    }

    fn append(&mut self, text: &str) {
        if let Some(element) = self.open.last_mut() {
            if self.item_elements == 0 {
                element.text.clear();
            }
            element.text.push_str(text);
        }
    }
}

//! Where the formats put what they read.

use std::ops::ControlFlow;
use std::rc::Rc;
use std::{fmt, io};

use katachi_api::{ImportOptions, ImportPreview, Message, Place, Position, message};
use serde_json::{Map, Value};

use super::formats::{Format, json_lines};
use super::input::{Input, Text};
use super::{Outcome, Record};
use crate::reason::{from_io, from_library};

pub(super) const NOT_AN_OBJECT: katachi_api::Text = katachi_api::Text {
    en: "expected a JSON object",
    ja: "JSON のオブジェクトではありません",
};

pub(super) struct Sink<'a> {
    pub options: &'a ImportOptions,
    /// What a preview tells about the file itself.
    pub survey: ImportPreview,
    delivery: &'a mut dyn Delivery,
    file: String,
    format: &'static Format,
    /// The file's encoding, when that has no U+FFFD, which then can only stand for bad bytes.
    legacy_encoding: Option<&'static str>,
}

impl<'a> Sink<'a> {
    pub fn new(options: &'a ImportOptions, delivery: &'a mut dyn Delivery) -> Self {
        Self {
            options,
            survey: ImportPreview::default(),
            delivery,
            file: String::new(),
            format: &json_lines::FORMAT,
            legacy_encoding: None,
        }
    }

    pub fn start_file(&mut self, file: &str, format: &'static Format) {
        file.clone_into(&mut self.file);
        self.format = format;
        self.legacy_encoding = None;
        self.survey.format.get_or_insert(format.name);
        self.delivery.start_file();
    }

    /// The current file as UTF-8.
    pub fn decode<'i>(&mut self, input: Input<'i>) -> Result<Text<'i>, Stop> {
        let encoding = input.encoding(self.options.encoding.as_deref(), self.format.name)?;
        self.legacy_encoding = encoding
            .filter(|encoding| encoding.output_encoding() != encoding_rs::UTF_8)
            .map(|encoding| encoding.name());
        Ok(input.text(encoding))
    }

    pub fn is_header(&self, cells: &[String]) -> bool {
        self.delivery.is_header(cells)
    }

    pub fn start_table(&mut self, columns: &Rc<[String]>) -> Result<(), Message> {
        self.delivery.start_table(self.format, columns)
    }

    pub fn put(&mut self, position: Option<Position>, row: Outcome<Row>) -> Result<(), Stop> {
        let outcome = row.and_then(|row| match self.legacy_encoding {
            Some(name) if row.has_replacement_character() => Outcome::Rejected(message!(
                "it has bytes that are not {name}; name the encoding",
                "{name} として読めないバイトがあります。文字コードを指定してください"
            )),
            _ => Outcome::Read(row),
        });
        self.deliver(Place { file: self.file.clone(), position }, outcome)
    }

    pub fn deliver(&mut self, place: Place, outcome: Outcome<Row>) -> Result<(), Stop> {
        match self.delivery.deliver(self.format, Record { place, outcome }) {
            ControlFlow::Continue(()) => Ok(()),
            ControlFlow::Break(()) => Err(Stop::Enough),
        }
    }
}

/// Named values, before anything is known about their meaning.
pub(super) struct Row {
    pub columns: Rc<[String]>,
    pub values: Vec<Value>,
}

impl Row {
    fn has_replacement_character(&self) -> bool {
        self.values.iter().filter_map(Value::as_str).any(|text| text.contains('\u{fffd}'))
    }
}

impl From<Map<String, Value>> for Row {
    fn from(fields: Map<String, Value>) -> Self {
        let (columns, values): (Vec<_>, _) = fields.into_iter().unzip();
        Self { columns: columns.into(), values }
    }
}

impl From<Value> for Outcome<Row> {
    fn from(value: Value) -> Self {
        match value {
            Value::Object(fields) => Self::Read(fields.into()),
            _ => Self::Rejected(NOT_AN_OBJECT.into()),
        }
    }
}

/// Why a file is not read to its end.
pub(super) enum Stop {
    /// The caller wants no more records.
    Enough,
    Unreadable {
        position: Option<Position>,
        reason: Message,
    },
}

impl Stop {
    pub fn at(position: Position, reason: impl Into<Message>) -> Self {
        Self::Unreadable { position: Some(position), reason: reason.into() }
    }

    pub fn because(reason: impl Into<Message>) -> Self {
        Self::Unreadable { position: None, reason: reason.into() }
    }

    pub fn in_library(error: impl fmt::Display) -> Self {
        Self::because(from_library(error))
    }
}

impl From<io::Error> for Stop {
    fn from(error: io::Error) -> Self {
        Self::because(from_io(&error))
    }
}

/// Gives rows their meaning.
pub(super) trait Consumer {
    type Item;

    /// Whether these cells name the columns that matter, which is how a header is found.
    fn is_header(&self, cells: &[String]) -> bool;

    fn start_file(&mut self) {}

    /// Refuses columns that would fail in every row.
    fn start_table(&mut self, format: &Format, columns: &Rc<[String]>) -> Result<(), Message>;

    fn consume(&mut self, format: &Format, row: Row) -> Outcome<Self::Item>;
}

/// A consumer and the caller's callback, with the type of their items hidden from the formats.
pub(super) trait Delivery {
    fn is_header(&self, cells: &[String]) -> bool;
    fn start_file(&mut self);
    fn start_table(&mut self, format: &Format, columns: &Rc<[String]>) -> Result<(), Message>;
    fn deliver(&mut self, format: &Format, record: Record<Row>) -> ControlFlow<()>;
}

impl<C: Consumer, F: FnMut(Record<C::Item>) -> ControlFlow<()>> Delivery for (&mut C, F) {
    fn is_header(&self, cells: &[String]) -> bool {
        self.0.is_header(cells)
    }

    fn start_file(&mut self) {
        self.0.start_file();
    }

    fn start_table(&mut self, format: &Format, columns: &Rc<[String]>) -> Result<(), Message> {
        self.0.start_table(format, columns)
    }

    fn deliver(&mut self, format: &Format, record: Record<Row>) -> ControlFlow<()> {
        let (consumer, each) = self;
        let outcome = record.outcome.and_then(|row| consumer.consume(format, row));
        each(Record { place: record.place, outcome })
    }
}

//! Reading articles and existing outputs from whatever a team brings.
//!
//! `source` opens folders and archives down to single files, a module of `formats` turns each file
//! into rows of named values, and a [`Consumer`] makes articles or outputs of the rows.

mod article;
mod dates;
mod formats;
mod input;
mod limits;
mod mapping;
mod outputs;
mod sink;
mod source;
mod table;
mod values;

use std::io::{self, Read};
use std::ops::ControlFlow;

use katachi_api::{Article, ImportOptions, ImportPreview, Message, Place, Rejection, SkipKind};

use self::article::Articles;
pub use self::outputs::ImportedOutput;
use self::outputs::Outputs;
use self::sink::{Consumer, Sink};
pub use self::source::Source;
use crate::OutputColumns;

/// Streams the articles of a source, in its order, until `each` breaks.
///
/// A bad record, or a bad file among several, is a record too. An `Err` means that the rest of the
/// source cannot be read.
pub fn read_articles(
    source: Source,
    options: &ImportOptions,
    each: impl FnMut(Record<Article>) -> ControlFlow<()>,
) -> Result<(), Rejection> {
    let articles = Articles::new(options).map_err(|reason| source.rejection(reason))?;
    read(source, options, articles, each)
}

/// Streams existing outputs for a task, as [`read_articles`] streams articles.
pub fn read_outputs(
    source: Source,
    options: &ImportOptions,
    columns: &OutputColumns,
    each: impl FnMut(Record<ImportedOutput>) -> ControlFlow<()>,
) -> Result<(), Rejection> {
    let outputs = Outputs::new(options, columns).map_err(|reason| source.rejection(reason))?;
    read(source, options, outputs, each)
}

/// Reads until `count` records were articles or rejections. The columns are listed even when they
/// do not map themselves, so that a person can map them.
pub fn preview(source: Source, options: &ImportOptions, count: usize) -> ImportPreview {
    let mut reader = match Articles::new(options) {
        Ok(reader) => reader,
        Err(reason) => {
            return ImportPreview { problem: Some(source.rejection(reason)), ..Default::default() };
        }
    };
    let (mut articles, mut rejections) = (Vec::new(), Vec::new());
    let each = |Record { place, outcome }| {
        match outcome {
            Outcome::Read(article) => articles.push(article),
            Outcome::Rejected(reason) => rejections.push(Rejection::new(place, reason)),
            Outcome::Skipped(_) => {}
        }
        if articles.len() + rejections.len() < count {
            ControlFlow::Continue(())
        } else {
            ControlFlow::Break(())
        }
    };
    let mut delivery = (&mut reader, each);
    let mut sink = Sink::new(options, &mut delivery);
    let problem = source.read(&mut sink).err();
    let survey = sink.survey;
    let (columns, mapping) = reader.first_mapping();
    ImportPreview { columns, mapping, articles, rejections, problem, ..survey }
}

fn read<C: Consumer>(
    source: Source,
    options: &ImportOptions,
    mut consumer: C,
    each: impl FnMut(Record<C::Item>) -> ControlFlow<()>,
) -> Result<(), Rejection> {
    source.read(&mut Sink::new(options, &mut (&mut consumer, each)))
}

/// One line, row, entry or document, and what became of it.
#[derive(Debug, Clone, PartialEq)]
pub struct Record<T> {
    pub place: Place,
    pub outcome: Outcome<T>,
}

impl<T> Record<T> {
    pub fn map<U>(self, convert: impl FnOnce(T) -> U) -> Record<U> {
        let outcome = self.outcome.and_then(|value| Outcome::Read(convert(value)));
        Record { place: self.place, outcome }
    }
}

impl<T> From<Rejection> for Record<T> {
    fn from(rejection: Rejection) -> Self {
        Self { outcome: Outcome::Rejected(rejection.message()), place: rejection.place }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub enum Outcome<T> {
    Read(T),
    /// With the reason.
    Rejected(Message),
    Skipped(SkipKind),
}

impl<T> Outcome<T> {
    fn and_then<U>(self, next: impl FnOnce(T) -> Outcome<U>) -> Outcome<U> {
        match self {
            Self::Read(value) => next(value),
            Self::Rejected(reason) => Outcome::Rejected(reason),
            Self::Skipped(kind) => Outcome::Skipped(kind),
        }
    }
}

impl<T> From<Result<T, Message>> for Outcome<T> {
    fn from(result: Result<T, Message>) -> Self {
        result.map_or_else(Self::Rejected, Self::Read)
    }
}

/// The objects of one JSON Lines file, whatever they mean: each with its line, or why it is not one.
pub fn read_json_objects<'a>(
    input: impl Read + 'a,
) -> io::Result<impl Iterator<Item = io::Result<(u64, Result<serde_json::Value, String>)>> + 'a> {
    let input = input::Input::packed(String::new(), input)?.gunzip()?;
    let mut lines = formats::json_lines::Lines::new(input.text(None));
    let object = |row| match row {
        Outcome::Read(sink::Row { columns, values }) => Ok(columns.iter().zip(values).collect()),
        Outcome::Rejected(reason) => Err(reason.en),
        Outcome::Skipped(_) => Err(sink::NOT_AN_OBJECT.en.into()),
    };
    Ok(std::iter::from_fn(move || lines.next().transpose())
        .map(move |line| line.map(|(line, row)| (line, object(row)))))
}

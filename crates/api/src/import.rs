use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Article, Message, message, words};

/// What a person can say about a file. Whatever is left out is worked out from the file.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default)]
pub struct ImportOptions {
    pub format: Option<ImportFormat>,
    /// The column that holds each field, as in `{"body": "原稿"}`. An empty name leaves the field
    /// unmapped.
    pub mapping: BTreeMap<String, String>,
    /// The sheet of a workbook, by name.
    pub sheet: Option<String>,
    /// A label such as `shift_jis` or `windows-1252`.
    pub encoding: Option<String>,
    /// How to read a date such as 01/02/2026.
    pub date_order: Option<DateOrder>,
    /// For times without an offset: a name such as `Asia/Tokyo`, or `+09:00`. The default is UTC.
    pub time_zone: Option<String>,
    /// What the bodies are written in.
    pub markup: Option<Markup>,
    /// The locale of a Contentful export.
    pub locale: Option<String>,
    /// The content type of a Contentful export, or the post type of a WordPress export.
    pub content_type: Option<String>,
}

words! {
    pub enum ImportFormat {
        Jsonl,
        Json,
        /// With commas, tabs, semicolons or bars.
        Csv,
        Xlsx,
        Markdown,
        Html,
        Wordpress,
        Contentful,
        /// RSS or Atom.
        Feed,
    }
}

words! {
    pub enum DateOrder {
        DayFirst,
        MonthFirst,
    }
}

words! {
    pub enum Markup {
        /// Kept as written.
        Markdown,
        /// Converted to Markdown.
        Html,
    }
}

/// How the start of a file would be imported.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ImportPreview {
    /// For a folder or an archive, the format of its first file.
    pub format: Option<ImportFormat>,
    pub columns: Vec<String>,
    /// The column chosen for each field that has one.
    pub mapping: BTreeMap<String, String>,
    /// What the options of these names can choose from.
    pub sheets: Vec<String>,
    pub locales: Vec<String>,
    pub content_types: Vec<String>,
    pub articles: Vec<Article>,
    pub rejections: Vec<Rejection>,
    /// Why the file cannot be read with these options.
    pub problem: Option<Rejection>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ImportReport {
    pub added: u64,
    pub updated: u64,
    pub unchanged: u64,
    pub rejected: u64,
    /// The first hundred of the rejected records.
    pub rejections: Vec<Rejection>,
    /// How many records of each kind were left out on purpose.
    pub skipped: BTreeMap<SkipKind, u64>,
}

impl ImportReport {
    const REJECTIONS_KEPT: usize = 100;

    pub fn reject(&mut self, rejection: Rejection) {
        self.rejected += 1;
        if self.rejections.len() < Self::REJECTIONS_KEPT {
            self.rejections.push(rejection);
        }
    }

    pub fn skip(&mut self, kind: SkipKind) {
        *self.skipped.entry(kind).or_default() += 1;
    }
}

words! {
    pub enum SkipKind {
        /// Anything unpublished: private, scheduled, archived and trashed posts too.
        Draft,
        /// An image, or any other file that holds no articles.
        Attachment,
        MenuItem,
        /// A page, an author, or another content type than the one being imported.
        OtherType,
        /// It has no body, or no output.
        Empty,
    }
}

/// A record or a file that could not be imported.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[error("{place}: {reason}")]
pub struct Rejection {
    #[serde(flatten)]
    pub place: Place,
    pub reason: String,
    pub reason_ja: String,
}

impl Rejection {
    pub fn new(place: Place, Message { en, ja }: Message) -> Self {
        Self { place, reason: en, reason_ja: ja }
    }

    pub fn message(&self) -> Message {
        Message { en: self.reason.clone(), ja: self.reason_ja.clone() }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Place {
    pub file: String,
    /// `line`, `row` or `entry`, counted from 1. Absent when the whole file is meant.
    #[serde(flatten)]
    // utoipa would describe a flattened enum as required.
    #[cfg_attr(feature = "openapi", schema(value_type = BTreeMap<String, Value>))]
    pub position: Option<Position>,
}

impl Place {
    pub fn line(file: &str, line: u64) -> Self {
        Self { file: file.into(), position: Some(Position::Line(line)) }
    }
}

/// Counted from 1.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Position {
    Line(u64),
    /// As a spreadsheet numbers it.
    Row(u64),
    Entry(u64),
}

impl Position {
    pub fn number(self) -> u64 {
        let (Self::Line(number) | Self::Row(number) | Self::Entry(number)) = self;
        number
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.file)?;
        match self.position {
            None => Ok(()),
            Some(Position::Line(number)) => write!(f, ", line {number}"),
            Some(Position::Row(number)) => write!(f, ", row {number}"),
            Some(Position::Entry(number)) => write!(f, ", entry {number}"),
        }
    }
}

/// How the start of an upload would be imported.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct UploadPreview {
    /// Only the start of each article's body is given.
    #[serde(flatten)]
    pub file: ImportPreview,
    /// What columns can be mapped to.
    pub fields: Vec<String>,
    /// In place of the articles, when a task's outputs are imported.
    pub outputs: Vec<OutputPreview>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct OutputPreview {
    /// The article's id.
    pub id: String,
    pub output: Value,
}

/// Why a record is rejected when an earlier one had its id. The first one stands.
pub fn repeated_id(id: &str) -> Message {
    message!(
        "the id `{id}` came earlier in this import",
        "ID `{id}` は、このインポートの中で重複しています"
    )
}

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Article, Cause, Flag, ItemState, OutputId, RunId, Timestamp, words};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct OutputView {
    pub id: OutputId,
    pub task: String,
    pub kind: OutputKind,
    /// Who imported or edited it.
    pub author: Option<String>,
    /// An imported output has no version and no model.
    pub version: Option<u32>,
    pub model: Option<String>,
    /// Only a generated output has one.
    pub run: Option<RunId>,
    /// The revision of the article that it was made from.
    pub revision: u32,
    pub value: Value,
    pub flags: Vec<Flag>,
    pub status: OutputStatus,
    pub stale: bool,
    pub published: bool,
    pub created_at: Timestamp,
}

words! {
    pub enum OutputKind {
        Generated,
        /// Made elsewhere. It is always stale, and may be partial.
        Imported,
        /// Written by a person, in place of another output.
        Edited,
    }
}

words! {
    /// What people last decided about an output.
    pub enum OutputStatus {
        Unread,
        Approved,
        /// An edit took its place.
        Corrected,
        Rejected,
        /// An edit that was taken back.
        Undone,
    }
}

/// One line of an export.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ExportLine {
    /// The article's id.
    pub id: String,
    pub title: String,
    pub status: ItemState,
    pub output: Option<Value>,
    pub flags: Vec<Flag>,
    /// Why a failed item failed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cause: Option<Cause>,
    pub run: Option<RunId>,
    /// An imported output has no version and no model.
    pub version: Option<u32>,
    pub model: Option<String>,
    /// Who approved or edited the output.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reviewer: Option<String>,
    /// The article itself, when the export asks for it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub article: Option<Article>,
}

words! {
    /// Each is spelled as its file extension.
    pub enum ExportFormat {
        Jsonl,
        Csv,
        Xlsx,
    }
}

impl ExportFormat {
    pub fn media_type(self) -> &'static str {
        match self {
            Self::Jsonl => "application/x-ndjson",
            Self::Csv => "text/csv; charset=utf-8",
            Self::Xlsx => "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
        }
    }
}

/// A run named by its number, or as `latest`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum RunRef {
    Latest,
    Id(RunId),
}

impl std::str::FromStr for RunRef {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text {
            "latest" => Ok(Self::Latest),
            _ => text.parse().map(Self::Id).map_err(|_| "expected a run's number or `latest`"),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Published {
    pub published: u64,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Reverted {
    pub reverted: u64,
}

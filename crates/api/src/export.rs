use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Article, Cause, Flag, ItemState, RunId, words};

/// What to export of a task, and how.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Export {
    /// Every item of this run, instead of the published outputs.
    pub run: Option<RunRef>,
    pub format: ExportFormat,
    /// Adds the revision of the article that each output was made from.
    pub articles: bool,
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

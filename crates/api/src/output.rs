use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Cause, Flag, ItemState, OutputId, RunId, Timestamp};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct OutputView {
    pub id: OutputId,
    pub task: String,
    pub version: u32,
    pub model: String,
    pub run: Option<RunId>,
    /// The revision of the article that it was made from.
    pub revision: u32,
    pub value: Value,
    pub flags: Vec<Flag>,
    pub stale: bool,
    pub published: bool,
    pub created_at: Timestamp,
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
    pub version: u32,
    pub model: String,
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

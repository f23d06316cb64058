use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Flag, OutputId, RunId, Timestamp, words};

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

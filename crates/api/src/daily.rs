//! Keeping the archive current, and handing results back.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Error, Money, RunId, RunRow, words};

/// A task's switches, and where its automatic runs stand.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Automation {
    pub task: String,
    /// New and changed articles are processed without anyone launching a run.
    pub runs: bool,
    /// The unflagged outputs of automatic runs are published without review.
    pub publishes: bool,
    /// What automatic runs use. Saving a later version does not move it.
    pub live_version: u32,
    pub latest_version: u32,
    pub daily_cap_usd: Money,
    /// Spent or in flight since midnight UTC.
    pub used_today_usd: Money,
    /// Articles that the next automatic run will take.
    pub waiting: u64,
    /// New or changed articles that failed or were cancelled, and are not tried again by themselves.
    pub skipped: u64,
    /// The latest automatic run. No other starts until it has ended.
    pub run: Option<RunRow>,
    /// Why the last launch failed. It is tried again every minute.
    pub problem: Option<Error>,
}

/// What is left out stays as it is.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default, deny_unknown_fields)]
pub struct ChangeAutomation {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub runs: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub publishes: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub live_version: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub daily_cap_usd: Option<Money>,
}

/// One stretch of a task's changes feed, oldest first.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Feed {
    pub changes: Vec<Change>,
    /// Keep it, and pass it as `cursor` next time, however much later that is.
    pub cursor: String,
    /// Whether further changes are ready now.
    pub more: bool,
}

/// What is published for an article now. Without an `output`, nothing is.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Change {
    /// The article's id.
    pub id: String,
    pub change: ChangeKind,
    pub output: Option<Value>,
    pub run: Option<RunId>,
    pub version: Option<u32>,
    pub model: Option<String>,
}

words! {
    pub enum ChangeKind {
        /// Also when an undone publication brings an earlier output back.
        Published,
        Unpublished,
        Withdrawn,
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Upserted {
    pub outcome: Upsert,
}

words! {
    pub enum Upsert {
        Added,
        /// Also when a withdrawn article comes back as it was.
        Updated,
        Unchanged,
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Withdrawn {
    /// Those that were withdrawn before are not counted.
    pub withdrawn: u64,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Pruned {
    pub replies: u64,
    pub outputs: u64,
    /// Their size in the database.
    pub bytes: u64,
}

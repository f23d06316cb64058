//! Authoring a task: drafts, diffs, previews and try-outs.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{
    Budget, Failure, Flag, Money, OutputMode, TaskProblem, TaskSource, Timestamp, Usage, words,
};

pub const MAX_TRY_OUT_ARTICLES: usize = 5;

/// One person's unsaved work on one task.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct DraftView {
    pub draft: DraftRow,
    pub source: TaskSource,
}

/// A draft without its files.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct DraftRow {
    pub task: String,
    pub author: String,
    pub state: DraftState,
    /// The version that it started from, or 0 for a new task.
    pub based_on: u32,
    /// The task's latest version. While that is later than `based_on`, the draft needs merging.
    pub latest: u32,
    /// What the author said on submitting it.
    pub note: String,
    pub returned_by: Option<String>,
    /// Why it was returned.
    pub remark: String,
    /// Differs after every change to the files. Commands quote it as `seen`.
    pub changed_at: Timestamp,
}

words! {
    pub enum DraftState {
        Editing,
        Submitted,
        Returned,
    }
}

/// Stores the caller's draft, whatever is wrong with it. A submitted one is thereby withdrawn.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct SaveDraft {
    pub source: TaskSource,
    /// The version that the author started from, or 0 for a new task.
    pub based_on: u32,
    /// The `changed_at` of the draft that this replaces, if there is one.
    #[serde(default)]
    pub seen: Option<Timestamp>,
}

/// Starts a new task, as a draft.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct StartTask {
    pub task: String,
    /// `summary`, `evaluation` or `tags`.
    pub starter: String,
}

/// Moves a draft on. It is refused if the draft is no longer the one that was seen.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct DraftStep {
    /// The draft's `changed_at`.
    pub seen: Timestamp,
    /// What changed, on submitting or accepting. Why, on returning.
    #[serde(default)]
    pub note: String,
    /// On accepting, leaves existing outputs current.
    #[serde(default)]
    pub keep_outputs_current: bool,
}

/// How one file differs between two sources.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct FileDiff {
    pub file: String,
    /// Stretches of changed lines, each with a few unchanged ones around it.
    pub hunks: Vec<Vec<DiffLine>>,
    /// How many lines were left off the end of a very long diff.
    pub omitted: u64,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct DiffLine {
    /// Its number before, unless it was added.
    pub old: Option<u32>,
    /// Its number after, unless it was removed.
    pub new: Option<u32>,
    /// Its text in pieces, of which the second, fourth and so on are what changed within it.
    pub pieces: Vec<String>,
}

/// Asks what a source would send, without saving or sending it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct AskPreview {
    pub source: TaskSource,
    /// An article's id. By default, the newest.
    #[serde(default)]
    pub article: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Preview {
    /// What would keep it from being saved, or from rendering this article.
    pub problems: Vec<TaskProblem>,
    /// The model's output mode, for a source that names none.
    pub default_mode: Option<OutputMode>,
    /// What templates can name. The columns of a table are written `references.tags[].name`.
    pub variables: Vec<String>,
    /// Absent when there are problems, or no articles.
    pub rendered: Option<Rendered>,
}

/// What one article would say to the model.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Rendered {
    pub article: String,
    pub title: String,
    pub system: String,
    pub user: String,
    /// Estimated tokens before the cache boundary: the schema and the system prompt, or 0 if that
    /// is empty or differs between articles.
    pub prefix_tokens: u64,
    /// Estimated tokens after it.
    pub variable_tokens: u64,
    /// The shortest prefix that the model caches. Absent if it has no prompt caching.
    pub cache_min_tokens: Option<u32>,
    /// What a try-out on this article would reserve. Absent if the model has no price.
    pub worst_case_usd: Option<Money>,
    pub requests: Vec<ExactRequest>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ExactRequest {
    pub form: RequestForm,
    /// Whether Katachi sends this form to this model.
    pub used: bool,
    /// The bytes as they are sent.
    pub body: String,
}

words! {
    pub enum RequestForm {
        Converse,
        InvokeModel,
        BatchLine,
    }
}

/// Sends a source to its model for a few articles. Nothing is stored but the cost.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct TryOut {
    /// Whose checks judge the outputs. Without a saved task, they are those that a new one would get.
    #[serde(default)]
    pub task: Option<String>,
    pub source: TaskSource,
    /// The ids of one to five articles.
    pub articles: Vec<String>,
}

/// News of one call of a try-out.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "kebab-case")]
pub enum TryOutEvent {
    /// More of the answer.
    Text { article: String, text: String },
    /// The last event for its article.
    Verdict(Box<Tried>),
}

/// How one call of a try-out ended.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Tried {
    pub article: String,
    /// Present when the reply is usable.
    pub output: Option<Value>,
    pub flags: Vec<Flag>,
    pub failure: Option<Failure>,
    /// Absent when the reply does not say.
    pub usage: Option<Usage>,
    /// The worst case, if the call may have been billed and its usage is unknown.
    pub cost_usd: Money,
    pub millis: u64,
    /// The budget after this call.
    pub budget: Budget,
}

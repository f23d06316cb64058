//! The review queue, and what people decide about outputs.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{
    Cause, Check, DecisionId, OutputId, OutputStatus, OutputView, RunId, Timestamp, words,
};

words! {
    /// Why an output is in the queue. The lanes are read in this order.
    pub enum Lane {
        /// For an article that has just come in.
        New,
        /// A regeneration, or an edit whose article has changed.
        Returned,
        Sample,
        /// Gravest first.
        Flagged,
        /// Unflagged outputs that wait for their run's sign-off. Nobody needs to read them.
        Rest,
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "openapi", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
#[serde(default)]
pub struct QueueFilter {
    pub task: Option<String>,
    pub run: Option<RunId>,
    pub check: Option<Check>,
    pub lane: Option<Lane>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct LaneCount {
    pub lane: Lane,
    pub outputs: u64,
}

/// Asks for the next outputs in the queue. Nobody else gets them for two minutes.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Claim {
    pub filter: QueueFilter,
    /// How many more, up to 10.
    pub count: u32,
    /// Outputs that you have already. Their claims are renewed, and they are not sent again.
    pub holding: Vec<OutputId>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Claimed {
    pub cards: Vec<ReviewCard>,
    /// Those of `holding` that someone else has claimed or decided since your claim lapsed.
    pub lost: Vec<OutputId>,
}

/// Gives outputs back to the queue.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct Release {
    pub outputs: Vec<OutputId>,
    /// Also keeps them out of your own queue for the next hours.
    #[serde(default)]
    pub skip: bool,
}

/// All that it takes to review one output.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ReviewCard {
    /// Without the flags that were dismissed.
    pub output: OutputView,
    /// Absent when the output is not in the queue.
    pub lane: Option<Lane>,
    pub article: CardArticle,
    /// The article's published output, if that is another one.
    pub published: Option<OutputView>,
    /// The latest decision on any of the article's outputs for this task.
    pub last_decision: Option<Decision>,
    /// Someone else who is reading it now.
    pub claimed_by: Option<String>,
}

/// The latest revision of an article.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct CardArticle {
    pub id: String,
    pub title: String,
    pub lang: Option<String>,
    pub revision: u32,
    /// Rendered from Markdown and sanitised.
    pub body_html: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct Decide {
    pub action: ReviewAction,
    /// The card's `last_decision`. A later one is a conflict, so that nobody's work is overwritten.
    #[serde(default)]
    pub based_on: Option<DecisionId>,
    /// The revision of the article that you read. By default the latest.
    #[serde(default)]
    pub revision: Option<u32>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum ReviewAction {
    /// Publishes the output, unless an edit or a newer output is published.
    Approve,
    /// Publishes this value in its place.
    Edit { value: Value },
    /// Keeps it from being published, or withdraws it.
    Reject {
        reason: Reason,
        #[serde(default)]
        note: String,
    },
    /// Rejects it, and has the model answer again with the note. It counts against your budget.
    Regenerate { note: String },
}

words! {
    pub enum DecisionKind {
        Approve,
        Edit,
        Reject,
        Regenerate,
    }
}

words! {
    /// Why an output was rejected.
    pub enum Reason {
        Inaccurate,
        Incomplete,
        Mistranslated,
        Wording,
        Broken,
        Other,
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Decision {
    pub id: DecisionId,
    pub output: OutputId,
    pub kind: DecisionKind,
    pub reason: Option<Reason>,
    pub note: String,
    /// The edited output that it made.
    pub edit: Option<OutputId>,
    pub reviewer: String,
    pub decided_at: Timestamp,
}

/// A regeneration that has brought no new output, and will not unless someone acts.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct FailedRegeneration {
    /// The output that was sent back.
    pub output: OutputId,
    pub article: String,
    pub title: String,
    pub run: RunId,
    /// Absent when its run was stopped before an attempt failed.
    pub cause: Option<Cause>,
}

/// How one field differs between two outputs, character by character.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct FieldDiff {
    pub field: String,
    pub pieces: Vec<DiffPiece>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(tag = "change", content = "text", rename_all = "kebab-case")]
pub enum DiffPiece {
    Same(String),
    Removed(String),
    Added(String),
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "openapi", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
#[serde(default)]
pub struct OutputFilter {
    pub task: Option<String>,
    pub run: Option<RunId>,
    pub check: Option<Check>,
    pub status: Option<OutputStatus>,
    /// The name of someone who decided on the output.
    pub reviewer: Option<String>,
}

/// An output as a list shows it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct OutputRow {
    pub id: OutputId,
    pub task: String,
    pub run: Option<RunId>,
    pub article: String,
    pub title: String,
    pub status: OutputStatus,
    pub published: bool,
    /// The checks that flag it.
    pub checks: Vec<Check>,
    /// Who decided last, or wrote it.
    pub reviewer: Option<String>,
}

/// What the filters can choose from.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ReviewOptions {
    pub tasks: Vec<String>,
    /// The latest runs, with their tasks.
    pub runs: Vec<(RunId, String)>,
    pub reviewers: Vec<String>,
}

/// What reviewers made of one version's generated outputs.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct VersionFeedback {
    pub version: u32,
    pub model: String,
    pub outputs: u64,
    pub flagged: u64,
    pub approved: u64,
    pub corrected: u64,
    pub rejected: u64,
    /// Commonest first.
    pub reasons: Vec<(Reason, u64)>,
}

/// One rejection or correction.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Feedback {
    pub decision: Decision,
    pub article: String,
    pub title: String,
    /// What an edit changed.
    pub diff: Vec<FieldDiff>,
}

//! Experiments: a baseline run twice and a candidate run once, on the same articles.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{
    ExperimentId, FieldDiff, Money, OutputMode, Route, RunRow, Selection, Timestamp, words,
};

/// What an experiment compares, and on which articles.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct Compare {
    pub task: String,
    pub baseline: Contender,
    pub candidate: Contender,
    /// By default a sample of 100. Articles are taken whether or not they are due.
    #[serde(default)]
    pub selection: Selection,
    /// The name of a saved article set, which takes the place of the selection.
    #[serde(default)]
    pub set: Option<String>,
    /// Saves the articles under this name, for later experiments.
    #[serde(default)]
    pub save_set: Option<String>,
    /// A hard cap on the three runs together. By default the one that the plan suggests.
    #[serde(default)]
    pub max_cost_usd: Option<Money>,
}

/// A version of the task, as it was saved or in another output mode.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct Contender {
    pub version: u32,
    #[serde(default)]
    pub output_mode: Option<OutputMode>,
}

words! {
    /// One of an experiment's three runs.
    pub enum Arm {
        Baseline,
        /// The baseline again. How far it falls from the first is the noise floor.
        Repeat,
        Candidate,
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ExperimentPlan {
    pub articles: u64,
    pub arms: Vec<ArmPlan>,
    pub cost_usd: Money,
    pub seconds: u64,
    /// Leaves room for the estimate to be wrong, and for calls to be in flight.
    pub suggested_cap_usd: Money,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ArmPlan {
    pub arm: Arm,
    pub version: u32,
    pub model: String,
    pub output_mode: OutputMode,
    pub route: Route,
    pub cost_usd: Money,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ArticleSet {
    pub name: String,
    pub articles: u64,
}

words! {
    pub enum Verdict {
        Better,
        Worse,
        /// Beyond the noise, and either with no sign of quality or with signs both ways.
        Different,
        WithinNoise,
        /// Nothing shows, and the sample is too small to say that nothing would.
        Inconclusive,
    }
}

/// An experiment as a list shows it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ExperimentRow {
    pub experiment: ExperimentId,
    pub task: String,
    pub baseline: Contender,
    pub candidate: Contender,
    /// Absent until all three runs have ended.
    pub verdict: Option<Verdict>,
    pub cost_usd: Money,
    pub launched_by: String,
    pub launched_at: Timestamp,
    /// In the order of the arms.
    pub runs: Vec<RunRow>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ExperimentView {
    #[serde(flatten)]
    pub summary: ExperimentRow,
    /// Absent until all three runs have ended.
    pub comparison: Option<Comparison>,
}

/// What the first attempts of the three arms show.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Comparison {
    pub verdict: Verdict,
    /// Those that the model answered in every arm.
    pub articles: u64,
    /// With an inconclusive verdict, about how many would do.
    pub articles_needed: Option<u64>,
    pub arms: Vec<ArmFigures>,
    pub measures: Vec<Measure>,
    pub preference: Preference,
    /// Fields that only the baseline's outputs have, or only the candidate's.
    pub unmatched_fields: Vec<String>,
    /// The articles whose outputs moved furthest beyond their own noise.
    pub changed_most: Vec<ChangedArticle>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ArmFigures {
    pub arm: Arm,
    /// Shares of the first attempts, from 0 to 1.
    pub usable: f64,
    pub invalid: f64,
    pub hollow: f64,
    pub truncated: f64,
    pub refused: f64,
    /// The share of usable outputs that have a flag.
    pub flagged: Option<f64>,
    /// The text in an average usable output.
    pub characters: Option<f64>,
    pub input_tokens: f64,
    pub output_tokens: f64,
    pub median_seconds: Option<f64>,
    /// All that the attempts cost, over those that were usable.
    pub cost_per_usable_usd: Option<Money>,
    pub reference: Vec<ReferenceScore>,
}

/// How close one field comes to editors' approved text or the articles' own tags, from 0 to 1.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ReferenceScore {
    pub field: String,
    pub score: f64,
    /// For lists.
    pub precision: Option<f64>,
    pub recall: Option<f64>,
}

/// One paired comparison, on a scale from 0 to 1.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Measure {
    pub kind: MeasureKind,
    pub field: Option<String>,
    pub articles: u64,
    /// For a distance, how far the baseline is from itself: the noise floor.
    pub baseline: f64,
    /// For a distance, how far the candidate is from the baseline.
    pub candidate: f64,
    /// Of the candidate less the baseline.
    pub interval: Interval,
    /// Better, worse or different, when the interval leaves out zero.
    pub finding: Option<Verdict>,
}

words! {
    pub enum MeasureKind {
        Usable,
        Flagged,
        Distance,
        Reference,
    }
}

/// All the intervals of an experiment hold together with 95% confidence.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Interval {
    pub low: f64,
    pub high: f64,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Votes {
    pub baseline: u64,
    pub candidate: u64,
    pub ties: u64,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Preference {
    pub votes: Votes,
    /// The candidate's share of the votes that were not ties.
    pub win_rate: Option<f64>,
    pub interval: Interval,
    pub finding: Option<Verdict>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ChangedArticle {
    pub id: String,
    pub title: String,
    /// The mean over its fields of the candidate's distance, and of the baseline's own.
    pub distance: f64,
    pub noise: f64,
    pub baseline: Value,
    pub candidate: Value,
    pub diff: Vec<FieldDiff>,
}

/// Two outputs for one article. Nothing in it tells which is the candidate's.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct BlindPair {
    pub article: String,
    pub title: String,
    /// Rendered and sanitised.
    pub body_html: String,
    pub left: Value,
    pub right: Value,
    /// Pairs without a vote, this one included.
    pub remaining: u64,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct Vote {
    pub article: String,
    pub choice: Choice,
}

words! {
    pub enum Choice {
        Left,
        Right,
        Tie,
    }
}

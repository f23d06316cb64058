//! What a run would do and cost, before anything is spent.

use serde::{Deserialize, Serialize};

use crate::{Money, Timestamp, words};

/// Which articles to process. The filters combine, and the default is all that is due.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Selection {
    /// Only this many, newest first.
    pub newest: Option<u32>,
    /// Only this many, drawn at random.
    pub sample: Option<u32>,
    pub ids: Option<Vec<String>>,
    /// Only articles published at or after this time.
    pub since: Option<Timestamp>,
    pub tag: Option<String>,
    /// Also articles that have a current output, paying for them again.
    pub all: bool,
}

words! {
    /// How a run reaches the model.
    pub enum Route {
        Batch,
        OnDemand,
        /// On demand, with a cache point.
        Cached,
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Plan {
    pub task: String,
    pub version: u32,
    pub model: String,
    /// The date of the prices used.
    pub prices_as_of: String,
    /// How many articles the run would send.
    pub items: u64,
    /// Selected articles that it would not send.
    pub left_out: u64,
    /// The first hundred of those.
    pub left_out_articles: Vec<LeftOut>,
    pub tokens: TokenEstimate,
    pub routes: Vec<RoutePlan>,
    pub recommended: Route,
    pub reason: Recommendation,
    /// The same work on other models by the cheapest route of each, cheapest first.
    pub other_models: Vec<ModelOffer>,
}

/// The tokens of an average item.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct TokenEstimate {
    /// Input that is the same for every article, and so can be cached.
    pub prefix: u64,
    /// The rest of the input.
    pub variable: u64,
    /// Thinking included.
    pub output: u64,
    /// How many earlier replies to this task corrected the estimate.
    pub measured_from: u64,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct RoutePlan {
    pub route: Route,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cost_usd: Option<Money>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub seconds: Option<u64>,
    /// Present instead of the cost and duration.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unavailable: Option<Unavailable>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(tag = "code", rename_all = "kebab-case")]
pub enum Unavailable {
    #[error("this model has no batch inference")]
    NoBatch,
    #[error("KATACHI_S3_URI and KATACHI_ROLE_ARN are not both set")]
    NoBucket,
    #[error("a batch job needs at least {minimum} records")]
    TooFewItems { minimum: u32 },
    #[error("batch jobs in the Converse dialect cannot use tools")]
    ToolsInBatch,
    #[error("this model has no prompt caching")]
    NoCaching,
    #[error("the shared prefix has about {tokens} tokens, and this model caches from {minimum}")]
    PrefixTooShort { tokens: u64, minimum: u32 },
}

/// Why a route is recommended.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(tag = "code", rename_all = "kebab-case")]
pub enum Recommendation {
    #[error("it costs {saving_usd} less than {next}")]
    Cheapest { next: Route, saving_usd: Money },
    #[error("it is the only route available")]
    OnlyRoute,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct LeftOut {
    pub id: String,
    pub title: String,
    pub reason: Unsendable,
}

words! {
    pub enum Unsendable {
        Empty,
        /// Its prompt would not fit the model's context.
        TooLong,
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ModelOffer {
    pub model: String,
    pub name: String,
    pub route: Route,
    pub cost_usd: Money,
    pub native_output: bool,
}

/// Starts a run of a task's latest version.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct Launch {
    pub task: String,
    /// The version that was planned. If given, a later one is a conflict rather than a surprise.
    #[serde(default)]
    pub version: Option<u32>,
    #[serde(default)]
    pub selection: Selection,
    /// By default the recommended one.
    #[serde(default)]
    pub route: Option<Route>,
    /// A hard cap. The run pauses rather than risk passing it.
    #[serde(default)]
    pub max_cost_usd: Option<Money>,
    /// Leaves the batch files in S3 after they are read.
    #[serde(default)]
    pub keep_files: bool,
}

//! What is known about a model. This is dated data that an admin can edit, not code.

use std::ops::AddAssign;

use serde::{Deserialize, Serialize};

use crate::{Effort, Money, OutputMode, words};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct Model {
    /// The foundation model's id, without the prefix of an inference profile.
    pub id: String,
    pub name: String,
    /// The date on which these facts were last checked, as `YYYY-MM-DD`.
    pub as_of: String,
    pub dialect: Dialect,
    /// It is invoked through an inference profile, never by its bare id.
    #[serde(default)]
    pub needs_profile: bool,
    pub context_tokens: u32,
    pub max_output_tokens: u32,
    /// It has structured outputs and strict tools.
    pub native_output: bool,
    /// It can be made to call a given tool.
    pub forced_tools: bool,
    /// It accepts a temperature.
    pub temperature: bool,
    pub thinking: Thinking,
    #[serde(default)]
    pub efforts: Vec<Effort>,
    /// The shortest prefix that it caches. Absent if it has no prompt caching.
    #[serde(default)]
    pub cache_min_tokens: Option<u32>,
    /// How much of a longer prefix it caches. Absent if it caches all.
    #[serde(default)]
    pub cache_max_tokens: Option<u32>,
    /// Absent if it has no batch inference.
    #[serde(default)]
    pub batch: Option<BatchQuota>,
    /// The account's on-demand quota.
    pub tokens_per_minute: u64,
    /// How many tokens of that quota one output token uses.
    pub burndown: u32,
    /// Absent when unknown, which never means free.
    #[serde(default)]
    pub prices: Option<Prices>,
}

impl Model {
    /// The output mode of a task that names none.
    pub fn default_mode(&self) -> OutputMode {
        if self.native_output { OutputMode::Native } else { OutputMode::Prompt }
    }
}

words! {
    /// The shape of a model's requests and replies.
    pub enum Dialect {
        Claude,
        Openai,
        Converse,
    }
}

words! {
    /// How a model's thinking is controlled.
    pub enum Thinking {
        /// It does not think.
        None,
        /// Off unless it is given a budget of tokens.
        Budget,
        /// Off unless it is set to adaptive.
        Adaptive,
        /// On unless it is disabled.
        OnByDefault,
        /// On unless it is confined to the gaps between tool calls.
        BetweenTools,
        Always,
    }
}

/// The account's limits on batch jobs for one model.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default, deny_unknown_fields)]
pub struct BatchQuota {
    pub min_records: u32,
    /// The lower of the limits per file and per job, since each job has one file.
    pub max_records: u32,
    /// Likewise the lower of the two.
    pub max_bytes: u64,
    /// Jobs that may be submitted or in progress at once.
    pub max_jobs: u32,
}

impl Default for BatchQuota {
    fn default() -> Self {
        Self { min_records: 100, max_records: 100_000, max_bytes: 1_000_000_000, max_jobs: 100 }
    }
}

/// US dollars per million tokens.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct Prices {
    pub input: Money,
    pub output: Money,
    #[serde(default)]
    pub batch_input: Option<Money>,
    #[serde(default)]
    pub batch_output: Option<Money>,
    #[serde(default)]
    pub cache_read: Option<Money>,
    #[serde(default)]
    pub cache_write: Option<Money>,
    /// Added to every price when the model is not invoked through its global profile.
    #[serde(default)]
    pub regional_surcharge_percent: u32,
    #[serde(default)]
    pub long_prompt: Option<LongPrompt>,
}

/// A higher tier of prices for calls with a long prompt.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct LongPrompt {
    pub over_tokens: u64,
    pub multiplier: u32,
}

/// A way to invoke a model that this account offers in this Region.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct InferenceProfile {
    /// What a task names as its `model`: the id of a system profile, or the ARN of an application's.
    pub id: String,
    pub name: String,
    /// The foundation model behind it.
    pub model: String,
    /// It routes to every Region, and so carries no regional surcharge.
    pub global: bool,
}

/// Tokens, by how they are billed.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Usage {
    /// Input that was neither read from the cache nor written to it.
    pub input: u64,
    /// Thinking included.
    pub output: u64,
    pub cache_read: u64,
    pub cache_write: u64,
}

impl Usage {
    pub fn all_input(&self) -> u64 {
        self.input + self.cache_read + self.cache_write
    }
}

impl AddAssign for Usage {
    fn add_assign(&mut self, other: Self) {
        self.input += other.input;
        self.output += other.output;
        self.cache_read += other.cache_read;
        self.cache_write += other.cache_write;
    }
}

//! The models on offer, and what each accepts.

use crate::dialect::Dialect;
use crate::error::ApiError;

/// The id of the account's one application inference profile, which routes to Haiku 4.5.
pub const APPLICATION_PROFILE: &str = "sandbox00001";

pub struct Model {
    pub id: &'static str,
    pub name: &'static str,
    /// The shape of its InvokeModel body.
    pub dialect: Dialect,
    /// The geographies of its system profiles.
    pub prefixes: &'static [&'static str],
    /// Whether the bare id can be invoked.
    pub direct: bool,
    pub batch: bool,
    /// The Regions that are the exception to that.
    pub no_batch_in: &'static [&'static str],
    pub structured_outputs: bool,
    pub forced_tools: bool,
    pub prefill: bool,
    pub counts_tokens: bool,
    pub context: u64,
    pub max_output: u64,
    /// The shortest prefix that is cached, if it has a prompt cache.
    pub cache_minimum: Option<u64>,
    /// How much of a longer prefix is cached.
    pub cache_maximum: u64,
    /// How much quota one output token uses.
    pub burndown: u64,
    pub thinking: Thinking,
    pub efforts: &'static [&'static str],
    /// The beta flag without which it takes no effort.
    pub effort_beta: Option<&'static str>,
    pub sampling: Sampling,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Thinking {
    Never,
    /// Off unless given a budget.
    Budget,
    BudgetOrAdaptive,
    /// Off unless asked for.
    Adaptive,
    /// On unless the request names this type.
    Unless(&'static str),
    /// As `Unless`, but only at effort `high` or lower.
    UnlessUpToHigh(&'static str),
    Always,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Sampling {
    Free,
    TemperatureOrTopP,
    /// Only the default values pass.
    Deprecated,
    Unsupported,
}

/// A model, and how a request named it.
#[derive(Clone, Copy)]
pub struct Target {
    pub model: &'static Model,
    pub access: Access,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    Direct,
    SystemProfile,
    ApplicationProfile,
}

impl Target {
    /// Resolves a model id, a profile id, or the ARN of either.
    pub fn find(identifier: &str) -> Result<Self, ApiError> {
        let resource = identifier.strip_prefix("arn:aws").and_then(|arn| arn.splitn(5, ':').nth(4));
        let direct = |id: &str| {
            Some(Self { model: MODELS.iter().find(|m| m.id == id)?, access: Access::Direct })
        };
        let profile = |id: &str| {
            let (prefix, id) = id.split_once('.')?;
            let model = direct(id)?.model;
            model
                .prefixes
                .contains(&prefix)
                .then_some(Self { model, access: Access::SystemProfile })
        };
        let target = match resource.and_then(|resource| resource.split_once('/')) {
            None => direct(identifier).or_else(|| profile(identifier)),
            Some(("foundation-model", id)) => direct(id),
            Some(("inference-profile", id)) => profile(id),
            Some(("application-inference-profile", APPLICATION_PROFILE)) => {
                Some(Self::application_profile())
            }
            Some(_) => None,
        };
        target.ok_or_else(|| ApiError::validation("The provided model identifier is invalid."))
    }

    pub fn application_profile() -> Self {
        Self { model: &MODELS[0], access: Access::ApplicationProfile }
    }

    pub fn invocable(self) -> Result<&'static Model, ApiError> {
        if self.access == Access::Direct && !self.model.direct {
            return Err(ApiError::validation(format!(
                "Invocation of model ID {} with on-demand throughput isn't supported. \
                 Retry your request with the ID or ARN of an inference profile that contains this model.",
                self.model.id
            )));
        }
        Ok(self.model)
    }
}

impl Model {
    pub fn provider(&self) -> &'static str {
        const PROVIDERS: [&str; 6] =
            ["Anthropic", "Amazon", "OpenAI", "Qwen", "DeepSeek", "Mistral AI"];
        PROVIDERS
            .into_iter()
            .find(|name| name[..4].eq_ignore_ascii_case(&self.id[..4]))
            .unwrap_or_default()
    }
}

const CLAUDE_4_5: Model = Model {
    id: "",
    name: "",
    dialect: Dialect::Claude,
    prefixes: &["global", "us", "eu", "au", "jp"],
    direct: false,
    batch: true,
    no_batch_in: &[],
    structured_outputs: true,
    forced_tools: true,
    prefill: true,
    counts_tokens: true,
    context: 200_000,
    max_output: 64_000,
    cache_minimum: Some(4_096),
    cache_maximum: u64::MAX,
    burndown: 5,
    thinking: Thinking::Budget,
    efforts: &[],
    effort_beta: None,
    sampling: Sampling::TemperatureOrTopP,
};

const CLAUDE_4_6: Model = Model {
    context: 1_000_000,
    thinking: Thinking::BudgetOrAdaptive,
    efforts: &["low", "medium", "high", "max"],
    sampling: Sampling::Free,
    ..CLAUDE_4_5
};

const CLAUDE_4_7: Model = Model {
    batch: false,
    counts_tokens: false,
    max_output: 128_000,
    thinking: Thinking::Adaptive,
    efforts: &["low", "medium", "high", "xhigh", "max"],
    sampling: Sampling::Deprecated,
    ..CLAUDE_4_6
};

const CLAUDE_5: Model = Model {
    prefill: false,
    cache_minimum: Some(512),
    burndown: 10,
    thinking: Thinking::UnlessUpToHigh("disabled"),
    ..CLAUDE_4_7
};

const ALWAYS_THINKING: Model =
    Model { forced_tools: false, thinking: Thinking::Always, ..CLAUDE_5 };

const OPEN_WEIGHT: Model = Model {
    dialect: Dialect::OpenAi,
    prefixes: &[],
    direct: true,
    counts_tokens: false,
    context: 128_000,
    max_output: 8_192,
    cache_minimum: None,
    burndown: 1,
    thinking: Thinking::Never,
    sampling: Sampling::Free,
    ..CLAUDE_4_5
};

const GPT_OSS: Model = Model {
    max_output: 16_384,
    thinking: Thinking::Always,
    efforts: &["low", "medium", "high"],
    ..OPEN_WEIGHT
};

const NOVA: Model = Model {
    dialect: Dialect::Nova,
    prefixes: &["us", "eu", "apac"],
    structured_outputs: false,
    context: 300_000,
    max_output: 10_000,
    cache_minimum: Some(1_000),
    cache_maximum: 20_000,
    ..OPEN_WEIGHT
};

const PROFILE_ONLY: Model = Model {
    prefixes: &["global", "us"],
    direct: false,
    batch: false,
    cache_minimum: Some(1_024),
    sampling: Sampling::Unsupported,
    ..OPEN_WEIGHT
};

#[rustfmt::skip]
pub static MODELS: &[Model] = &[
    Model { id: "anthropic.claude-haiku-4-5-20251001-v1:0", name: "Claude Haiku 4.5", prefixes: &["global", "us", "eu", "au", "jp", "in"], ..CLAUDE_4_5 },
    Model { id: "anthropic.claude-sonnet-4-5-20250929-v1:0", name: "Claude Sonnet 4.5", cache_minimum: Some(1_024), ..CLAUDE_4_5 },
    Model { id: "anthropic.claude-opus-4-5-20251101-v1:0", name: "Claude Opus 4.5", efforts: &["low", "medium", "high"], effort_beta: Some("effort-2025-11-24"), ..CLAUDE_4_5 },
    Model { id: "anthropic.claude-sonnet-4-6", name: "Claude Sonnet 4.6", cache_minimum: Some(1_024), ..CLAUDE_4_6 },
    Model { id: "anthropic.claude-opus-4-6-v1", name: "Claude Opus 4.6", max_output: 128_000, ..CLAUDE_4_6 },
    Model { id: "anthropic.claude-opus-4-7", name: "Claude Opus 4.7", ..CLAUDE_4_7 },
    Model { id: "anthropic.claude-opus-4-8", name: "Claude Opus 4.8", cache_minimum: Some(1_024), burndown: 15, ..CLAUDE_4_7 },
    Model { id: "anthropic.claude-opus-5", name: "Claude Opus 5", batch: true, prefixes: &["global", "us", "eu", "au", "in"], ..CLAUDE_5 },
    Model { id: "anthropic.claude-sonnet-5", name: "Claude Sonnet 5", cache_minimum: Some(1_024), thinking: Thinking::Unless("disabled"), ..CLAUDE_5 },
    Model { id: "anthropic.claude-haiku-5-5", name: "Claude Haiku 5.5", ..CLAUDE_5 },
    Model { id: "anthropic.claude-sonnet-5-5", name: "Claude Sonnet 5.5", forced_tools: false, thinking: Thinking::UnlessUpToHigh("between_tools"), ..CLAUDE_5 },
    Model { id: "anthropic.claude-opus-5-5", name: "Claude Opus 5.5", ..ALWAYS_THINKING },
    Model { id: "anthropic.claude-fable-5-1", name: "Claude Fable 5.1", ..ALWAYS_THINKING },
    Model { id: "anthropic.claude-fable-5-2", name: "Claude Fable 5.2", ..ALWAYS_THINKING },
    Model { id: "amazon.nova-2-lite-v1:0", name: "Nova 2 Lite", prefixes: &["global", "us", "eu", "jp"], direct: false, context: 1_000_000, max_output: 64_000, ..NOVA },
    Model { id: "amazon.nova-pro-v1:0", name: "Nova Pro", ..NOVA },
    Model { id: "amazon.nova-lite-v1:0", name: "Nova Lite", ..NOVA },
    Model { id: "amazon.nova-micro-v1:0", name: "Nova Micro", context: 128_000, ..NOVA },
    Model { id: "amazon.ergo-1.0", name: "Ergo 1.0", dialect: Dialect::Nova, context: 869_000, max_output: 131_072, ..PROFILE_ONLY },
    Model { id: "openai.gpt-oss-120b-1:0", name: "gpt-oss-120b", ..GPT_OSS },
    Model { id: "openai.gpt-oss-20b-1:0", name: "gpt-oss-20b", ..GPT_OSS },
    Model { id: "openai.gpt-6-luna", name: "GPT-6 Luna", context: 922_000, max_output: 128_000, ..PROFILE_ONLY },
    Model { id: "qwen.qwen3-235b-a22b-2507-v1:0", name: "Qwen3 235B A22B 2507", context: 262_144, no_batch_in: &["us-east-1"], ..OPEN_WEIGHT },
    Model { id: "qwen.qwen3-32b-v1:0", name: "Qwen3 32B", context: 32_768, ..OPEN_WEIGHT },
    Model { id: "qwen.qwen3-next-80b-a3b", name: "Qwen3 Next 80B A3B", context: 256_000, ..OPEN_WEIGHT },
    Model { id: "deepseek.v3.2", name: "DeepSeek V3.2", context: 156_000, ..OPEN_WEIGHT },
    Model { id: "mistral.mistral-large-3-675b-instruct", name: "Mistral Large 3", context: 256_000, max_output: 32_768, ..OPEN_WEIGHT },
    Model { id: "mistral.ministral-3-14b-instruct", name: "Ministral 3 14B", ..OPEN_WEIGHT },
    Model { id: "mistral.magistral-small-2509", name: "Magistral Small 2509", max_output: 40_960, ..OPEN_WEIGHT },
];

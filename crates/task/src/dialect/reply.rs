//! What the dialects read a reply into.

use katachi_api::Usage;
use serde::Deserialize;

/// A reply, whatever its dialect.
#[derive(Default)]
pub(crate) struct Reply {
    pub stop: Option<String>,
    pub stop_detail: Option<String>,
    /// The text blocks, without the model's thinking.
    pub text: String,
    /// The JSON of each tool call.
    pub tool_inputs: Vec<String>,
    pub usage: Option<Usage>,
}

impl Reply {
    pub(super) fn add_text(&mut self, text: Option<String>) {
        match text {
            Some(text) if self.text.is_empty() => self.text = text,
            text => self.text.extend(text),
        }
    }

    /// Outside Converse, a guardrail leaves the stop reason as it was and replaces the text.
    pub(super) fn guarded(mut self, action: Option<String>) -> Self {
        if action.is_some_and(|action| action.ends_with("INTERVENED")) {
            self.stop = Some("guardrail_intervened".into());
        }
        self
    }
}

/// Claude and Converse count alike, under different names. The counts are 32 bits wide so that no
/// reply can overflow a sum.
#[derive(Deserialize)]
pub(super) struct Counts {
    #[serde(alias = "inputTokens")]
    input_tokens: Option<u32>,
    #[serde(alias = "outputTokens")]
    output_tokens: Option<u32>,
    #[serde(alias = "cacheReadInputTokens")]
    cache_read_input_tokens: Option<u32>,
    #[serde(alias = "cacheWriteInputTokens")]
    cache_creation_input_tokens: Option<u32>,
}

impl Counts {
    pub(super) fn usage(self) -> Option<Usage> {
        Some(Usage {
            input: self.input_tokens?.into(),
            output: self.output_tokens?.into(),
            cache_read: self.cache_read_input_tokens.unwrap_or(0).into(),
            cache_write: self.cache_creation_input_tokens.unwrap_or(0).into(),
        })
    }
}

//! Reads each dialect's envelope. Unknown members are ignored, and any member may be null.

use katachi_api::{Dialect, Usage};
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

/// A reply, whatever its dialect.
#[derive(Default)]
pub(super) struct Reply {
    pub stop: Option<String>,
    pub stop_detail: Option<String>,
    /// The text blocks, without the model's thinking.
    pub text: String,
    /// The JSON of each tool call.
    pub tool_inputs: Vec<String>,
    pub usage: Option<Usage>,
}

impl Reply {
    pub fn read(dialect: Dialect, body: &[u8]) -> serde_json::Result<Self> {
        match dialect {
            Dialect::Claude => serde_json::from_slice::<Claude>(body).map(Self::from),
            Dialect::Openai => serde_json::from_slice::<Openai>(body).map(Self::from),
            Dialect::Converse => serde_json::from_slice::<Converse>(body).map(Self::from),
        }
    }

    fn add_text(&mut self, text: Option<String>) {
        match text {
            Some(text) if self.text.is_empty() => self.text = text,
            text => self.text.extend(text),
        }
    }

    /// Outside Converse, a guardrail leaves the stop reason as it was and replaces the text.
    fn guarded(mut self, action: Option<String>) -> Self {
        if action.is_some_and(|action| action.ends_with("INTERVENED")) {
            self.stop = Some("guardrail_intervened".into());
        }
        self
    }
}

/// Claude and Converse count alike, under different names. The counts are 32 bits wide so that no
/// reply can overflow a sum.
#[derive(Deserialize)]
struct Counts {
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
    fn usage(self) -> Option<Usage> {
        Some(Usage {
            input: self.input_tokens?.into(),
            output: self.output_tokens?.into(),
            cache_read: self.cache_read_input_tokens.unwrap_or(0).into(),
            cache_write: self.cache_creation_input_tokens.unwrap_or(0).into(),
        })
    }
}

#[derive(Deserialize)]
struct Claude {
    content: Option<Vec<ClaudeBlock>>,
    stop_reason: Option<String>,
    stop_details: Option<Value>,
    usage: Option<Counts>,
    #[serde(rename = "amazon-bedrock-guardrailAction")]
    guardrail_action: Option<String>,
}

#[derive(Deserialize)]
struct ClaudeBlock {
    r#type: Option<String>,
    text: Option<String>,
    input: Option<Box<RawValue>>,
}

impl From<Claude> for Reply {
    fn from(body: Claude) -> Self {
        let stop_detail = body.stop_details.and_then(|details| {
            let given = ["category", "explanation"].map(|name| details[name].as_str());
            given.into_iter().flatten().map(String::from).reduce(|a, b| format!("{a}, {b}"))
        });
        let usage = body.usage.and_then(Counts::usage);
        let mut reply = Self { stop: body.stop_reason, stop_detail, usage, ..Self::default() };
        for block in body.content.into_iter().flatten() {
            match block.r#type.as_deref() {
                Some("text") => reply.add_text(block.text),
                Some("tool_use") => reply.tool_inputs.extend(block.input.map(|i| i.get().into())),
                _ => {}
            }
        }
        reply.guarded(body.guardrail_action)
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Converse {
    output: Option<ConverseOutput>,
    stop_reason: Option<String>,
    usage: Option<Counts>,
}

#[derive(Deserialize)]
struct ConverseOutput {
    message: Option<ConverseMessage>,
}

#[derive(Deserialize)]
struct ConverseMessage {
    content: Option<Vec<ConverseBlock>>,
}

/// A union, but batch output spells out its unused members as nulls.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ConverseBlock {
    text: Option<String>,
    tool_use: Option<ToolUse>,
}

#[derive(Deserialize)]
struct ToolUse {
    input: Option<Box<RawValue>>,
}

impl From<Converse> for Reply {
    fn from(body: Converse) -> Self {
        let usage = body.usage.and_then(Counts::usage);
        let mut reply = Self { stop: body.stop_reason, usage, ..Self::default() };
        for block in body.output.and_then(|output| output.message?.content).into_iter().flatten() {
            reply.add_text(block.text);
            reply
                .tool_inputs
                .extend(block.tool_use.and_then(|call| Some(call.input?.get().into())));
        }
        reply
    }
}

#[derive(Deserialize)]
struct Openai {
    choices: Option<Vec<Choice>>,
    usage: Option<OpenaiCounts>,
    #[serde(rename = "amazon-bedrock-guardrailAction")]
    guardrail_action: Option<String>,
}

#[derive(Deserialize, Default)]
struct Choice {
    message: Option<OpenaiMessage>,
    finish_reason: Option<String>,
}

#[derive(Deserialize, Default)]
struct OpenaiMessage {
    content: Option<String>,
    refusal: Option<String>,
    tool_calls: Option<Vec<ToolCall>>,
}

#[derive(Deserialize)]
struct ToolCall {
    function: Option<Function>,
}

#[derive(Deserialize)]
struct Function {
    arguments: Option<String>,
}

#[derive(Deserialize)]
struct OpenaiCounts {
    /// Unlike the other dialects' input, this includes what was read from a cache.
    prompt_tokens: Option<u32>,
    completion_tokens: Option<u32>,
    prompt_tokens_details: Option<PromptDetails>,
}

#[derive(Deserialize)]
struct PromptDetails {
    cached_tokens: Option<u32>,
}

impl OpenaiCounts {
    fn usage(self) -> Option<Usage> {
        let prompt = self.prompt_tokens?;
        let cached = self.prompt_tokens_details.and_then(|details| details.cached_tokens);
        let cached = cached.unwrap_or(0).min(prompt);
        Some(Usage {
            input: (prompt - cached).into(),
            output: self.completion_tokens?.into(),
            cache_read: cached.into(),
            cache_write: 0,
        })
    }
}

impl From<Openai> for Reply {
    fn from(body: Openai) -> Self {
        let choice = body.choices.into_iter().flatten().next().unwrap_or_default();
        let message = choice.message.unwrap_or_default();
        let refusal = message.refusal.filter(|refusal| !refusal.is_empty());
        let calls = message.tool_calls.into_iter().flatten();
        let reply = Self {
            stop: if refusal.is_some() { Some("refusal".into()) } else { choice.finish_reason },
            stop_detail: refusal,
            text: after_reasoning(&message.content.unwrap_or_default()).into(),
            tool_inputs: calls.filter_map(|call| call.function?.arguments).collect(),
            usage: body.usage.and_then(OpenaiCounts::usage),
        };
        reply.guarded(body.guardrail_action)
    }
}

/// Open-weight models put their thinking before the answer, in one of these pairs of tags.
const REASONING_TAGS: [(&str, &str); 3] =
    [("<reasoning>", "</reasoning>"), ("<think>", "</think>"), ("[THINK]", "[/THINK]")];

/// The answer so far: nothing while the reasoning is still open, or may be about to open.
pub(crate) fn after_reasoning(mut content: &str) -> &str {
    loop {
        content = content.trim_start();
        if REASONING_TAGS.iter().any(|(open, _)| open.starts_with(content)) {
            return "";
        }
        match REASONING_TAGS.iter().find(|(open, _)| content.starts_with(open)) {
            Some((_, close)) => content = content.split_once(close).map_or("", |(_, rest)| rest),
            None => return content,
        }
    }
}

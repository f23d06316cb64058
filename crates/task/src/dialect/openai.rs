//! The OpenAI chat body, for open-weight models on Bedrock and for local servers.

use katachi_api::{OutputMode, Usage};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::Codec;
use super::reply::Reply;
use super::request::{Constants, OUTPUT_NAME, Parts, Text, Turn, tool};
use crate::StreamedReply;
use crate::settings::Settings;

pub(super) const CODEC: Codec =
    Codec { constants, write, read: super::read::<Openai>, push, assemble };

fn constants(settings: &Settings, schema: &Value) -> Value {
    let mut body = json!({});
    if let Some(effort) = settings.effort {
        body["reasoning_effort"] = json!(effort);
    }
    match settings.output_mode {
        OutputMode::Native => {
            let named = json!({"name": OUTPUT_NAME, "schema": schema});
            body["response_format"] = json!({"type": "json_schema", "json_schema": named});
        }
        OutputMode::Tool => {
            let function = tool(settings, "parameters", schema.clone());
            body["tools"] = json!([{"type": "function", "function": function}]);
            // With one tool, `required` is as good as naming it, and more servers know it.
            body["tool_choice"] = json!(if settings.forced_tool { "required" } else { "auto" });
        }
        OutputMode::Prompt => {}
    }
    body
}

/// This dialect has no cache marker: a server that caches does so unasked.
fn write(parts: &Parts, constants: &Constants) -> Vec<u8> {
    #[derive(Serialize)]
    struct Body<'a> {
        max_tokens: u32,
        #[serde(skip_serializing_if = "Option::is_none")]
        temperature: Option<f64>,
        messages: Vec<Turn<Text<'a>>>,
    }

    let system = parts.system.map(|text| Turn { role: "system", content: Text::Quoted(text) });
    let user = Turn { role: "user", content: Text::Plain(parts.user) };
    let messages = system.into_iter().chain([user]).collect();
    let body = Body { max_tokens: parts.max_tokens, temperature: parts.temperature, messages };
    parts.write(body, constants)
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

fn push(stream: &mut StreamedReply, event: &Value) -> Option<String> {
    let metrics = &event["amazon-bedrock-invocationMetrics"];
    if stream.usage.is_empty() {
        let (input, output) = (&metrics["inputTokenCount"], &metrics["outputTokenCount"]);
        stream.count(&json!({"prompt_tokens": input, "completion_tokens": output}));
    }
    stream.count(&event["usage"]);
    let choice = &event["choices"][0];
    if choice["finish_reason"].is_string() {
        stream.stop = choice["finish_reason"].clone();
        stream.closed = true;
    }
    let delta = &choice["delta"];
    stream.refusal.extend(delta["refusal"].as_str());
    stream.text.extend(delta["content"].as_str());
    let answer = after_reasoning(&stream.text);
    let mut added = answer.get(stream.shown..).unwrap_or_default().to_owned();
    stream.shown = answer.len();
    for call in delta["tool_calls"].as_array().into_iter().flatten() {
        stream.name_call(&call["index"], &call["id"], &call["function"]["name"]);
        added.extend(stream.add_input(&call["index"], &call["function"]["arguments"]));
    }
    Some(added)
}

fn assemble(stream: &StreamedReply, stop: Option<&Value>) -> Value {
    let calls = Value::from_iter(stream.tool_calls.values().map(|call| {
        let function = json!({"name": call.name, "arguments": call.input});
        json!({"id": call.id, "type": "function", "function": function})
    }));
    let refusal = (!stream.refusal.is_empty()).then_some(&stream.refusal);
    let message = json!({"role": "assistant", "content": stream.text(), "refusal": refusal, "tool_calls": calls});
    json!({"choices": [{"index": 0, "message": message, "finish_reason": stop}]})
}

/// Open-weight models put their thinking before the answer, in one of these pairs of tags.
const REASONING_TAGS: [(&str, &str); 3] =
    [("<reasoning>", "</reasoning>"), ("<think>", "</think>"), ("[THINK]", "[/THINK]")];

/// The answer so far: nothing while the reasoning is still open, or may be about to open.
fn after_reasoning(mut content: &str) -> &str {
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

//! Claude's own Messages body, sent to InvokeModel.

use katachi_api::OutputMode;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::Codec;
use super::reply::{Counts, Reply};
use super::request::{CacheMarker, Constants, OUTPUT_NAME, Parts, Text, Turn, thinking, tool};
use crate::StreamedReply;
use crate::settings::Settings;

pub(super) const CODEC: Codec =
    Codec { constants, write, read: super::read::<Claude>, push, assemble };

fn constants(settings: &Settings, schema: &Value) -> Value {
    let mut body = json!({});
    if let Some(thinking) = thinking(settings) {
        body["thinking"] = thinking;
    }
    match settings.output_mode {
        OutputMode::Native => {
            body["output_config"]["format"] = json!({"type": "json_schema", "schema": schema});
        }
        OutputMode::Tool => {
            body["tools"] = json!([tool(settings, "input_schema", schema.clone())]);
            body["tool_choice"] = match settings.forced_tool {
                true => json!({"type": "tool", "name": OUTPUT_NAME}),
                false => json!({"type": "auto"}),
            };
        }
        OutputMode::Prompt => {}
    }
    if let Some(effort) = settings.effort {
        body["output_config"]["effort"] = json!(effort);
    }
    body
}

fn write(parts: &Parts, constants: &Constants) -> Vec<u8> {
    #[derive(Serialize)]
    struct Body<'a> {
        anthropic_version: &'static str,
        max_tokens: u32,
        #[serde(skip_serializing_if = "Option::is_none")]
        temperature: Option<f64>,
        #[serde(skip_serializing_if = "Option::is_none")]
        system: Option<[Block<'a>; 1]>,
        messages: [Turn<[Block<'a>; 1]>; 1],
    }
    #[derive(Serialize)]
    struct Block<'a> {
        r#type: &'static str,
        text: Text<'a>,
        #[serde(skip_serializing_if = "Option::is_none")]
        cache_control: Option<CacheMarker>,
    }

    let block = |text, cache_control| [Block { r#type: "text", text, cache_control }];
    let marker = parts.cached.then_some(CacheMarker { r#type: "ephemeral" });
    let body = Body {
        anthropic_version: "bedrock-2023-05-31",
        max_tokens: parts.max_tokens,
        temperature: parts.temperature,
        system: parts.system.map(|system| block(Text::Quoted(system), marker)),
        messages: [Turn { role: "user", content: block(Text::Plain(parts.user), None) }],
    };
    parts.write(body, constants)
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

fn push(stream: &mut StreamedReply, event: &Value) -> Option<String> {
    let (block, delta) = (&event["content_block"], &event["delta"]);
    match event["type"].as_str()? {
        "message_start" => stream.count(&event["message"]["usage"]),
        "content_block_start" if block["type"] == "tool_use" => {
            stream.name_call(&event["index"], &block["id"], &block["name"]);
        }
        "content_block_start" => return stream.add_text(&block["text"]),
        "content_block_delta" => {
            let input = stream.add_input(&event["index"], &delta["partial_json"]);
            return input.or_else(|| stream.add_text(&delta["text"]));
        }
        "message_delta" => {
            stream.stop = delta["stop_reason"].clone();
            stream.keep(delta, "stop_details");
            stream.count(&event["usage"]);
        }
        "message_stop" => stream.closed = true,
        _ => {}
    }
    None
}

fn assemble(stream: &StreamedReply, stop: Option<&Value>) -> Value {
    let text = stream.text().map(|text| json!({"type": "text", "text": text}));
    let calls = stream.tool_calls.values().map(
        |call| json!({"type": "tool_use", "id": call.id, "name": call.name, "input": call.value()}),
    );
    let content = Value::from_iter(text.into_iter().chain(calls));
    json!({"type": "message", "role": "assistant", "content": content, "stop_reason": stop})
}

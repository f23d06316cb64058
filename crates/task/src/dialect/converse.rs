//! Bedrock's Converse body, which every model takes.

use katachi_api::{Dialect, OutputMode};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::Codec;
use super::reply::{Counts, Reply};
use super::request::{CacheMarker, Constants, OUTPUT_NAME, Parts, Text, Turn, thinking, tool};
use crate::StreamedReply;
use crate::settings::Settings;

pub(super) const CODEC: Codec =
    Codec { constants, write, read: super::read::<Converse>, push, assemble };

fn constants(settings: &Settings, schema: &Value) -> Value {
    let mut body = json!({});
    if let Some(thinking) = thinking(settings) {
        body["additionalModelRequestFields"]["thinking"] = thinking;
    }
    match settings.output_mode {
        OutputMode::Native => {
            // Converse alone takes the schema as a string.
            let named = json!({"name": OUTPUT_NAME, "schema": schema.to_string()});
            body["outputConfig"]["textFormat"] =
                json!({"type": "json_schema", "structure": {"jsonSchema": named}});
        }
        OutputMode::Tool => {
            let spec = tool(settings, "inputSchema", json!({"json": schema}));
            let choice = match settings.forced_tool {
                true => json!({"tool": {"name": OUTPUT_NAME}}),
                false => json!({"auto": {}}),
            };
            body["toolConfig"] = json!({"tools": [{"toolSpec": spec}], "toolChoice": choice});
        }
        OutputMode::Prompt => {}
    }
    match (settings.effort, settings.dialect) {
        (None, _) => {}
        (Some(effort), Dialect::Openai) => {
            body["additionalModelRequestFields"]["reasoning_effort"] = json!(effort);
        }
        (Some(effort), _) => body["outputConfig"]["effort"] = json!(effort),
    }
    body
}

fn write(parts: &Parts, constants: &Constants) -> Vec<u8> {
    #[derive(Serialize)]
    #[serde(rename_all = "camelCase")]
    struct Body<'a> {
        inference_config: InferenceConfig,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        system: Vec<Block<'a>>,
        messages: [Turn<[Block<'a>; 1]>; 1],
    }
    #[derive(Serialize)]
    #[serde(rename_all = "camelCase")]
    struct InferenceConfig {
        max_tokens: u32,
        #[serde(skip_serializing_if = "Option::is_none")]
        temperature: Option<f64>,
    }
    #[derive(Serialize)]
    #[serde(rename_all = "camelCase")]
    enum Block<'a> {
        Text(Text<'a>),
        CachePoint(CacheMarker),
    }

    let Parts { max_tokens, temperature, .. } = *parts;
    let mut system = Vec::from_iter(parts.system.map(Text::Quoted).map(Block::Text));
    if parts.cached && !system.is_empty() {
        system.push(Block::CachePoint(CacheMarker { r#type: "default" }));
    }
    let body = Body {
        inference_config: InferenceConfig { max_tokens, temperature },
        system,
        messages: [Turn { role: "user", content: [Block::Text(Text::Plain(parts.user))] }],
    };
    parts.write(body, constants)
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

fn push(stream: &mut StreamedReply, event: &Value) -> Option<String> {
    let (name, event) = event.as_object()?.iter().find(|(_, event)| event.is_object())?;
    let (index, delta) = (&event["contentBlockIndex"], &event["delta"]);
    match name.as_str() {
        "contentBlockStart" => {
            let call = &event["start"]["toolUse"];
            stream.name_call(index, &call["toolUseId"], &call["name"]);
        }
        "contentBlockDelta" => {
            let input = stream.add_input(index, &delta["toolUse"]["input"]);
            return input.or_else(|| stream.add_text(&delta["text"]));
        }
        "messageStop" => stream.stop = event["stopReason"].clone(),
        "metadata" => {
            stream.count(&event["usage"]);
            stream.closed = true;
        }
        _ => stream.broken |= name.ends_with("Exception"),
    }
    None
}

fn assemble(stream: &StreamedReply, stop: Option<&Value>) -> Value {
    let text = stream.text().map(|text| json!({"text": text}));
    let calls = stream.tool_calls.values().map(
        |call| json!({"toolUse": {"toolUseId": call.id, "name": call.name, "input": call.value()}}),
    );
    let content = Value::from_iter(text.into_iter().chain(calls));
    json!({"output": {"message": {"role": "assistant", "content": content}}, "stopReason": stop})
}

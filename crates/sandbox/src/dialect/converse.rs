//! The Converse body, and Nova's own, which differs in a few names.

use std::borrow::Cow;

use serde_json::{Value, json};

use super::{Dialect, Field, claude, pieces, tool_input};
use crate::models::Model;
use crate::prompt::{Part, Prompt, Role, Tool, ToolChoice};
use crate::reply::{Reply, SIGNATURE, Stop};

const NOVA_MEMBERS: &[&str] =
    &["schemaVersion", "system", "messages", "inferenceConfig", "toolConfig", "reasoningConfig"];
const CONVERSE_MEMBERS: &[&str] = &[
    "system",
    "messages",
    "inferenceConfig",
    "toolConfig",
    "outputConfig",
    "additionalModelRequestFields",
    "additionalModelResponseFieldPaths",
    "serviceTier",
    "performanceConfig",
    "requestMetadata",
    "guardrailConfig",
    "promptVariables",
    "projectIdentifier",
];
const BLOCK_MEMBERS: &[&str] = &[
    "text",
    "image",
    "document",
    "video",
    "toolUse",
    "toolResult",
    "guardContent",
    "cachePoint",
    "reasoningContent",
];

pub fn read<'a>(body: &Field<'a>, dialect: Dialect, model: &Model) -> Result<Prompt<'a>, String> {
    body.only(if dialect == Dialect::Nova { NOVA_MEMBERS } else { CONVERSE_MEMBERS })?;
    let mut prompt = Prompt::default();
    if let Some(config) = body.get("inferenceConfig") {
        if dialect == Dialect::Converse {
            config.only(&["maxTokens", "temperature", "topP", "stopSequences"])?;
        }
        prompt.max_tokens = config.optional("maxTokens", Field::integer)?;
        prompt.temperature = config.optional("temperature", at_most_one)?;
        prompt.top_p = config.optional("topP", Field::number)?;
        prompt.has_stop_sequences = !config.list("stopSequences")?.is_empty();
    }
    if let Some(config) = body.get("outputConfig") {
        prompt.effort =
            config.only(&["textFormat", "effort"])?.optional("effort", Field::string)?;
        prompt.format = config.optional("textFormat", format)?.map(Cow::Owned);
    }
    if let Some(extra) = body.get("additionalModelRequestFields") {
        match model.dialect {
            Dialect::Claude => {
                extra.only(&["thinking", "output_config", "anthropic_beta", "top_k"])?;
                claude::read_settings(&extra, &mut prompt)?;
            }
            _ => {
                prompt.effort = extra.optional("reasoning_effort", Field::string)?.or(prompt.effort)
            }
        }
    }
    if let Some(config) = body.get("toolConfig") {
        tools(&config, &mut prompt)?;
        if model.dialect == Dialect::Nova && prompt.markers().next().is_some() {
            return Err(config.error("This model takes no cachePoint among its tools"));
        }
    }
    blocks(body.list("system")?, Role::System, &mut prompt)?;
    for message in body.required("messages")?.items()? {
        let role = message.required("role")?.one_of(claude::ROLES)?;
        blocks(message.required("content")?.items()?, role, &mut prompt)?;
    }
    Ok(prompt)
}

/// The API's own limit, even for a model that takes more in its own body.
fn at_most_one(field: &Field) -> Result<f64, String> {
    Some(field.number()?)
        .filter(|number| *number <= 1.0)
        .ok_or_else(|| field.error("Member must have value less than or equal to 1"))
}

fn format(format: &Field) -> Result<Value, String> {
    format.tagged("type", "json_schema")?;
    let named = format.required("structure")?.required("jsonSchema")?;
    named.required("name")?.string()?;
    let schema = named.required("schema")?;
    schema.string()?.parse().map_err(|error| schema.error(format!("Invalid JSON: {error}")))
}

fn tools<'a>(config: &Field<'a>, prompt: &mut Prompt<'a>) -> Result<(), String> {
    for tool in config.only(&["tools", "toolChoice"])?.required("tools")?.items()? {
        if let Some(point) = tool.get("cachePoint") {
            prompt.parts.push(claude::marker(&point, "default")?);
            continue;
        }
        let spec = tool.required("toolSpec")?;
        prompt.tools.push(Tool {
            name: spec.required("name")?.string()?,
            description: spec.optional("description", Field::text)?.unwrap_or_default(),
            schema: spec.required("inputSchema")?.required("json")?.object()?,
            strict: spec.optional("strict", Field::boolean)?.unwrap_or_default(),
        });
    }
    if let Some(choice) = config.get("toolChoice") {
        prompt.tool_choice = match choice.only(&["auto", "any", "tool"])?.get("tool") {
            Some(tool) => ToolChoice::Named(tool.required("name")?.string()?),
            None if choice.get("any").is_some() => ToolChoice::Any,
            None => ToolChoice::Auto,
        };
    }
    Ok(())
}

fn blocks<'a>(blocks: Vec<Field<'a>>, role: Role, prompt: &mut Prompt<'a>) -> Result<(), String> {
    for block in blocks {
        let text = block.only(BLOCK_MEMBERS)?.optional("text", Field::text)?;
        let marker = block.optional("cachePoint", |point| claude::marker(point, "default"))?;
        if text.is_some() && marker.is_some() {
            return Err(block.error("A content block must set exactly one member"));
        }
        prompt.parts.extend(text.map(|text| Part::Text(role, text)).or(marker));
    }
    Ok(())
}

pub fn body(reply: &Reply, dialect: Dialect) -> Value {
    let thinking = reply
        .thinking
        .map(|text| json!({ "reasoningContent": { "reasoningText": { "text": text, "signature": SIGNATURE } } }));
    let answer = reply.answer().map(|text| match &reply.tool {
        Some(name) => json!({ "toolUse": { "toolUseId": tool_use_id(reply), "name": name, "input": tool_input(text) } }),
        None => json!({ "text": text }),
    });
    json!({
        "output": { "message": { "role": "assistant", "content": thinking.into_iter().chain(answer).collect::<Vec<_>>() } },
        "stopReason": stop_reason(reply),
        "usage": usage(reply, dialect),
        "metrics": { "latencyMs": reply.latency_ms },
    })
}

/// Batch output names every member of a content block, the unused ones as `null`.
pub fn spell_out_unions(body: &mut Value) {
    let blocks = body["output"]["message"]["content"].as_array_mut().into_iter().flatten();
    for block in blocks.filter_map(Value::as_object_mut) {
        if let Some(reasoning) = block.get_mut("reasoningContent") {
            reasoning["redactedContent"] = Value::Null;
        }
        for member in BLOCK_MEMBERS {
            block.entry(*member).or_insert(Value::Null);
        }
    }
}

pub fn events(reply: &Reply, dialect: Dialect) -> Vec<Value> {
    let mut blocks = Vec::new();
    if let Some(text) = reply.thinking {
        let thoughts = pieces(text).map(|piece| json!({ "reasoningContent": { "text": piece } }));
        blocks.push((
            None,
            thoughts.chain([json!({ "reasoningContent": { "signature": SIGNATURE } })]).collect(),
        ));
    }
    blocks.extend(reply.answer().map(|text| match &reply.tool {
        Some(name) => (
            Some(json!({ "toolUse": { "toolUseId": tool_use_id(reply), "name": name } })),
            pieces(text).map(|piece| json!({ "toolUse": { "input": piece } })).collect(),
        ),
        None => (None, pieces(text).map(|piece| json!({ "text": piece })).collect::<Vec<_>>()),
    }));

    let mut events = vec![json!({ "messageStart": { "role": "assistant" } })];
    for (index, (start, deltas)) in blocks.into_iter().enumerate() {
        events.extend(start.map(
            |start| json!({ "contentBlockStart": { "contentBlockIndex": index, "start": start } }),
        ));
        events.extend(deltas.iter().map(
            |delta| json!({ "contentBlockDelta": { "contentBlockIndex": index, "delta": delta } }),
        ));
        events.push(json!({ "contentBlockStop": { "contentBlockIndex": index } }));
    }
    events.push(json!({ "messageStop": { "stopReason": stop_reason(reply) } }));
    events.push(json!({ "metadata": { "usage": usage(reply, dialect), "metrics": { "latencyMs": reply.latency_ms } } }));
    events
}

fn tool_use_id(reply: &Reply) -> String {
    format!("tooluse_{:016x}", reply.id)
}

fn stop_reason(reply: &Reply) -> &'static str {
    match reply.stop {
        Stop::Finished if reply.tool.is_some() => "tool_use",
        Stop::Finished => "end_turn",
        Stop::MaxTokens => "max_tokens",
        Stop::Refused => "content_filtered",
        Stop::Unknown => Stop::UNKNOWN,
    }
}

fn usage(reply: &Reply, dialect: Dialect) -> Value {
    let tokens = reply.usage;
    let mut usage = json!({ "inputTokens": tokens.input_tokens, "outputTokens": tokens.output_tokens, "totalTokens": tokens.total() });
    if reply.model.cache_minimum.is_some() {
        let unit = if dialect == Dialect::Nova { "TokenCount" } else { "Tokens" };
        usage[format!("cacheReadInput{unit}")] = tokens.cache_read_tokens.into();
        usage[format!("cacheWriteInput{unit}")] = tokens.cache_write_tokens.into();
    }
    if tokens.cache_write_tokens > 0 && dialect == Dialect::Converse {
        let long = reply.one_hour_write_tokens;
        let writes = [("1h", long), ("5m", tokens.cache_write_tokens - long)]
            .into_iter()
            .filter(|(_, count)| *count > 0);
        usage["cacheDetails"] =
            writes.map(|(ttl, count)| json!({ "ttl": ttl, "inputTokens": count })).collect();
    }
    usage
}

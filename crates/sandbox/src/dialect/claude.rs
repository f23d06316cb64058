//! Claude's own Messages body.

use std::borrow::Cow;

use serde_json::{Value, json};

use super::{Field, pieces, tool_input};
use crate::prompt::{Part, Prompt, Role, ThinkingRequest, Tool, ToolChoice, Ttl};
use crate::reply::{Reply, SIGNATURE, Stop};

const MEMBERS: &[&str] = &[
    "anthropic_version",
    "anthropic_beta",
    "max_tokens",
    "system",
    "messages",
    "temperature",
    "top_p",
    "top_k",
    "stop_sequences",
    "thinking",
    "output_config",
    "tools",
    "tool_choice",
    "metadata",
];

pub const ROLES: &[(&str, Role)] = &[("user", Role::User), ("assistant", Role::Assistant)];

pub fn read<'a>(body: &Field<'a>) -> Result<Prompt<'a>, String> {
    body.tagged("anthropic_version", "bedrock-2023-05-31")?;
    body.only(MEMBERS)?;
    let mut prompt = Prompt {
        max_tokens: Some(body.required("max_tokens")?.integer()?),
        temperature: body.optional("temperature", Field::number)?,
        top_p: body.optional("top_p", Field::number)?,
        tool_choice: body.optional("tool_choice", tool_choice)?.unwrap_or_default(),
        ..Prompt::default()
    };
    read_settings(body, &mut prompt)?;
    for tool in body.list("tools")? {
        tool.only(&["type", "name", "description", "input_schema", "strict", "cache_control"])?;
        prompt.tools.push(Tool {
            name: tool.required("name")?.string()?,
            description: tool.optional("description", Field::string)?.unwrap_or_default(),
            schema: tool.required("input_schema")?.object()?,
            strict: tool.optional("strict", Field::boolean)?.unwrap_or_default(),
        });
        prompt
            .parts
            .extend(tool.optional("cache_control", |control| marker(control, "ephemeral"))?);
    }
    if let Some(system) = body.get("system").filter(|system| system.value != "") {
        content(&system, Role::System, &mut prompt)?;
    }
    for message in body.required("messages")?.items()? {
        let role = message.only(&["role", "content"])?.required("role")?.one_of(ROLES)?;
        content(&message.required("content")?, role, &mut prompt)?;
    }
    Ok(prompt)
}

/// The members that Converse also passes through, in `additionalModelRequestFields`.
pub fn read_settings<'a>(body: &Field<'a>, prompt: &mut Prompt<'a>) -> Result<(), String> {
    prompt.betas =
        body.list("anthropic_beta")?.iter().map(Field::string).collect::<Result<_, _>>()?;
    if let Some(thinking) = body.get("thinking") {
        thinking.only(&["type", "budget_tokens", "display"])?;
        let budget = thinking.optional("budget_tokens", Field::integer)?;
        prompt.thinking =
            Some(ThinkingRequest { kind: thinking.required("type")?.string()?, budget });
    }
    if let Some(config) = body.get("output_config") {
        prompt.effort = config
            .only(&["format", "effort"])?
            .optional("effort", Field::string)?
            .or(prompt.effort);
        if let Some(format) = config.get("format") {
            format.only(&["type", "schema"])?.tagged("type", "json_schema")?;
            prompt.format = Some(Cow::Borrowed(format.required("schema")?.object()?));
        }
    }
    Ok(())
}

pub fn marker<'a>(control: &Field, kind: &str) -> Result<Part<'a>, String> {
    control.only(&["type", "ttl"])?.tagged("type", kind)?;
    let ttl = control
        .optional("ttl", |ttl| ttl.one_of(&[("5m", Ttl::FiveMinutes), ("1h", Ttl::OneHour)]))?;
    Ok(Part::Marker(ttl.unwrap_or(Ttl::FiveMinutes)))
}

fn content<'a>(content: &Field<'a>, role: Role, prompt: &mut Prompt<'a>) -> Result<(), String> {
    if content.value.is_string() {
        prompt.parts.push(Part::Text(role, content.text()?));
        return Ok(());
    }
    for block in content.items()? {
        if block.required("type")?.string()? == "text" {
            let text = block
                .only(&["type", "text", "cache_control", "citations"])?
                .required("text")?
                .text()?;
            prompt.parts.push(Part::Text(role, text));
        }
        prompt
            .parts
            .extend(block.optional("cache_control", |control| marker(control, "ephemeral"))?);
    }
    Ok(())
}

fn tool_choice<'a>(choice: &Field<'a>) -> Result<ToolChoice<'a>, String> {
    let kind = choice.required("type")?;
    if kind.value == "tool" {
        return Ok(ToolChoice::Named(choice.required("name")?.string()?));
    }
    kind.one_of(&[("auto", ToolChoice::Auto), ("any", ToolChoice::Any), ("none", ToolChoice::None)])
}

pub fn body(reply: &Reply) -> Value {
    let thinking = reply
        .thinking
        .map(|text| json!({ "type": "thinking", "thinking": text, "signature": SIGNATURE }));
    let answer = reply.answer().map(|text| match &reply.tool {
        Some(name) => tool_use(reply, name, tool_input(text)),
        None => json!({ "type": "text", "text": text }),
    });
    let mut body = message(reply, thinking.into_iter().chain(answer).collect(), stop(reply));
    body["usage"] = usage(reply, reply.usage.output_tokens);
    body
}

pub fn events(reply: &Reply) -> Vec<Value> {
    let mut blocks = Vec::new();
    if let Some(text) = reply.thinking {
        let thoughts =
            pieces(text).map(|piece| json!({ "type": "thinking_delta", "thinking": piece }));
        let deltas = thoughts.chain([json!({ "type": "signature_delta", "signature": SIGNATURE })]);
        blocks.push((
            json!({ "type": "thinking", "thinking": "", "signature": "" }),
            deltas.collect::<Vec<_>>(),
        ));
    }
    blocks.extend(reply.answer().map(|text| {
        match &reply.tool {
            Some(name) => (
                tool_use(reply, name, json!({})),
                pieces(text)
                    .map(|piece| json!({ "type": "input_json_delta", "partial_json": piece }))
                    .collect(),
            ),
            None => (
                json!({ "type": "text", "text": "" }),
                pieces(text).map(|piece| json!({ "type": "text_delta", "text": piece })).collect(),
            ),
        }
    }));

    let mut start =
        message(reply, Vec::new(), json!({ "stop_reason": null, "stop_sequence": null }));
    start["usage"] = usage(reply, 1);
    let mut events = vec![json!({ "type": "message_start", "message": start })];
    for (index, (block, deltas)) in blocks.into_iter().enumerate() {
        events
            .push(json!({ "type": "content_block_start", "index": index, "content_block": block }));
        events.extend(
            deltas.iter().map(
                |delta| json!({ "type": "content_block_delta", "index": index, "delta": delta }),
            ),
        );
        events.push(json!({ "type": "content_block_stop", "index": index }));
    }
    let usage = json!({ "output_tokens": reply.usage.output_tokens });
    events.push(json!({ "type": "message_delta", "delta": stop(reply), "usage": usage }));
    events.push(json!({ "type": "message_stop" }));
    events
}

/// A message whose last members are those of `ending`.
fn message(reply: &Reply, content: Vec<Value>, ending: Value) -> Value {
    let mut message = json!({
        "id": format!("msg_bdrk_{:016x}", reply.id),
        "type": "message",
        "role": "assistant",
        "model": reply.model.id.trim_start_matches("anthropic.").trim_end_matches("-v1:0"),
    });
    message["content"] = Value::Array(content);
    if let (Value::Object(message), Value::Object(ending)) = (&mut message, ending) {
        message.extend(ending);
    }
    message
}

fn tool_use(reply: &Reply, name: &str, input: Value) -> Value {
    let mut block =
        json!({ "type": "tool_use", "id": format!("toolu_bdrk_{:016x}", reply.id), "name": name });
    block["input"] = input;
    block
}

fn stop(reply: &Reply) -> Value {
    let reason = match reply.stop {
        Stop::Finished if reply.tool.is_some() => "tool_use",
        Stop::Finished => "end_turn",
        Stop::MaxTokens => "max_tokens",
        Stop::Refused => "refusal",
        Stop::Unknown => Stop::UNKNOWN,
    };
    let mut stop = json!({ "stop_reason": reason, "stop_sequence": null });
    if reply.stop == Stop::Refused {
        stop["stop_details"] =
            json!({ "type": "refusal", "category": "cyber", "explanation": null });
    }
    stop
}

fn usage(reply: &Reply, output_tokens: u64) -> Value {
    let mut usage = json!({
        "input_tokens": reply.usage.input_tokens,
        "cache_creation_input_tokens": reply.usage.cache_write_tokens,
        "cache_read_input_tokens": reply.usage.cache_read_tokens,
        "cache_creation": {
            "ephemeral_5m_input_tokens": reply.usage.cache_write_tokens - reply.one_hour_write_tokens,
            "ephemeral_1h_input_tokens": reply.one_hour_write_tokens,
        },
        "output_tokens": output_tokens,
    });
    if reply.thinking.is_some() {
        usage["output_tokens_details"] =
            json!({ "thinking_tokens": reply.thinking_tokens.min(output_tokens) });
    }
    usage
}

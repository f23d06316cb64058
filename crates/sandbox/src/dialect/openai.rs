//! The OpenAI chat body, which open-weight models take.

use std::borrow::Cow;

use serde_json::{Value, json};

use super::{Field, pieces};
use crate::prompt::{Part, Prompt, Role, Tool, ToolChoice};
use crate::reply::{Reply, Stop};

const MEMBERS: &[&str] = &[
    "model",
    "messages",
    "max_tokens",
    "max_completion_tokens",
    "temperature",
    "top_p",
    "stop",
    "seed",
    "frequency_penalty",
    "presence_penalty",
    "reasoning_effort",
    "response_format",
    "tools",
    "tool_choice",
    "parallel_tool_calls",
    "stream",
    "stream_options",
];

const ROLES: &[(&str, Role)] = &[
    ("system", Role::System),
    ("developer", Role::System),
    ("user", Role::User),
    ("assistant", Role::Assistant),
];

pub fn read<'a>(body: &Field<'a>) -> Result<Prompt<'a>, String> {
    body.only(MEMBERS)?;
    let max_tokens = body.optional("max_tokens", Field::integer)?;
    let mut prompt = Prompt {
        max_tokens: body.optional("max_completion_tokens", Field::integer)?.or(max_tokens),
        temperature: body.optional("temperature", Field::number)?,
        top_p: body.optional("top_p", Field::number)?,
        effort: body.optional("reasoning_effort", Field::string)?,
        format: body.optional("response_format", format)?.flatten().map(Cow::Borrowed),
        tool_choice: body.optional("tool_choice", tool_choice)?.unwrap_or_default(),
        ..Prompt::default()
    };
    for tool in body.list("tools")? {
        tool.tagged("type", "function")?;
        let function = tool.required("function")?;
        prompt.tools.push(Tool {
            name: function.required("name")?.string()?,
            description: function.optional("description", Field::string)?.unwrap_or_default(),
            schema: function.required("parameters")?.object()?,
            strict: function.optional("strict", Field::boolean)?.unwrap_or_default(),
        });
    }
    for message in body.required("messages")?.items()? {
        let role = message.required("role")?.one_of(ROLES)?;
        let content = message.required("content")?;
        if let Some(text) = content.value.as_str() {
            prompt.parts.push(Part::Text(role, text));
            continue;
        }
        for block in content.items()? {
            block.only(&["type", "text"])?.tagged("type", "text")?;
            prompt.parts.push(Part::Text(role, block.required("text")?.string()?));
        }
    }
    Ok(prompt)
}

fn format<'a>(format: &Field<'a>) -> Result<Option<&'a Value>, String> {
    if !format.required("type")?.one_of(&[
        ("json_schema", true),
        ("json_object", false),
        ("text", false),
    ])? {
        return Ok(None);
    }
    let named = format.required("json_schema")?;
    named.required("name")?.string()?;
    named.required("schema")?.object().map(Some)
}

fn tool_choice<'a>(choice: &Field<'a>) -> Result<ToolChoice<'a>, String> {
    if choice.value.is_object() {
        return Ok(ToolChoice::Named(choice.required("function")?.required("name")?.string()?));
    }
    choice.one_of(&[
        ("auto", ToolChoice::Auto),
        ("required", ToolChoice::Any),
        ("none", ToolChoice::None),
    ])
}

pub fn body(reply: &Reply) -> Value {
    let content = Some(content(reply)).filter(|content| !content.is_empty());
    let mut message = json!({ "role": "assistant", "content": content });
    if let (Some(name), Some(arguments)) = (&reply.tool, reply.answer()) {
        message["tool_calls"] = tool_calls(reply, name, arguments);
    }
    let mut body =
        envelope(reply, "chat.completion", "message", message, Some(finish_reason(reply)));
    body["usage"] = usage(reply);
    body
}

pub fn events(reply: &Reply) -> Vec<Value> {
    let chunk = |delta, finish_reason| {
        envelope(reply, "chat.completion.chunk", "delta", delta, finish_reason)
    };
    let mut deltas = vec![json!({ "role": "assistant", "content": "" })];
    deltas.extend(pieces(&content(reply)).map(|piece| json!({ "content": piece })));
    if let (Some(name), Some(arguments)) = (&reply.tool, reply.answer()) {
        deltas.push(json!({ "tool_calls": tool_calls(reply, name, "") }));
        deltas.extend(pieces(arguments).map(
            |piece| json!({ "tool_calls": [{ "index": 0, "function": { "arguments": piece } }] }),
        ));
    }
    let mut last = chunk(json!({}), Some(finish_reason(reply)));
    last["usage"] = usage(reply);
    deltas.into_iter().map(|delta| chunk(delta, None)).chain([last]).collect()
}

fn envelope(
    reply: &Reply,
    object: &str,
    key: &str,
    message: Value,
    finish_reason: Option<&str>,
) -> Value {
    json!({
        "id": format!("chatcmpl-{:016x}", reply.id),
        "object": object,
        "model": reply.model.id,
        "choices": [{ "index": 0, key: message, "finish_reason": finish_reason }],
    })
}

fn content(reply: &Reply) -> String {
    let reasoning =
        reply.thinking.map(|text| format!("<reasoning>{text}</reasoning>")).unwrap_or_default();
    reasoning + reply.answer().filter(|_| reply.tool.is_none()).unwrap_or_default()
}

fn tool_calls(reply: &Reply, name: &str, arguments: &str) -> Value {
    let function = json!({ "name": name, "arguments": arguments });
    json!([{ "index": 0, "id": format!("call_{:016x}", reply.id), "type": "function", "function": function }])
}

fn finish_reason(reply: &Reply) -> &'static str {
    match reply.stop {
        Stop::Finished if reply.tool.is_some() => "tool_calls",
        Stop::Finished => "stop",
        Stop::MaxTokens => "length",
        Stop::Refused => "content_filter",
        Stop::Unknown => Stop::UNKNOWN,
    }
}

fn usage(reply: &Reply) -> Value {
    json!({
        "prompt_tokens": reply.usage.input_tokens,
        "completion_tokens": reply.usage.output_tokens,
        "total_tokens": reply.usage.total(),
    })
}

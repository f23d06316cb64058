//! Puts a streamed reply back together, so that it is judged like any other.

use std::collections::BTreeMap;

use katachi_api::Dialect;
use serde_json::{Map, Value, json};

use crate::judge::after_reasoning;

const GUARDRAIL_ACTION: &str = "amazon-bedrock-guardrailAction";

#[derive(Debug)]
pub struct StreamedReply {
    dialect: Dialect,
    text: String,
    /// How much of the answer in `text` has been handed out.
    shown: usize,
    refusal: String,
    /// By the index of their block.
    tool_calls: BTreeMap<u64, ToolCall>,
    stop: Value,
    usage: Map<String, Value>,
    /// Members that the reply carries just as an event gave them.
    extras: Map<String, Value>,
    /// The event that closes the stream has come.
    closed: bool,
    /// An event was unreadable or reported an error, so some of the answer may be lost.
    broken: bool,
}

#[derive(Debug, Default)]
struct ToolCall {
    id: Value,
    name: Value,
    input: String,
}

impl StreamedReply {
    pub fn new(dialect: Dialect) -> Self {
        Self {
            dialect,
            text: String::new(),
            shown: 0,
            refusal: String::new(),
            tool_calls: BTreeMap::new(),
            stop: Value::Null,
            usage: Map::new(),
            extras: Map::new(),
            closed: false,
            broken: false,
        }
    }

    /// Takes one event as JSON, and returns the text that it adds to the answer.
    pub fn push(&mut self, event: &[u8]) -> Option<String> {
        let Ok(event) = serde_json::from_slice::<Value>(event) else {
            self.broken |= event.trim_ascii() != b"[DONE]";
            return None;
        };
        self.broken |= !event["error"].is_null();
        self.keep(&event, GUARDRAIL_ACTION);
        let added = match self.dialect {
            Dialect::Claude => self.push_claude(&event),
            Dialect::Openai => self.push_openai(&event),
            Dialect::Converse => self.push_converse(&event),
        };
        added.filter(|added| !added.is_empty())
    }

    /// The reply as the call without streaming returns it, less the model's thinking. A stream
    /// that ended early gets no stop reason and no usage, since its counts are not final.
    pub fn finish(&self) -> Vec<u8> {
        let whole = self.closed && !self.broken;
        let stop = whole.then_some(&self.stop);
        let usage = whole.then_some(&self.usage);
        let text = (!self.text.is_empty()).then_some(&self.text);
        let calls = self.tool_calls.values();
        let mut reply = match self.dialect {
            Dialect::Claude => {
                let text = text.map(|text| json!({"type": "text", "text": text}));
                let calls = calls.map(|call| {
                    json!({"type": "tool_use", "id": call.id, "name": call.name, "input": call.value()})
                });
                let content = Value::from_iter(text.into_iter().chain(calls));
                json!({"type": "message", "role": "assistant", "content": content, "stop_reason": stop})
            }
            Dialect::Openai => {
                let calls = Value::from_iter(calls.map(|call| {
                    let function = json!({"name": call.name, "arguments": call.input});
                    json!({"id": call.id, "type": "function", "function": function})
                }));
                let refusal = (!self.refusal.is_empty()).then_some(&self.refusal);
                let message = json!({"role": "assistant", "content": text, "refusal": refusal, "tool_calls": calls});
                json!({"choices": [{"index": 0, "message": message, "finish_reason": stop}]})
            }
            Dialect::Converse => {
                let text = text.map(|text| json!({"text": text}));
                let calls = calls.map(|call| {
                    json!({"toolUse": {"toolUseId": call.id, "name": call.name, "input": call.value()}})
                });
                let content = Value::from_iter(text.into_iter().chain(calls));
                json!({"output": {"message": {"role": "assistant", "content": content}}, "stopReason": stop})
            }
        };
        reply["usage"] = json!(usage);
        for (name, value) in &self.extras {
            reply[name] = value.clone();
        }
        reply.to_string().into_bytes()
    }

    fn push_claude(&mut self, event: &Value) -> Option<String> {
        let (block, delta) = (&event["content_block"], &event["delta"]);
        match event["type"].as_str()? {
            "message_start" => self.count(&event["message"]["usage"]),
            "content_block_start" if block["type"] == "tool_use" => {
                self.name_call(&event["index"], &block["id"], &block["name"]);
            }
            "content_block_start" => return self.add_text(&block["text"]),
            "content_block_delta" => {
                let input = self.add_input(&event["index"], &delta["partial_json"]);
                return input.or_else(|| self.add_text(&delta["text"]));
            }
            "message_delta" => {
                self.stop = delta["stop_reason"].clone();
                self.keep(delta, "stop_details");
                self.count(&event["usage"]);
            }
            "message_stop" => self.closed = true,
            _ => {}
        }
        None
    }

    fn push_openai(&mut self, event: &Value) -> Option<String> {
        let metrics = &event["amazon-bedrock-invocationMetrics"];
        if self.usage.is_empty() {
            let (input, output) = (&metrics["inputTokenCount"], &metrics["outputTokenCount"]);
            self.count(&json!({"prompt_tokens": input, "completion_tokens": output}));
        }
        self.count(&event["usage"]);
        let choice = &event["choices"][0];
        if choice["finish_reason"].is_string() {
            self.stop = choice["finish_reason"].clone();
            self.closed = true;
        }
        let delta = &choice["delta"];
        self.refusal.extend(delta["refusal"].as_str());
        self.text.extend(delta["content"].as_str());
        let answer = after_reasoning(&self.text);
        let mut added = answer.get(self.shown..).unwrap_or_default().to_owned();
        self.shown = answer.len();
        for call in delta["tool_calls"].as_array().into_iter().flatten() {
            self.name_call(&call["index"], &call["id"], &call["function"]["name"]);
            added.extend(self.add_input(&call["index"], &call["function"]["arguments"]));
        }
        Some(added)
    }

    fn push_converse(&mut self, event: &Value) -> Option<String> {
        let (name, event) = event.as_object()?.iter().find(|(_, event)| event.is_object())?;
        let (index, delta) = (&event["contentBlockIndex"], &event["delta"]);
        match name.as_str() {
            "contentBlockStart" => {
                let call = &event["start"]["toolUse"];
                self.name_call(index, &call["toolUseId"], &call["name"]);
            }
            "contentBlockDelta" => {
                let input = self.add_input(index, &delta["toolUse"]["input"]);
                return input.or_else(|| self.add_text(&delta["text"]));
            }
            "messageStop" => self.stop = event["stopReason"].clone(),
            "metadata" => {
                self.count(&event["usage"]);
                self.closed = true;
            }
            _ => self.broken |= name.ends_with("Exception"),
        }
        None
    }

    fn add_text(&mut self, text: &Value) -> Option<String> {
        let text = text.as_str()?;
        self.text.push_str(text);
        Some(text.into())
    }

    fn add_input(&mut self, index: &Value, json: &Value) -> Option<String> {
        let json = json.as_str()?;
        self.call(index).input.push_str(json);
        Some(json.into())
    }

    fn name_call(&mut self, index: &Value, id: &Value, name: &Value) {
        if name.is_string() {
            let call = self.call(index);
            (call.id, call.name) = (id.clone(), name.clone());
        }
    }

    fn call(&mut self, index: &Value) -> &mut ToolCall {
        self.tool_calls.entry(index.as_u64().unwrap_or(0)).or_default()
    }

    /// Counts are running totals, so a later one replaces an earlier one.
    fn count(&mut self, usage: &Value) {
        let given = usage.as_object().into_iter().flatten().filter(|(_, count)| !count.is_null());
        self.usage.extend(given.map(|(name, count)| (name.clone(), count.clone())));
    }

    fn keep(&mut self, holder: &Value, name: &str) {
        if !holder[name].is_null() {
            self.extras.insert(name.into(), holder[name].clone());
        }
    }
}

impl ToolCall {
    /// Input that is not JSON stays as text, which no object's schema accepts.
    fn value(&self) -> Value {
        match self.input.as_str() {
            "" => json!({}),
            input => serde_json::from_str(input).unwrap_or_else(|_| input.into()),
        }
    }
}

//! Puts a streamed reply back together, so that it is judged like any other.

use std::collections::BTreeMap;

use katachi_api::Dialect;
use serde_json::{Map, Value, json};

use crate::dialect::codec;

const GUARDRAIL_ACTION: &str = "amazon-bedrock-guardrailAction";

#[derive(Debug)]
pub struct StreamedReply {
    dialect: Dialect,
    pub(crate) text: String,
    /// How much of the answer in `text` has been handed out.
    pub(crate) shown: usize,
    pub(crate) refusal: String,
    /// By the index of their block.
    pub(crate) tool_calls: BTreeMap<u64, ToolCall>,
    pub(crate) stop: Value,
    pub(crate) usage: Map<String, Value>,
    /// Members that the reply carries just as an event gave them.
    extras: Map<String, Value>,
    /// The event that closes the stream has come.
    pub(crate) closed: bool,
    /// An event was unreadable or reported an error, so some of the answer may be lost.
    pub(crate) broken: bool,
}

#[derive(Debug, Default)]
pub(crate) struct ToolCall {
    pub(crate) id: Value,
    pub(crate) name: Value,
    pub(crate) input: String,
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
        (codec(self.dialect).push)(self, &event).filter(|added| !added.is_empty())
    }

    /// The reply as the call without streaming returns it, less the model's thinking. A stream
    /// that ended early gets no stop reason and no usage, since its counts are not final.
    pub fn finish(&self) -> Vec<u8> {
        let whole = self.closed && !self.broken;
        let mut reply = (codec(self.dialect).assemble)(self, whole.then_some(&self.stop));
        reply["usage"] = json!(whole.then_some(&self.usage));
        for (name, value) in &self.extras {
            reply[name] = value.clone();
        }
        reply.to_string().into_bytes()
    }

    pub(crate) fn text(&self) -> Option<&str> {
        (!self.text.is_empty()).then_some(self.text.as_str())
    }

    pub(crate) fn add_text(&mut self, text: &Value) -> Option<String> {
        let text = text.as_str()?;
        self.text.push_str(text);
        Some(text.into())
    }

    pub(crate) fn add_input(&mut self, index: &Value, json: &Value) -> Option<String> {
        let json = json.as_str()?;
        self.call(index).input.push_str(json);
        Some(json.into())
    }

    pub(crate) fn name_call(&mut self, index: &Value, id: &Value, name: &Value) {
        if name.is_string() {
            let call = self.call(index);
            (call.id, call.name) = (id.clone(), name.clone());
        }
    }

    fn call(&mut self, index: &Value) -> &mut ToolCall {
        self.tool_calls.entry(index.as_u64().unwrap_or(0)).or_default()
    }

    /// Counts are running totals, so a later one replaces an earlier one.
    pub(crate) fn count(&mut self, usage: &Value) {
        let given = usage.as_object().into_iter().flatten().filter(|(_, count)| !count.is_null());
        self.usage.extend(given.map(|(name, count)| (name.clone(), count.clone())));
    }

    pub(crate) fn keep(&mut self, holder: &Value, name: &str) {
        if !holder[name].is_null() {
            self.extras.insert(name.into(), holder[name].clone());
        }
    }
}

impl ToolCall {
    /// Input that is not JSON stays as text, which no object's schema accepts.
    pub(crate) fn value(&self) -> Value {
        match self.input.as_str() {
            "" => json!({}),
            input => serde_json::from_str(input).unwrap_or_else(|_| input.into()),
        }
    }
}

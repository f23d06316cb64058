//! What the dialects build a request from.

use serde::{Serialize, Serializer};
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Value, json};

use crate::settings::{Settings, ThinkingSwitch};

/// What the tool and the output format are called.
pub(crate) const OUTPUT_NAME: &str = "record_output";
const TOOL_DESCRIPTION: &str = "Records the answer.";

/// What can differ from one request of a task to the next.
pub(crate) struct Parts<'a> {
    /// Already a JSON string. Absent when empty, since Bedrock refuses an empty text.
    pub system: Option<&'a RawValue>,
    pub user: &'a str,
    pub max_tokens: u32,
    pub temperature: Option<f64>,
    pub cached: bool,
}

#[derive(Serialize)]
pub(super) struct Turn<Content> {
    pub role: &'static str,
    pub content: Content,
}

#[derive(Serialize)]
pub(super) struct CacheMarker {
    pub r#type: &'static str,
}

#[derive(Serialize)]
#[serde(untagged)]
pub(super) enum Text<'a> {
    Quoted(&'a RawValue),
    Plain(&'a str),
}

impl Parts<'_> {
    pub(super) fn write(&self, body: impl Serialize, constants: &Constants) -> Vec<u8> {
        #[derive(Serialize)]
        struct Whole<'a, Body> {
            #[serde(flatten)]
            body: Body,
            #[serde(flatten)]
            constants: &'a Constants,
        }

        let known = self.system.map_or(0, |system| system.get().len()) + constants.bytes;
        let with_escapes = self.user.len() + self.user.len() / 8;
        let mut bytes = Vec::with_capacity(known + with_escapes + 256);
        serde_json::to_writer(&mut bytes, &Whole { body, constants }).expect("a body serialises");
        bytes
    }
}

/// Members of a JSON object, each already serialised.
#[derive(Debug)]
pub(crate) struct Constants {
    members: Vec<(String, Box<RawValue>)>,
    bytes: usize,
}

impl Constants {
    pub fn new(body: &Value) -> Self {
        let members: Vec<_> = (body.as_object().into_iter().flatten())
            .map(|(name, value)| (name.clone(), to_raw_value(value).expect("a value serialises")))
            .collect();
        let bytes = members.iter().map(|(name, json)| name.len() + json.get().len()).sum();
        Self { members, bytes }
    }
}

impl Serialize for Constants {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.members.iter().map(|(name, json)| (name, json)))
    }
}

/// The dialects describe a tool alike, but for the name of the member that holds its schema.
pub(super) fn tool(settings: &Settings, schema_member: &str, schema: Value) -> Value {
    let mut tool =
        json!({"name": OUTPUT_NAME, "description": TOOL_DESCRIPTION, schema_member: schema});
    if settings.strict_tool {
        tool["strict"] = json!(true);
    }
    tool
}

pub(super) fn thinking(settings: &Settings) -> Option<Value> {
    Some(match settings.thinking {
        ThinkingSwitch::LeftOff | ThinkingSwitch::LeftOn => return None,
        ThinkingSwitch::Disabled => json!({"type": "disabled"}),
        ThinkingSwitch::BetweenTools => json!({"type": "between_tools"}),
        ThinkingSwitch::Adaptive => json!({"type": "adaptive"}),
        ThinkingSwitch::Budget(tokens) => json!({"type": "enabled", "budget_tokens": tokens}),
    })
}

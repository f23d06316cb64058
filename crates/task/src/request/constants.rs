//! The members of a request that no article changes: the schema, thinking and effort.

use katachi_api::{Dialect, OutputMode};
use serde::{Serialize, Serializer};
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Value, json};

use super::OUTPUT_NAME;
use crate::settings::{Settings, ThinkingSwitch};

const TOOL_DESCRIPTION: &str = "Records the answer.";

/// Members of a JSON object, each already serialised.
#[derive(Debug)]
pub(super) struct Constants {
    members: Vec<(String, Box<RawValue>)>,
    pub bytes: usize,
}

impl Constants {
    pub fn claude(settings: &Settings, schema: &Value) -> Self {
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
        Self::new(&body)
    }

    pub fn openai(settings: &Settings, schema: &Value) -> Self {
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
        Self::new(&body)
    }

    pub fn converse(settings: &Settings, schema: &Value) -> Self {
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
        Self::new(&body)
    }

    fn new(body: &Value) -> Self {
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
fn tool(settings: &Settings, schema_member: &str, schema: Value) -> Value {
    let mut tool =
        json!({"name": OUTPUT_NAME, "description": TOOL_DESCRIPTION, schema_member: schema});
    if settings.strict_tool {
        tool["strict"] = json!(true);
    }
    tool
}

fn thinking(settings: &Settings) -> Option<Value> {
    Some(match settings.thinking {
        ThinkingSwitch::LeftOff | ThinkingSwitch::LeftOn => return None,
        ThinkingSwitch::Disabled => json!({"type": "disabled"}),
        ThinkingSwitch::BetweenTools => json!({"type": "between_tools"}),
        ThinkingSwitch::Adaptive => json!({"type": "adaptive"}),
        ThinkingSwitch::Budget(tokens) => json!({"type": "enabled", "budget_tokens": tokens}),
    })
}

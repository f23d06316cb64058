//! Builds the body of a request, for every dialect, output mode and route.

use std::borrow::Cow;
use std::sync::Arc;

use katachi_api::{Dialect, OutputMode, Route};
use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};

use crate::dialect::{Constants, OUTPUT_NAME, Parts, codec};
use crate::schema::Schema;
use crate::settings::Settings;
use crate::{Prompt, estimate_tokens};

/// About what a provider adds to the prompt to explain an output format, and a tool.
const FORMAT_PREAMBLE_TOKENS: u64 = 100;
const TOOL_PREAMBLE_TOKENS: u64 = 350;
/// More than any provider adds in preambles and chat markup.
const MAX_ADDED_TOKENS: u64 = 1024;

#[derive(Debug, Clone, PartialEq)]
pub struct Request {
    /// One line of JSON, which does not name the model.
    pub body: Vec<u8>,
    pub max_tokens: u32,
    /// The most input tokens that it can be billed for.
    pub input_bound: u64,
}

/// What a retry changes.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Adjustment {
    /// Held between the task's own `max_tokens` and the model's limit.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_tokens: Option<u32>,
    /// The judge's message about the last reply.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub correction: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<EditorsNote>,
}

/// What an editor wants changed in an earlier answer.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct EditorsNote {
    /// The earlier answer, as JSON.
    pub answer: String,
    pub text: String,
}

/// All that a task's requests share, serialised once.
#[derive(Debug)]
pub(crate) struct Requests {
    settings: Settings,
    /// In the order of [`Dialect::ALL`].
    constants: Vec<Constants>,
    /// The system prompt and its JSON, where it is the same for every article.
    fixed_system: Option<(Arc<str>, Box<RawValue>)>,
    schema_tokens: u64,
    /// A bound on the input tokens that the body's own bytes do not account for.
    added_tokens: u64,
}

impl Requests {
    pub fn new(settings: Settings, schema: &Schema, fixed_system: Option<&Arc<str>>) -> Self {
        let compact = schema.sent.to_string();
        // A provider may indent the schema when it writes it into the prompt.
        let indentation = (format!("{:#}", schema.sent).len() - compact.len()) as u64;
        let (schema_tokens, indentation) = match settings.output_mode {
            OutputMode::Native => (FORMAT_PREAMBLE_TOKENS + estimate_tokens(&compact), indentation),
            OutputMode::Tool => (TOOL_PREAMBLE_TOKENS + estimate_tokens(&compact), indentation),
            OutputMode::Prompt => (0, 0),
        };
        let constants =
            |&dialect| Constants::new(&(codec(dialect).constants)(&settings, &schema.sent));
        Self {
            settings,
            constants: Dialect::ALL.iter().map(constants).collect(),
            fixed_system: fixed_system.map(|system| (system.clone(), quoted(system))),
            schema_tokens,
            added_tokens: MAX_ADDED_TOKENS + indentation,
        }
    }

    /// What must close the system prompt where the request alone cannot bind the model.
    pub fn instruction(settings: &Settings, schema: &Schema) -> Option<String> {
        match settings.output_mode {
            OutputMode::Prompt => Some(format!(
                "Reply with one JSON value that is valid against this JSON Schema, \
                 with no code fence and no other text.\n<schema>\n{}\n</schema>",
                schema.sent
            )),
            OutputMode::Tool if !settings.forced_tool => {
                Some(format!("Give your answer by calling the `{OUTPUT_NAME}` tool exactly once."))
            }
            OutputMode::Tool | OutputMode::Native => None,
        }
    }

    /// The estimated tokens of a schema that travels outside the prompt.
    pub fn schema_tokens(&self) -> u64 {
        self.schema_tokens
    }

    pub fn build(
        &self,
        dialect: Dialect,
        prompt: &Prompt,
        adjustment: &Adjustment,
        route: Route,
    ) -> Request {
        let Settings { max_tokens, max_output_tokens, temperature, .. } = self.settings;
        let max_tokens = adjustment.max_tokens.unwrap_or(0).min(max_output_tokens).max(max_tokens);
        let system = match &self.fixed_system {
            Some((fixed, json)) if *fixed == prompt.system => Cow::Borrowed(&**json),
            _ => Cow::Owned(quoted(&prompt.system)),
        };
        let mut user = Cow::Borrowed(&prompt.user);
        if let Some(EditorsNote { answer, text }) = &adjustment.note {
            *user.to_mut() += &format!(
                "\n\nAn editor has read this earlier answer:\n{answer}\n\n\
                 The editor's note:\n{text}\n\nGive the whole answer again, following the note."
            );
        }
        if let Some(correction) = &adjustment.correction {
            *user.to_mut() += &format!(
                "\n\nAn earlier answer to this request was rejected: \"{correction}\" \
                 Give the whole answer again, without that fault."
            );
        }
        let parts = Parts {
            system: (!prompt.system.is_empty()).then_some(&*system),
            user: &user,
            max_tokens,
            temperature,
            cached: route == Route::Cached,
        };
        let body = (codec(dialect).write)(&parts, &self.constants[dialect as usize]);
        // No token is shorter than a byte.
        Request { input_bound: body.len() as u64 + self.added_tokens, body, max_tokens }
    }
}

fn quoted(text: &str) -> Box<RawValue> {
    to_raw_value(text).expect("a string serialises")
}

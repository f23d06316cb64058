//! Writes a request straight from borrowed text. This runs once for every attempt.

use serde::Serialize;
use serde_json::value::RawValue;

use super::constants::Constants;

/// What can differ from one request of a task to the next.
pub(super) struct Parts<'a> {
    /// Already a JSON string. Absent when empty, since Bedrock refuses an empty text.
    pub system: Option<&'a RawValue>,
    pub user: &'a str,
    pub max_tokens: u32,
    pub temperature: Option<f64>,
    pub cached: bool,
}

#[derive(Serialize)]
struct Turn<Content> {
    role: &'static str,
    content: Content,
}

#[derive(Serialize)]
struct CacheMarker {
    r#type: &'static str,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Text<'a> {
    Quoted(&'a RawValue),
    Plain(&'a str),
}

impl Parts<'_> {
    pub fn claude(&self, constants: &Constants) -> Vec<u8> {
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
        let marker = self.cached.then_some(CacheMarker { r#type: "ephemeral" });
        let body = Body {
            anthropic_version: "bedrock-2023-05-31",
            max_tokens: self.max_tokens,
            temperature: self.temperature,
            system: self.system.map(|system| block(Text::Quoted(system), marker)),
            messages: [Turn { role: "user", content: block(Text::Plain(self.user), None) }],
        };
        self.write(body, constants)
    }

    /// This dialect has no cache marker: a server that caches does so unasked.
    pub fn openai(&self, constants: &Constants) -> Vec<u8> {
        #[derive(Serialize)]
        struct Body<'a> {
            max_tokens: u32,
            #[serde(skip_serializing_if = "Option::is_none")]
            temperature: Option<f64>,
            messages: Vec<Turn<Text<'a>>>,
        }

        let system = self.system.map(|text| Turn { role: "system", content: Text::Quoted(text) });
        let user = Turn { role: "user", content: Text::Plain(self.user) };
        let messages = system.into_iter().chain([user]).collect();
        let body = Body { max_tokens: self.max_tokens, temperature: self.temperature, messages };
        self.write(body, constants)
    }

    pub fn converse(&self, constants: &Constants) -> Vec<u8> {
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

        let Self { max_tokens, temperature, .. } = *self;
        let mut system = Vec::from_iter(self.system.map(Text::Quoted).map(Block::Text));
        if self.cached && !system.is_empty() {
            system.push(Block::CachePoint(CacheMarker { r#type: "default" }));
        }
        let body = Body {
            inference_config: InferenceConfig { max_tokens, temperature },
            system,
            messages: [Turn { role: "user", content: [Block::Text(Text::Plain(self.user))] }],
        };
        self.write(body, constants)
    }

    fn write(&self, body: impl Serialize, constants: &Constants) -> Vec<u8> {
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

//! A request, whichever dialect it came in.

use std::borrow::Cow;

use serde_json::Value;

use crate::tokens;

/// What a model's chat template adds to every request.
const TEMPLATE_TOKENS: u64 = 8;

#[derive(Default)]
pub struct Prompt<'a> {
    /// Texts and cache markers, in the order that the cache sees them.
    pub parts: Vec<Part<'a>>,
    pub tools: Vec<Tool<'a>>,
    pub tool_choice: ToolChoice<'a>,
    /// The schema of the native output format.
    pub format: Option<Cow<'a, Value>>,
    pub max_tokens: Option<u64>,
    pub temperature: Option<f64>,
    pub top_p: Option<f64>,
    pub has_stop_sequences: bool,
    pub thinking: Option<ThinkingRequest<'a>>,
    pub effort: Option<&'a str>,
    pub betas: Vec<&'a str>,
}

#[derive(Clone, Copy)]
pub enum Part<'a> {
    Text(Role, &'a str),
    Marker(Ttl),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    System,
    User,
    Assistant,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Ttl {
    FiveMinutes,
    OneHour,
}

pub struct Tool<'a> {
    pub name: &'a str,
    pub description: &'a str,
    pub schema: &'a Value,
    pub strict: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum ToolChoice<'a> {
    #[default]
    Auto,
    None,
    Any,
    Named(&'a str),
}

#[derive(Clone, Copy)]
pub struct ThinkingRequest<'a> {
    pub kind: &'a str,
    pub budget: Option<u64>,
}

impl<'a> Prompt<'a> {
    pub fn texts(&self) -> impl DoubleEndedIterator<Item = (Role, &'a str)> {
        self.parts.iter().filter_map(|part| match *part {
            Part::Text(role, text) => Some((role, text)),
            Part::Marker(_) => None,
        })
    }

    pub fn markers(&self) -> impl Iterator<Item = Ttl> {
        self.parts.iter().filter_map(|part| match *part {
            Part::Marker(ttl) => Some(ttl),
            Part::Text(..) => None,
        })
    }

    pub fn last_user_message(&self) -> Cow<'a, str> {
        let from_the_end = self.texts().rev().skip_while(|(role, _)| *role != Role::User);
        let mut blocks: Vec<&str> =
            from_the_end.map_while(|(role, text)| (role == Role::User).then_some(text)).collect();
        blocks.reverse();
        match blocks[..] {
            [only] => only.into(),
            _ => blocks.join("\n").into(),
        }
    }

    /// What the system prompt holds between `open` and `close`. It looks from the end, because
    /// instructions often mention the tags before they use them.
    pub fn quoted(&self, open: &str, close: &str) -> Option<&'a str> {
        self.texts().rev().filter(|(role, _)| *role == Role::System).find_map(|(_, text)| {
            let end = memchr::memmem::rfind(text.as_bytes(), close.as_bytes())?;
            let start = memchr::memmem::rfind(&text.as_bytes()[..end], open.as_bytes())?;
            Some(&text[start + open.len()..end])
        })
    }

    /// The tool that the model will call.
    pub fn chosen_tool(&self) -> Option<&Tool<'a>> {
        match self.tool_choice {
            ToolChoice::None => None,
            ToolChoice::Auto if self.format.is_some() => None,
            ToolChoice::Auto | ToolChoice::Any => self.tools.first(),
            ToolChoice::Named(name) => self.tools.iter().find(|tool| tool.name == name),
        }
    }

    pub fn forces_tool(&self) -> bool {
        matches!(self.tool_choice, ToolChoice::Any | ToolChoice::Named(_))
    }

    /// The tools and the output schema, which the model reads before everything else.
    pub fn preamble(&self) -> String {
        let tools = self
            .tools
            .iter()
            .map(|tool| format!("{} {} {}", tool.name, tool.description, tool.schema));
        tools.chain(self.format.as_deref().map(Value::to_string)).collect()
    }

    pub fn input_tokens(&self) -> u64 {
        let texts: u64 = self.texts().map(|(_, text)| tokens::count(text)).sum();
        TEMPLATE_TOKENS + tokens::count(&self.preamble()) + texts
    }
}

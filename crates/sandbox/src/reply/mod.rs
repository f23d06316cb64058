//! The simulated model: what it answers, and how faults spoil the answer.

mod article;
mod hints;
mod pattern;
mod prose;
mod tags;
mod templates;
mod value;

use std::borrow::Cow;

use rand::RngExt;
use serde_json::Value;

use self::article::Article;
use self::prose::{Prose, Purpose};
pub use self::tags::TagLists;
use self::value::Writer;
use crate::dialect::Dialect;
use crate::dice::{Dice, dice};
use crate::error::ApiError;
use crate::faults::FaultKind;
use crate::ledger::{Call, Usage};
use crate::models::{Model, Thinking};
use crate::prompt::Prompt;
use crate::rules::{self, Accepted};
use crate::tokens;
use crate::world::World;

/// Stands where Claude signs its thinking.
pub const SIGNATURE: &str = "c2FuZGJveA==";
const THOUGHT: &str =
    "I will read the article, pick out its main points, and answer in the form that was asked for.";

pub struct Reply {
    pub model: &'static Model,
    pub id: u64,
    /// The visible part of the model's thinking, if it thought.
    pub thinking: Option<&'static str>,
    /// The tool that the text is the input of.
    pub tool: Option<String>,
    text: String,
    pub stop: Stop,
    pub fault: Option<FaultKind>,
    pub usage: Usage,
    pub thinking_tokens: u64,
    pub one_hour_write_tokens: u64,
    pub latency_ms: u64,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Stop {
    Finished,
    MaxTokens,
    Refused,
    Unknown,
}

impl Stop {
    /// A stop reason that no client can know.
    pub const UNKNOWN: &str = "interrupted_by_sandbox";
}

impl Reply {
    /// There is none when thinking used up the budget.
    pub fn answer(&self) -> Option<&str> {
        Some(self.text.as_str()).filter(|text| !text.is_empty())
    }

    pub fn is_clean(&self) -> bool {
        self.stop == Stop::Finished && self.fault.is_none()
    }

    /// Charges the call for this reply, whether or not it arrives.
    pub fn bill(&self, call: &mut Call) {
        call.usage = self.usage;
        call.billed = true;
        call.fault = call.fault.or(self.fault);
    }

    fn keep_tokens(&mut self, limit: u64) {
        self.text.truncate(tokens::cut(&self.text, limit).len());
    }
}

/// A request that passed every rule, on demand or in a batch.
pub struct Question<'a> {
    pub model: &'static Model,
    pub prompt: Prompt<'a>,
    pub accepted: Accepted,
    message: Cow<'a, str>,
    article_hash: u64,
}

impl<'a> Question<'a> {
    /// Reads and checks a body, noting in `call` which article it is about.
    pub fn read(
        model: &'static Model,
        dialect: Dialect,
        body: &'a Value,
        call: &mut Call,
    ) -> Result<Self, ApiError> {
        let prompt = dialect.read(model, body)?;
        let message = prompt.last_user_message();
        let article = Article::find(&message);
        call.article = article.hash();
        call.title = article.title.to_owned();
        call.max_tokens = prompt.max_tokens;
        let accepted = rules::check(model, &prompt)?;
        Ok(Self { model, prompt, accepted, message, article_hash: call.article })
    }

    /// The model's reply. Where another fault has struck the call already, `may_spoil` is false.
    pub fn answer(&self, world: &World, may_spoil: bool) -> Reply {
        let tool = self.prompt.chosen_tool();
        let enforced = tool.map(|tool| tool.schema).or(self.prompt.format.as_deref());
        let quoted = || self.prompt.quoted("<schema>", "</schema>")?.parse().ok().map(Cow::Owned);
        let schema = enforced.map(Cow::Borrowed).or_else(quoted);
        let schema_text = schema.as_deref().map(Value::to_string).unwrap_or_default();
        let mut dice =
            dice(world.options.seed, &[&self.article_hash.to_le_bytes(), schema_text.as_bytes()]);
        let (id, thinking_tokens) = (dice.random(), self.thinking_tokens(&mut dice));

        let mut candidates =
            vec![FaultKind::Truncated, FaultKind::Refused, FaultKind::UnknownStopReason];
        let mut text = self.write(world, schema.as_deref(), dice.clone(), None, &mut candidates);
        if schema.is_some() && enforced.is_none() {
            candidates.push(FaultKind::CodeFence);
        }
        let fault = may_spoil.then(|| world.strike(&candidates)).flatten();
        if fault.is_some() {
            text = self.write(world, schema.as_deref(), dice, fault, &mut candidates);
        }

        let mut reply = Reply {
            model: self.model,
            id,
            thinking: (thinking_tokens > 0).then(|| self.visible_thought()),
            tool: tool.map(|tool| tool.name.to_owned()),
            text,
            stop: Stop::Finished,
            fault,
            usage: Usage { input_tokens: self.accepted.input_tokens, ..Usage::default() },
            thinking_tokens: thinking_tokens.min(self.accepted.max_tokens),
            one_hour_write_tokens: 0,
            latency_ms: u64::try_from(world.options.latency.as_millis()).unwrap_or(u64::MAX),
        };
        spoil(&mut reply);
        let room = self.accepted.max_tokens - reply.thinking_tokens;
        if tokens::count(&reply.text) > room {
            reply.keep_tokens(room);
            reply.stop = Stop::MaxTokens;
        }
        reply.usage.output_tokens = match reply.stop {
            Stop::MaxTokens => self.accepted.max_tokens,
            _ => reply.thinking_tokens + tokens::count(&reply.text),
        };
        reply
    }

    /// Writes the answer with `flaw` in it, and adds to `possible` the flaws that it could have.
    fn write(
        &self,
        world: &World,
        schema: Option<&Value>,
        mut dice: Dice,
        flaw: Option<FaultKind>,
        possible: &mut Vec<FaultKind>,
    ) -> String {
        let article = Article::find(&self.message);
        let mut prose = Prose::new(&article, &mut dice);
        let Some(schema) = schema else {
            return prose.write(prose.article_language(), Purpose::Summary, 0..=usize::MAX);
        };
        let tags =
            || Some(world.tag_lists.choose(self.prompt.quoted("<tags>", "</tags>")?, &article));
        let (value, flaws) = Writer::new(schema, prose, &tags, dice, flaw).write();
        possible.extend(flaws);
        value.to_string()
    }

    fn thinking_tokens(&self, dice: &mut Dice) -> u64 {
        if !self.accepted.thinks
            || self.prompt.forces_tool() && self.model.dialect == Dialect::Claude
        {
            return 0;
        }
        let typical = match self.prompt.effort {
            Some("low") => 40,
            Some("medium") => 100,
            Some("xhigh") => 400,
            Some("max") => 800,
            _ => 200,
        };
        dice.random_range(typical * 3 / 4..=typical * 5 / 4)
    }

    /// Recent Claude models keep the text of their thinking to themselves.
    fn visible_thought(&self) -> &'static str {
        let shown = matches!(self.model.thinking, Thinking::Budget | Thinking::BudgetOrAdaptive);
        if shown || self.model.dialect != Dialect::Claude { THOUGHT } else { "" }
    }
}

/// Applies the faults that damage the text as a whole.
fn spoil(reply: &mut Reply) {
    match reply.fault {
        Some(FaultKind::Truncated) => {
            reply.keep_tokens(tokens::count(&reply.text) / 2);
            reply.stop = Stop::MaxTokens;
        }
        Some(FaultKind::Refused) => {
            reply.keep_tokens(tokens::count(&reply.text) / 4);
            reply.tool = None;
            reply.stop = Stop::Refused;
        }
        Some(FaultKind::InvalidJson) => {
            reply.text.pop();
            reply.text.push_str(",,");
            reply.tool = None;
        }
        Some(FaultKind::CodeFence) => reply.text = format!("```json\n{}\n```", reply.text),
        Some(FaultKind::UnknownStopReason) => reply.stop = Stop::Unknown,
        _ => {}
    }
}

//! The prompt cache. A prefix is stored when a call finishes, so calls that overlap all pay to write.

use std::collections::HashMap;
use std::sync::Mutex;

use jiff::{SignedDuration, Timestamp};

use crate::models::Model;
use crate::prompt::{Part, Prompt, Ttl};
use crate::reply::Reply;
use crate::tokens;
use crate::world::lock;

/// When each prefix expires.
#[derive(Default)]
pub struct PromptCache(Mutex<HashMap<blake3::Hash, Timestamp>>);

/// Everything before a cache marker.
pub struct Prefix {
    hash: blake3::Hash,
    tokens: u64,
    ttl: Ttl,
}

impl PromptCache {
    /// Moves the reply's cached input tokens to reads and writes.
    pub fn charge(&self, prefixes: &[Prefix], reply: &mut Reply, now: Timestamp) {
        let expiries = lock(&self.0);
        let longest = |wanted: &dyn Fn(&Prefix) -> bool| {
            prefixes.iter().rfind(|p| wanted(p)).map_or(0, |p| p.tokens)
        };
        let read =
            longest(&|prefix| expiries.get(&prefix.hash).is_some_and(|expiry| now < *expiry));
        let marked = longest(&|_| true);
        reply.usage.input_tokens -= marked;
        reply.usage.cache_read_tokens = read;
        reply.usage.cache_write_tokens = marked - read;
        reply.one_hour_write_tokens =
            longest(&|prefix| prefix.ttl == Ttl::OneHour).saturating_sub(read);
    }

    pub fn keep(&self, prefixes: &[Prefix], now: Timestamp) {
        let mut expiries = lock(&self.0);
        if expiries.len() == expiries.capacity() {
            expiries.retain(|_, expiry| now < *expiry);
        }
        for prefix in prefixes {
            let minutes = if prefix.ttl == Ttl::OneHour { 60 } else { 5 };
            let expiry = expiries.entry(prefix.hash).or_insert(now);
            *expiry = (*expiry).max(now + SignedDuration::from_mins(minutes));
        }
    }
}

/// The marked prefixes that are long enough to be cached, shortest first.
pub fn prefixes(model: &Model, prompt: &Prompt) -> Vec<Prefix> {
    let last_marker = prompt.parts.iter().rposition(|part| matches!(part, Part::Marker(_)));
    let (Some(minimum), Some(last_marker)) = (model.cache_minimum, last_marker) else {
        return Vec::new();
    };
    let preamble = prompt.preamble();
    let mut tokens = tokens::count(&preamble);
    let mut hasher = blake3::Hasher::new();
    for setting in [model.id, prompt.thinking.map_or("", |thinking| thinking.kind), &preamble] {
        hasher.update(setting.as_bytes());
    }
    let mut prefixes = Vec::new();
    for part in &prompt.parts[..=last_marker] {
        match *part {
            Part::Text(role, text) => {
                hasher.update(&[role as u8]).update(text.as_bytes());
                tokens += tokens::count(text);
            }
            Part::Marker(ttl) if tokens >= minimum => {
                let tokens = tokens.min(model.cache_maximum);
                prefixes.push(Prefix { hash: hasher.finalize(), tokens, ttl })
            }
            Part::Marker(_) => {}
        }
    }
    prefixes
}

//! Looks for an output's numbers and names in its article.
//!
//! Most are there exactly as written, and one fast search finds them. Only after a miss is the
//! article read for other spellings, once.

use std::cell::{Cell, OnceCell};
use std::collections::HashSet;

use katachi_api::Article;
use memchr::memmem;

use super::numbers::{self, Number};
use super::script::Script;
use super::text::folded;

/// Keeps the work linear in the sizes of the output and the article. Later look-ups pass.
const MOST_LOOK_UPS: u32 = 500;

pub(super) struct Evidence<'a> {
    article: &'a Article,
    look_ups: Cell<u32>,
    folded: OnceCell<String>,
    numbers: OnceCell<HashSet<String>>,
}

impl<'a> Evidence<'a> {
    pub fn new(article: &'a Article) -> Self {
        Self { article, look_ups: Cell::new(0), folded: OnceCell::new(), numbers: OnceCell::new() }
    }

    pub fn title(&self) -> &str {
        &self.article.title
    }

    /// Judged by its opening, where even an article full of code has some prose.
    pub fn is_english(&self) -> bool {
        let mut opening = self.article.title.chars().chain(self.article.body.chars()).take(1000);
        !opening.any(|character| Script::of(character) == Script::Kana)
    }

    /// `written` is the output's spelling of it. An article with 1.72.1 also has 1.72.
    pub fn has_number(&self, written: &str, number: &Number) -> bool {
        let is_whole = |before: &[u8], after: &[u8]| {
            !matches!(before, [.., b'0'..=b'9'] | [.., b'0'..=b'9', b'.' | b','])
                && !matches!(after, [b'0'..=b'9', ..] | [b',', b'0'..=b'9', ..])
        };
        self.has_exactly(written, is_whole)
            || number.values().any(|value| self.numbers().contains(value))
    }

    /// Whether the name is there as written, alone or at the end of one such as `useState`.
    pub fn has_name(&self, name: &str) -> bool {
        let is_capitalised = name.starts_with(|c: char| c.is_ascii_uppercase());
        self.has_exactly(name, |before, after| {
            let joins =
                |c: &u8| c.is_ascii_uppercase() || (c.is_ascii_lowercase() && !is_capitalised);
            !before.last().is_some_and(joins)
                && !after.first().is_some_and(u8::is_ascii_uppercase)
                && ends_word(after)
        })
    }

    /// Whether a word is there in any case and width. It is given in lower case.
    pub fn has_word(&self, word: &str) -> bool {
        occurs(self.folded(), word, |before, after| {
            !word.is_ascii()
                || (!before.last().is_some_and(u8::is_ascii_lowercase) && ends_word(after))
        })
    }

    /// Whether the article spells an acronym out, as "Single-File Component" for `SFC`.
    pub fn has_initials(&self, acronym: &str) -> bool {
        let words = self.article.body.split(|c: char| !c.is_ascii_alphabetic());
        let initials: String = words.filter_map(|word| word.chars().next()).collect();
        initials.contains(acronym)
    }

    fn has_exactly(&self, needle: &str, fits: impl Fn(&[u8], &[u8]) -> bool) -> bool {
        self.look_ups.set(self.look_ups.get().saturating_add(1));
        self.look_ups.get() > MOST_LOOK_UPS
            || occurs(&self.article.title, needle, &fits)
            || occurs(&self.article.body, needle, &fits)
    }

    /// All that a template could have shown to the model.
    fn folded(&self) -> &str {
        self.folded.get_or_init(|| folded(&self.everything()).collect())
    }

    fn numbers(&self) -> &HashSet<String> {
        self.numbers.get_or_init(|| {
            let text = self.everything();
            let mut values = HashSet::new();
            for number in numbers::read(&text, &text) {
                let points = number.value.match_indices('.').take(3);
                values.extend(points.map(|(at, _)| number.value[..at].to_owned()));
                values.extend(number.values().map(str::to_owned));
            }
            values
        })
    }

    fn everything(&self) -> String {
        let Article { title, body, url, tags, published_at, fields, .. } = self.article;
        let date =
            published_at.map(|at| at.to_string().chars().take_while(|&c| c != 'T').collect());
        let others: Vec<String> = fields.values().map(ToString::to_string).chain(date).collect();
        let parts = [title, body].into_iter().chain(url).chain(tags).chain(&others);
        parts.map(String::as_str).collect::<Vec<_>>().join("\n")
    }
}

/// Whether `needle` is anywhere that `fits`, which sees the text before and after it.
fn occurs(text: &str, needle: &str, fits: impl Fn(&[u8], &[u8]) -> bool) -> bool {
    let text = text.as_bytes();
    memmem::find_iter(text, needle).any(|at| fits(&text[..at], &text[at + needle.len()..]))
}

/// Whether at most an ending follows, as in "hooks", "bundled" or "vuejs".
fn ends_word(after: &[u8]) -> bool {
    let letters = after.iter().take(5).take_while(|byte| byte.is_ascii_lowercase()).count();
    matches!(&after[..letters], b"" | b"s" | b"es" | b"d" | b"ed" | b"ing" | b"js" | b"lang")
}

//! One string of an output, read once.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::ops::Range;

use katachi_schema::Language;
use memchr::{memchr, memmem};
use serde_json::Value;
use unicode_normalization::UnicodeNormalization;

use super::numbers::{self, Number};
use super::role::Role;
use super::script::{Script, narrow};
use super::subject::Place;
use crate::problem::abridged;

/// An unnamed text shorter than this, in [`Text::length`], is taken for a label.
const SHORTEST_PROSE: usize = 40;

pub(super) struct Text<'a> {
    pub path: String,
    pub name: &'a str,
    pub schemas: Vec<&'a Value>,
    pub in_list: bool,
    pub role: Role,
    pub language: Option<Language>,
    /// The index of the same text in the other language.
    pub partner: Option<usize>,
    pub written: &'a str,
    /// `written` with spaces over its code spans and addresses, so offsets hold for both.
    pub wording: Cow<'a, str>,
    /// The stretches of `wording` that are in one script. A Latin one is a word.
    pub runs: Vec<Run>,
    /// In English characters, or as many as its Japanese would take in English.
    pub length: usize,
    numbers: OnceCell<Vec<Number>>,
}

pub(super) struct Run {
    pub script: Script,
    pub bytes: Range<usize>,
}

impl<'a> Text<'a> {
    pub fn new(
        written: &'a str,
        Place { path, name, schemas, in_list, .. }: Place<'a>,
        language: Option<Language>,
        partner: Option<usize>,
    ) -> Self {
        let wording = without_code(written);
        let runs = runs(&wording);
        let length = length(written, &runs);
        let role = Role::declared(name, &schemas).unwrap_or_else(|| {
            let is_sized_for_label =
                |schema: &&Value| schema["maxLength"].as_u64().is_some_and(|most| most <= 30);
            let may_be_label =
                in_list || language.is_none() || schemas.iter().any(is_sized_for_label);
            let has_stop = written.trim_end().ends_with(['。', '.']);
            let is_short = runs.len() < 3 || (length < SHORTEST_PROSE && !has_stop);
            if may_be_label && is_short { Role::Label } else { Role::Prose }
        });
        let numbers = OnceCell::new();
        Self {
            path,
            name,
            schemas,
            in_list,
            role,
            language,
            partner,
            written,
            wording,
            runs,
            length,
            numbers,
        }
    }

    pub fn is_statement(&self) -> bool {
        self.role == Role::Prose || (self.language.is_some() && !self.in_list)
    }

    pub fn has(&self, script: Script) -> bool {
        self.runs.iter().any(|run| run.script == script)
    }

    pub fn is_japanese(&self) -> bool {
        self.language.map_or_else(|| self.has(Script::Kana), |language| language == Language::Ja)
    }

    /// The Latin words outside code, each with its place.
    pub fn words(&self) -> impl Iterator<Item = (&'a str, Range<usize>)> {
        let latin = self.runs.iter().filter(|run| run.script == Script::Latin);
        latin.map(|run| (&self.written[run.bytes.clone()], run.bytes.clone()))
    }

    pub fn numbers(&self) -> &[Number] {
        self.numbers.get_or_init(|| numbers::read(self.written, &self.wording))
    }

    /// Whether a word or number is in a code span or an address.
    pub fn is_code(&self, bytes: &Range<usize>) -> bool {
        self.wording.as_bytes()[bytes.start] == b' '
    }

    /// Whether a short quotation or aside holds these bytes, and is not most of the text.
    pub fn is_quoted(&self, bytes: &Range<usize>) -> bool {
        const REACH: usize = 80;
        let (before, after) = (&self.written[..bytes.start], &self.written[bytes.end..]);
        let is_mark = |(_, c): &(usize, char)| "「」『』（）()“”\"".contains(*c);
        let open = before.char_indices().rev().take(REACH).find(is_mark);
        let close = after.char_indices().take(REACH).find(is_mark);
        open.zip(close).is_some_and(|((start, open), (beyond, close))| {
            let opens = match open {
                '"' => !before[start + 1..].starts_with([' ', ',', '.']),
                _ => "「『（(“".contains(open),
            };
            let length = bytes.end + beyond - start;
            opens && "」』）)”\"".contains(close) && length * 4 < self.written.len() * 3
        })
    }

    /// A part of the text, short enough for a message.
    pub fn quote(&self, bytes: &Range<usize>) -> String {
        abridged(self.written[bytes.clone()].trim(), 40)
    }
}

/// In lower case and half width. Kana are left as they are.
pub(crate) fn folded(text: &str) -> impl Iterator<Item = char> {
    text.chars().map(|character| narrow(character).to_ascii_lowercase())
}

/// The same for values that differ only in case, in width or in the space around them.
pub(crate) fn normalised(value: &str) -> String {
    value.trim().nfkc().flat_map(char::to_lowercase).collect()
}

/// The words that hold an English sentence together, and that names and titles have few of.
pub(super) fn is_function_word(word: &str) -> bool {
    matches!(
        word,
        "the"
            | "The"
            | "a"
            | "an"
            | "of"
            | "to"
            | "and"
            | "or"
            | "in"
            | "on"
            | "for"
            | "with"
            | "by"
            | "from"
            | "as"
            | "at"
            | "is"
            | "are"
            | "was"
            | "be"
            | "that"
            | "which"
            | "this"
            | "This"
            | "it"
            | "its"
            | "you"
            | "your"
            | "we"
            | "can"
            | "will"
            | "has"
            | "have"
            | "not"
            | "but"
            | "if"
            | "when"
            | "how"
    )
}

fn runs(text: &str) -> Vec<Run> {
    let mut runs = Vec::with_capacity(text.len() / 5);
    let (mut current, mut start) = (Script::None, 0);
    for (at, character) in text.char_indices().chain([(text.len(), ' ')]) {
        let script = Script::of(character);
        if script != current {
            if current != Script::None {
                runs.push(Run { script: current, bytes: start..at });
            }
            (current, start) = (script, at);
        }
    }
    runs
}

/// In translations of technical writing, a kanji stands for about 3.5 characters and a kana for 1.7.
fn length(text: &str, runs: &[Run]) -> usize {
    let extra_tenths = runs.iter().map(|run| match run.script {
        Script::Han => run.bytes.len() / 3 * 25,
        Script::Kana => run.bytes.len() / 3 * 7,
        _ => 0,
    });
    text.trim().chars().count() + extra_tenths.sum::<usize>() / 10
}

fn without_code(text: &str) -> Cow<'_, str> {
    let mut wording = Cow::Borrowed(text);
    let mut blank = |bytes: Range<usize>| {
        let spaces = " ".repeat(bytes.len());
        wording.to_mut().replace_range(bytes, &spaces);
    };
    let mut from = 0;
    while let Some(found) = memchr(b'`', &text.as_bytes()[from..]) {
        let open = from + found;
        let inside = text[open..].trim_start_matches('`');
        from = text.len() - inside.len();
        // Three backticks make a fence, which is markup and stays.
        let delimiter = &text[open..from];
        if delimiter.len() < 3 {
            let Some(code) = inside.find(delimiter) else { break };
            from += code + delimiter.len();
            blank(open..from);
        }
    }
    let mut end = 0;
    for colon in memmem::find_iter(text.as_bytes(), "://") {
        if colon >= end {
            let start = text[..colon].trim_end_matches(|c: char| c.is_ascii_alphabetic()).len();
            let is_address = |c: char| c.is_ascii_graphic() && !"()<>[]{}\"`".contains(c);
            end = text.len() - text[colon..].trim_start_matches(is_address).len();
            blank(start..text[..end].trim_end_matches(['.', ',', '!', '?']).len());
        }
    }
    wording
}

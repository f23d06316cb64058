//! The article inside a user message, and the sentences and terms that it offers.

use memchr::memmem;
use pulldown_cmark::{Event, Parser, Tag, TagEnd};

use crate::tokens;

/// Only the opening is read closely, so that a long article costs no more than a short one.
const OPENING_BYTES: usize = 2_400;
const MAX_SENTENCES: usize = 8;
const MAX_TERMS: usize = 6;
const MAX_TITLE_CHARACTERS: usize = 300;

pub struct Article<'a> {
    pub title: &'a str,
    pub body: &'a str,
    /// The title and the body as the message has them, without what precedes or follows.
    whole: &'a str,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Language {
    Japanese,
    English,
}

impl Language {
    pub fn of(text: &str) -> Self {
        // Japanese characters take three bytes, and technical Japanese is full of ASCII.
        if text.len() * 10 > text.chars().count() * 13 { Self::Japanese } else { Self::English }
    }
}

impl<'a> Article<'a> {
    pub fn find(message: &'a str) -> Self {
        Self::tagged(message).unwrap_or_else(|| {
            let (first_line, body) = message.trim_start().split_once('\n').unwrap_or((message, ""));
            let title = tokens::first_characters(
                first_line.trim_start_matches('#').trim(),
                MAX_TITLE_CHARACTERS,
            );
            Self { title, body, whole: message }
        })
    }

    fn tagged(message: &'a str) -> Option<Self> {
        let find = |from: usize, tag: &str| {
            Some(from + memmem::find(&message.as_bytes()[from..], tag.as_bytes())?)
        };
        let start = find(0, "<title>")?;
        let title_end = find(start, "</title>")?;
        let body_start = find(title_end, "<body>")? + "<body>".len();
        let body_end = body_start + memmem::rfind(&message.as_bytes()[body_start..], b"</body>")?;
        Some(Self {
            title: message[start + "<title>".len()..title_end].trim(),
            body: &message[body_start..body_end],
            whole: &message[start..body_end],
        })
    }

    pub fn hash(&self) -> u64 {
        let [a, b, c, d, e, f, g, h, ..] = *blake3::hash(self.whole.as_bytes()).as_bytes();
        u64::from_le_bytes([a, b, c, d, e, f, g, h]) >> (u64::BITS - f64::MANTISSA_DIGITS)
    }

    /// The opening paragraphs as plain text, without headings, code blocks, images or markup.
    pub fn paragraphs(&self) -> Vec<String> {
        let mut paragraphs = Vec::new();
        let mut current: Option<String> = None;
        let mut in_image = false;
        for event in Parser::new(&self.body[..self.body.floor_char_boundary(OPENING_BYTES)]) {
            match (event, &mut current) {
                (Event::Start(Tag::Paragraph), _) => current = Some(String::new()),
                (Event::End(TagEnd::Paragraph), _) => paragraphs.extend(current.take()),
                (Event::Start(Tag::Image { .. }), _) => in_image = true,
                (Event::End(TagEnd::Image), _) => in_image = false,
                (Event::Text(text) | Event::Code(text), Some(paragraph)) if !in_image => {
                    paragraph.push_str(&text)
                }
                (Event::SoftBreak | Event::HardBreak, Some(paragraph))
                    if paragraph.ends_with(|c: char| c.is_ascii()) =>
                {
                    paragraph.push(' ');
                }
                _ => {}
            }
        }
        paragraphs
    }
}

/// The first sentences that are complete and can stand alone.
pub fn sentences(paragraphs: &[String], language: Language) -> Vec<String> {
    let (stop, lengths) = match language {
        Language::Japanese => ("。", 36..=360),
        Language::English => (". ", 40..=260),
    };
    let has_markup = |text: &str| {
        text.bytes().any(|byte| matches!(byte, b'{' | b'[' | b'<' | b'|' | b'*' | b'`' | b'\\'))
    };
    paragraphs
        .iter()
        .flat_map(|paragraph| paragraph.split_inclusive(stop))
        .map(str::trim)
        .filter(|sentence| lengths.contains(&sentence.len()) && sentence.ends_with(stop.trim_end()))
        .filter(|sentence| {
            language == Language::Japanese || sentence.starts_with(char::is_uppercase)
        })
        .filter(|sentence| {
            Language::of(sentence) == language && !has_markup(sentence) && !sentence.contains("://")
        })
        .take(MAX_SENTENCES)
        .map(str::to_owned)
        .collect()
}

/// Latin-script words that look like names of products or techniques, in order of appearance.
pub fn key_terms(title: &str, paragraphs: &[String]) -> Vec<String> {
    let mut terms: Vec<String> = Vec::new();
    for (index, text) in
        [title].into_iter().chain(paragraphs.iter().map(String::as_str)).enumerate()
    {
        let in_english = Language::of(text) == Language::English;
        let mut opens_sentence = true;
        for word in
            text.split(|c: char| !(c.is_ascii_alphanumeric() || matches!(c, '.' | '-' | '+' | '#')))
        {
            if word.is_empty() {
                continue;
            }
            let term = word.trim_matches(['.', '-']);
            // In English, a capital says little at the start of a sentence or in a title.
            let skipped = usize::from(in_english && (opens_sentence || index == 0));
            opens_sentence = word.ends_with('.');
            let is_name = term.bytes().skip(skipped).any(|byte| byte.is_ascii_uppercase());
            let is_word = (3..=24).contains(&term.len())
                && term.starts_with(|c: char| c.is_ascii_alphabetic());
            if is_word
                && (is_name || index == 0 && !in_english)
                && !terms.iter().any(|t| t.eq_ignore_ascii_case(term))
            {
                terms.push(term.to_owned());
            }
            if terms.len() == MAX_TERMS {
                return terms;
            }
        }
    }
    terms
}

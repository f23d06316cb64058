//! The tokens, including those of Python, of JSON with comments and of a Japanese keyboard.

use std::ops::Range;

use super::{Slip, SlipKind, quote};

const CURLY_QUOTES: [char; 6] = ['“', '”', '＂', '‘', '’', '＇'];

pub(super) struct Scanner<'a> {
    source: &'a str,
    pub position: usize,
    /// Where the last token ended, before any space or comment that has been skipped since.
    pub token_end: usize,
    pub slips: Vec<Slip>,
}

impl<'a> Scanner<'a> {
    pub fn new(source: &'a str) -> Self {
        let position = source.len() - source.trim_start_matches('\u{feff}').len();
        Self { source, position, token_end: position, slips: Vec::new() }
    }

    pub fn slip(&mut self, kind: SlipKind, range: Range<usize>, repair: Option<String>) {
        self.slips.push(Slip { kind, range, repair });
    }

    /// Steps over words before the schema, such as `schema = `.
    pub fn skip_preamble(&mut self) {
        if self.peek().is_some_and(char::is_alphabetic)
            && let Some(length) = self.rest().find('{')
        {
            let is_assignment = self.rest()[..length].trim_end().ends_with('=');
            let preamble = self.advance(length);
            self.slip(SlipKind::StrayText, preamble, is_assignment.then(String::new));
        }
    }

    /// Moves to the next token and returns its first character as JSON would write it.
    pub fn peek(&mut self) -> Option<char> {
        loop {
            let bytes = self.rest().as_bytes();
            self.position += bytes
                .iter()
                .take_while(|byte| matches!(byte, b' ' | b'\t' | b'\r' | b'\n'))
                .count();
            let rest = self.rest();
            let line = || rest.find(['\r', '\n']).unwrap_or(rest.len());
            let (kind, length, repair) = match rest.chars().next()? {
                '#' => (SlipKind::Comment, line(), ""),
                '/' if rest.starts_with("//") => (SlipKind::Comment, line(), ""),
                '/' if rest.starts_with("/*") => match rest[2..].find("*/") {
                    Some(length) => (SlipKind::Comment, length + 4, ""),
                    None => {
                        let unclosed = self.advance(rest.len());
                        self.slip(SlipKind::StrayText, unclosed, None);
                        return None;
                    }
                },
                '`' if rest.starts_with("```") => {
                    let after =
                        rest.trim_start_matches('`').trim_start_matches(char::is_alphanumeric);
                    (
                        SlipKind::CodeFence,
                        rest.len() - after.trim_start_matches(['\r', '\n']).len(),
                        "",
                    )
                }
                space if is_unusual_space(space) => (SlipKind::FullWidth, space.len_utf8(), " "),
                next => return Some(as_json(next)),
            };
            let mut skipped = self.advance(length);
            if kind == SlipKind::Comment {
                skipped = self.with_its_space(skipped);
            }
            self.slip(kind, skipped, Some(repair.to_owned()));
        }
    }

    pub fn eat(&mut self, expected: char) -> bool {
        let found = self.peek() == Some(expected);
        if found {
            self.punctuation();
        }
        found
    }

    /// Takes the character that `peek` returned.
    pub fn punctuation(&mut self) -> Range<usize> {
        let written = self.rest().chars().next().unwrap_or_default();
        let range = self.token(written.len_utf8());
        if !written.is_ascii() {
            self.slip(SlipKind::FullWidth, range.clone(), Some(as_json(written).into()));
        }
        range
    }

    /// Takes at least one character, and stops before a space or punctuation.
    pub fn word(&mut self) -> &'a str {
        let rest = self.rest();
        let ends_word = |it: char| it.is_whitespace() || "{}[]:,\"/#".contains(as_json(it));
        let end = rest.char_indices().skip(1).find(|&(_, character)| ends_word(character));
        &self.source[self.token(end.map_or(rest.len(), |(index, _)| index))]
    }

    /// Whether a quoted key and its colon come next, as they do after a value not yet typed.
    pub fn key_is_next(&mut self) -> bool {
        self.peek();
        let Some(text) = self.rest().strip_prefix('"') else { return false };
        text.split_once('"')
            .is_some_and(|(key, after)| after.starts_with(':') && !key.ends_with('\\'))
    }

    /// Takes a string in any kind of quotes. One that is left open ends with its line.
    pub fn string(&mut self) -> String {
        let opener = self.rest().chars().next().unwrap_or('"');
        let text = &self.rest()[opener.len_utf8()..];
        let found = closing_quote(opener, text);
        let (Ok(length) | Err(length)) = found;
        let closer = found.ok().and_then(|end| text[end..].chars().next());
        let range = self.token(opener.len_utf8() + length + closer.map_or(0, char::len_utf8));
        let written = &text[..length];
        let content = unescape(written, opener);
        match (opener, closer, &content) {
            (_, None, _) => self.slip(SlipKind::UnclosedString, range, None),
            (_, _, None) => self.slip(SlipKind::BadEscape, range, None),
            ('"', Some('"'), _) => {}
            ('\'', Some('\''), Some(content)) => {
                self.slip(SlipKind::Python, range, Some(quote(content)))
            }
            (_, _, Some(content)) => self.slip(SlipKind::FullWidth, range, Some(quote(content))),
        }
        content.unwrap_or_else(|| written.to_owned())
    }

    /// Widens a comment by the space before it and, if it has a line to itself, by that line's end.
    fn with_its_space(&self, comment: Range<usize>) -> Range<usize> {
        let before = self.source[..comment.start].trim_end_matches([' ', '\t']);
        let line_end = ["\r\n", "\n"].into_iter().find(|ending| self.rest().starts_with(ending));
        let own_line_end = line_end.filter(|_| before.is_empty() || before.ends_with('\n'));
        before.len()..comment.end + own_line_end.map_or(0, str::len)
    }

    fn rest(&self) -> &'a str {
        &self.source[self.position..]
    }

    fn advance(&mut self, length: usize) -> Range<usize> {
        self.position += length;
        self.position - length..self.position
    }

    fn token(&mut self, length: usize) -> Range<usize> {
        self.token_end = self.position + length;
        self.advance(length)
    }
}

/// Curly quotes are also ordinary text, so one closes a string only where punctuation follows it
/// and no straight quote does the job.
fn closing_quote(opener: char, text: &str) -> Result<usize, usize> {
    let ends_token = |after: &str| {
        let next = after.trim_start_matches([' ', '\t', '　']).chars().next();
        next.is_none_or(|next| ",:}]/#\r\n".contains(as_json(next)))
    };
    if !opener.is_ascii() {
        return find_quote(text, |it, after| as_json(it) == '"' && ends_token(after));
    }
    // Nearly every string is free of escapes, and needs no decoding to find its end.
    let plain =
        text.bytes().position(|byte| byte == opener as u8 || matches!(byte, b'\\' | b'\r' | b'\n'));
    let straight = match plain {
        Some(end) if text[end..].starts_with(opener) => Ok(end),
        _ => find_quote(text, |it, _| it == opener),
    };
    match straight {
        Ok(end) if ends_token(&text[end + 1..]) => straight,
        // Stopping short of an escaped quote would have the rest of the line scanned again.
        Ok(end) | Err(end) if text[..end].contains(opener) => straight,
        Ok(end) | Err(end) => {
            find_quote(&text[..end], |it, after| CURLY_QUOTES.contains(&it) && ends_token(after))
                .or(straight)
        }
    }
}

/// The offset of the first unescaped character that `closes`, or else of the end of the line.
fn find_quote(text: &str, closes: impl Fn(char, &str) -> bool) -> Result<usize, usize> {
    let mut characters = text.chars();
    let mut escaped = false;
    while let Some(character) = characters.next() {
        let offset = || text.len() - characters.as_str().len() - character.len_utf8();
        if matches!(character, '\r' | '\n') {
            return Err(offset());
        }
        if !escaped && closes(character, characters.as_str()) {
            return Ok(offset());
        }
        escaped = !escaped && character == '\\';
    }
    Err(text.len())
}

fn unescape(written: &str, opener: char) -> Option<String> {
    if !written.bytes().any(|byte| byte == b'\\' || byte < b' ') {
        return Some(written.to_owned());
    }
    let mut json = String::from('"');
    let mut characters = written.chars();
    while let Some(character) = characters.next() {
        match character {
            '"' => json.push_str("\\\""),
            '\\' => match characters.next()? {
                '\'' if opener == '\'' => json.push('\''),
                escaped => json.extend(['\\', escaped]),
            },
            _ => json.push(character),
        }
    }
    json.push('"');
    serde_json::from_str(&json).ok()
}

fn is_unusual_space(character: char) -> bool {
    character.is_whitespace() || matches!(character, '\u{200b}' | '\u{feff}')
}

fn as_json(character: char) -> char {
    match half_width(character) {
        '、' => ',',
        '\'' | '“' | '”' | '‘' | '’' => '"',
        other => other,
    }
}

pub(super) fn half_width(character: char) -> char {
    match character {
        '！'..='～' => char::from((u32::from(character) - 0xfee0) as u8),
        _ => character,
    }
}

//! Reads the numbers of a Japanese or English text, however they are spelled.

mod digits;
mod english;
mod japanese;

use std::ops::Range;

#[derive(Debug)]
pub(super) struct Number {
    /// One spelling for all: `1700000` for 170万 and 1.7 million, `1.72` for v1.72.0.
    pub value: String,
    /// Another value that the same spelling can stand for, such as 4 for 4K.
    also: Option<String>,
    pub bytes: Range<usize>,
    pub claim: Claim,
}

impl Number {
    pub fn values(&self) -> impl Iterator<Item = &str> {
        std::iter::once(self.value.as_str()).chain(self.also.as_deref())
    }
}

/// How surely a faithful translation has the number too.
#[derive(Debug, Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Claim {
    /// It can account for a number elsewhere, but may not be one: "second", "both", 十分.
    Hint,
    /// A translator may fairly drop it: "two", 1 つ, the 8 of k8s, a number in code.
    Weak,
    Firm,
}

/// What a reader found at the start of a text.
struct Reading {
    value: String,
    claim: Claim,
    /// In bytes.
    length: usize,
    also: Option<String>,
}

impl Reading {
    fn new(value: impl ToString, claim: Claim, length: usize) -> Self {
        Self { value: value.to_string(), claim, length, also: None }
    }
}

/// `wording` is `text` with spaces over its code and addresses.
pub(super) fn read(text: &str, wording: &str) -> Vec<Number> {
    let mut numbers = Vec::new();
    let mut at = 0;
    while let Some(first) = text[at..].chars().next() {
        let (before, rest) = text.split_at(at);
        let mut skipped = first.len_utf8();
        let reading = match first {
            '0'..='9' | '０'..='９' => Some(digits::read(before, rest)),
            'a'..='z' | 'A'..='Z' => {
                skipped = rest.bytes().take_while(u8::is_ascii_alphabetic).count();
                english::read(&rest[..skipped], &rest[skipped..])
            }
            _ if first.is_ascii() => None,
            _ => japanese::read(before, first, rest),
        };
        let Some(Reading { value, mut claim, length, also }) = reading else {
            at += skipped;
            continue;
        };
        let in_code = wording.as_bytes()[at] == b' ';
        if in_code && claim == Claim::Firm && !value.contains('.') {
            claim = Claim::Weak;
        }
        let number = |value, also| Number { value, also, bytes: at..at + length, claim };
        match dotted_date(&value) {
            Some(parts) => numbers.extend(parts.map(|part| number(part.to_string(), None))),
            None => numbers.push(number(value, also)),
        }
        at += length;
    }
    numbers
}

/// 2024.03.15 is three numbers, though it reads like one version.
fn dotted_date(value: &str) -> Option<[u16; 3]> {
    let (year, rest) = value.split_once('.')?;
    let (month, day) = rest.split_once('.')?;
    let date = [year.parse().ok()?, month.parse().ok()?, day.parse().ok()?];
    matches!(date, [1900..2100, 1..=12, 1..=31]).then_some(date)
}

/// An amount that was multiplied out, without the error of its binary fractions.
fn rounded(amount: f64) -> f64 {
    (amount * 1e3).round() / 1e3
}

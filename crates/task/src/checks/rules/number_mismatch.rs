//! A number or version that one language has and the other does not.

use std::collections::HashMap;

use memchr::memchr_iter;

use super::{Flags, Subject};
use crate::checks::numbers::Claim;
use crate::checks::text::Text;

pub(super) fn find(subject: &Subject, flags: &mut Flags) {
    for (ja, en) in subject.pairs() {
        let (in_ja, in_en) = (Tally::of(ja), Tally::of(en));
        flag_missing((ja, &in_ja), (en, &in_en), flags);
        flag_missing((en, &in_en), (ja, &in_ja), flags);
    }
}

fn flag_missing((text, own): (&Text, &Tally), (other, others): (&Text, &Tally), flags: &mut Flags) {
    // A weak number may be dropped, but not swapped for another.
    let least = if others.exceeds(own) { Claim::Weak } else { Claim::Firm };
    // Likewise a code span may be left out, but one that is kept must be the same.
    let backticks = |text: &Text| memchr_iter(b'`', text.written.as_bytes()).count();
    let keeps_code = (1..=backticks(other)).contains(&backticks(text));
    for number in text.numbers() {
        let is_kept_code = keeps_code && text.is_code(&number.bytes);
        let is_due = number.claim >= if is_kept_code { Claim::Weak } else { least };
        let mut counts = number.values().filter_map(|value| others.0.get(value));
        if is_due && !counts.any(|count| count.claimed > 0 || !is_kept_code) {
            let (written, other) = (text.quote(&number.bytes), &other.path);
            let message = message!(
                "“{written}” is not in {other}.",
                "「{written}」が {other} にありません。"
            );
            flags.within(text, number.bytes.clone(), message);
        }
    }
}

/// How often a text has each value.
struct Tally<'a>(HashMap<&'a str, Count>);

#[derive(Default)]
struct Count {
    claimed: usize,
    with_hints: usize,
}

impl<'a> Tally<'a> {
    fn of(text: &'a Text) -> Self {
        let mut counts = HashMap::<_, Count>::new();
        for number in text.numbers() {
            for value in number.values() {
                let count = counts.entry(value).or_default();
                count.with_hints += 1;
                count.claimed += usize::from(number.claim > Claim::Hint && value == number.value);
            }
        }
        Self(counts)
    }

    /// Whether it claims some value more often than the other has it.
    fn exceeds(&self, other: &Self) -> bool {
        let available = |value| other.0.get(value).map_or(0, |count: &Count| count.with_hints);
        self.0.iter().any(|(value, count)| count.claimed > available(value))
    }
}

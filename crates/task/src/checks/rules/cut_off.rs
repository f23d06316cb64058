//! A text that stops in the middle of a sentence.
//!
//! A missing full stop is enough where the text or its translation uses them. A lone phrase or a
//! list's entry is cut only if its last word cannot end one.

use super::{Flags, Subject};
use crate::checks::text::Text;
use crate::sentence::sentences;

const STOPS: [char; 9] = ['。', '．', '｡', '.', '!', '！', '?', '？', '♪'];
const CLOSERS: [char; 10] = ['」', '』', '）', ')', '"', '”', '’', '\'', ']', '*'];
/// A longer text is a sentence, not a phrase.
const LONGEST_PHRASE: usize = 100;
const SHOWN_CHARACTERS: usize = 16;

pub(super) fn find(subject: &Subject, flags: &mut Flags) {
    for text in subject.prose() {
        let written = text.written.trim_end();
        if is_cut(text, written, subject.partner(text)) {
            let start =
                written.char_indices().rev().take(SHOWN_CHARACTERS).last().map_or(0, |(at, _)| at);
            let message = message!("The text stops in mid-sentence.", "文の途中で終わっています。");
            flags.within(text, start..written.len(), message);
        }
    }
}

fn is_cut(text: &Text, written: &str, partner: Option<&Text>) -> bool {
    if ["...", "…", "‥", "::", "e.g.", "i.e.", " vs."].iter().any(|end| written.ends_with(end))
    {
        return true;
    }
    if has_stop(written) {
        return false;
    }
    let last = sentences(written).last().unwrap_or_default();
    let sentence = &written[last.clone()];
    if ends_in_reference(text, written) || (last.start > 0 && is_aside(sentence)) {
        return false;
    }
    let is_entry = text.in_list || sentence.starts_with(['-', '*', '・', '•']);
    let is_alone = last.start == 0;
    if dangles(sentence) {
        return true;
    }
    if is_entry || (is_alone && ends_in_predicate(sentence)) {
        return false;
    }
    !is_alone
        || text.length > LONGEST_PHRASE
        || partner.is_some_and(|other| has_stop(other.written))
}

/// A colon counts: it ends the sentence that leads to a list or to code.
fn has_stop(text: &str) -> bool {
    let is_emoji =
        |c| matches!(c, '\u{2600}'..='\u{27bf}' | '\u{fe0f}' | '\u{1f300}'..='\u{1faff}');
    let text = text.trim_end().trim_end_matches(CLOSERS);
    text.ends_with(STOPS) || text.ends_with([':', '：']) || text.ends_with(is_emoji)
}

/// An address, or code after a colon, where a stop would look like a part of it.
fn ends_in_reference(text: &Text, written: &str) -> bool {
    let wording = text.wording.trim_end();
    wording.len() < written.len() && (wording.ends_with([':', '：']) || !written.ends_with('`'))
}

fn is_aside(sentence: &str) -> bool {
    sentence.starts_with(['(', '（']) && sentence.ends_with([')', '）'])
}

fn dangles(sentence: &str) -> bool {
    let last_word = sentence.rsplit(' ').next().unwrap_or_default();
    let count = |marks: &[char]| sentence.matches(marks).count();
    sentence.ends_with([',', '、', '，', ';', 'を', 'は', 'が', 'の', 'や', 'て'])
        || matches!(
            last_word,
            "the"
                | "a"
                | "an"
                | "and"
                | "or"
                | "but"
                | "of"
                | "to"
                | "with"
                | "for"
                | "that"
                | "which"
                | "by"
                | "from"
                | "is"
                | "are"
                | "its"
        )
        || count(&['(', '（', '「']) > count(&[')', '）', '」'])
}

fn ends_in_predicate(sentence: &str) -> bool {
    ["です", "ます", "ました", "でした", "ません", "である", "ください"]
        .iter()
        .any(|end| sentence.ends_with(end))
}

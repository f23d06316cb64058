//! A text, or a passage of it, in another language than its field's.
//!
//! Names, code and short quotations are in any language, so they do not count.

use std::ops::Range;

use katachi_schema::{Language, Message};

use super::{Flags, Subject};
use crate::checks::role::Role;
use crate::checks::script::{Script, is_chinese_only};
use crate::checks::text::{Run, Text, is_function_word};

type Finding = (Range<usize>, Message);

pub(super) fn find(subject: &Subject, flags: &mut Flags) {
    for text in subject.texts() {
        let finding = match text.language {
            Some(Language::Ja) => in_japanese_field(text),
            Some(Language::En) => in_english_field(text),
            None => None,
        };
        if let Some((bytes, message)) = finding {
            flags.within(text, bytes, message);
        }
    }
}

fn in_japanese_field(text: &Text) -> Option<Finding> {
    // A few kanji alone can be Japanese, but a sentence always has kana.
    let is_term = text.has(Script::Han) && text.length < 30;
    if text.role == Role::Prose && !text.has(Script::Kana) && !is_term {
        let message = message!("This text is not Japanese.", "日本語の文章ではありません。");
        return Some((0..text.written.len(), message));
    }
    let bytes = passage(text, |run| run.script == Script::Foreign)
        .or_else(|| chinese(text))
        .or_else(|| english_sentence(text))?;
    let passage = text.quote(&bytes);
    Some((bytes, message!("“{passage}” is not Japanese.", "「{passage}」は日本語ではありません。")))
}

fn in_english_field(text: &Text) -> Option<Finding> {
    let has_words =
        text.words().any(|(word, _)| word.len() > 1 && word.chars().all(char::is_alphabetic));
    if (text.role == Role::Prose && !has_words) || is_other_latin_language(text) {
        let message = message!("This text is not English.", "英語の文章ではありません。");
        return Some((0..text.written.len(), message));
    }
    let bytes = passage(text, |run| run.script != Script::Latin)?;
    let passage = text.quote(&bytes);
    Some((bytes, message!("“{passage}” is not English.", "「{passage}」は英語ではありません。")))
}

/// The first unquoted stretch of runs that are out of place.
fn passage(text: &Text, is_stray: impl Fn(&Run) -> bool) -> Option<Range<usize>> {
    let stretches = text.runs.chunk_by(|a, b| is_stray(a) && is_stray(b));
    stretches.filter(|runs| is_stray(&runs[0])).map(extent).find(|bytes| !text.is_quoted(bytes))
}

/// A character that only Chinese uses, or a long stretch without kana that has Chinese grammar.
fn chinese(text: &Text) -> Option<Range<usize>> {
    const GRAMMAR: [char; 14] =
        ['是', '這', '們', '了', '在', '和', '與', '將', '它', '讓', '並', '會', '的', '為'];
    const LONGEST_COMPOUND_BYTES: usize = 36;
    let is_chinese = |runs: &&[Run]| {
        let han = || {
            let han = runs.iter().filter(|run| run.script == Script::Han);
            han.map(|run| &text.written[run.bytes.clone()])
        };
        let grammar =
            || GRAMMAR.iter().filter(|&&word| han().any(|run| run.contains(word))).count();
        han().any(|run| run.contains(is_chinese_only))
            || (han().map(str::len).sum::<usize>() > LONGEST_COMPOUND_BYTES && grammar() >= 2)
    };
    let stretches = text.runs.split(|run| run.script == Script::Kana);
    stretches.filter(is_chinese).map(extent).find(|bytes| !text.is_quoted(bytes))
}

/// Titles and lists of names also make long stretches, but with few small words and no full stop.
fn english_sentence(text: &Text) -> Option<Range<usize>> {
    let is_sentence = |runs: &&[Run]| {
        let words = || runs.iter().map(|run| &text.written[run.bytes.clone()]);
        let lower_case = words().filter(|word| word.starts_with(char::is_lowercase)).count();
        let has_grammar = words().any(is_function_word);
        let has_stop =
            text.wording[extent(runs).end..].trim_start().starts_with(['.', '!', '?', ':']);
        match (has_grammar, has_stop) {
            (true, true) => lower_case >= 3,
            (true, false) => lower_case >= 6,
            (false, true) => lower_case >= 4,
            (false, false) => false,
        }
    };
    let stretches = text.runs.split(|run| run.script != Script::Latin);
    let sentences = stretches.filter(|runs| runs.len() >= 4).filter(is_sentence);
    sentences.map(extent).find(|bytes| !text.is_quoted(bytes))
}

/// Weighs English's small words against those of French, German, Spanish, their kin and romaji.
fn is_other_latin_language(text: &Text) -> bool {
    let (mut english, mut other) = (0, 0);
    for (word, _) in text.words().take(40) {
        match word {
            "le" | "la" | "les" | "des" | "du" | "de" | "est" | "et" | "une" | "un" | "pour"
            | "dans" | "der" | "die" | "das" | "und" | "ist" | "ein" | "eine" | "mit" | "für"
            | "von" | "zu" | "el" | "los" | "las" | "que" | "en" | "una" | "para" | "con" | "y"
            | "del" | "di" | "il" | "che" | "uma" | "wa" | "wo" | "ga" | "ni" | "desu" => {
                other += 1
            }
            _ if word.len() > 1 && is_function_word(word) => english += 1,
            _ => {}
        }
    }
    other >= 3 && other > english
}

fn extent(runs: &[Run]) -> Range<usize> {
    runs[0].bytes.start..runs[runs.len() - 1].bytes.end
}

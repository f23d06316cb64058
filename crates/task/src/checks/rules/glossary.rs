//! House style: a spelling to avoid, or an English term translated otherwise than agreed.

use std::collections::HashMap;
use std::ops::Range;

use aho_corasick::{AhoCorasick, MatchKind};
use katachi_api::GlossaryTerm;

use super::{Flags, Subject};
use crate::checks::FILE;
use crate::problem::Problems;

const MOST_KILOBYTES: usize = 256;

pub(super) fn find(subject: &Subject, flags: &mut Flags) {
    let Some(glossary) = &subject.checker.glossary else { return };
    for text in subject.texts() {
        for (bytes, term) in glossary.spellings.find(&text.wording) {
            let written = &text.written[bytes.clone()];
            if written != term {
                let message = message!(
                    "The glossary has “{term}” for “{written}”.",
                    "「{written}」は、用語集では「{term}」です。",
                );
                flags.within(text, bytes, message);
            }
        }
    }
    for (ja, en) in subject.pairs() {
        let mut translated = HashMap::new();
        for (bytes, term) in glossary.english.find(&en.wording) {
            if !*translated.entry(term).or_insert_with(|| ja.written.contains(term)) {
                let (written, other) = (en.quote(&bytes), &ja.path);
                let message = message!(
                    "The glossary has “{term}” for “{written}”, and {other} does not use it.",
                    "「{written}」の訳語「{term}」が {other} で使われていません。",
                );
                flags.within(en, bytes, message);
            }
        }
    }
}

#[derive(Debug)]
pub(in crate::checks) struct Glossary {
    /// The terms are among them, so that サーバー is not taken for the avoided サーバ.
    spellings: Phrases,
    english: Phrases,
}

impl Glossary {
    pub fn new(entries: &[GlossaryTerm], problems: &mut Problems) -> Option<Self> {
        let each = |phrases: fn(&GlossaryTerm) -> &[String]| {
            entries
                .iter()
                .flat_map(move |entry| phrases(entry).iter().map(|one| (one, &entry.term)))
        };
        let spellings: Vec<_> =
            each(|e| std::slice::from_ref(&e.term)).chain(each(|e| &e.avoid)).collect();
        let english: Vec<_> = each(|entry| entry.english.as_slice()).collect();
        let all = || spellings.iter().chain(&english);
        let refusal = if all().any(|(phrase, _)| phrase.trim().is_empty()) {
            message!("the glossary has a blank term", "用語集に空の用語があります")
        } else if all().map(|(phrase, term)| phrase.len() + term.len()).sum::<usize>()
            > MOST_KILOBYTES * 1024
        {
            message!(
                "the glossary is over the limit of {MOST_KILOBYTES} kB",
                "用語集が上限の {MOST_KILOBYTES} kB を超えています",
            )
        } else {
            return (!entries.is_empty()).then(|| Self {
                spellings: Phrases::new(&spellings, false),
                english: Phrases::new(&english, true),
            });
        };
        problems.add(FILE, None, refusal);
        None
    }
}

/// Phrases to look for, each with its term.
#[derive(Debug)]
struct Phrases {
    searcher: AhoCorasick,
    terms: Vec<String>,
}

impl Phrases {
    fn new(phrases: &[(&String, &String)], any_case: bool) -> Self {
        let searcher = AhoCorasick::builder()
            .match_kind(MatchKind::LeftmostLongest)
            .ascii_case_insensitive(any_case)
            .build(phrases.iter().map(|(phrase, _)| phrase))
            .expect("a glossary within the limit fits");
        Self { searcher, terms: phrases.iter().map(|&(_, term)| term.clone()).collect() }
    }

    /// A Latin phrase counts only as a whole word, or as its plural.
    fn find<'a>(&'a self, text: &'a str) -> impl Iterator<Item = (Range<usize>, &'a str)> {
        let bytes = text.as_bytes();
        let is_letter = |at: usize| bytes.get(at).is_some_and(u8::is_ascii_alphanumeric);
        let splits_word = move |at: usize| at > 0 && is_letter(at - 1) && is_letter(at);
        self.searcher.find_iter(text).filter_map(move |found| {
            let end = found.end() + usize::from(bytes.get(found.end()) == Some(&b's'));
            (!splits_word(found.start()) && !splits_word(end))
                .then(|| (found.range(), self.terms[found.pattern()].as_str()))
        })
    }
}

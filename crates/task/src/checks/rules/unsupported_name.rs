//! A product name that the article does not contain, in any spelling.
//!
//! In Japanese, every Latin word is a name. In English, a capital alone shows a name only beside
//! an English article: the summary of a Japanese one has "Collector" for コレクター.

use std::cell::LazyCell;
use std::collections::HashSet;
use std::ops::Range;
use std::sync::LazyLock;

use super::{Flags, Subject};
use crate::checks::evidence::Evidence;
use crate::checks::script::narrow;
use crate::checks::text::{Text, folded};

/// Lower-case words that name no product, however they are capitalised.
static ORDINARY: LazyLock<HashSet<&str>> =
    LazyLock::new(|| words_of(include_str!("names/ordinary.txt")));
/// Well-known products whose names look like any other capitalised word.
static PRODUCTS: LazyLock<HashSet<&str>> =
    LazyLock::new(|| words_of(include_str!("names/products.txt")));
/// On each line, the lower-case names of one thing.
const ALIASES: &str = include_str!("names/aliases.txt");
const LONGEST_NAME: usize = 64;

fn words_of(list: &str) -> HashSet<&str> {
    list.split_whitespace().collect()
}

pub(super) fn find(subject: &Subject, flags: &mut Flags) {
    let Some(evidence) = &subject.evidence else { return };
    let is_english_article = LazyCell::new(|| evidence.is_english());
    let mut supported = HashSet::new();
    for text in subject.statements() {
        let is_japanese = text.is_japanese();
        for (_, bytes) in text.words() {
            let bytes = with_extension(text, bytes);
            let name = &text.written[bytes.clone()];
            let is_name = match Shape::of(name) {
                Shape::Other => false,
                Shape::LowerCase => is_japanese && name.len() > 2,
                Shape::Distinctive => true,
                Shape::Capitalised => {
                    is_japanese
                        || PRODUCTS.contains(name)
                        || (!opens_sentence(&text.written[..bytes.start]) && *is_english_article)
                }
            };
            if !is_name || supported.contains(name) {
                continue;
            }
            if evidence.has_name(name) || is_spelled_otherwise(name, evidence) {
                supported.insert(name);
            } else {
                let message = message!(
                    "The article does not mention “{name}”.",
                    "「{name}」は記事に出てきません。",
                );
                flags.within(text, bytes, message);
            }
        }
    }
}

enum Shape {
    LowerCase,
    Capitalised,
    /// As no ordinary word is written: `GitHub`, `AWS`, `S3`, `Next.js`.
    Distinctive,
    Other,
}

impl Shape {
    fn of(word: &str) -> Self {
        let mut characters = word.chars().map(narrow);
        let first = characters.next().unwrap_or_default();
        if !first.is_ascii_alphabetic() || !(2..=LONGEST_NAME).contains(&word.len()) {
            Self::Other
        } else if characters.all(char::is_lowercase) {
            if first.is_lowercase() { Self::LowerCase } else { Self::Capitalised }
        } else if word.strip_prefix(['v', 'x', 'Q']).is_some_and(|rest| rest.parse::<u32>().is_ok())
        {
            Self::Other
        } else {
            Self::Distinctive
        }
    }
}

fn with_extension(text: &Text, word: Range<usize>) -> Range<usize> {
    let after = text.written[word.end..].strip_prefix(".js");
    match after.filter(|after| !after.starts_with(|c: char| c.is_ascii_alphanumeric())) {
        Some(_) => word.start..word.end + ".js".len(),
        None => word,
    }
}

fn opens_sentence(before: &str) -> bool {
    let before = before.trim_end_matches([' ', '(', '*', '-']);
    before.is_empty() || before.ends_with(['.', '!', '?', ':', '\n', '"', '“', '”', '‘', ')', '—'])
}

fn is_spelled_otherwise(name: &str, evidence: &Evidence) -> bool {
    let lowered: String = folded(name).collect();
    let singulars = [lowered.strip_suffix('s'), lowered.strip_suffix("es")].into_iter().flatten();
    let unversioned = lowered.trim_end_matches(|c: char| c.is_ascii_digit());
    let mut forms: Vec<String> =
        singulars.chain([unversioned]).filter(|form| form.len() > 2).map(Into::into).collect();
    forms.extend(lowered.strip_suffix("ies").map(|stem| format!("{stem}y")));
    forms.extend(lowered.strip_suffix('y').map(|stem| format!("{stem}ies")));
    let singular = &lowered[..lowered.len() - usize::from(name.ends_with(['s', 'ｓ']))];
    if ORDINARY.contains(&*lowered) || ORDINARY.contains(singular) {
        return true;
    }
    let parts = parts(name);
    forms.extend(["", " ", "-", "_", "."].map(|joint| parts.join(joint)));
    forms.dedup();
    let aliases = ALIASES.lines().filter(|line| line.split(", ").any(|alias| alias == lowered));
    let acronym = name.trim_end_matches('s');
    forms
        .iter()
        .map(String::as_str)
        .chain(aliases.flat_map(|line| line.split(", ")))
        .any(|form| evidence.has_word(form))
        || name.strip_suffix(".js").is_some_and(|stem| evidence.has_name(stem))
        || (acronym.len() > 1
            && acronym.bytes().all(|b| b.is_ascii_uppercase())
            && evidence.has_initials(acronym))
}

/// `WebAssembly2` as `web`, `assembly` and `2`.
fn parts(name: &str) -> Vec<String> {
    let characters: Vec<char> = name.chars().map(narrow).collect();
    let same_part = |a: &char, b: &char| {
        a.is_ascii_digit() == b.is_ascii_digit() && !(a.is_lowercase() && b.is_uppercase())
    };
    let parts = characters.split(|&c| c == '.').flat_map(|piece| piece.chunk_by(same_part));
    parts.map(|part| part.iter().map(char::to_ascii_lowercase).collect()).collect()
}

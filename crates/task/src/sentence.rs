//! Cutting Japanese and English text where a sentence ends.

use std::ops::Range;

/// Words whose full stop ends no sentence, even before a capital or a digit.
const ABBREVIATIONS: [&str; 17] = [
    "al", "approx", "cf", "co", "dr", "e.g", "fig", "i.e", "inc", "ltd", "mr", "mrs", "ms", "no",
    "prof", "ver", "vs",
];

/// The longest run of whole sentences that has from `least` to `most` characters.
pub(crate) fn whole_sentences(text: &str, least: usize, most: usize) -> Option<&str> {
    let ends = sentence_ends(text).take(most).skip(least.saturating_sub(1));
    ends.flatten().last().map(|end| &text[..end])
}

/// Where each sentence or line is, without the space around it.
pub(crate) fn sentences(text: &str) -> impl Iterator<Item = Range<usize>> {
    text.split_inclusive('\n').flat_map(move |line| {
        let offset = line.as_ptr().addr() - text.as_ptr().addr();
        let mut start = 0;
        sentence_ends(line).flatten().chain([line.len()]).filter_map(move |end| {
            let sentence = line[std::mem::replace(&mut start, end)..end].trim_start();
            let from = offset + end - sentence.len();
            (!sentence.is_empty()).then(|| from..from + sentence.trim_end().len())
        })
    })
}

/// For each character, the offset after it if it ends a sentence.
fn sentence_ends(text: &str) -> impl Iterator<Item = Option<usize>> {
    // A stop inside brackets ends only the quotation or the aside.
    let mut depth = 0_usize;
    let mut after_stop = false;
    text.char_indices().map(move |(start, character)| {
        let (before, rest) = (&text[..start], &text[start + character.len_utf8()..]);
        match character {
            '「' | '『' | '（' | '(' => depth += 1,
            '」' | '』' | '）' | ')' => depth = depth.saturating_sub(1),
            '\n' => depth = 0,
            _ => {}
        }
        let ends = match character {
            '。' | '！' | '？' => !rest.starts_with(['。', '！', '？', '」', '』', '）', '”']),
            '．' => !rest.starts_with(char::is_numeric),
            '.' => begins_sentence(rest) && !ends_in_abbreviation(before),
            '!' | '?' => begins_sentence(rest),
            '"' | '”' | '’' | ')' => after_stop && begins_sentence(rest),
            _ => false,
        };
        after_stop = matches!(character, '.' | '!' | '?');
        (ends && depth == 0).then_some(start + character.len_utf8())
    })
}

/// The first `most` characters, or fewer if a sentence ends within the last fifth of them.
pub(crate) fn excerpt(text: &str, most: usize) -> &str {
    match text.char_indices().nth(most) {
        None => text,
        Some((end, _)) => whole_sentences(text, most - most / 5, most).unwrap_or(&text[..end]),
    }
}

/// Whether what follows a stop rules out `1.5`, `Node.js` and `etc. and so on`.
fn begins_sentence(rest: &str) -> bool {
    let next = rest.trim_start_matches(' ');
    rest.is_empty()
        || (rest.starts_with(char::is_whitespace) && !next.starts_with(char::is_lowercase))
}

fn ends_in_abbreviation(before: &str) -> bool {
    let stem = before.trim_end_matches(|c: char| c.is_ascii_alphanumeric() || c == '.');
    let word = &before[stem.len()..];
    let is_initials =
        word.contains('.') && word.split('.').all(|part| matches!(part.as_bytes(), [b'A'..=b'Z']));
    let is_list_number = !word.is_empty()
        && word.bytes().all(|byte| byte.is_ascii_digit())
        && (stem.is_empty() || stem.ends_with('\n'));
    is_initials || is_list_number || ABBREVIATIONS.iter().any(|a| word.eq_ignore_ascii_case(a))
}

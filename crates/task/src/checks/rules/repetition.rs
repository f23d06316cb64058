//! A phrase that loops, a sentence said twice, or an entry that a list already has.

use std::collections::HashSet;
use std::ops::Range;

use super::{Flags, Subject};
use crate::checks::text::folded;
use crate::sentence::sentences;

// All in bytes, of which a Japanese character takes three.
const SHORTEST_LOOP: usize = 12;
const SHORTEST_LOOP_OF_SYMBOLS: usize = 48;
const SHORTEST_SENTENCE: usize = 20;
const SHORTEST_DOUBLED_PHRASE: usize = 30;
/// Parallel sentences share long phrases, but not this long.
const LONGEST_FAIR_ECHO: usize = 200;

pub(super) fn find(subject: &Subject, flags: &mut Flags) {
    let mut entries = HashSet::new();
    for text in subject.texts() {
        let list = text.path.rsplit_once('.').map_or("", |(list, _)| list);
        if text.in_list && !entries.insert((list, String::from_iter(folded(text.written.trim())))) {
            flags.whole(
                text,
                message!("The list already has this entry.", "同じ項目がすでにあります。"),
            );
        } else if let Some(bytes) = repeated(text.written) {
            let phrase = text.quote(&bytes);
            let message = message!(
                "“{phrase}” repeats what came before.",
                "「{phrase}」は前の部分の繰り返しです。",
            );
            flags.within(text, bytes, message);
        }
    }
}

/// Finds echoes as a compressor does, by remembering where each eight bytes were last seen.
fn repeated(text: &str) -> Option<Range<usize>> {
    let bytes = text.as_bytes();
    if bytes.len() < SHORTEST_LOOP {
        return None;
    }
    let mut last_seen = [0_u32; 1024];
    let mut longest = 0;
    for (at, window) in bytes.array_windows::<8>().enumerate().skip(1) {
        let slot = u64::from_le_bytes(*window).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 54;
        let earlier = std::mem::replace(&mut last_seen[slot as usize], at as u32) as usize;
        if bytes[earlier..].first_chunk() != Some(window) {
            continue;
        }
        let ahead = bytes[earlier..].iter().zip(&bytes[at..]);
        let behind = bytes[..earlier].iter().rev().zip(bytes[..at].iter().rev());
        let echo = at - matching(behind.take(LONGEST_FAIR_ECHO))
            ..at + matching(ahead.clone().take(LONGEST_FAIR_ECHO));
        if echo.len() >= LONGEST_FAIR_ECHO || is_loop(&bytes[earlier..at], echo.len()) {
            return Some(
                text.ceil_char_boundary(echo.start)..text.floor_char_boundary(at + matching(ahead)),
            );
        }
        longest = longest.max(echo.len());
    }
    (longest >= SHORTEST_SENTENCE).then(|| repeated_sentence(text))?
}

fn matching<'a>(pairs: impl Iterator<Item = (&'a u8, &'a u8)>) -> usize {
    pairs.take_while(|(a, b)| a == b).count()
}

/// Whether `unit` and the `echo` bytes that go on repeating it are too much to be meant.
fn is_loop(unit: &[u8], echo: usize) -> bool {
    // The last round may lack the space or comma that parts the others.
    let rounds = 1 + (echo + 3.min(unit.len() / 3)) / unit.len();
    let is_wording =
        || unit.len() >= 3 && unit.iter().any(|b| b.is_ascii_alphabetic() || !b.is_ascii());
    match rounds {
        1 => false,
        2 => unit.len() >= SHORTEST_DOUBLED_PHRASE,
        _ => {
            unit.len() + echo >= if is_wording() { SHORTEST_LOOP } else { SHORTEST_LOOP_OF_SYMBOLS }
        }
    }
}

fn repeated_sentence(text: &str) -> Option<Range<usize>> {
    let mut seen = HashSet::new();
    // A colon may end a sentence too.
    let mut says_again = |sentence: &str| {
        let mut clauses = sentence.split([':', '：']).map(str::trim);
        clauses.any(|clause| clause.len() >= SHORTEST_SENTENCE && !seen.insert(clause.to_owned()))
    };
    sentences(text).find(|bytes| says_again(&text[bytes.clone()]))
}

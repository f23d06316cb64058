//! The short runs of characters by which texts are indexed. Their hashes are stored, so any change
//! here needs a migration that empties the index.

/// The hash of a run. Two runs that share one only make a search read a little more.
pub(super) type Gram = u32;

pub(super) const GRAM_BITS: u32 = 24;
/// Further grams of a term would cost more to look up than they rule out.
const MOST_LOOKED_UP: usize = 6;

/// Visits every gram, with the position of its last character. At each position the shortest comes
/// first. The fewer characters a script has, the longer a run must be to tell texts apart:
///
/// | Length | Taken if |
/// |---|---|
/// | 1 | not ASCII |
/// | 2 | always |
/// | 3 | all ASCII |
/// | 4 | all ASCII letters or digits |
pub(super) fn each_gram(text: &str, mut visit: impl FnMut(usize, Gram)) {
    let (mut window, mut ascii, mut alphanumeric) = (0_u64, 0_usize, 0_usize);
    for (position, character) in text.chars().map(lower_case).enumerate() {
        window = window << 16 | u64::from(character as u16);
        ascii = if character.is_ascii() { ascii + 1 } else { 0 };
        alphanumeric = if character.is_ascii_alphanumeric() { alphanumeric + 1 } else { 0 };
        let mut last = |length: u32| visit(position, hash(window & u64::MAX >> (64 - 16 * length)));
        if ascii == 0 {
            last(1);
        }
        if position > 0 {
            last(2);
        }
        if ascii >= 3 {
            last(3);
        }
        if alphanumeric >= 4 {
            last(4);
        }
    }
}

/// Grams that every text with this term has. A single ASCII character has none.
pub(super) fn telling_grams(term: &str) -> Vec<Gram> {
    let mut longest = Vec::<(usize, Gram)>::new();
    each_gram(term, |position, gram| {
        longest.pop_if(|(before, _)| *before == position);
        longest.push((position, gram));
    });
    // From the end, since the first positions have only the shortest runs.
    let stride = longest.len().div_ceil(MOST_LOOKED_UP).max(1);
    let mut grams: Vec<_> = longest.iter().rev().step_by(stride).map(|&(_, gram)| gram).collect();
    grams.sort_unstable();
    grams.dedup();
    grams
}

fn lower_case(character: char) -> char {
    match character {
        // Kana and kanji have no case, and are spared the table.
        '\0'..='\x7f' | '\u{3000}'..='\u{9fff}' => character.to_ascii_lowercase(),
        _ => character.to_lowercase().next().unwrap_or(character),
    }
}

fn hash(run: u64) -> Gram {
    (run.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - GRAM_BITS)) as Gram
}

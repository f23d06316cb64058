//! A stand-in tokenizer: a token per Japanese character, or per 3.7 ASCII characters.

/// Costs in 37ths of a token.
const ASCII: u64 = 10;
const WIDE: u64 = 37;

pub fn count(text: &str) -> u64 {
    // Japanese takes three bytes a character, so two lengths give the mix without decoding.
    let (bytes, characters) = (text.len() as u64, text.chars().count() as u64);
    let wide = (bytes - characters) / 2;
    (characters.saturating_sub(wide) * ASCII + wide * WIDE).div_ceil(WIDE)
}

/// The longest start of `text` that fits in `limit` tokens.
pub fn cut(text: &str, limit: u64) -> &str {
    let ends: Vec<usize> =
        text.char_indices().map(|(start, letter)| start + letter.len_utf8()).collect();
    let fitting = ends.partition_point(|&end| count(&text[..end]) <= limit);
    &text[..ends[..fitting].last().copied().unwrap_or(0)]
}

/// The first `limit` characters of `text`.
pub fn first_characters(text: &str, limit: usize) -> &str {
    if text.len() <= limit {
        return text;
    }
    text.char_indices().nth(limit).map_or(text, |(end, _)| &text[..end])
}

/// Weights are in twentieths of a token per byte.
const SCALE: u64 = 20;
/// Prose runs at about four bytes a token.
const LETTER: u8 = 5;
/// Digits, punctuation and line breaks merge far less, which is what makes code dear.
const SYMBOL: u8 = 12;
/// A Japanese character is three bytes and about one token.
const NON_ASCII: u8 = 7;
/// Few enough bytes for their weights to sum in 16 bits, which fills the vector lanes.
const CHUNK: usize = 4096;

/// Roughly how many tokens a model will count in Japanese, English or code.
pub fn estimate_tokens(text: &str) -> u64 {
    let weigh = |chunk: &[u8]| chunk.iter().map(|&byte| u16::from(weight(byte))).sum::<u16>();
    text.as_bytes().chunks(CHUNK).map(weigh).map(u64::from).sum::<u64>().div_ceil(SCALE)
}

/// Arithmetic rather than branches or a table, so that the loop is vectorised.
#[inline(always)]
fn weight(byte: u8) -> u8 {
    let letter = ((byte | 0x20).wrapping_sub(b'a') < 26) | (byte == b' ');
    let non_ascii = byte >= 0x80;
    SYMBOL - letter as u8 * (SYMBOL - LETTER) - non_ascii as u8 * (SYMBOL - NON_ASCII)
}

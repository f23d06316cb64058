use std::ops::Range;

/// Turns byte offsets into the UTF-16 offsets that a browser's editor counts in.
///
/// Building it reads the text once. Offsets can then be looked up in any order.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Utf16Offsets {
    /// After each non-ASCII character: its end, and how far bytes have run ahead of code units.
    drift: Vec<(usize, usize)>,
}

impl Utf16Offsets {
    pub fn new(source: &str) -> Self {
        let mut ahead = 0;
        let wide = source.char_indices().filter(|(_, character)| !character.is_ascii());
        let drift = wide.map(|(start, character)| {
            ahead += character.len_utf8() - character.len_utf16();
            (start + character.len_utf8(), ahead)
        });
        Self { drift: drift.collect() }
    }

    pub fn offset(&self, byte: usize) -> usize {
        let passed = &self.drift[..self.drift.partition_point(|&(end, _)| end <= byte)];
        byte - passed.last().map_or(0, |&(_, ahead)| ahead)
    }

    pub fn range(&self, bytes: &Range<usize>) -> Range<usize> {
        self.offset(bytes.start)..self.offset(bytes.end)
    }
}

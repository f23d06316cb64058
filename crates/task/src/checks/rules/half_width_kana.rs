//! House style: half-width katakana, and the punctuation that comes with it.

use unicode_normalization::UnicodeNormalization;

use super::{Flags, Subject};

pub(super) fn find(subject: &Subject, flags: &mut Flags) {
    if !subject.checker.style.no_half_width_kana {
        return;
    }
    let is_half_width = |character| ('｡'..='ﾟ').contains(&character);
    for text in subject.texts() {
        let mut rest = &*text.wording;
        while let Some(found) = rest.find(is_half_width) {
            let start = text.wording.len() - rest.len() + found;
            rest = rest[found..].trim_start_matches(is_half_width);
            let bytes = start..text.wording.len() - rest.len();
            let written = text.quote(&bytes);
            let wide: String = written.nfkc().collect();
            let message = message!(
                "“{written}” is in half-width kana; write “{wide}”.",
                "「{written}」は半角カナです。「{wide}」と書いてください。",
            );
            flags.within(text, bytes, message);
        }
    }
}

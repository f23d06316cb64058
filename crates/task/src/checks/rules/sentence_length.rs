//! House style: a sentence over the limit, in characters for Japanese and in words for English.

use super::{Flags, Subject};
use crate::sentence::sentences;

pub(super) fn find(subject: &Subject, flags: &mut Flags) {
    let style = &subject.checker.style;
    for text in subject.prose() {
        let is_japanese = text.is_japanese();
        let limit =
            if is_japanese { style.max_sentence_characters } else { style.max_sentence_words };
        let Some(limit) = limit else { continue };
        for bytes in sentences(text.written) {
            let sentence = &text.written[bytes.clone()];
            let (length, unit, unit_ja) = match is_japanese {
                true => (sentence.chars().count(), "characters", "文字"),
                false => (sentence.split_whitespace().count(), "words", "語"),
            };
            if length > limit as usize {
                let opening = text.quote(&bytes);
                let message = message!(
                    "“{opening}” has {length} {unit}, over the limit of {limit}.",
                    "「{opening}」は {length} {unit_ja}あり、上限の {limit} {unit_ja}を超えています。",
                );
                flags.within(text, bytes, message);
            }
        }
    }
}

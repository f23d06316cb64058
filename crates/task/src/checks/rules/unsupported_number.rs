//! A number or version that the article does not contain, in any spelling.

use super::{Flags, Subject};
use crate::checks::numbers::{Claim, Number};

pub(super) fn find(subject: &Subject, flags: &mut Flags) {
    let Some(evidence) = &subject.evidence else { return };
    for text in subject.statements() {
        for number in text.numbers().iter().filter(|number| number.claim > Claim::Hint) {
            let written = &text.written[number.bytes.clone()];
            if !is_own_count(number, text.written) && !evidence.has_number(written, number) {
                let written = text.quote(&number.bytes);
                let message = message!(
                    "The article does not contain “{written}”.",
                    "「{written}」は記事にありません。",
                );
                flags.within(text, number.bytes.clone(), message);
            }
        }
    }
}

/// A summary may count for itself: "three ways", 3 つの方法.
fn is_own_count(number: &Number, text: &str) -> bool {
    let (written, after) = (&text[number.bytes.clone()], text[number.bytes.end..].trim_start());
    let is_word = written.starts_with(|c: char| c.is_ascii_alphabetic());
    let is_counted =
        ["つ", "点", "種", "個", "通り", "段階"].iter().any(|unit| after.starts_with(unit));
    let is_month = number.claim == Claim::Weak && is_word && !written.eq_ignore_ascii_case("two");
    match number.value.parse::<u8>() {
        Ok(1) if !is_month && number.claim == Claim::Weak => true,
        Ok(..=10) => !is_month && (is_word || is_counted),
        _ => false,
    }
}

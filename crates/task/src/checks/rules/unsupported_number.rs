//! A number or version that the article does not contain, in any spelling.

use super::{Flags, Subject};
use crate::checks::numbers::{Claim, Number};
use crate::checks::text::Text;

pub(super) fn find(subject: &Subject, flags: &mut Flags) {
    let Some(evidence) = &subject.evidence else { return };
    for text in subject.statements() {
        for number in text.numbers().iter().filter(|number| needs_support(number, text)) {
            let written = &text.written[number.bytes.clone()];
            if !evidence.has_number(written, number) {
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

/// A summary may count for itself ("three ways", 3 つの方法) and abbreviate (k8s).
fn needs_support(number: &Number, text: &Text) -> bool {
    const COUNTERS: [&str; 6] = ["つ", "点", "種", "個", "通り", "段階"];
    let (written, after) = (&text.written[number.bytes.clone()], &text.written[number.bytes.end..]);
    let is_word = written.starts_with(|c: char| c.is_ascii_alphabetic());
    let is_month = is_word && !written.eq_ignore_ascii_case("two");
    let is_counted = is_word || COUNTERS.iter().any(|unit| after.trim_start().starts_with(unit));
    match number.claim {
        Claim::Hint => false,
        Claim::Weak => is_month || text.is_code(&number.bytes),
        Claim::Firm => !(is_counted && matches!(number.value.parse::<u8>(), Ok(..=10))),
    }
}

//! A Japanese and an English text too far apart in length to say the same.

use super::{Flags, Subject};

/// The longest that one side may be, as a multiple of the other. Summaries run terser in Japanese
/// than translations do, so English has more room.
const MOST_ENGLISH: f64 = 1.6;
const MOST_JAPANESE: f64 = 1.5;
/// Short texts vary more than a ratio allows.
const LEAST_DIFFERENCE: usize = 40;

pub(super) fn find(subject: &Subject, flags: &mut Flags) {
    for (ja, en) in subject.pairs() {
        let (short, long, most) =
            if ja.length < en.length { (ja, en, MOST_ENGLISH) } else { (en, ja, MOST_JAPANESE) };
        if long.length - short.length >= LEAST_DIFFERENCE
            && long.length as f64 > short.length as f64 * most
        {
            let (other, percent) = (&long.path, short.length * 100 / long.length);
            let message = message!(
                "This says only about {percent}% as much as {other}.",
                "{other} の約 {percent}% の分量しかありません。",
            );
            flags.whole(short, message);
        }
    }
}

//! A field that repeats another field or the article's title, and adds next to nothing.

use super::{Flags, Subject};
use crate::checks::script::Script;
use crate::checks::text::{Text, folded};

/// Each text is compared with this many before it, which keeps the work linear.
const NEIGHBOURS: usize = 32;

pub(super) fn find(subject: &Subject, flags: &mut Flags) {
    let texts: Vec<_> = subject.prose().collect();
    let title = subject.evidence.as_ref().map(|evidence| evidence.title());
    for (index, text) in texts.iter().enumerate() {
        let mut earlier = texts[index.saturating_sub(NEIGHBOURS)..index].iter();
        if title.is_some_and(|title| is_copy(text.written, title)) {
            let message =
                message!("This only repeats the title.", "記事のタイトルを写しただけです。");
            flags.whole(text, message);
        } else if let Some(Text { path, .. }) = earlier
            .find(|other| !(other.in_list && text.in_list) && is_copy(text.written, other.written))
        {
            flags.whole(text, message!("This repeats {path}.", "{path} と同じ内容です。"));
        }
    }
}

/// Whether the two have the same letters, or one adds to the other only a word or a third.
fn is_copy(a: &str, b: &str) -> bool {
    let is_filler = |character| Script::of(character) == Script::None;
    let letters = |text| folded(text).filter(move |&character| !is_filler(character));
    let (short, long) = if a.len() < b.len() { (a, b) } else { (b, a) };
    // Full-width letters take three times the bytes.
    if long.len() > short.len() * 3 + 16 {
        return false;
    }
    let (short, long) = (short.trim_matches(is_filler), long.trim_matches(is_filler));
    let added = long.len().saturating_sub(short.len());
    let adds_little = added <= (short.len() / 3).max(short.len().min("について".len()));
    letters(short).eq(letters(long)) || (adds_little && long.contains(short))
}

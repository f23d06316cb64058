//! House style: です・ます or だ・である. A sentence that ends in a noun goes with either.

use std::ops::Range;

use katachi_api::Politeness;

use super::{Flags, Subject};
use crate::checks::text::Text;
use crate::sentence::sentences;

const POLITE: [&str; 9] =
    ["です", "ます", "でした", "ました", "ません", "でしょう", "ましょう", "ください", "下さい"];
/// The last kana of a verb, an adjective or だ in a plain form.
const PLAIN: [char; 12] = ['だ', 'た', 'い', 'う', 'く', 'ぐ', 'す', 'つ', 'ぬ', 'ぶ', 'む', 'る'];
const NOUNS: [&str; 6] = ["違い", "扱い", "ひとつ", "一つ", "1つ", "1 つ"];

pub(super) fn find(subject: &Subject, flags: &mut Flags) {
    let Some(wanted) = subject.checker.style.politeness else { return };
    let endings: Vec<_> =
        subject.prose().filter(|text| text.is_japanese()).flat_map(endings).collect();
    let polite = endings.iter().filter(|ending| ending.is_polite).count();
    let wants_polite = match wanted {
        Politeness::Polite => true,
        Politeness::Plain => false,
        Politeness::Consistent => polite * 2 >= endings.len(),
    };
    for Ending { text, sentence, .. } in endings.into_iter().filter(|e| e.is_polite != wants_polite)
    {
        let (opening, style) =
            (text.quote(&sentence), if wants_polite { "です・ます" } else { "だ・である" });
        let message = message!(
            "“{opening}” is not in {style} style.",
            "「{opening}」が{style}調ではありません。"
        );
        flags.within(text, sentence, message);
    }
}

struct Ending<'a> {
    text: &'a Text<'a>,
    sentence: Range<usize>,
    is_polite: bool,
}

fn endings<'a>(text: &'a Text<'a>) -> impl Iterator<Item = Ending<'a>> {
    sentences(text.written).filter_map(move |sentence| {
        let mut stem = text.written[sentence.clone()]
            .trim_end_matches(['。', '．', '.', '！', '!', '？', '?', '：', ':']);
        if stem.ends_with([')', '）']) {
            stem = stem[..stem.rfind(['(', '（'])?].trim_end();
        }
        let stem = stem.trim_end_matches(['か', 'ね', 'よ']);
        let ends_in = |words: &[&str]| words.iter().any(|word| stem.ends_with(word));
        let is_polite = ends_in(&POLITE);
        (is_polite || (stem.ends_with(PLAIN) && !ends_in(&NOUNS))).then_some(Ending {
            text,
            sentence,
            is_polite,
        })
    })
}

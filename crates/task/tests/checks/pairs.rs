//! Human translations should pass, and the same with a defect should not.

use katachi_api::{Check, Flag};
use serde::Deserialize;

use crate::corpus::{Dice, Half, Scores, read};
use crate::defects::{DEFECTS, Seed};
use crate::{SUMMARY, article, marks, pair, raises};

#[derive(Deserialize)]
struct Pair {
    ja: String,
    en: String,
}

#[test]
fn odd_lines() {
    measure(Half::Odd);
}

#[test]
fn even_lines() {
    measure(Half::Even);
}

fn measure(half: Half) {
    let Some(pairs) = read::<Pair>("pairs.jsonl.gz", half, usize::MAX) else { return };
    let mut scores = Scores::new(half);
    let passes = |marks: Vec<String>| marks.is_empty().then_some(()).ok_or(format!("{marks:?}"));
    let alone = pairs.iter().map(|Pair { ja, en }| passes(marks(&SUMMARY, &pair(ja, en), None)));
    scores.allow(3, "untouched", alone);

    // With one side as the article, the other is a faithful summary in the other language.
    for (name, side) in [("untouched, Japanese article", 0), ("untouched, English article", 1)] {
        let trials = pairs.iter().map(|Pair { ja, en }| {
            let mut marks = marks(&SUMMARY, &pair(ja, en), Some(&article("", [ja, en][side])));
            marks.retain(|mark| mark.starts_with("unsupported"));
            passes(marks)
        });
        scores.allow(3, name, trials);
    }

    let clean: Vec<Vec<Flag>> =
        pairs.iter().map(|p| SUMMARY.check(&pair(&p.ja, &p.en), None)).collect();
    let mut dice = Dice(half as u64);
    for (name, check, seed) in DEFECTS {
        // A flag that was there before is no credit to the check.
        let unflagged = pairs.iter().zip(&clean).filter(|(_, flags)| !raises(flags, check));
        let trials = unflagged.filter_map(|(Pair { ja, en }, _)| {
            let japanese = dice.below(2) == 0;
            let (own, other) = if japanese { (ja, en) } else { (en, ja) };
            let spoiled = seed(Seed { own, other, japanese, dice: &mut dice })?;
            let output = if japanese { pair(&spoiled, en) } else { pair(ja, &spoiled) };
            let caught = raises(&SUMMARY.check(&output, None), check);
            let shown = if check == Check::NumberMismatch { output.to_string() } else { spoiled };
            Some(caught.then_some(()).ok_or(shown))
        });
        scores.allow(5, name, trials);
    }
    scores.finish();
}

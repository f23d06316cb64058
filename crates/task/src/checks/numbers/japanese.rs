//! Kanji numerals, alone or mixed with digits.

use super::{Claim, Reading, digits, rounded};
use crate::checks::script::narrow;

/// Only these show that kanji are a number, and not part of a word such as 三角 or 千葉.
const COUNTERS: &str =
    "つ個件人名回倍年月日週時秒種台本枚冊行列点章節社円歳桁段番項文割カかヶ箇%％";
const IDIOMS: [&str; 7] =
    ["三日月", "三日坊主", "五月雨", "二人三脚", "十人十色", "百人一首", "四六時中"];

/// `first` is the first character of `text`.
pub(super) fn read(before: &str, first: char, text: &str) -> Option<Reading> {
    if digit(first).is_none() && !matches!(first, '十' | '百' | '千') {
        return implied(first, text);
    }
    let Numeral { amount, length, has_magnitude } = numeral(text);
    let after = &text[length..];
    let is_vague = before.ends_with(['数', '何', '幾']) || after.starts_with('数');
    let is_counted =
        after.starts_with(|c| COUNTERS.contains(c)) || (has_magnitude && length > first.len_utf8());
    let is_idiom = IDIOMS.iter().any(|idiom| text.starts_with(idiom));
    let is_firm = is_counted && amount > 1.0 && !is_vague && !is_idiom;
    let claim = if is_firm { Claim::Firm } else { Claim::Hint };
    let written = Reading::new(rounded(amount), claim, length);
    Some(match after.starts_with('割') {
        true => Reading { also: Some(written.value), ..Reading::new(amount * 10.0, claim, length) },
        false => written,
    })
}

/// The amount and the bytes of a number such as 170万 or 1億 2,000万.
pub(super) fn with_magnitudes(text: &str) -> Option<(f64, usize)> {
    let Numeral { amount, length, has_magnitude } = numeral(text);
    has_magnitude.then_some((amount, length))
}

struct Numeral {
    amount: f64,
    length: usize,
    has_magnitude: bool,
}

fn numeral(text: &str) -> Numeral {
    // 1億2千3百4: `total` holds the 億 and 万, `group` the 千, 百 and 十, and `pending` the rest.
    let (mut total, mut group, mut pending) = (0.0, 0.0, None::<f64>);
    let (mut length, mut has_magnitude) = (0, false);
    loop {
        let rest = text[length..].strip_prefix(' ').unwrap_or(&text[length..]);
        let Some(next) = rest.chars().next() else { break };
        let mut taken = next.len_utf8();
        if let Some(factor) = magnitude(next) {
            if factor < 1e4 {
                group += pending.take().unwrap_or(1.0) * factor;
            } else if group > 0.0 || pending.is_some() {
                total += (std::mem::take(&mut group) + pending.take().unwrap_or(0.0)) * factor;
            } else {
                break;
            }
            has_magnitude = true;
        } else if narrow(next).is_ascii_digit() && pending.is_none() {
            let (figure, bytes) = digits::figure(rest);
            let Ok(amount) = figure.parse() else { break };
            (pending, taken) = (Some(amount), bytes);
        } else if let Some(digit) = digit(next)
            && !text[..length].ends_with(|c: char| narrow(c).is_ascii_digit())
            && !text[length..].starts_with(' ')
        {
            pending = Some(pending.unwrap_or(0.0) * 10.0 + digit);
        } else {
            break;
        }
        length = text.len() - rest.len() + taken;
    }
    Numeral { amount: total + group + pending.unwrap_or(0.0), length, has_magnitude }
}

#[rustfmt::skip]
fn digit(character: char) -> Option<f64> {
    Some(match character {
        '〇' | '零' => 0.0, '一' => 1.0, '二' => 2.0, '三' => 3.0, '四' => 4.0, '五' => 5.0,
        '六' => 6.0, '七' => 7.0, '八' => 8.0, '九' => 9.0,
        _ => return None,
    })
}

#[rustfmt::skip]
fn magnitude(character: char) -> Option<f64> {
    Some(match character {
        '十' => 1e1, '百' => 1e2, '千' => 1e3, '万' => 1e4, '億' => 1e8, '兆' => 1e12,
        _ => return None,
    })
}

/// Words that English often writes with a number.
fn implied(first: char, text: &str) -> Option<Reading> {
    let (word, value) = match first {
        'ゼ' => ("ゼロ", 0),
        '初' => ("初", 1),
        'ひ' => ("ひと", 1),
        '両' => ("両", 2),
        '双' => ("双", 2),
        'ふ' => ("ふた", 2),
        'み' => ("みっつ", 3),
        '半' if text.starts_with("半年") => ("半年", 6),
        '半' => ("半", 50),
        _ => return None,
    };
    text.starts_with(word).then(|| Reading::new(value, Claim::Hint, word.len()))
}

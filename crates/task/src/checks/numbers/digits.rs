//! Numbers that begin with a digit: 1,000, １．５, 1.72.1, 170万, 1.7 million, 10k.

use super::{Claim, Reading, english, japanese, rounded};
use crate::checks::script::{Script, narrow};

pub(super) fn read(before: &str, text: &str) -> Reading {
    let (value, length) = figure(text);
    let after = &text[length..];
    if let Ok(amount) = value.parse::<f64>() {
        let scaled = |(amount, length)| Reading::new(rounded(amount), Claim::Firm, length);
        if let Some(found) = japanese::with_magnitudes(text) {
            return scaled(found);
        }
        if let Some((factor, word)) = english::magnitude(after) {
            return scaled((amount * factor, length + word));
        }
        // The other text may keep the unit, as in 4K or 3 PM, so the figure as written counts too.
        if let Some(converted) = converted(before, amount, after) {
            return Reading { also: Some(value), ..scaled((converted, length)) };
        }
    }
    Reading { claim: claim(before, &value, after), value, length, also: None }
}

/// The digits with their points, in one spelling, and the bytes that they take.
pub(super) fn figure(text: &str) -> (String, usize) {
    let digits_at =
        |at: usize| text[at..].chars().take_while(|&c| narrow(c).is_ascii_digit()).take(4).count();
    let (mut value, mut length) = (String::new(), 0);
    for (at, written) in text.char_indices() {
        let next = at + written.len_utf8();
        match narrow(written) {
            digit @ '0'..='9' => value.push(digit),
            '.' if digits_at(next) > 0 => value.push('.'),
            ',' if digits_at(next) == 3 && value.len() < 20 && !value.contains('.') => {}
            _ => break,
        }
        length = next;
    }
    let mut value = value.as_str();
    while let Some(shorter) = value.strip_suffix(".0").or(value.strip_suffix(".00")) {
        value = shorter;
    }
    while let [b'0', b'0'..=b'9', ..] = value.as_bytes() {
        value = &value[1..];
    }
    (value.into(), length)
}

fn converted(before: &str, amount: f64, after: &str) -> Option<f64> {
    let mut next = after.chars();
    let (unit, ends) = (next.next()?, !next.next().is_some_and(|c| c.is_ascii_alphanumeric()));
    let follows = |word| before.trim_end_matches(' ').ends_with(word);
    let spaced = after.trim_start_matches(":00").trim_start_matches(' ');
    let is_afternoon = ["PM", "pm", "p.m."].iter().any(|word| spaced.starts_with(word));
    match unit {
        'k' | 'K' if ends => Some(amount * 1e3),
        'M' if ends => Some(amount * 1e6),
        'B' if ends && before.ends_with('$') => Some(amount * 1e9),
        _ if spaced.starts_with('割') => Some(amount * 10.0),
        _ if amount < 12.0 && (follows("午後") || is_afternoon) => Some(amount + 12.0),
        _ if follows("令和") => Some(amount + 2018.0),
        _ if follows("平成") => Some(amount + 1988.0),
        _ => None,
    }
}

fn claim(before: &str, value: &str, after: &str) -> Claim {
    let is_letter = |c: char| c.is_ascii_alphabetic();
    let is_third_party =
        value == "3" && (after.starts_with("rd part") || after.starts_with("rd-part"));
    let is_minutes = value == "0" && before.ends_with(':');
    // Japanese counts one where English has "a", "each" or "per".
    let is_counter = |c| Script::of(c).is_japanese() && !"月章をがはにとでの".contains(c);
    let is_article = value == "1"
        && after.trim_start_matches(' ').starts_with(is_counter)
        && !before.trim_end_matches(' ').ends_with(is_letter);

    if is_third_party || is_minutes {
        Claim::Hint
    } else if is_article || is_abbreviation(before, value, after) {
        Claim::Weak
    } else {
        Claim::Firm
    }
}

/// Whether the digits are in a short form that the other language may spell out.
fn is_abbreviation(before: &str, value: &str, after: &str) -> bool {
    const SHORT_FORMS: [&str; 9] =
        ["a11y", "b2b", "b2c", "e2e", "i18n", "k8s", "l10n", "o11y", "p2p"];
    let (Some(first), Some(last)) = (before.bytes().next_back(), after.bytes().next()) else {
        return false;
    };
    let word = || {
        [first].into_iter().chain(value.bytes()).chain([last]).map(|byte| byte.to_ascii_lowercase())
    };
    SHORT_FORMS.iter().any(|form| form.bytes().eq(word()))
}

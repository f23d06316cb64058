//! How far apart two values of a field are, from 0 to 1, by a measure that suits their type.

use std::cmp::Ordering;

use serde_json::Value;

use crate::checks::normalised;

/// A value in the form in which it is compared.
pub(super) enum Profile {
    /// Sorted character n-grams.
    Text(Vec<u64>),
    /// Sorted members, folded for case and width.
    Set(Vec<String>),
    Number(f64),
    Absent,
}

/// How a value matches its reference.
pub(super) struct Score {
    pub(super) score: f64,
    pub(super) precision_and_recall: Option<(f64, f64)>,
}

impl Profile {
    pub(super) fn of(value: Option<&Value>) -> Self {
        match value {
            None | Some(Value::Null) => Self::Absent,
            Some(Value::Number(number)) => Self::Number(number.as_f64().unwrap_or_default()),
            Some(Value::Bool(flag)) => Self::Set(vec![flag.to_string()]),
            Some(Value::Array(members)) if members.iter().all(is_label) => {
                let mut members: Vec<_> =
                    members.iter().map(|member| normalised(&words(member))).collect();
                members.sort_unstable();
                members.dedup();
                Self::Set(members)
            }
            Some(prose) => Self::Text(n_grams(&normalised(&words(prose)))),
        }
    }

    /// `range` is the spread of the field's numbers, which a difference is a share of.
    pub(super) fn distance(&self, other: &Self, range: f64) -> f64 {
        let apart = |shared: usize, whole: usize| {
            if whole == 0 { 0.0 } else { 1.0 - shared as f64 / whole as f64 }
        };
        match (self, other) {
            // Dice's coefficient for text, and Jaccard's for sets.
            (Self::Text(a), Self::Text(b)) => apart(2 * shared(a, b), a.len() + b.len()),
            (Self::Set(a), Self::Set(b)) => apart(shared(a, b), a.len() + b.len() - shared(a, b)),
            // One member over the length of a label is all that may set these two apart.
            (Self::Set(members), text @ Self::Text(_))
            | (text @ Self::Text(_), Self::Set(members)) => {
                Self::Text(n_grams(&members.join(" "))).distance(text, range)
            }
            (Self::Number(a), Self::Number(b)) if a != b => ((a - b).abs() / range).min(1.0),
            (Self::Number(_), Self::Number(_)) | (Self::Absent, Self::Absent) => 0.0,
            _ => 1.0,
        }
    }

    pub(super) fn score(&self, reference: &Self, range: f64) -> Score {
        let (Self::Set(given), Self::Set(wanted)) = (self, reference) else {
            return Score {
                score: 1.0 - self.distance(reference, range),
                precision_and_recall: None,
            };
        };
        let right = shared(given, wanted) as f64;
        let share = |whole: usize| if given == wanted { 1.0 } else { right / whole.max(1) as f64 };
        let f1 = if given == wanted { 1.0 } else { 2.0 * share(given.len() + wanted.len()) };
        Score { score: f1, precision_and_recall: Some((share(given.len()), share(wanted.len()))) }
    }
}

/// A tag or the like. Sentences in a list never repeat exactly, so they are compared as text.
fn is_label(value: &Value) -> bool {
    const LONGEST_LABEL: usize = 40;
    match value {
        Value::String(text) => text.chars().count() <= LONGEST_LABEL,
        other => !other.is_array() && !other.is_object(),
    }
}

/// All that a value says, without its keys and punctuation.
pub(super) fn words(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(members) => members.iter().map(words).collect::<Vec<_>>().join(" "),
        Value::Object(members) => members.values().map(words).collect::<Vec<_>>().join(" "),
        other => other.to_string(),
    }
}

/// Two characters from a Japanese one and three from a Latin one, which carry about as much.
fn n_grams(text: &str) -> Vec<u64> {
    let characters: Vec<char> = text.chars().collect();
    let gram = |(start, first): (usize, &char)| {
        let length = if first.is_ascii() { 3 } else { 2 };
        characters[start..].iter().take(length).fold(0, |gram, &next| gram << 21 | u64::from(next))
    };
    let mut grams: Vec<_> = characters.iter().enumerate().map(gram).collect();
    grams.sort_unstable();
    grams
}

/// How many members two sorted lists have in common, counting repeats.
fn shared<T: Ord>(a: &[T], b: &[T]) -> usize {
    let (mut left, mut right, mut count) = (0, 0, 0);
    while left < a.len() && right < b.len() {
        let order = a[left].cmp(&b[right]);
        left += usize::from(order != Ordering::Greater);
        right += usize::from(order != Ordering::Less);
        count += usize::from(order == Ordering::Equal);
    }
    count
}

//! An output of any schema, laid out for reading.

use katachi_api::{Check, Flag, Gravity};
use leptos::prelude::*;
use serde_json::{Map, Value};

use crate::text::language;
use crate::ui::{self, Notice, Tone};

/// The flags come first, and mark their fields.
pub fn output(value: &Value, flags: &[Flag]) -> AnyView {
    let mut parts: Vec<_> = flags.iter().map(flag).collect();
    parts.push(any(value, &At { path: String::new(), flags }));
    ui::group("output stack", parts)
}

pub fn flag(flag: &Flag) -> AnyView {
    let check = flag.check.parse().map(|check: Check| check.about().title.get(language()));
    let title = match (check.unwrap_or(&flag.check), flag.field.as_str()) {
        (check, "") => check.to_owned(),
        (check, field) => format!("{check} · {field}"),
    };
    let tone = if flag.gravity == Gravity::High { Tone::Bad } else { Tone::Warning };
    let message = ui::span("verbatim", flag.message_in(language()));
    view! { <Notice tone title>{message}</Notice> }.into_any()
}

/// A place in the output, written as flags name it: `scores.0.reason`.
struct At<'a> {
    path: String,
    flags: &'a [Flag],
}

impl At<'_> {
    fn child(&self, step: &str) -> Self {
        let dot = if self.path.is_empty() { "" } else { "." };
        Self { path: format!("{}{dot}{step}", self.path), flags: self.flags }
    }

    /// Text, with the spans that its flags doubt marked. A flag without a span doubts it all.
    fn marked(&self, class: &'static str, text: &str) -> AnyView {
        let spans = self.flags.iter().filter(|flag| flag.field == self.path).map(|flag| flag.span);
        let spans: Vec<_> =
            spans.map(|span| span.map_or(0..u32::MAX, |s| s.start..s.end)).collect();
        let mut pieces: Vec<(bool, String)> = Vec::new();
        for (character, index) in text.chars().zip(0..) {
            let doubted = spans.iter().any(|span| span.contains(&index));
            match pieces.last_mut() {
                Some((same, piece)) if *same == doubted => piece.push(character),
                _ => pieces.push((doubted, character.into())),
            }
        }
        let pieces = pieces.into_iter().map(|(doubted, piece)| match doubted {
            true => view! { <mark>{piece}</mark> }.into_any(),
            false => piece.into_any(),
        });
        view! { <span class=class>{pieces.collect_view()}</span> }.into_any()
    }
}

fn any(value: &Value, at: &At) -> AnyView {
    match value {
        Value::Object(fields) if !fields.is_empty() => object(fields, at),
        Value::Array(items) if !items.is_empty() => list(items, at),
        Value::String(string) => at.marked("verbatim", string),
        Value::Number(number) => at.marked("figure", &number.to_string()),
        Value::Bool(true) => at.marked("", t!(common.yes)),
        Value::Bool(false) => at.marked("", t!(common.no)),
        _ => at.marked("muted", "—"),
    }
}

fn object(fields: &Map<String, Value>, at: &At) -> AnyView {
    let (names, values): (Vec<_>, Vec<_>) =
        fields.iter().map(|(name, value)| (&**name, value)).unzip();
    ui::paired(&names, &|index| any(values[index], &at.child(names[index])))
}

fn list(items: &[Value], at: &At) -> AnyView {
    const LONGEST_CHIP: usize = 40;
    let is_short = |item: &Value| item.as_str().is_some_and(|s| s.chars().count() <= LONGEST_CHIP);
    let class = if items.iter().all(is_short) { "chips" } else { "entries" };
    let items = items.iter().enumerate();
    let items =
        items.map(|(index, item)| view! { <li>{any(item, &at.child(&index.to_string()))}</li> });
    view! { <ul class=class>{items.collect_view()}</ul> }.into_any()
}

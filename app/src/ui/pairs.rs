//! Fields named `x_ja` and `x_en` share a row, whether they are read, compared or edited.

use std::collections::HashMap;

use leptos::prelude::*;

/// A list of named values. `content` is given a name's position.
pub fn paired(names: &[&str], content: &dyn Fn(usize) -> AnyView) -> AnyView {
    let positions: HashMap<_, _> = names.iter().copied().zip(0..).collect();
    let cell = |at: usize| {
        let language = halves(names[at]).map(|(_, language, _)| language);
        view! { <dd lang=language>{content(at)}</dd> }.into_any()
    };
    let rows = names.iter().enumerate().filter_map(|(at, &name)| {
        let other = other_half(name).and_then(|other| positions.get(&*other).copied());
        let (name, class, cells) = match halves(name).zip(other) {
            Some(((stem, "ja", _), english)) => (stem, "pair", vec![cell(at), cell(english)]),
            Some(_) => return None,
            None => (name, "single", vec![cell(at)]),
        };
        Some(view! { <div class=class><dt>{name.replace('_', " ")}</dt> {cells}</div> })
    });
    view! { <dl>{rows.collect_view()}</dl> }.into_any()
}

pub fn other_half(name: &str) -> Option<String> {
    halves(name).map(|(stem, _, other)| format!("{stem}_{other}"))
}

/// The name without its language, that language, and the other one.
fn halves(name: &str) -> Option<(&str, &'static str, &'static str)> {
    match name.rsplit_once('_')? {
        (stem, "ja") => Some((stem, "ja", "en")),
        (stem, "en") => Some((stem, "en", "ja")),
        _ => None,
    }
}

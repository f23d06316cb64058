//! What the review page asks of the browser itself. Call these only from effects and events.

use std::iter::successors;

use leptos::prelude::{document, location, window};
use wasm_bindgen::prelude::*;
use web_sys::{Element, HtmlElement, Node};

use crate::query::Query;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = localStorage, js_name = getItem, catch)]
    pub fn stored(key: &str) -> Result<Option<String>, JsValue>;
    #[wasm_bindgen(js_namespace = localStorage, js_name = setItem, catch)]
    pub fn store(key: &str, text: &str) -> Result<(), JsValue>;
    #[wasm_bindgen(js_namespace = localStorage, js_name = removeItem, catch)]
    pub fn forget(key: &str) -> Result<(), JsValue>;

    #[wasm_bindgen(js_name = getSelection)]
    fn selection() -> js_sys::Object;

    type Range;
    #[wasm_bindgen(constructor)]
    fn new() -> Range;
    #[wasm_bindgen(method, js_name = setStart)]
    fn set_start(this: &Range, node: &Node, offset: u32);
    #[wasm_bindgen(method, js_name = setEnd)]
    fn set_end(this: &Range, node: &Node, offset: u32);

    /// A range or an element.
    type Placed;
    #[wasm_bindgen(method, js_name = getBoundingClientRect)]
    fn bounds(this: &Placed) -> Bounds;

    type Bounds;
    #[wasm_bindgen(method, getter)]
    fn top(this: &Bounds) -> f64;

    type Highlight;
    #[wasm_bindgen(constructor, catch)]
    fn new() -> Result<Highlight, JsValue>;
    #[wasm_bindgen(method)]
    fn add(this: &Highlight, range: &Range);
    #[wasm_bindgen(js_namespace = ["CSS", "highlights"], js_name = set)]
    fn show_highlight(name: &str, highlight: &Highlight);
}

pub fn selected_text() -> String {
    selection().to_string().into()
}

pub fn element(selector: &str) -> Option<HtmlElement> {
    document().query_selector(selector).ok().flatten()?.dyn_into().ok()
}

pub fn focus(selector: &str) {
    _ = element(selector).map(|element| element.focus());
}

/// Sets or removes one value in the address without navigating, so that a reload comes back here.
pub fn note_in_address(name: &str, value: &str) {
    let now = Query::decode(&location().search().unwrap_or_default());
    if now.text(name) != value {
        let path = location().pathname().unwrap_or_default()
            + now.with(name, value).href().trim_end_matches('?');
        _ = window()
            .history()
            .and_then(|history| history.replace_state_with_url(&JsValue::NULL, "", Some(&path)));
    }
}

/// Highlights `wanted` in a scrolling pane, brings the first place into view, and counts them.
/// It leaves the pane's markup alone.
pub fn find(pane: &Element, wanted: &str) -> usize {
    const MOST_PLACES: usize = 500;
    let wanted: Vec<char> = wanted.chars().filter_map(fold).collect();
    let mut ranges = Vec::new();
    let nodes = if wanted.is_empty() { Vec::new() } else { text_nodes(pane) };
    for node in &nodes {
        // Each character that counts, with where it starts and ends in UTF-16.
        let mut end = 0;
        let text = node.text_content().unwrap_or_default();
        let letters = text.chars().filter_map(|letter| {
            let start = end;
            end += letter.len_utf16() as u32;
            Some((fold(letter)?, start, end))
        });
        let letters: Vec<_> = letters.collect();
        let digit_at = |index: usize| letters.get(index).is_some_and(|it| it.0.is_ascii_digit());
        for (first, place) in letters.windows(wanted.len()).enumerate() {
            let last = first + wanted.len() - 1;
            let in_longer_number = digit_at(first) && digit_at(first.wrapping_sub(1))
                || digit_at(last) && digit_at(last + 1);
            if place.iter().map(|it| &it.0).eq(&wanted)
                && !in_longer_number
                && ranges.len() < MOST_PLACES
            {
                let range = Range::new();
                range.set_start(node, letters[first].1);
                range.set_end(node, letters[last].2);
                ranges.push(range);
            }
        }
    }
    if let Ok(highlight) = Highlight::new() {
        ranges.iter().for_each(|range| highlight.add(range));
        show_highlight("found", &highlight);
    }
    if let Some(first) = ranges.first() {
        let top = |placed: &JsValue| placed.unchecked_ref::<Placed>().bounds().top();
        let below_top = top(first) - top(pane);
        pane.scroll_by_with_x_and_y(0.0, below_top - f64::from(pane.client_height()) / 3.0);
    }
    ranges.len()
}

/// Ignores case, width, spaces and the commas in numbers.
pub fn fold(letter: char) -> Option<char> {
    let narrow = crate::query::half_width(letter);
    narrow.to_lowercase().next().filter(|letter| !letter.is_whitespace() && *letter != ',')
}

fn text_nodes(node: &Node) -> Vec<Node> {
    if node.node_type() == Node::TEXT_NODE {
        return vec![node.clone()];
    }
    successors(node.first_child(), Node::next_sibling)
        .flat_map(|child| text_nodes(&child))
        .collect()
}

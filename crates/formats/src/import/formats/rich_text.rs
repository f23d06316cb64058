//! Contentful's Rich Text as Markdown.

use serde_json::Value;

use super::contentful::{Space, text};
use crate::html::fenced;

pub(super) fn to_markdown(document: &Value, space: &Space) -> String {
    blocks(document, space, "\n\n")
}

fn children(node: &Value) -> impl Iterator<Item = &Value> {
    node["content"].as_array().into_iter().flatten()
}

fn blocks(parent: &Value, space: &Space, between: &str) -> String {
    let blocks = children(parent).map(|node| block(node, space));
    blocks.filter(|block| !block.trim().is_empty()).collect::<Vec<_>>().join(between)
}

fn block(node: &Value, space: &Space) -> String {
    match text(&node["nodeType"]) {
        "hr" => "---".into(),
        "blockquote" => format!("> {}", blocks(node, space, "\n\n").replace('\n', "\n> ")),
        "unordered-list" => list(node, space, |_| "- ".into()),
        "ordered-list" => list(node, space, |index| format!("{}. ", index + 1)),
        "table" => table(node, space),
        "embedded-asset-block" => format!("!{}", link_to_asset(node, None, space)),
        "paragraph" => code_block(node).unwrap_or_else(|| inlines(node, space)),
        kind => match kind.strip_prefix("heading-").and_then(|level| level.parse().ok()) {
            Some(level @ 1..=6) => format!("{} {}", "#".repeat(level), inlines(node, space)),
            _ => inline(node, space),
        },
    }
}

/// Rich Text has no code blocks, so authors mark a whole paragraph as code.
fn code_block(paragraph: &Value) -> Option<String> {
    let is_code = |node: &Value| has_mark(node, "code") || node["value"] == "";
    let code: String = children(paragraph).map(|node| text(&node["value"])).collect();
    (!code.trim().is_empty() && children(paragraph).all(is_code)).then(|| fenced("", &code))
}

fn list(node: &Value, space: &Space, marker: fn(usize) -> String) -> String {
    let items = children(node).enumerate().map(|(index, item)| {
        let marker = marker(index);
        let next_line = format!("\n{}", " ".repeat(marker.len()));
        marker + &blocks(item, space, "\n").replace('\n', &next_line)
    });
    items.collect::<Vec<_>>().join("\n")
}

fn table(node: &Value, space: &Space) -> String {
    let cell = |cell| blocks(cell, space, " ").replace('\n', " ").replace('|', "\\|");
    let row = |row| format!("| {} |", children(row).map(cell).collect::<Vec<_>>().join(" | "));
    let mut rows: Vec<_> = children(node).map(row).collect();
    if let Some(header) = children(node).next() {
        rows.insert(1, format!("|{}", " - |".repeat(children(header).count())));
    }
    rows.join("\n")
}

fn inlines(parent: &Value, space: &Space) -> String {
    children(parent).map(|node| inline(node, space)).collect()
}

fn inline(node: &Value, space: &Space) -> String {
    let label = inlines(node, space);
    match text(&node["nodeType"]) {
        "text" => marked(node),
        "hyperlink" => format!("[{label}]({})", text(&node["data"]["uri"])),
        "asset-hyperlink" => link_to_asset(node, Some(&label), space),
        _ if label.is_empty() => space.name(&node["data"]["target"]).unwrap_or_default().into(),
        _ => label,
    }
}

fn link_to_asset(node: &Value, label: Option<&str>, space: &Space) -> String {
    let target = &node["data"]["target"];
    let label = label.or(space.name(target)).unwrap_or_default();
    format!("[{label}]({})", space.url(target).unwrap_or_default())
}

/// Markdown's marks must touch the words, so the spaces around them stay outside.
fn marked(node: &Value) -> String {
    let whole = text(&node["value"]);
    let words = whole.trim();
    if words.is_empty() {
        return whole.into();
    }
    let mut marked = match has_mark(node, "code") {
        true if words.contains('`') => format!("`` {words} ``"),
        true => format!("`{words}`"),
        false => words.replace('<', "\\<"),
    };
    for (mark, sign) in [("italic", "*"), ("bold", "**"), ("strikethrough", "~~")] {
        if has_mark(node, mark) {
            marked = format!("{sign}{marked}{sign}");
        }
    }
    whole.replacen(words, &marked, 1)
}

fn has_mark(node: &Value, mark: &str) -> bool {
    node["marks"].as_array().is_some_and(|marks| marks.iter().any(|each| each["type"] == mark))
}

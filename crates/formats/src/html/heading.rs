//! The links that site generators put in headings, so that readers can copy their addresses.

use std::iter::successors;

use htmd::node::Node;
use percent_encoding::percent_decode_str;

const SIGNS: &str = "#¶§🔗⚓\u{fe0e}\u{fe0f}\u{200b}";
/// In lower case and without spaces.
const LABELS: [&str; 9] = [
    "link",
    "linktohere",
    "linktothissection",
    "linktothisheading",
    "permalink",
    "anchor",
    "copylink",
    "リンク",
    "この見出しへのリンク",
];
const LONGEST_LABEL_BYTES: usize = 64;

/// A link such as `¶` or "Link to here" beside a heading's own words.
pub(super) fn is_link_marker(node: &Node) -> bool {
    heading_of(node).is_some_and(|heading| {
        let mut within = successors(Some(node.clone()), Node::parent)
            .take_while(|outer| outer.tag_name() != heading.tag_name());
        let label = label(node);
        (label.is_empty() || LABELS.contains(&label.as_str())) && within.any(has_words_beside)
    })
}

/// A link from a heading to itself, whose words are the heading's.
pub(super) fn is_self_link(node: &Node) -> bool {
    let is_self = || {
        let (heading, href) = (heading_of(node)?, node.attr("href")?);
        let fragment = percent_decode_str(href.strip_prefix('#')?).decode_utf8_lossy();
        let targets = [Some(node.clone()), heading.parent(), Some(heading)];
        Some(targets.iter().flatten().any(|it| it.attr("id").is_some_and(|id| *id == *fragment)))
    };
    is_self() == Some(true)
}

/// The heading around a link to a place in a page.
fn heading_of<'a>(node: &Node<'a>) -> Option<Node<'a>> {
    if node.tag_name() != Some("a") || !node.attr("href")?.contains('#') {
        return None;
    }
    successors(node.parent(), Node::parent)
        .take(3)
        .find(|outer| matches!(outer.tag_name(), Some("h1" | "h2" | "h3" | "h4" | "h5" | "h6")))
}

/// The start of a node's text, spelled as [`LABELS`] are.
fn label(node: &Node) -> String {
    fn collect(node: &Node, label: &mut String) {
        let text = node.text();
        let letters = text.as_deref().unwrap_or_default().chars();
        let letters = letters.filter(|&c| !c.is_whitespace() && !SIGNS.contains(c));
        label.extend(letters.take(LONGEST_LABEL_BYTES).flat_map(char::to_lowercase));
        for child in node.children().iter() {
            if label.len() < LONGEST_LABEL_BYTES {
                collect(&child, label);
            }
        }
    }
    let mut label = String::new();
    collect(node, &mut label);
    label
}

fn has_words_beside(node: Node) -> bool {
    let before = successors(node.prev_sibling(), Node::prev_sibling).take(3);
    let after = successors(node.next_sibling(), Node::next_sibling).take(3);
    before.chain(after).any(|sibling| !label(&sibling).is_empty())
}

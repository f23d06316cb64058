//! Bodies as a CMS stores them: HTML in which a blank line may stand for a paragraph.

use std::iter;

use katachi_api::Message;

const BLOCKS: [&str; 13] = [
    "p",
    "div",
    "h1",
    "h2",
    "h3",
    "h4",
    "ul",
    "ol",
    "pre",
    "table",
    "blockquote",
    "section",
    "article",
];
const INLINES: [&str; 5] = ["a", "strong", "em", "code", "span"];

/// Markdown may hold HTML too, and is to be left as written, so any sign of it wins.
pub(crate) fn looks_like_html(text: &str) -> bool {
    if !text.contains('<') {
        return false;
    }
    let text = text.trim().to_ascii_lowercase();
    let opens =
        |at: &str, tag: &str| at.strip_prefix(tag).is_some_and(|rest| rest.starts_with(['>', ' ']));
    let has = |tag: &&str| {
        text.contains(&format!("</{tag}>")) && text.split('<').skip(1).any(|at| opens(at, tag))
    };
    let prose = || around_pre(&text).map(|(prose, _)| prose);
    let starts_line = |signs: &[&str]| {
        prose().flat_map(str::lines).any(|line| signs.iter().any(|sign| line.starts_with(sign)))
    };
    if starts_line(&["```", "~~~", "# ", "## ", "### "]) {
        return false;
    }
    let is_wrapped = text.starts_with('<') && text.ends_with('>') && text.contains("</p>");
    let has_markdown = || {
        starts_line(&["- ", "* ", "> ", "1. ", "    ", "===", "---"])
            || prose().any(|prose| ["`", "](", "][", "**"].iter().any(|sign| prose.contains(sign)))
    };
    let has_tags = || BLOCKS.iter().chain(&INLINES).any(has) || text.contains("<br");
    (is_wrapped && !prose().any(|prose| prose.contains("]("))) || (has_tags() && !has_markdown())
}

pub(crate) fn post_to_markdown(post: &str) -> Result<String, Message> {
    let post = expand_shortcodes(post);
    let mut html = String::with_capacity(post.len());
    // Where the paragraphs have tags, a line end is only the author's wrapping.
    let keeps_lines = !post.contains("</p>");
    for (prose, pre) in around_pre(&post) {
        let mut lines = prose.split('\n').peekable();
        while let Some(line) = lines.next() {
            html.push_str(line);
            let Some(next) = lines.peek() else { break };
            let in_tag = line.rfind('<') > line.rfind('>');
            html.push_str(match next.trim().is_empty() {
                true if !in_tag => "<p>",
                false if keeps_lines && !in_tag && is_broken_line(line, next) => "<br>",
                _ => "\n",
            });
        }
        html.push_str(pre);
    }
    super::to_markdown(&html)
}

fn is_broken_line(line: &str, next: &str) -> bool {
    !line.trim().is_empty()
        && !line.trim_end().ends_with('>')
        && !next.trim_start().starts_with('<')
}

/// Pairs of some prose and the `pre` element after it.
fn around_pre(mut rest: &str) -> impl Iterator<Item = (&str, &str)> {
    iter::from_fn(move || {
        let (prose, from_pre) = rest.split_at(rest.find("<pre").unwrap_or(rest.len()));
        let end = from_pre.find("</pre>").map_or(from_pre.len(), |at| at + "</pre>".len());
        let pre;
        (pre, rest) = from_pre.split_at(end);
        (prose.len() + pre.len() > 0).then_some((prose, pre))
    })
}

/// WordPress's `[code]` holds code as it is, and `[caption]` only wraps an image and its text.
fn expand_shortcodes(post: &str) -> String {
    let code = |attributes: &str, code: &str| {
        let language =
            attributes.split_once("lang").and_then(|(_, rest)| rest.split(['"', '\'']).nth(1));
        // The visual editor has escaped the code already; the text editor has not.
        // Its brackets are hidden from the shortcodes that are replaced next.
        let code = code.replace('<', "&lt;").replace('[', "&#91;");
        format!("<pre data-lang=\"{}\">{code}</pre>", language.unwrap_or_default())
    };
    let post = replace_shortcode(post, "sourcecode", code);
    let post = replace_shortcode(&post, "code", code);
    replace_shortcode(&post, "caption", |_, inner| format!("<p>{inner}</p>"))
}

fn replace_shortcode(post: &str, name: &str, with: impl Fn(&str, &str) -> String) -> String {
    let (opening, closing) = (format!("[{name}"), format!("[/{name}]"));
    let replace = |piece: &str| {
        let piece = piece.strip_suffix(&closing)?;
        // The first one opens it, since code may well say `errors[code]`.
        let (before, rest) = piece
            .match_indices(&opening)
            .map(|(at, found)| (&piece[..at], &piece[at + found.len()..]))
            .find(|(_, rest)| rest.starts_with([']', ' ']))?;
        let (attributes, inner) = rest.split_once(']')?;
        Some(format!("{before}{}", with(attributes, inner)))
    };
    post.split_inclusive(&closing)
        .map(|piece| replace(piece).unwrap_or_else(|| piece.into()))
        .collect()
}

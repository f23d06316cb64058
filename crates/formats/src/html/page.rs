//! Finding the article in a whole web page.

use htmd::node::Node;
use katachi_api::Message;

use super::{convert, has_name, line_of, parse, text_of};

/// Classes that themes give to the article's own text.
const BODY_NAMES: &str = "articleBody entry-content post-content post-body article-body \
                          article-content markdown-body e-content";
/// A page with more candidates than this is a list, whose first few say enough.
const MAX_CANDIDATES: usize = 50;

pub(crate) struct Page {
    pub title: Option<String>,
    pub body: String,
    pub url: Option<String>,
    pub lang: Option<String>,
    pub date: Option<String>,
    pub tags: Vec<String>,
}

impl Page {
    pub fn parse(html: &str) -> Result<Self, Message> {
        let tree = parse(html)?;
        let root = tree.root();
        let content = content(&root);
        let title = title(&root, &content);
        let body = convert(&content)?;
        let (first_line, rest) = body.split_once('\n').unwrap_or((&body, ""));
        let heading = first_line.trim_start_matches('#').replace(['\\', '`'], "");
        let opens_with_title =
            first_line.starts_with('#') && title.as_deref() == Some(heading.trim());

        let attribute = |node: Option<Node>, name| Some(node?.attr(name)?.to_string());
        let canonical = root.find(|node| node.attr("rel").is_some_and(|rel| rel == "canonical"));
        let urls = attribute(canonical, "href").into_iter().chain(meta(&root, "og:url"));
        Ok(Self {
            title,
            body: if opens_with_title { rest.trim_start().into() } else { body },
            url: urls.into_iter().find(|url| url.starts_with("http")),
            lang: attribute(root.find(is("html")), "lang"),
            date: (meta(&root, "article:published_time").into_iter().next())
                .or_else(|| attribute(root.find(is("article"))?.find(is("time")), "datetime")),
            tags: meta(&root, "article:tag"),
        })
    }
}

/// The narrowest kind of element that the page marks as its content.
fn content<'a>(root: &Node<'a>) -> Node<'a> {
    let kinds: [&dyn Fn(&Node) -> bool; 4] = [
        &|node| has_name(node, BODY_NAMES),
        &is("article"),
        &|node| is("main")(node) || has_name(node, "main"),
        &|node| has_name(node, "post entry content"),
    ];
    let length = |node: &Node| text_of(node).split_whitespace().map(str::len).sum::<usize>();
    let whole = length(root);
    // One card among many, or one column of a layout, is not the article.
    let largest = |kind| {
        let sized = all(root, kind).into_iter().map(|node| (length(&node), node));
        sized.max_by_key(|(length, _)| *length).filter(|(length, _)| length * 3 > whole)
    };
    kinds.into_iter().find_map(largest).map_or_else(|| root.clone(), |(_, node)| node)
}

/// The `title` element usually adds the site's name, so the heading that it repeats is better.
fn title(root: &Node, content: &Node) -> Option<String> {
    let declared =
        root.find(is("title")).map(|node| line_of(&node)).filter(|text| !text.is_empty());
    let site = meta(root, "og:site_name");
    let headings = |within: &Node, tag| -> Vec<String> {
        let texts = all(within, &is(tag)).into_iter().map(|node| line_of(&node));
        texts.filter(|text| !text.is_empty() && !site.contains(text)).collect()
    };
    let is_repeated = |text: &String| {
        let Some((before, after)) =
            declared.as_ref().and_then(|whole| whole.split_once(text.as_str()))
        else {
            return false;
        };
        let is_edge = |c: Option<char>| c.is_none_or(|c| "|-–—:·•»｜／/".contains(c));
        is_edge(before.trim_end().chars().last()) && is_edge(after.trim_start().chars().next())
    };
    let repeated = |within: &Node| {
        let all = [headings(within, "h1"), headings(within, "h2")].concat();
        all.into_iter().filter(is_repeated).max_by_key(String::len)
    };
    (repeated(content).or_else(|| repeated(root)))
        .or_else(|| headings(content, "h1").into_iter().next())
        .or_else(|| meta(root, "og:title").into_iter().next())
        .or(declared.clone())
}

fn meta(root: &Node, property: &str) -> Vec<String> {
    let is_wanted = |node: &Node| {
        ["property", "name"].iter().any(|key| node.attr(key).is_some_and(|v| v == property))
    };
    all(root, &is_wanted)
        .iter()
        .filter_map(|node| Some(node.attr("content")?.to_string()))
        .collect()
}

fn is(tag: &str) -> impl Fn(&Node) -> bool {
    move |node| node.tag_name() == Some(tag)
}

/// The outermost matches, in the order of the page.
fn all<'a>(root: &Node<'a>, fits: &dyn Fn(&Node) -> bool) -> Vec<Node<'a>> {
    let mut found = Vec::new();
    for child in std::iter::successors(root.first_child(), Node::next_sibling) {
        if found.len() >= MAX_CANDIDATES {
            break;
        }
        found.extend(if fits(&child) { vec![child] } else { all(&child, fits) });
    }
    found
}

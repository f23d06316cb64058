//! HTML as Markdown, since markup is paid for by the token.

mod heading;
mod nesting;
mod page;
mod post;

use std::sync::LazyLock;

use htmd::element_handler::{HandlerResult, Handlers};
use htmd::node::{Node, Tree};
use htmd::options::{BulletListMarker, HrStyle, Options};
use htmd::{Element, HtmlToMarkdown};
use katachi_api::Message;

pub(crate) use self::page::Page;
pub(crate) use self::post::{looks_like_html, post_to_markdown};
use crate::reason::from_library;

const NEVER_TEXT: [&str; 12] = [
    "head", "title", "script", "style", "noscript", "template", "svg", "nav", "button", "select",
    "iframe", "dialog",
];

/// Classes and ids of what sites put in and around an article, but its author did not write.
const FURNITURE: &str = "social-buttons share-buttons sharedaddy sns-share toc table-of-contents \
    toc_container post-navigation pagination breadcrumb breadcrumbs sidebar related-posts \
    comments-area site-header site-footer headerlink hash-link header-anchor sr-only \
    screen-reader-text gutter lineno linenos lnt ln line-numbers-rows";

static CONVERTER: LazyLock<HtmlToMarkdown> = LazyLock::new(|| {
    let options = Options {
        bullet_list_marker: BulletListMarker::Dash,
        hr_style: HrStyle::Dashes,
        ul_bullet_spacing: 1,
        ol_number_spacing: 1,
        pad_table_cells: false,
        ..Options::default()
    };
    let may_be_furniture =
        ["a", "aside", "div", "footer", "header", "ol", "section", "span", "td", "ul"];
    HtmlToMarkdown::builder()
        .options(options)
        .skip_tags(NEVER_TEXT.into())
        .add_handler(may_be_furniture.into(), unless_furniture)
        .add_handler(vec!["img"], image)
        .add_handler(vec!["pre"], code_block)
        .add_handler(vec!["del", "s", "strike"], struck_out)
        .build()
});

pub(crate) fn to_markdown(html: &str) -> Result<String, Message> {
    convert(&parse(html)?.root())
}

/// For titles: the text alone, on one line.
pub(crate) fn to_text(html: &str) -> Result<String, Message> {
    // A title such as `Box<T>` has no closing tag, and means what it says.
    if html.contains("</") { Ok(line_of(&parse(html)?.root())) } else { resolve_entities(html) }
}

/// For text that is not HTML, but in which a CMS has written `&amp;` all the same.
pub(crate) fn resolve_entities(text: &str) -> Result<String, Message> {
    if !text.contains('&') {
        return Ok(text.into());
    }
    Ok(line_of(&parse(&text.replace('<', "&lt;"))?.root()))
}

pub(crate) fn fenced(language: &str, code: &str) -> String {
    let longest_run = code.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat((longest_run + 1).max(3));
    format!("{fence}{language}\n{}\n{fence}", code.trim_start_matches('\n').trim_end())
}

fn parse(html: &str) -> Result<Tree, Message> {
    nesting::check_source(html)?;
    let tree = CONVERTER.html_to_tree(html).map_err(from_library)?;
    nesting::check_tree(&tree.root())?;
    Ok(tree)
}

fn convert(node: &Node) -> Result<String, Message> {
    CONVERTER.convert(node).map(|markdown| markdown.trim().into()).map_err(from_library)
}

fn unless_furniture(handlers: &dyn Handlers, element: &Element) -> Option<HandlerResult> {
    let is_blank_link = element.tag == "a"
        && element.node.find(|node| node.tag_name() == Some("img")).is_none()
        && text_of(element.node).trim().is_empty();
    let is_site_footer = element.tag == "footer"
        && element.node.parent().is_some_and(|parent| parent.tag_name() == Some("body"));
    if is_furniture(element.node) || is_blank_link || is_site_footer {
        return None;
    }
    if heading::is_self_link(element.node) {
        return Some(handlers.walk_children_content(element.node, element.context).into());
    }
    handlers.fallback(element)
}

fn image(handlers: &dyn Handlers, element: &Element) -> Option<HandlerResult> {
    match element.node.attr("src") {
        Some(source) if source.starts_with("data:") => Some((*element.node.attr("alt")?).into()),
        _ => handlers.fallback(element),
    }
}

/// Without the mark, a retracted statement would read as a current one.
fn struck_out(handlers: &dyn Handlers, element: &Element) -> Option<HandlerResult> {
    let text = handlers.walk_children_content(element.node, element.context);
    (!text.trim().is_empty()).then(|| format!("~~{}~~", text.trim()).into())
}

/// Highlighters fill `pre` with markup of their own, and each names the language in its own way.
fn code_block(_: &dyn Handlers, element: &Element) -> Option<HandlerResult> {
    let pre = element.node;
    let code = pre.find(|node| node.tag_name() == Some("code"));
    let around = std::iter::successors(Some(pre.clone()), Node::parent).take(3);
    let language = code.into_iter().chain(around).find_map(|node| language(&node));
    let text = text_of(pre).replace('\u{a0}', " ");
    let block = || format!("\n\n{}\n\n", fenced(&language.unwrap_or_default(), &text)).into();
    (!text.trim().is_empty()).then(block)
}

fn language(node: &Node) -> Option<String> {
    const PREFIXES: [&str; 6] =
        ["language-", "lang-", "lang:", "highlight-source-", "sourceCode ", "brush:"];
    let from_class = || {
        let class = node.attr("class")?;
        let (_, rest) = PREFIXES.iter().find_map(|prefix| class.split_once(prefix))?;
        Some(rest.trim_start().to_owned())
    };
    let named = node.attr("data-lang").map(|name| name.to_string()).or_else(from_class)?;
    let name = named.split(|c: char| !c.is_alphanumeric() && !"+#-".contains(c)).next()?;
    (!name.is_empty()).then(|| name.to_owned())
}

fn is_furniture(node: &Node) -> bool {
    has_name(node, FURNITURE) || heading::is_link_marker(node)
}

/// Whether a class, the id or the role is among the `names`, which are separated by spaces.
fn has_name(node: &Node, names: &str) -> bool {
    let mut values =
        ["class", "id", "role", "itemprop"].into_iter().filter_map(|key| node.attr(key));
    values
        .any(|value| value.split_whitespace().any(|word| names.split(' ').any(|name| name == word)))
}

/// The text that a reader would see, with its line breaks.
fn text_of(node: &Node) -> String {
    fn collect(node: &Node, text: &mut String) {
        for child in node.children().iter() {
            match child.tag_name() {
                None => text.push_str(child.text().as_deref().unwrap_or_default()),
                Some("br") => text.push('\n'),
                Some(tag) if NEVER_TEXT.contains(&tag) || is_furniture(&child) => {}
                Some(tag) => {
                    collect(&child, text);
                    if tag == "div" && !text.ends_with('\n') {
                        text.push('\n');
                    }
                }
            }
        }
    }
    let mut text = String::new();
    collect(node, &mut text);
    text
}

fn line_of(node: &Node) -> String {
    text_of(node).split_ascii_whitespace().collect::<Vec<_>>().join(" ")
}

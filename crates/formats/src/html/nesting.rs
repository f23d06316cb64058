//! Refusing HTML that would take the parser quadratic time, or the converter its whole stack.

use htmd::node::Node;
use katachi_api::Text;

const MAX_DEPTH: usize = 128;
const TOO_DEEP: Text = Text {
    en: "its HTML is nested over the limit of 128 levels",
    ja: "HTML の入れ子が上限の128階層を超えています",
};

/// An estimate from the source counts tags that the parser would close by itself, so it is lenient.
const MAX_ESTIMATED_DEPTH: usize = 8 * MAX_DEPTH;
/// The parser opens unclosed formatting again in every later block, so each tag can cost that many.
const MAX_REOPENED: usize = 500_000;

const FORMATTING: &str = "b big code em font i nobr s small strike strong tt u";
const NEED_NO_END: &str = "area base br col dd dt embed hr img input li link meta option p param \
                           path source td th tr track wbr";

pub(super) fn check_source(html: &str) -> Result<(), Text> {
    let is_among = |names: &str, name| names.split(' ').any(|each| each == name);
    let html = html.to_ascii_lowercase();
    let (mut open, mut formatting, mut reopened) = (Vec::new(), 0_usize, 0);
    for tag in html.split('<').skip(1) {
        let (is_end, tag) = tag.strip_prefix('/').map_or((false, tag), |tag| (true, tag));
        let name =
            tag.split(|c: char| c.is_ascii_whitespace() || "/>".contains(c)).next().unwrap_or(tag);
        let in_script = open.last() == Some(&"script") && !(is_end && name == "script");
        if in_script || !name.starts_with(|c: char| c.is_ascii_alphabetic()) {
            continue;
        }
        let is_formatting = usize::from(is_among(FORMATTING, name));
        if is_end {
            formatting = formatting.saturating_sub(is_formatting);
            open.truncate(open.iter().rposition(|&each| each == name).unwrap_or(open.len()));
        } else {
            reopened += formatting.saturating_sub(3);
            formatting += is_formatting;
            open.extend((!is_among(NEED_NO_END, name)).then_some(name));
        }
        if open.len() > MAX_ESTIMATED_DEPTH || reopened > MAX_REOPENED {
            return Err(TOO_DEEP);
        }
    }
    Ok(())
}

pub(super) fn check_tree(root: &Node) -> Result<(), Text> {
    fn fits(node: &Node, levels: usize) -> bool {
        levels > 0 && node.children().iter().all(|child| fits(&child, levels - 1))
    }
    // The document, `html`, `body` and the innermost text are not the author's levels.
    if fits(root, MAX_DEPTH + 4) { Ok(()) } else { Err(TOO_DEEP) }
}

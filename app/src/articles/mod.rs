//! The archive: searching it, and reading one article beside its outputs.

mod article;
mod empty;
mod list;
mod output;
mod withdrawal;

pub use self::article::ArticlePage;
pub use self::empty::{empty_archive, unless_empty};
pub use self::list::{ArticlesPage, list_articles};
pub use self::output::{flag, output};
use crate::query::encode;

/// The address of an article. An id that browsers would rewrite in a path goes in the query.
pub fn href(id: &str) -> String {
    let rewritten = matches!(id, "." | "..")
        || id.trim() != id
        || id.contains(|c: char| c == '%' || c == '\\' || c.is_control());
    format!("/articles/{}{}", if rewritten { "-?id=" } else { "" }, encode(id))
}

/// What to call an article, which may have no title.
pub fn name<'a>(title: &'a str, id: &'a str) -> &'a str {
    if title.trim().is_empty() { id } else { title }
}

/// The address of an article, open at one task's output.
pub fn output_href(id: &str, task: &str) -> String {
    let href = href(id);
    format!("{href}{}task={}", if href.contains('?') { '&' } else { '?' }, encode(task))
}

//! JSON, HTML, Markdown or a model's control tokens in a text.
//!
//! Writing about code is fair: code spans, `Vec<T>` and "the <dialog> element" pass.

use std::sync::LazyLock;

use regex::Regex;

use super::{Flags, Subject};
use crate::checks::role::asks_for_markdown;

const JSON: [&str; 7] = [
    r#""[A-Za-z_][A-Za-z0-9_]*" ?: ?(?:["\[{0-9]|true|false|null)"#,
    r#"\{[ \n]*["'][^"'\n]{1,40}["'] ?:"#,
    r#"^[ \n]*(?:\{|\[[ \n]*["{])"#,
    r#"["。.:：!！?？][ \n]*[}\]][ \n}\],"]*$|" ?, ?"?[ \n]*$"#,
    r#"[。.]"[ \n]*(?:\}|,[ \n]*"[a-z_]+")"#,
    r#"[a-z]_(?:ja|en)"? ?[:：=]"#,
    r#"\\u[0-9a-fA-F]{4}|\\"|\\n\\n|[。.]\\n|\\n[^ a-zぁ-ん、」）),.]|\\n$"#,
];

const TAGS: [&str; 7] = [
    r"</[A-Za-z][A-Za-z0-9_:-]*>|<br ?/?>|<!--|<!\[CDATA\[",
    r#"<[a-z][a-z0-9]* (?:href|src|class|style|id)=["']"#,
    r"(?:^|[。.\n] ?)<(?:p|div|span|li|ul|b|i|em|strong|h[1-6])>(?:[^ 要タ]|  )",
    r"<(?:think|thinking|answer|output|response|result|reasoning)>|^<summary>[^ 要タ]",
    r"<[|｜][^ >]{1,40}[|｜]>|\[/?INST\]|<(?:end|start)_of_turn>",
    r"&(?:amp|lt|gt|quot|nbsp|apos|#[0-9]+|#x[0-9a-fA-F]+);",
    r"\{\{[<%]|\{%|\{\{ ?[a-z_]+\.[a-z_]+ ?\}\}",
];

const MARKDOWN: [&str; 5] = [
    r"```",
    r"\*\*[^ */][^*\n]*\*\*",
    r"(?:^|\n|[。.] ?)#{2,6} |(?:^|\n)(?:#|[-*>]) ",
    r"\[[^\[\]\n]+\]\((?: |/|#|\.)",
    r"\| ?:?-{3,}",
];

static ANY: LazyLock<Regex> = LazyLock::new(|| any_of(&[&JSON, &TAGS, &MARKDOWN]));
static NOT_MARKDOWN: LazyLock<Regex> = LazyLock::new(|| any_of(&[&JSON, &TAGS]));

fn any_of(patterns: &[&[&str]]) -> Regex {
    Regex::new(&patterns.concat().join("|")).expect("the patterns are valid")
}

pub(super) fn find(subject: &Subject, flags: &mut Flags) {
    for text in subject.texts().filter(|text| has_symbols(&text.wording)) {
        let markup = if asks_for_markdown(text.name, &text.schemas) { &NOT_MARKDOWN } else { &ANY };
        if let Some(found) = markup.find(&text.wording) {
            let markup = text.quote(&found.range());
            let message = message!(
                "“{markup}” looks like markup that leaked into the text.",
                "「{markup}」は、文章に混ざったマークアップのようです。",
            );
            flags.within(text, found.range(), message);
        }
    }
}

/// Spares plain sentences the search. Without an early exit, this compiles to vector code.
fn has_symbols(text: &str) -> bool {
    let is_symbol =
        |byte| matches!(byte, b'"' | b'#' | b'&' | b'*' | b'<' | b'['..=b'`' | b'{'..=b'}' | b'\n');
    text.starts_with(['-', '>']) || text.bytes().fold(false, |found, byte| found | is_symbol(byte))
}

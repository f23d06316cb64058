use super::prelude::*;
use crate::edit::line_break_before;
use crate::keyword::Role;

pub(super) const RULE: Rule = Rule {
    name: "wrapped-schema",
    severity: Severity::Error,
    basis: Basis::Documented,
    title: Text { en: "A request instead of a schema", ja: "スキーマを包むリクエスト" },
    explanation: Text {
        en: "Examples for Bedrock, Claude and OpenAI show the schema inside a response format or \
             a tool definition. Katachi writes that part for each API, so give it the schema \
             alone.",
        ja: "Bedrock、Claude、OpenAI の例では、\
             スキーマが応答形式やツール定義の中に書かれています。\
             外側の部分は API ごとに Katachi が作るので、スキーマだけを指定してください。",
    },
    before: r#"{"name": "headline", "schema": {"type": "string"}}"#,
    after: r#"{"type": "string"}"#,
    check: Check::Text(check),
};

fn check(source: &str, document: &Document, findings: &mut Findings) {
    let root = &document.root;
    let inner = unwrapped(root);
    let text = match inner.as_str() {
        Some(text) if holds_json(inner) => text.to_owned(),
        _ if inner.id() == root.id() => return,
        _ => dedented(source, inner),
    };
    let message = message!(
        "The schema is wrapped in part of a request. Only the schema itself belongs here.",
        "スキーマがリクエストの一部に包まれています。ここにはスキーマ本体だけを書いてください。",
    );
    let fix = Fix::safe(
        message!("Keep only the schema", "スキーマだけを残す"),
        [Edit::replace(&root.range, text)],
    );
    findings.report(root, head(root), message, Some(fix));
}

const WRAPPERS: [&str; 15] = [
    "schema",
    "json_schema",
    "jsonSchema",
    "input_schema",
    "inputSchema",
    "json",
    "parameters",
    "function",
    "toolSpec",
    "format",
    "response_format",
    "output_config",
    "outputConfig",
    "textFormat",
    "structure",
];

/// The schema inside any wrappers, which is what the other rules look at.
pub(crate) fn unwrapped(node: &Node) -> &Node {
    let is_schema = keyword::types(node).next().is_some()
        || keywords(node).any(|(member, keyword)| {
            member.key == "properties" || keyword.role == Role::Combinator
        });
    let inner =
        node.members_among(&WRAPPERS).find(|it| it.value.is_object() || holds_json(&it.value));
    inner.filter(|_| !is_schema).map_or(node, |inner| unwrapped(&inner.value))
}

/// Converse takes the schema as a string.
pub(super) fn holds_json(node: &Node) -> bool {
    node.as_str().is_some_and(|text| text.trim_start().starts_with('{'))
}

fn dedented(source: &str, node: &Node) -> String {
    let text = &source[node.range.clone()];
    match line_break_before(source, node.inside(source).end) {
        Some(indented) => text.replace(indented, indented.trim_end_matches([' ', '\t'])),
        None => text.to_owned(),
    }
}

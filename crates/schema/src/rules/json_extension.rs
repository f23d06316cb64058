use super::prelude::*;
use crate::json::SlipKind;

pub(super) const RULE: Rule = Rule {
    name: "json-extension",
    severity: Severity::Lowered,
    basis: Basis::Documented,
    title: Text {
        en: "Comments, trailing commas and code fences",
        ja: "コメント、末尾のカンマ、コードフェンス",
    },
    explanation: Text {
        en: "These are not JSON, but their meaning is plain, so the schema is read as if they \
             were absent. The model never sees a comment: put what it should know in \
             `description`.",
        ja: "いずれも JSON ではありませんが、意味は明らかなので、ないものとして読みます。\
             コメントはモデルに届きません。伝えたいことは `description` に書いてください。",
    },
    before: r#"{"type": "string", /* headline */}"#,
    after: r#"{"type": "string"}"#,
    check: Check::Text(check),
};

fn check(_: &str, document: &Document, findings: &mut Findings) {
    let message = message!(
        "JSON has no comments, trailing commas or code fences. Lowering leaves them out.",
        "コメント、末尾のカンマ、コードフェンスは JSON では使えません。変換時に取り除きます。",
    );
    let kinds = [SlipKind::Comment, SlipKind::TrailingComma, SlipKind::CodeFence];
    findings.report_habit(document, &kinds, message, message!("Remove them all", "すべて取り除く"));
}

use super::prelude::*;
use crate::keyword::Role;

pub(super) const RULE: Rule = Rule {
    name: "conditional",
    severity: Severity::Lowered,
    basis: Basis::Observed,
    title: Text { en: "Negation and conditions", ja: "否定と条件分岐" },
    explanation: Text {
        en: "Bedrock refuses `not`, `if`, `then` and `else`. Lowering moves them into the \
             description, and they are checked on the reply. A property that only a condition \
             declares is sent as optional.",
        ja: "Bedrock は `not`、`if`、`then`、`else` を受け付けません。変換で説明文に移し、\
             応答を受け取ってから検証します。条件の中だけで宣言されたプロパティは、\
             省略可能なプロパティとして送ります。",
    },
    before: r#"{"type": "string", "not": {"const": "other"}}"#,
    after: r#"{"type": "string", "description": "(not: {\"const\":\"other\"})"}"#,
    check: Check::Subset(check),
};

fn check(schema: &Subset, findings: &mut Findings) {
    findings.report_keywords(schema, |_, keyword| {
        keyword.role == Role::Checked && keyword.subject.is_none()
    });
}

use super::prelude::*;
use crate::keyword::Role;

pub(super) const RULE: Rule = Rule {
    name: "object-constraint",
    severity: Severity::Lowered,
    basis: Basis::Observed,
    title: Text { en: "Constraints on an object", ja: "オブジェクトの制約" },
    explanation: Text {
        en: "Bedrock refuses `minProperties`, `maxProperties`, `propertyNames`, \
             `patternProperties`, `unevaluatedProperties` and dependencies between properties. \
             Lowering takes them out, and they are checked on the reply.",
        ja: "Bedrock は、`minProperties`、`maxProperties`、`propertyNames`、`patternProperties`、\
             `unevaluatedProperties` と、プロパティ間の依存関係を受け付けません。変換で取り除き、\
             応答を受け取ってから検証します。",
    },
    before: r#"{"type": "object", "properties": {"tag": {"type": "string"}},
 "minProperties": 1, "additionalProperties": false}"#,
    after: r#"{"type": "object", "properties": {"tag": {"type": "string"}},
 "required": ["tag"], "additionalProperties": false}"#,
    check: Check::Subset(check),
};

fn check(schema: &Subset, findings: &mut Findings) {
    findings.report_keywords(schema, |member, keyword| {
        keyword.subject == Some("object")
            && (keyword.role == Role::Checked
                || matches!(&*member.key, "patternProperties" | "unevaluatedProperties"))
    });
}

use super::prelude::*;
use crate::keyword::Role;

pub(super) const RULE: Rule = Rule {
    name: "array-constraint",
    severity: Severity::Lowered,
    basis: Basis::Observed,
    title: Text { en: "Constraints on an array", ja: "配列の制約" },
    explanation: Text {
        en: "The only one that Bedrock takes is `minItems` of 0 or 1. Lowering moves `maxItems`, \
             `uniqueItems`, `contains` and the like into the description, and they are checked on \
             the reply. A larger `minItems` is sent as 1.",
        ja: "Bedrock が受け付けるのは、0 か 1 の `minItems` だけです。`maxItems`、`uniqueItems`、\
             `contains` などは変換で説明文に移し、応答を受け取ってから検証します。\
             2 以上の `minItems` は 1 として送ります。",
    },
    before: r#"{"type": "array", "items": {"type": "string"}, "minItems": 3, "maxItems": 8}"#,
    after: r#"{"type": "array", "items": {"type": "string"}, "minItems": 1,
 "description": "(minItems: 3, maxItems: 8)"}"#,
    check: Check::Subset(check),
};

fn check(schema: &Subset, findings: &mut Findings) {
    findings.report_keywords(schema, |member, keyword| match member.key.as_str() {
        "minItems" => member.value.as_f64() > Some(1.0),
        key => {
            key == "additionalItems"
                || (keyword.role == Role::Checked && keyword.subject == Some("array"))
        }
    });
}

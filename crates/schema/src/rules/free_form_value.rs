use super::prelude::*;
use crate::lower::Obstacle;

pub(super) const RULE: Rule = Rule {
    name: "free-form-value",
    severity: Severity::Error,
    basis: Basis::Observed,
    title: Text { en: "A value of any type", ja: "型の決まっていない値" },
    explanation: Text {
        en: "Bedrock needs a type for every value, including the items of an array, and none can \
             be guessed here. Python's `Any` and Zod's `unknown` come out this way.",
        ja: "Bedrock では、配列の要素も含め、すべての値に型が必要です。\
             ここでは型を推測できません。Python の `Any` や Zod の `unknown` はこの形になります。",
    },
    before: r#"{"type": "array", "items": {}}"#,
    after: r#"{"type": "array", "items": {"type": "string"}}"#,
    check: Check::Subset(check),
};

fn check(schema: &Subset, findings: &mut Findings) {
    for node in schema.obstructed(Obstacle::FreeForm) {
        let (message, key, value) = if keyword::has_type(node, "array") {
            let message = message!(
                "Say what this array holds, with `items`.",
                "配列の要素を `items` で指定してください。"
            );
            (message, "items", r#"{"type": "string"}"#)
        } else {
            let message = message!(
                "Bedrock refuses a value that can be anything. Give it a `type`.",
                "Bedrock は型の決まっていない値を受け付けません。`type` を指定してください。",
            );
            (message, "type", r#""string""#)
        };
        let fix = (node.is_object() && !node.has(key)).then(|| {
            Fix::needing_consent(
                message!("Ask for text", "文字列にする"),
                [Edit::set(schema.source, node, key, value)],
            )
        });
        findings.report(node, head(node), message, fix);
    }
}

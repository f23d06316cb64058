use super::prelude::*;

pub(super) const RULE: Rule = Rule {
    name: "complex-enum",
    severity: Severity::Lowered,
    basis: Basis::Documented,
    title: Text {
        en: "An object or array among listed values",
        ja: "列挙値の中のオブジェクトや配列",
    },
    explanation: Text {
        en: "`enum` and `const` may hold only strings, numbers, booleans and `null`. Lowering \
             spells out each other value as a schema, and the exact match is checked on the \
             reply.",
        ja: "`enum` と `const` に書けるのは、文字列、数値、真偽値、`null` だけです。\
             変換ではそれ以外の値をスキーマとして書き下し、\
             完全に一致するかどうかは応答で検証します。",
    },
    before: r#"{"const": {"version": 1}}"#,
    after: r#"{"type": "object", "properties": {"version": {"enum": [1]}},
 "required": ["version"], "additionalProperties": false}"#,
    check: Check::Subset(check),
};

fn check(schema: &Subset, findings: &mut Findings) {
    for node in schema.nodes() {
        for listed in node.members_among(&["enum", "const"]) {
            if keyword::listed_values(listed).iter().any(Node::is_container) {
                let message = message!(
                    "Bedrock refuses objects and arrays as listed values. Lowering spells them out as schemas.",
                    "Bedrock は列挙値のオブジェクトや配列を受け付けません。変換時にスキーマとして書き下します。",
                );
                findings.report(node, listed.key_range.clone(), message, None);
            }
        }
    }
}

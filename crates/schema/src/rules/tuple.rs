use super::prelude::*;

pub(super) const RULE: Rule = Rule {
    name: "tuple",
    severity: Severity::Lowered,
    basis: Basis::Observed,
    title: Text { en: "A tuple", ja: "タプル" },
    explanation: Text {
        en: "Bedrock has one schema for all the items of an array. Lowering allows any of the \
             positions' schemas at every position, and the order is checked on the reply. An \
             object with a name for each position can be enforced in full.",
        ja: "Bedrock では、配列の要素はすべて同じスキーマになります。変換では、\
             どの位置にもいずれかの位置のスキーマを許し、順序は応答を受け取ってから検証します。\
             位置ごとに名前を付けたオブジェクトにすれば、完全に強制できます。",
    },
    before: r#"{"type": "array", "prefixItems": [{"type": "string"}, {"type": "number"}]}"#,
    after: r#"{"type": "array", "items": {"anyOf": [{"type": "string"}, {"type": "number"}]}}"#,
    check: Check::Subset(check),
};

fn check(schema: &Subset, findings: &mut Findings) {
    for node in schema.nodes() {
        if let Some(tuple) = keyword::tuple(node) {
            let message = message!(
                "Bedrock refuses items by position. Lowering sends a plain array, and positions are checked on the reply.",
                "Bedrock は位置ごとの要素指定を受け付けません。通常の配列に変換し、位置は応答で検証します。",
            );
            findings.report(node, tuple.key_range.clone(), message, None);
        }
    }
}

use super::prelude::*;
use crate::lower::Obstacle;

pub(super) const RULE: Rule = Rule {
    name: "open-object",
    severity: Severity::Lowered,
    basis: Basis::Documented,
    title: Text { en: "An open object", ja: "閉じられていないオブジェクト" },
    explanation: Text {
        en: "Every object, at any depth, must say `\"additionalProperties\": false`. Pydantic \
             leaves it out unless extra keys are forbidden.",
        ja: "どの深さのオブジェクトにも `\"additionalProperties\": false` が必要です。\
             Pydantic は、余分なキーを禁止する設定にしないかぎり、これを出力しません。",
    },
    before: r#"{"type": "object", "properties": {"tag": {"type": "string"}}}"#,
    after: r#"{"type": "object", "properties": {"tag": {"type": "string"}},
 "additionalProperties": false}"#,
    check: Check::Subset(check),
};

fn check(schema: &Subset, findings: &mut Findings) {
    for node in schema.nodes() {
        let is_object =
            keyword::has_type(node, "object") || (node.has("properties") && !node.has("type"));
        let is_closed =
            || node.get("additionalProperties").is_some_and(|it| it.is_false() || it.is_missing());
        if !is_object || is_closed() || schema.is_obstructed(node, Obstacle::Map) {
            continue;
        }
        let message = message!(
            "Bedrock needs `\"additionalProperties\": false` on every object. Lowering adds it.",
            "Bedrock では、すべてのオブジェクトに `\"additionalProperties\": false` が必要です。変換時に追加します。",
        );
        // Closing one of several merged parts would forbid the properties of the others.
        let fix =
            (schema.stands_alone(node) && !node.members_of("properties").is_empty()).then(|| {
                let edit = Edit::set(schema.source, node, "additionalProperties", "false");
                Fix::safe(message!("Close the object", "オブジェクトを閉じる"), [edit])
            });
        findings.report(node, head(node), message, fix);
    }
}

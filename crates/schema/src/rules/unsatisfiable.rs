use super::prelude::*;
use crate::lower::Obstacle;

pub(super) const RULE: Rule = Rule {
    name: "unsatisfiable",
    severity: Severity::Error,
    basis: Basis::Documented,
    title: Text {
        en: "A schema that nothing satisfies", ja: "どの値も満たせないスキーマ"
    },
    explanation: Text {
        en: "The schema is `false`, lists no value of its own type, or joins schemas that \
             contradict each other. A common cause is `allOf` over closed objects, each of which \
             forbids the other's properties.",
        ja: "スキーマが `false` であるか、型に合う値が列挙されていないか、\
             矛盾するスキーマが組み合わされています。\
             閉じたオブジェクトどうしを `allOf` でつなぎ、\
             互いのプロパティを禁止してしまう例がよくあります。",
    },
    before: r#"{"type": "integer", "enum": ["1", "2"]}"#,
    after: r#"{"type": "integer", "enum": [1, 2]}"#,
    check: Check::Subset(check),
};

fn check(schema: &Subset, findings: &mut Findings) {
    for node in schema.obstructed(Obstacle::Unsatisfiable) {
        let message = message!(
            "No value can stand here: its type, its listed values or a closed object around it rule out all.",
            "ここに書ける値がありません。型、列挙された値、閉じたオブジェクトのいずれかが矛盾しています。",
        );
        findings.report(node, head(node), message, None);
    }
}

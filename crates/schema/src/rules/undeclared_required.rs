use super::prelude::*;
use crate::lower::Obstacle;

pub(super) const RULE: Rule = Rule {
    name: "undeclared-required",
    severity: Severity::Error,
    basis: Basis::Documented,
    title: Text {
        en: "A required property that is not declared",
        ja: "宣言されていない必須プロパティ",
    },
    explanation: Text {
        en: "Bedrock writes only what `properties` declares, so a reply could never have this \
             property. It is usually a misspelling, or what is left of a deleted field.",
        ja: "Bedrock は `properties` で宣言されたものしか出力しないため、\
             応答にこのプロパティが含まれることはありません。多くは、綴りの誤りか、\
             削除したフィールドの消し忘れです。",
    },
    before: r#"{"type": "object", "properties": {"tag": {"type": "string"}},
 "required": ["tags"], "additionalProperties": false}"#,
    after: r#"{"type": "object", "properties": {"tag": {"type": "string"}},
 "required": ["tag"], "additionalProperties": false}"#,
    check: Check::Subset(check),
};

fn check(schema: &Subset, findings: &mut Findings) {
    for entry in schema.obstructed(Obstacle::Undeclared) {
        let object = schema.outline.root.object_around(entry.id());
        let name = entry.as_str().unwrap_or_default();
        let message = message!(
            "`{name:.80}` is required, but is not in `properties`.",
            "`{name:.80}` は必須とされていますが、`properties` にありません。",
        );
        let removal =
            object.get("required").map(|list| Edit::remove(schema.source, list, entry.id()));
        let fix = Fix::needing_consent(
            message!("Remove it from `required`", "`required` から外す"),
            removal,
        );
        findings.report(object, entry.range.clone(), message, Some(fix));
    }
}

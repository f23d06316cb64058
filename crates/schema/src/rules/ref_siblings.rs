use super::prelude::*;

pub(super) const RULE: Rule = Rule {
    name: "ref-siblings",
    severity: Severity::Warning,
    basis: Basis::Documented,
    title: Text { en: "Constraints beside `$ref`", ja: "`$ref` と並ぶ制約" },
    explanation: Text {
        en: "Drafts up to 7 ignore what stands beside `$ref`, later ones apply it, and Bedrock's \
             guide does not say. Katachi applies it in every draft, and sends one merged schema.",
        ja: "`$ref` の隣のキーワードは、ドラフト 7 までは無視され、それ以降は適用されます。\
             Bedrock のガイドには記載がありません。Katachi はどのドラフトでも適用し、\
             一つに統合したスキーマを送ります。",
    },
    before: r##"{"$ref": "#/$defs/Tag", "pattern": "^[a-z]+$", "$defs": {"Tag": {"type": "string"}}}"##,
    after: r#"{"type": "string", "pattern": "^[a-z]+$"}"#,
    check: Check::Subset(check),
};

fn check(schema: &Subset, findings: &mut Findings) {
    for reference in schema.outline.references.iter().filter(|it| keyword::constrains(it.holder)) {
        let message = message!(
            "Some tools ignore the keywords beside this reference. Lowering merges them with its target.",
            "この参照の隣のキーワードを無視するツールもあります。変換時に参照先と統合します。",
        );
        findings.report(reference.holder, reference.member.key_range.clone(), message, None);
    }
}

use super::prelude::*;
use crate::keyword::DEFINITIONS;

pub(super) const RULE: Rule = Rule {
    name: "unused-definition",
    severity: Severity::Warning,
    basis: Basis::Documented,
    title: Text { en: "An unused definition", ja: "使われていない定義" },
    explanation: Text {
        en: "No reference from the root leads to this definition, so lowering leaves it out. If \
             it was meant to shape the reply, a `$ref` is missing.",
        ja: "ルートからこの定義へたどれる参照がないため、変換では送りません。\
             応答の形に反映するつもりであれば、`$ref` が抜けています。",
    },
    before: r#"{"type": "string", "$defs": {"Tag": {"type": "string"}}}"#,
    after: r##"{"$ref": "#/$defs/Tag", "$defs": {"Tag": {"type": "string"}}}"##,
    check: Check::Subset(check),
};

fn check(schema: &Subset, findings: &mut Findings) {
    let definitions =
        schema.outline.root.members_among(&DEFINITIONS).flat_map(|it| it.value.members());
    for unused in definitions.filter(|definition| !schema.graph.is_used(&definition.value)) {
        let name = &unused.key;
        let message = message!(
            "`{name:.80}` is never used, so it is not sent.",
            "`{name:.80}` は使われていないため、送信されません。"
        );
        findings.report(&unused.value, unused.key_range.clone(), message, None);
    }
}

use super::prelude::*;
use crate::outline::Unresolved;

pub(super) const RULE: Rule = Rule {
    name: "dangling-ref",
    severity: Severity::Error,
    basis: Basis::Observed,
    title: Text { en: "A reference to nothing", ja: "参照先がない" },
    explanation: Text {
        en: "The schema that `$ref` names is not in this document. This often happens when a \
             converter keeps the references and drops `$defs`.",
        ja: "`$ref` が指すスキーマがこの文書の中にありません。\
             変換ツールが参照だけを残して `$defs` を落としたときによく起こります。",
    },
    before: r##"{"$ref": "#/$defs/Tag"}"##,
    after: r##"{"$ref": "#/$defs/Tag", "$defs": {"Tag": {"type": "string"}}}"##,
    check: Check::Schema(check),
};

fn check(schema: &Schema, findings: &mut Findings) {
    for reference in &schema.outline.references {
        if matches!(reference.target, Err(Unresolved::Dangling)) {
            let uri = reference.uri;
            let message = message!(
                "There is no schema at `{uri:.120}`.",
                "`{uri:.120}` にスキーマがありません。"
            );
            findings.report(reference.holder, reference.member.range(), message, None);
        }
    }
}

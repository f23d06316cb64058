use super::prelude::*;

pub(super) const RULE: Rule = Rule {
    name: "endless-ref",
    severity: Severity::Error,
    basis: Basis::Documented,
    title: Text {
        en: "A reference that only leads to itself", ja: "自分自身に戻るだけの参照"
    },
    explanation: Text {
        en: "The reference comes back to itself without passing through a property or an item, so \
             checking a reply would never end. This holds in every output mode.",
        ja: "プロパティや要素を経由せずに参照が自分自身へ戻るため、応答の検証が終わりません。\
             どの出力モードでも使えません。",
    },
    before: r##"{"$ref": "#/$defs/Tag", "$defs": {"Tag": {"$ref": "#/$defs/Tag"}}}"##,
    after: r##"{"$ref": "#/$defs/Tag", "$defs": {"Tag": {"type": "string"}}}"##,
    check: Check::Schema(check),
};

fn check(schema: &Schema, findings: &mut Findings) {
    for reference in
        schema.outline.references.iter().filter(|it| schema.graph.is_endless(it.holder))
    {
        let uri = reference.uri;
        let message = message!(
            "`{uri:.120}` leads straight back here, so it defines nothing.",
            "`{uri:.120}` はそのままここへ戻ってくるため、何も定義していません。",
        );
        findings.report(reference.holder, reference.member.range(), message, None);
    }
}

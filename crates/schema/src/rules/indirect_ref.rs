use super::prelude::*;

pub(super) const RULE: Rule = Rule {
    name: "indirect-ref",
    severity: Severity::Lowered,
    basis: Basis::Observed,
    title: Text {
        en: "A reference that does not name a definition",
        ja: "定義を直接指していない参照",
    },
    explanation: Text {
        en: "Bedrock looks only among the root's own `$defs` and `definitions`, and takes any \
             other target for missing: a deeper pointer, an anchor or an `$id`. Lowering copies \
             the target into place.",
        ja: "Bedrock が探すのは、ルート直下の `$defs` と `definitions` だけです。\
             より深い位置へのポインター、アンカー、`$id` による参照は、\
             参照先がないものとして扱われます。変換で参照先をその場に展開します。",
    },
    before: r##"{"$ref": "#/$defs/Tags/items",
 "$defs": {"Tags": {"type": "array", "items": {"type": "string"}}}}"##,
    after: r##"{"$ref": "#/$defs/Tag", "$defs": {"Tag": {"type": "string"}}}"##,
    check: Check::Subset(check),
};

fn check(schema: &Subset, findings: &mut Findings) {
    for reference in &schema.outline.references {
        let Ok(target) = reference.target else { continue };
        let uri = reference.uri;
        let is_direct = reference.member.key == "$ref"
            && uri.starts_with("#/")
            && schema.outline.definition(target).is_some();
        if !is_direct && schema.graph.cycle(reference.holder).is_none() {
            let message = message!(
                "Bedrock finds only top-level definitions, not `{uri:.120}`. Lowering copies the target here.",
                "Bedrock は最上位の定義しか参照できず、`{uri:.120}` を見つけられません。変換時にここへ展開します。",
            );
            findings.report(reference.holder, reference.member.range(), message, None);
        }
    }
}

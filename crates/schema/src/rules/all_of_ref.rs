use super::prelude::*;

pub(super) const RULE: Rule = Rule {
    name: "all-of-ref",
    severity: Severity::Lowered,
    basis: Basis::Documented,
    title: Text { en: "A reference inside `allOf`", ja: "`allOf` の中の参照" },
    explanation: Text {
        en: "Bedrock takes `allOf`, but not together with `$ref`. Older generators write this to \
             put a description on a reference. Lowering merges the schemas into one.",
        ja: "Bedrock は `allOf` を受け付けますが、`$ref` との併用はできません。古い生成ツールは、\
             参照に説明を付けるためにこの形を使います。変換で一つのスキーマに統合します。",
    },
    before: r##"{"allOf": [{"$ref": "#/$defs/Tag"}], "$defs": {"Tag": {"type": "string"}}}"##,
    after: r##"{"$ref": "#/$defs/Tag", "$defs": {"Tag": {"type": "string"}}}"##,
    check: Check::Subset(check),
};

fn check(schema: &Subset, findings: &mut Findings) {
    for node in schema.nodes() {
        let Some(all_of) = node.member("allOf") else { continue };
        let parts = all_of.value.items();
        if !parts.iter().chain([node]).any(|part| part.has("$ref")) {
            continue;
        }
        let message = message!(
            "Bedrock refuses `allOf` together with `$ref`. Lowering merges them.",
            "Bedrock は `allOf` と `$ref` の併用を受け付けません。変換時に統合します。",
        );
        let fix = match parts {
            [only] if only.members().len() == 1 && !node.has("$ref") => {
                only.entry(0).map(|reference| {
                    let edit = Edit::replace(&all_of.range(), &schema.source[reference]);
                    Fix::safe(message!("Use the reference directly", "参照を直接書く"), [edit])
                })
            }
            _ => None,
        };
        findings.report(node, all_of.key_range.clone(), message, fix);
    }
}

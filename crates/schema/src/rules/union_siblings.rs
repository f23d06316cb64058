use super::prelude::*;
use crate::keyword::Role;

pub(super) const RULE: Rule = Rule {
    name: "union-siblings",
    severity: Severity::Lowered,
    basis: Basis::Observed,
    title: Text { en: "Keywords beside `anyOf`", ja: "`anyOf` と並ぶキーワード" },
    explanation: Text {
        en: "Only annotations, such as `title`, `description` and `default`, may stand beside \
             `anyOf`; even `$defs` may not. Lowering moves the rest into each branch. Where the \
             branches only restrict an object that is declared beside them, it sends that object, \
             and the union is checked on the reply.",
        ja: "`anyOf` の隣に書けるのは、`title`、`description`、`default` などの注釈だけで、\
             `$defs` も書けません。変換では、それ以外を各分岐の中へ移します。\
             分岐が隣のオブジェクトに条件を加えるだけの場合は、そのオブジェクトを送り、\
             ユニオンは応答で検証します。",
    },
    before: r#"{"type": "string", "anyOf": [{"format": "date"}, {"format": "time"}]}"#,
    after: r#"{"anyOf": [{"type": "string", "format": "date"}, {"type": "string", "format": "time"}]}"#,
    check: Check::Subset(check),
};

fn check(schema: &Subset, findings: &mut Findings) {
    let is_refused = |member: &&Member| match member.keyword {
        Some(keyword) => keyword.role != Role::Annotation && member.key != "anyOf",
        None => member.key == "discriminator",
    };
    for node in schema.nodes().filter(|node| node.has("anyOf")) {
        let siblings = Vec::from_iter(node.members().iter().filter(is_refused));
        let Some(first) = siblings.first() else { continue };
        let names = quoted(siblings.iter().map(|sibling| sibling.key.as_str()));
        let message = message!(
            "Bedrock refuses {names} beside `anyOf`. Lowering separates them.",
            "Bedrock は `anyOf` と並ぶ {names} を受け付けません。変換時に分離します。",
        );
        findings.report(node, first.key_range.clone(), message, None);
    }
}

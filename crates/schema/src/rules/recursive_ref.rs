use std::collections::BTreeMap;

use super::prelude::*;
use crate::lower::Obstacle;
use crate::outline::Reference;

pub(super) const RULE: Rule = Rule {
    name: "recursive-ref",
    severity: Severity::Error,
    basis: Basis::Documented,
    title: Text { en: "Recursion", ja: "再帰" },
    explanation: Text {
        en: "Bedrock refuses a schema that contains itself. Write out as many levels as you need, \
             or use a flat list whose entries name their parent. Using one definition in several \
             places is not recursion. A cycle in a part that is never sent, such as an unused \
             definition, is mended by lowering.",
        ja: "Bedrock は、自分自身を含むスキーマを受け付けません。必要な段数だけ書き出すか、\
             各要素が親を示す平坦なリストにしてください。\
             一つの定義を複数の場所で使うことは再帰ではありません。未使用の定義など、\
             送信されない部分の循環は変換で解消されます。",
    },
    before: r##"{"type": "array", "items": {"$ref": "#"}}"##,
    after: r#"{"type": "array", "items": {"type": "array", "items": {"type": "string"}}}"#,
    check: Check::Subset(check),
};

fn check(schema: &Subset, findings: &mut Findings) {
    let mut cycles: BTreeMap<usize, Vec<&Reference>> = BTreeMap::new();
    for reference in &schema.outline.references {
        if let Some(cycle) = schema.graph.cycle(reference.holder) {
            cycles.entry(cycle).or_default().push(reference);
        }
    }
    for references in cycles.values() {
        let is_sent =
            references.iter().any(|it| schema.is_obstructed(it.holder, Obstacle::Recursion));
        let severity = if is_sent { Severity::Error } else { Severity::Lowered };
        let mut uris = Vec::from_iter(references.iter().map(|reference| reference.uri));
        uris.dedup();
        let cycle = quoted(uris);
        for reference in references.iter().filter(|it| !schema.graph.is_endless(it.holder)) {
            let message = message!(
                "Bedrock refuses recursion, and this reference is on a cycle through {cycle}.",
                "Bedrock は再帰を受け付けません。この参照は {cycle} を通って循環しています。",
            );
            findings.report_as(severity, reference.holder, reference.member.range(), message, None);
        }
    }
}

use super::prelude::*;

pub(super) const RULE: Rule = Rule {
    name: "enum-type",
    severity: Severity::Lowered,
    basis: Basis::Observed,
    title: Text { en: "Listed values at odds with `type`", ja: "列挙値と `type` の不整合" },
    explanation: Text {
        en: "Bedrock compares each listed value with `type`, and a list of types never matches, \
             so the usual nullable enum is refused. Lowering sends the values alone, which also \
             spends no union, and leaves out any that the type forbids.",
        ja: "Bedrock は列挙された値を一つずつ `type` と照合しますが、\
             型の配列とは一致しないと判定します。そのため、\
             よくある null 許容の enum は拒否されます。変換では値だけを送るので、\
             ユニオンも消費しません。型に合わない値は取り除きます。",
    },
    before: r#"{"type": ["string", "null"], "enum": ["low", "high", null]}"#,
    after: r#"{"enum": ["low", "high", null]}"#,
    check: Check::Subset(check),
};

fn check(schema: &Subset, findings: &mut Findings) {
    for node in schema.nodes() {
        let Some(listed) = node.members_among(&["enum", "const"]).next() else { continue };
        let Some(kind) = node.member("type").filter(|_| keyword::types(node).next().is_some())
        else {
            continue;
        };
        let fits = |value: &Node| {
            value.is_missing() || keyword::types(node).any(|it| keyword::is_of_type(value, it))
        };
        if !keyword::listed_values(listed).iter().all(fits) {
            let message = message!(
                "Bedrock refuses listed values that do not match `type`. Lowering leaves them out.",
                "Bedrock は `type` に合わない列挙値を受け付けません。変換時に取り除きます。",
            );
            findings.report(node, listed.key_range.clone(), message, None);
        } else if kind.value.is_array() {
            let message = message!(
                "Bedrock refuses listed values beside a list of types. Lowering sends the values alone.",
                "Bedrock は型の配列と列挙値の併用を受け付けません。変換時に値だけを送ります。",
            );
            let edit = Edit::remove(schema.source, node, kind.key_range.start);
            let fix = Fix::safe(
                message!("Remove the needless `type`", "不要な `type` を削除する"),
                [edit],
            );
            findings.report(node, kind.range(), message, Some(fix));
        }
    }
}

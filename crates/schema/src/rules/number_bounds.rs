use serde_json::Value;

use super::prelude::*;
use crate::keyword::BOUNDS;
use crate::lower::small_range;

pub(super) const RULE: Rule = Rule {
    name: "number-bounds",
    severity: Severity::Lowered,
    basis: Basis::Documented,
    title: Text { en: "Bounds on a number", ja: "数値の範囲" },
    explanation: Text {
        en: "Bedrock refuses `minimum`, `maximum`, `multipleOf` and, as observed, the exclusive \
             bounds. Lowering moves them into the description, and they are checked on the reply. \
             A range of up to 21 integers becomes an `enum`, which Bedrock enforces.",
        ja: "Bedrock は `minimum`、`maximum`、`multipleOf` を受け付けません。\
             `exclusiveMinimum` と `exclusiveMaximum` も拒否されることが報告されています。\
             変換で説明文に移し、応答を受け取ってから検証します。21 個以下の整数の範囲は、\
             Bedrock が強制できる `enum` にします。",
    },
    before: r#"{"type": "integer", "minimum": 1, "maximum": 5}"#,
    after: r#"{"type": "integer", "enum": [1, 2, 3, 4, 5]}"#,
    check: Check::Subset(check),
};

fn check(schema: &Subset, findings: &mut Findings) {
    for node in schema.nodes() {
        let bounds = Vec::from_iter(node.members_among(&BOUNDS));
        let Some(first) = bounds.first() else { continue };
        let is_plain_integer = node.get("type").and_then(Node::as_str) == Some("integer")
            && node.members_among(&["enum", "const"]).next().is_none();
        let Some(values) = small_range(&[node]).filter(|_| is_plain_integer) else {
            findings.report_taken_out(node, &bounds);
            continue;
        };
        let names = quoted(bounds.iter().map(|bound| bound.key.as_str()));
        let message = message!(
            "Bedrock refuses {names}. Lowering lists the integers as an `enum`, which it enforces.",
            "Bedrock は {names} を受け付けません。変換時に、強制できる `enum` に置き換えます。",
        );
        let listed = format!("\"enum\": {}", Value::from(values).to_string().replace(',', ", "));
        let others = bounds[1..]
            .iter()
            .map(|bound| Edit::remove(schema.source, node, bound.key_range.start));
        let edits = others.chain([Edit::replace(&first.range(), listed)]);
        let fix = Fix::safe(message!("List the integers", "整数を列挙する"), edits);
        findings.report(node, first.range(), message, Some(fix));
    }
}

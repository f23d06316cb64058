use super::prelude::*;
use crate::lower::describes_other_keys;

pub(super) const RULE: Rule = Rule {
    name: "empty-object",
    severity: Severity::Warning,
    basis: Basis::Observed,
    title: Text {
        en: "An object with no properties", ja: "プロパティのないオブジェクト"
    },
    explanation: Text {
        en: "A closed object without properties is accepted, and can only ever be `{}`. It is \
             often a dictionary that a tool closed to get the request through.",
        ja: "プロパティのない閉じたオブジェクトは受け付けられますが、値は常に `{}` になります。\
             リクエストを通すために、ツールが辞書を閉じてしまった跡であることがよくあります。",
    },
    before: r#"{"type": "object", "additionalProperties": false}"#,
    after: r#"{"type": "object", "properties": {"tag": {"type": "string"}},
 "required": ["tag"], "additionalProperties": false}"#,
    check: Check::Subset(check),
};

fn check(schema: &Subset, findings: &mut Findings) {
    for node in schema.nodes() {
        let is_closed = node.get("additionalProperties").is_some_and(Node::is_false);
        if is_closed
            && keyword::has_type(node, "object")
            && node.members_of("properties").is_empty()
            && !describes_other_keys(node)
        {
            let message = message!(
                "This object can only be `{{}}`.",
                "このオブジェクトは `{{}}` にしかなりません。"
            );
            findings.report(node, head(node), message, None);
        }
    }
}

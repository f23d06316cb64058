use super::prelude::*;
use crate::lower::Obstacle;

pub(super) const RULE: Rule = Rule {
    name: "map",
    severity: Severity::Error,
    basis: Basis::Documented,
    title: Text {
        en: "An object with keys of the model's choosing",
        ja: "キーが自由なオブジェクト",
    },
    explanation: Text {
        en: "Bedrock writes only the properties that a schema names. Closing a dictionary would \
             get the request through, but its entries could never be written. Ask for a list of \
             key and value pairs, or name the keys.",
        ja: "Bedrock は、スキーマに名前のあるプロパティしか出力しません。\
             辞書を閉じればリクエストは通りますが、中身を一つも書けなくなります。\
             キーと値の組のリストにするか、キーを列挙してください。",
    },
    before: r#"{"type": "object", "additionalProperties": {"type": "integer"}}"#,
    after: r#"{"type": "array", "items": {
  "type": "object",
  "properties": {"key": {"type": "string"}, "value": {"type": "integer"}},
  "required": ["key", "value"],
  "additionalProperties": false}}"#,
    check: Check::Subset(check),
};

fn check(schema: &Subset, findings: &mut Findings) {
    for node in schema.obstructed(Obstacle::Map) {
        let message = message!(
            "Bedrock writes only named properties. Name them, or use a list of key and value pairs.",
            "Bedrock は名前のあるプロパティしか出力できません。キーを列挙するか、キーと値の組のリストにしてください。",
        );
        let cause =
            node.members_among(&["patternProperties", "additionalProperties", "type"]).last();
        findings.report(
            node,
            cause.map_or(head(node), |it| it.key_range.clone()),
            message,
            pairs(schema.source, node),
        );
    }
}

/// Rewrites a plain dictionary around the schema of its values.
fn pairs(source: &str, node: &Node) -> Option<Fix> {
    let values =
        node.member("additionalProperties").filter(|it| !keyword::allows_anything(&it.value))?;
    let kind = node.get("type").filter(|kind| kind.as_str() == Some("object"))?;
    let is_plain = keywords(node).filter(|(_, keyword)| keyword.subject.is_some()).count() == 1;
    let opening =
        r#""items": {"type": "object", "properties": {"key": {"type": "string"}, "value": "#;
    let closing = r#"}, "required": ["key", "value"], "additionalProperties": false}"#;
    let items = format!("{opening}{}{closing}", &source[values.value.range.clone()]);
    (is_plain && values.value.is_object()).then(|| {
        Fix::needing_consent(
            message!("Use a list of key and value pairs", "キーと値の組のリストにする"),
            [Edit::replace(&kind.range, r#""array""#), Edit::replace(&values.range(), items)],
        )
    })
}

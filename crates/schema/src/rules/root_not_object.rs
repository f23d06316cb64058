use super::prelude::*;
use crate::Target;

pub(super) const RULE: Rule = Rule {
    name: "root-not-object",
    severity: Severity::Warning,
    basis: Basis::Observed,
    title: Text {
        en: "A root that is not an object", ja: "ルートがオブジェクトではない"
    },
    explanation: Text {
        en: "An object is the only root that every model is known to take, and outputs are \
             reviewed and exported by field. A tool's input must be an object, so in the `tool` \
             output mode this is an error.",
        ja: "どのモデルでも使えると分かっているルートはオブジェクトだけで、\
             出力のレビューやエクスポートもフィールド単位です。\
             ツールの入力はオブジェクトでなければならないため、\
             出力モードが `tool` のときはエラーになります。",
    },
    before: r#"{"type": "string"}"#,
    after: r#"{"type": "object", "properties": {"headline": {"type": "string"}},
 "required": ["headline"], "additionalProperties": false}"#,
    check: Check::Subset(check),
};

fn check(schema: &Subset, findings: &mut Findings) {
    let lowered = &schema.lowering.schema;
    let has_shape = ["type", "anyOf", "enum", "const"].iter().any(|key| lowered.get(key).is_some());
    if has_shape && lowered["type"] != "object" {
        let severity =
            if schema.target == Target::Tool { Severity::Error } else { Severity::Warning };
        let message = message!(
            "The root is not a single object. Make this a property of one.",
            "ルートが単一のオブジェクトではありません。オブジェクトのプロパティにしてください。",
        );
        findings.report_as(severity, schema.outline.root, head(schema.outline.root), message, None);
    }
}

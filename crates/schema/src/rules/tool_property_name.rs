use super::prelude::*;
use crate::Target;

pub(super) const RULE: Rule = Rule {
    name: "tool-property-name",
    severity: Severity::Error,
    basis: Basis::Observed,
    title: Text { en: "A name that a tool cannot have", ja: "ツールでは使えない名前" },
    explanation: Text {
        en: "In the `tool` output mode, each top-level name must be 1 to 64 ASCII letters, \
             digits, `_`, `.` or `-`. Nested names and the other output modes have no such rule. \
             Put the Japanese name in `description`.",
        ja: "出力モードが `tool` のとき、最上位のプロパティ名に使えるのは、\
             1〜64 文字の半角英数字と `_`、`.`、`-` だけです。\
             入れ子の名前やほかの出力モードには、この制限はありません。\
             日本語の名前は `description` に書いてください。",
    },
    before: r#"{"type": "object", "properties": {"要約": {"type": "string"}},
 "required": ["要約"], "additionalProperties": false}"#,
    after: r#"{"type": "object", "properties": {"summary": {"type": "string", "description": "要約"}},
 "required": ["summary"], "additionalProperties": false}"#,
    check: Check::Subset(check),
};

fn check(schema: &Subset, findings: &mut Findings) {
    if schema.target != Target::Tool {
        return;
    }
    let parts = schema.outline.conjunction(&[schema.outline.root]);
    for property in parts.iter().flat_map(|part| part.members_of("properties")) {
        let name = &property.key;
        if name.len() > 64 || !keyword::is_plain_name(name) {
            let message = message!(
                "A tool cannot have a property named `{name:.80}`. Use 1 to 64 ASCII letters, digits, `_`, `.` or `-`.",
                "`{name:.80}` はツールのプロパティ名に使えません。1〜64 文字の半角英数字と `_`、`.`、`-` にしてください。",
            );
            findings.report(&property.value, property.key_range.clone(), message, None);
        }
    }
}

use super::prelude::*;

pub(super) const RULE: Rule = Rule {
    name: "hollow-list",
    severity: Severity::Warning,
    basis: Basis::Observed,
    title: Text {
        en: "A required list can come back empty",
        ja: "必須のリストが空で返ることがある",
    },
    explanation: Text {
        en: "An empty list is valid, cheap and easy to miss. Bedrock enforces `\"minItems\": 1`. \
             Write `\"minItems\": 0` where empty is a fair answer.",
        ja: "空のリストは有効な応答で、費用も安く、見落とされがちです。\
             `\"minItems\": 1` は Bedrock が強制します。\
             空でもよい場合は `\"minItems\": 0` と書いてください。",
    },
    before: r#"{"type": "object", "properties": {"tags": {"type": "array", "items": {"type": "string"}}},
 "required": ["tags"], "additionalProperties": false}"#,
    after: r#"{"type": "object",
 "properties": {"tags": {"type": "array", "items": {"type": "string"}, "minItems": 1}},
 "required": ["tags"], "additionalProperties": false}"#,
    check: Check::Subset(check),
};

fn check(schema: &Subset, findings: &mut Findings) {
    for list in schema.required_properties("array").filter(|list| !list.value.has("minItems")) {
        let name = &list.key;
        let message = message!(
            "`{name:.80}` can come back empty. Bedrock enforces `\"minItems\": 1`.",
            "`{name:.80}` は空で返ることがあります。`\"minItems\": 1` なら Bedrock が強制します。",
        );
        let edit = Edit::set(schema.source, &list.value, "minItems", "1");
        let fix = Fix::needing_consent(
            message!("Require at least one item", "1 件以上を必須にする"),
            [edit],
        );
        findings.report(&list.value, list.key_range.clone(), message, Some(fix));
    }
}

use super::prelude::*;

pub(super) const RULE: Rule = Rule {
    name: "hollow-text",
    severity: Severity::Warning,
    basis: Basis::Observed,
    title: Text {
        en: "A required text can come back blank",
        ja: "必須のテキストが空で返ることがある",
    },
    explanation: Text {
        en: "Bedrock guarantees that a required text is present, not that it says anything. \
             Katachi treats a blank one as hollow and tries again. Write `\"minLength\": 0` where \
             blank is a fair answer, or a larger minimum to tell the model that it is not. This \
             is reported once for a schema.",
        ja: "Bedrock が保証するのは必須のテキストが存在することだけで、\
             中身があることまでは保証しません。Katachi は、\
             空のテキストを中身のない応答とみなして再試行します。\
             空でもよいフィールドには `\"minLength\": 0` を、\
             そうでないことをモデルに伝えるには 1 以上の値を書いてください。\
             この指摘はスキーマごとに一度だけです。",
    },
    before: r#"{"type": "object", "properties": {"summary": {"type": "string"}},
 "required": ["summary"], "additionalProperties": false}"#,
    after: r#"{"type": "object", "properties": {"summary": {"type": "string", "minLength": 1}},
 "required": ["summary"], "additionalProperties": false}"#,
    check: Check::Subset(check),
};

fn check(schema: &Subset, findings: &mut Findings) {
    let is_unbounded = |text: &Node| {
        text.members_among(&["minLength", "enum", "const", "format", "pattern"]).next().is_none()
    };
    let texts =
        Vec::from_iter(schema.required_properties("string").filter(|it| is_unbounded(&it.value)));
    let Some(first) = texts.first() else { return };
    let names = quoted(texts.iter().map(|text| text.key.as_str()));
    let message = message!(
        "A reply that leaves {names} blank is hollow, and is retried. `\"minLength\": 0` allows a blank.",
        "{names} が空の応答は、中身がないものとして再試行します。空を許すには `\"minLength\": 0` と書きます。",
    );
    findings.report(&first.value, first.key_range.clone(), message, None);
}

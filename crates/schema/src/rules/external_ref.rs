use super::prelude::*;
use crate::outline::Unresolved;

pub(super) const RULE: Rule = Rule {
    name: "external-ref",
    severity: Severity::Error,
    basis: Basis::Documented,
    title: Text { en: "A reference to another document", ja: "外部への参照" },
    explanation: Text {
        en: "Neither Bedrock nor Katachi fetches schemas. Copy the target into `$defs`.",
        ja: "Bedrock も Katachi も、外部のスキーマは取得しません。\
             参照先を `$defs` にコピーしてください。",
    },
    before: r#"{"$ref": "https://example.com/tag.json"}"#,
    after: r##"{"$ref": "#/$defs/Tag", "$defs": {"Tag": {"type": "string"}}}"##,
    check: Check::Schema(check),
};

fn check(schema: &Schema, findings: &mut Findings) {
    for reference in &schema.outline.references {
        if matches!(reference.target, Err(Unresolved::External)) {
            let uri = reference.uri;
            let message = message!(
                "`{uri:.120}` is outside this document. Copy it into `$defs`.",
                "`{uri:.120}` はこの文書の外にあります。`$defs` にコピーしてください。",
            );
            findings.report(reference.holder, reference.member.range(), message, None);
        }
    }
}

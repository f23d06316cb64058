use super::prelude::*;
use crate::keyword::FORMATS;

pub(super) const RULE: Rule = Rule {
    name: "unsupported-format",
    severity: Severity::Lowered,
    basis: Basis::Documented,
    title: Text { en: "An unsupported format", ja: "対応していない `format`" },
    explanation: Text {
        en: "Bedrock knows `date-time`, `time`, `date`, `duration`, `email`, `hostname`, `uri`, \
             `ipv4`, `ipv6` and `uuid`, on strings. Lowering moves any other format of a string \
             into the description. A reply can be checked only against the formats that JSON \
             Schema defines.",
        ja: "Bedrock が対応するのは、文字列の `date-time`、`time`、`date`、`duration`、`email`、\
             `hostname`、`uri`、`ipv4`、`ipv6`、`uuid` です。文字列のそれ以外の形式は、\
             変換で説明文に移します。応答で検証できるのは、JSON Schema が定める形式だけです。",
    },
    before: r#"{"type": "string", "format": "uri-reference"}"#,
    after: r#"{"type": "string", "description": "(format: \"uri-reference\")"}"#,
    check: Check::Subset(check),
};

fn check(schema: &Subset, findings: &mut Findings) {
    for node in schema.nodes() {
        let Some(member) = node.member("format") else { continue };
        let Some(name) = member.value.as_str() else { continue };
        if !FORMATS.contains(&name) || (node.has("type") && !keyword::has_type(node, "string")) {
            let message = message!(
                "Bedrock refuses the format `{name:.40}` here. Lowering takes it out.",
                "Bedrock はここでは形式 `{name:.40}` を受け付けません。変換時に取り除きます。",
            );
            findings.report(node, member.range(), message, None);
        }
    }
}

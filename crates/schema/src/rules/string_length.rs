use super::prelude::*;

pub(super) const RULE: Rule = Rule {
    name: "string-length",
    severity: Severity::Warning,
    basis: Basis::Observed,
    title: Text { en: "Lengths are checked afterwards", ja: "文字数は応答で検証" },
    explanation: Text {
        en: "The guides call `minLength` and `maxLength` unsupported. Calls with them have been \
             seen to succeed, with no sign that they are enforced. Lowering always moves them \
             into the description, and they are checked on the reply. This is reported once for a \
             schema, and needs no action.",
        ja: "ガイドでは `minLength` と `maxLength` は非対応とされています。\
             付けたまま呼び出しが成功した報告はありますが、強制されるかどうかは不明です。\
             変換では常に説明文に移し、応答を受け取ってから検証します。\
             この指摘はスキーマごとに一度だけで、対応は不要です。",
    },
    before: r#"{"type": "string", "maxLength": 200}"#,
    after: r#"{"type": "string", "description": "(maxLength: 200)"}"#,
    check: Check::Subset(check),
};

fn check(schema: &Subset, findings: &mut Findings) {
    let is_bound =
        |member: &&Member| member.key == "maxLength" || member.value.as_f64() != Some(0.0);
    let first = schema.nodes().find_map(|node| {
        Some((node, node.members_among(&["minLength", "maxLength"]).find(is_bound)?))
    });
    if let Some((node, member)) = first {
        let message = message!(
            "Bedrock does not enforce lengths. The model is told each one, and it is checked on the reply.",
            "Bedrock は文字数を強制しません。文字数はモデルに伝えたうえで、応答で検証します。",
        );
        findings.report(node, member.range(), message, None);
    }
}

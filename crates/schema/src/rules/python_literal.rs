use super::prelude::*;
use crate::json::SlipKind;

pub(super) const RULE: Rule = Rule {
    name: "python-literal",
    severity: Severity::Error,
    basis: Basis::Documented,
    title: Text { en: "Python instead of JSON", ja: "Python の表記" },
    explanation: Text {
        en: "Printing a Python dictionary gives single quotes, `True`, `False` and `None`, none \
             of which is JSON. `json.dumps` gives JSON.",
        ja: "Python の辞書をそのまま出力すると、一重引用符や `True`、`False`、\
             `None` が現れますが、どれも JSON ではありません。\
             `json.dumps` を使うと JSON になります。",
    },
    before: "{'type': 'boolean', 'default': False}",
    after: r#"{"type": "boolean", "default": false}"#,
    check: Check::Text(check),
};

fn check(_: &str, document: &Document, findings: &mut Findings) {
    let message = message!(
        "This looks like Python. JSON has double quotes, `true`, `false` and `null`.",
        "Python の表記のようです。JSON では二重引用符と `true`、`false`、`null` を使います。",
    );
    findings.report_habit(
        document,
        &[SlipKind::Python],
        message,
        message!("Convert to JSON", "JSON に変換する"),
    );
}

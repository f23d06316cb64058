use super::prelude::*;
use crate::json::SlipKind;

pub(super) const RULE: Rule = Rule {
    name: "duplicate-key",
    severity: Severity::Error,
    basis: Basis::Documented,
    title: Text { en: "Duplicate key", ja: "キーの重複" },
    explanation: Text {
        en: "JSON parsers disagree on which of two equal keys wins, and most drop the other in \
             silence. Keep one, or rename the other.",
        ja: "同じキーが二つあるとき、どちらを採るかはパーサーによって異なり、\
             多くはもう一方を黙って捨てます。一つを残すか、名前を変えてください。",
    },
    before: r#"{"type": "string", "type": "number"}"#,
    after: r#"{"type": "string"}"#,
    check: Check::Text(check),
};

fn check(source: &str, document: &Document, findings: &mut Findings) {
    findings.report_slips(document, |slip| {
        let key = &source[slip.range.clone()];
        (slip.kind == SlipKind::DuplicateKey).then(|| {
            message!(
                "This object already has the key {key:.80}.",
                "このオブジェクトにはキー {key:.80} がすでにあります。"
            )
        })
    });
}

use super::prelude::*;
use crate::json::SlipKind;

pub(super) const RULE: Rule = Rule {
    name: "full-width-punctuation",
    severity: Severity::Error,
    basis: Basis::Documented,
    title: Text { en: "Full-width punctuation", ja: "全角の記号" },
    explanation: Text {
        en: "A Japanese input method or a word processor can turn quotes, colons, commas, \
             brackets, digits and spaces into characters that look alike but are not JSON. Inside \
             a string they are ordinary text and are left alone.",
        ja: "日本語入力やワープロでは、引用符、コロン、カンマ、括弧、数字、空白が、\
             見た目の似た別の文字になることがあります。これらは JSON の記号として使えません。\
             文字列の中にあるものは通常の文字として扱います。",
    },
    before: "{“type”：“string”}",
    after: r#"{"type":"string"}"#,
    check: Check::Text(check),
};

fn check(_: &str, document: &Document, findings: &mut Findings) {
    let message = message!(
        "JSON has no full-width punctuation, full-width spaces or curly quotes.",
        "全角の記号や空白、曲がった引用符は JSON では使えません。",
    );
    findings.report_habit(
        document,
        &[SlipKind::FullWidth],
        message,
        message!("Convert to ASCII", "半角に直す"),
    );
}

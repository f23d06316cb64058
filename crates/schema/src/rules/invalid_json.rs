use super::prelude::*;
use crate::json::SlipKind;

pub(super) const RULE: Rule = Rule {
    name: "invalid-json",
    severity: Severity::Error,
    basis: Basis::Documented,
    title: Text { en: "Invalid JSON", ja: "JSON の構文エラー" },
    explanation: Text {
        en: "The text is not JSON. The linter reads on past the mistake, so its other findings \
             still hold while you type.",
        ja: "JSON として読めない箇所があります。誤りの先も読み進めるので、\
             入力の途中でもほかの指摘は表示されます。",
    },
    before: r#"{"type": "string" "title": "Name"}"#,
    after: r#"{"type": "string", "title": "Name"}"#,
    check: Check::Text(check),
};

fn check(source: &str, document: &Document, findings: &mut Findings) {
    findings.report_slips(document, |slip| {
        let written = &source[slip.range.clone()];
        Some(match slip.kind {
            SlipKind::ExpectedValue => message!("A value is missing.", "値がありません。"),
            SlipKind::ExpectedComma => message!("A comma is missing.", "カンマがありません。"),
            SlipKind::ExpectedColon => message!("A colon must follow this key.", "キーの後にコロンが必要です。"),
            SlipKind::Unquoted => message!(
                "`{written:.40}` is not JSON. Text goes in double quotes.",
                "`{written:.40}` は JSON として読めません。文字列は二重引用符で囲んでください。",
            ),
            SlipKind::UnclosedString => message!(
                "This string is not closed on its line. Write a line break as `\\n`.",
                "文字列が同じ行で閉じられていません。改行は `\\n` と書いてください。",
            ),
            SlipKind::UnclosedBracket => message!("This `{written}` is never closed.", "この `{written}` が閉じられていません。"),
            SlipKind::BadEscape => message!(
                "This string has a tab or an escape that JSON lacks. Write a backslash as `\\\\`.",
                "タブか、JSON にないエスケープが含まれています。バックスラッシュは `\\\\` と書いてください。",
            ),
            SlipKind::StrayText => message!("This text is not part of the schema.", "スキーマの一部ではない文字があります。"),
            _ => return None,
        })
    });
}

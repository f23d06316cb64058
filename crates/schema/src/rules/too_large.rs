use super::prelude::*;
use crate::json::SlipKind;
use crate::{MAX_BYTES, MAX_DEPTH, MAX_PATH_BYTES};

pub(super) const RULE: Rule = Rule {
    name: "too-large",
    severity: Severity::Error,
    basis: Basis::Documented,
    title: Text { en: "Too large or too deep", ja: "大きすぎる、または深すぎる" },
    explanation: Text {
        en: "This limit is Katachi's own. It reads up to 1 MiB of text and 64 levels of nesting, \
             with up to 1,024 bytes of keys on the way to any value.",
        ja: "Katachi 自身の制限です。読み込めるのは、全体で 1 MiB、入れ子は 64 段、\
             一つの値に至るキーの合計は 1,024 バイトまでです。",
    },
    before: r#"{"default": [[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[
            ]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]}"#,
    after: r#"{"type": "string", "default": ""}"#,
    check: Check::Text(check),
};

fn check(source: &str, document: &Document, findings: &mut Findings) {
    findings.report_slips(document, |slip| {
        (slip.kind == SlipKind::OverLimit).then(|| match source.len() {
            bytes if bytes > MAX_BYTES => message!(
                "The schema is {bytes} bytes long, and the limit is {MAX_BYTES}.",
                "スキーマが {bytes} バイトあり、上限の {MAX_BYTES} バイトを超えています。",
            ),
            _ => message!(
                "This is nested over {MAX_DEPTH} levels deep, or under keys that total over {MAX_PATH_BYTES} bytes.",
                "入れ子が {MAX_DEPTH} 段を超えているか、ここまでのキーの合計が {MAX_PATH_BYTES} バイトを超えています。",
            ),
        })
    });
}

use super::prelude::*;
use crate::pattern::{self, Trouble};

pub(super) const RULE: Rule = Rule {
    name: "unsupported-pattern",
    severity: Severity::Lowered,
    basis: Basis::Documented,
    title: Text { en: "An unsupported pattern", ja: "対応していない正規表現" },
    explanation: Text {
        en: "Bedrock compiles anchors, classes, groups and simple repetition. It refuses \
             lookaround, backreferences, word boundaries and large ranges, which Katachi takes to \
             mean over 100. Lowering moves such a pattern into the description, and it is checked \
             on the reply. Syntax that the guides do not mention, such as `\\p{Han}`, is treated \
             alike, with a warning. Replies are matched in linear time, so a task cannot be saved \
             with lookaround or a backreference.",
        ja: "Bedrock が扱えるのは、アンカー、文字クラス、グループ、単純な繰り返しです。\
             先読みと後読み、後方参照、単語境界、\
             大きな繰り返し回数（Katachi では 100 回超とみなします）は拒否されます。\
             こうした正規表現は変換で説明文に移し、応答で検証します。`\\p{Han}` など、\
             ガイドに記載のない構文も同じように扱い、警告にとどめます。\
             応答は線形時間で照合するため、先読み、後読み、後方参照があるとタスクは保存できません。",
    },
    before: r#"{"type": "string", "pattern": "^(?!-)[a-z-]+$"}"#,
    after: r#"{"type": "string", "pattern": "^[a-z][a-z-]*$"}"#,
    check: Check::Subset(check),
};

fn check(schema: &Subset, findings: &mut Findings) {
    for node in schema.nodes() {
        let Some(member) = node.member("pattern") else { continue };
        let trouble = member.value.as_str().and_then(pattern::trouble);
        let (severity, en, ja) = match trouble {
            None | Some(Trouble::Malformed) => continue,
            Some(Trouble::Lookaround) => (Severity::Lowered, "lookaround", "先読みや後読み"),
            Some(Trouble::Backreference) => (Severity::Lowered, "a backreference", "後方参照"),
            Some(Trouble::WordBoundary) => (Severity::Lowered, "a word boundary", "単語境界"),
            Some(Trouble::LargeRange) => (Severity::Lowered, "a large range", "大きな繰り返し回数"),
            Some(Trouble::Unlisted) => {
                (Severity::Warning, "syntax that its guide does not list", "ガイドに記載のない構文")
            }
        };
        let message = match trouble {
            Some(Trouble::Lookaround | Trouble::Backreference) => message!(
                "Bedrock is not sent a pattern with {en}, and a task cannot check replies against one. Rewrite it.",
                "{ja}を含む正規表現は Bedrock に送らず、タスクでも応答の検証に使えません。書き換えてください。",
            ),
            _ => message!(
                "Bedrock is not sent a pattern with {en}. It becomes a hint, and is checked on the reply.",
                "{ja}を含む正規表現は Bedrock に送りません。説明文のヒントにして、応答で検証します。",
            ),
        };
        findings.report_as(severity, node, member.range(), message, None);
    }
}

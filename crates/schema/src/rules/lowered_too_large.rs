use super::prelude::*;
use crate::lower::Obstacle;

pub(super) const RULE: Rule = Rule {
    name: "lowered-too-large",
    severity: Severity::Error,
    basis: Basis::Documented,
    title: Text { en: "Too large once lowered", ja: "変換後に大きくなりすぎる" },
    explanation: Text {
        en: "Lowering copies what stands beside a union into each branch, and writes out the \
             references that it cannot keep. It stops at about 1 MiB or 64 levels of nesting. \
             This limit is Katachi's own.",
        ja: "変換では、ユニオンの隣にあるキーワードを各分岐にコピーし、残せない参照を展開します。\
             およそ 1 MiB、または入れ子 64 段で打ち切ります。Katachi 自身の制限です。",
    },
    before: r#"{"type": "string", "allOf": [
  {"anyOf": [{"minLength": 1}, {"minLength": 2}, {"minLength": 3}, {"minLength": 4}]},
  {"anyOf": [{"maxLength": 51}, {"maxLength": 52}, {"maxLength": 53}, {"maxLength": 54}]},
  {"anyOf": [{"minLength": 5}, {"minLength": 6}, {"minLength": 7}, {"minLength": 8}]},
  {"anyOf": [{"maxLength": 55}, {"maxLength": 56}, {"maxLength": 57}, {"maxLength": 58}]},
  {"anyOf": [{"minLength": 9}, {"minLength": 10}, {"minLength": 11}, {"minLength": 12}]},
  {"anyOf": [{"maxLength": 59}, {"maxLength": 60}, {"maxLength": 61}, {"maxLength": 62}]},
  {"anyOf": [{"minLength": 13}, {"minLength": 14}, {"minLength": 15}, {"minLength": 16}]}]}"#,
    after: r#"{"type": "string", "minLength": 13, "maxLength": 54}"#,
    check: Check::Subset(check),
};

fn check(schema: &Subset, findings: &mut Findings) {
    if schema.is_obstructed(schema.outline.root, Obstacle::TooLarge) {
        let message = message!(
            "With its unions and references written out, this schema is too large or too deep to send.",
            "ユニオンと参照を展開すると、大きすぎるか深すぎて送信できません。",
        );
        findings.report_on_whole(schema, message);
    }
}

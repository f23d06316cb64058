use super::prelude::*;
use crate::budget::MAX_OPTIONAL;

pub(super) const RULE: Rule = Rule {
    name: "large-grammar",
    severity: Severity::Warning,
    basis: Basis::Observed,
    title: Text {
        en: "A grammar that may be too large", ja: "文法が大きくなりすぎるおそれ"
    },
    explanation: Text {
        en: "A schema within every published limit can still compile to a grammar that Bedrock \
             refuses, and that limit is undisclosed. Katachi borrows LiteLLM's estimate: for each \
             object, one more than its required properties, doubled for each optional one, with a \
             warning when the total passes 2,048. Only a real call settles it, so try one article \
             before a run.",
        ja: "公開されている上限をすべて守っていても、\
             コンパイル後の文法が大きすぎて拒否されることがあり、その上限は非公開です。\
             Katachi は LiteLLM の見積もり方に従い、\
             オブジェクトごとに「必須プロパティ数 + 1」を省略可能なプロパティ一つにつき 2 倍し、\
             合計が 2,048 を超えると警告します。確かめるには実際に呼び出すしかないので、\
             実行の前に 1 件試してください。",
    },
    before: r#"{"type": "object", "properties": {
   "a": {"type": "boolean"}, "b": {"type": "boolean"}, "c": {"type": "boolean"},
   "d": {"type": "boolean"}, "e": {"type": "boolean"}, "f": {"type": "boolean"},
   "g": {"type": "boolean"}, "h": {"type": "boolean"}, "i": {"type": "boolean"},
   "j": {"type": "boolean"}, "k": {"type": "boolean"}, "l": {"type": "boolean"}},
 "additionalProperties": false}"#,
    after: r#"{"type": "object", "properties": {
   "a": {"type": "boolean"}, "b": {"type": "boolean"}, "c": {"type": "boolean"},
   "d": {"type": "boolean"}, "e": {"type": "boolean"}, "f": {"type": "boolean"},
   "g": {"type": "boolean"}, "h": {"type": "boolean"}, "i": {"type": "boolean"},
   "j": {"type": "boolean"}, "k": {"type": "boolean"}, "l": {"type": "boolean"}},
 "required": ["a", "b", "c", "d", "e", "f"], "additionalProperties": false}"#,
    check: Check::Subset(check),
};

fn check(schema: &Subset, findings: &mut Findings) {
    const RISKY_SIZE: usize = 2048;

    let cost = schema.lowering.cost;
    if cost.grammar > RISKY_SIZE && cost.optional <= MAX_OPTIONAL {
        let message = message!(
            "This may compile to a grammar that is too large for Bedrock. Try one article before a run.",
            "コンパイル後の文法が、Bedrock には大きすぎるおそれがあります。実行の前に 1 件試してください。",
        );
        findings.report_on_whole(schema, message);
    }
}

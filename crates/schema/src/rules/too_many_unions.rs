use super::prelude::*;
use crate::Budget;

pub(super) const RULE: Rule = Rule {
    name: "too-many-unions",
    severity: Severity::Error,
    basis: Basis::Documented,
    title: Text { en: "More than 16 unions", ja: "ユニオンが 16 個を超えている" },
    explanation: Text {
        en: "Each property with `anyOf` or a list of types is one union, however many branches it \
             has, so every nullable field counts. Katachi also counts array items, and a \
             definition once for each use. Making such fields optional instead spends the other \
             budget.",
        ja: "`anyOf` や型の配列を持つプロパティは、分岐の数にかかわらず一つのユニオンです。\
             null を許すフィールドはすべて該当します。Katachi は配列の要素も数え、\
             定義は使われた回数だけ数えます。省略可能なフィールドに変えると、\
             今度はそちらの上限を消費します。",
    },
    before: r##"{"type": "object", "properties": {
   "a": {"$ref": "#/$defs/P"}, "b": {"$ref": "#/$defs/P"}, "c": {"$ref": "#/$defs/P"},
   "d": {"$ref": "#/$defs/P"}, "e": {"$ref": "#/$defs/P"}, "f": {"$ref": "#/$defs/P"}},
 "required": ["a", "b", "c", "d", "e", "f"], "additionalProperties": false,
 "$defs": {"P": {"type": "object", "additionalProperties": false,
   "properties": {"x": {"type": ["number", "null"]},
     "y": {"type": ["number", "null"]},
     "z": {"type": ["number", "null"]}},
   "required": ["x", "y", "z"]}}}"##,
    after: r##"{"type": "object", "properties": {
   "a": {"$ref": "#/$defs/P"}, "b": {"$ref": "#/$defs/P"}, "c": {"$ref": "#/$defs/P"},
   "d": {"$ref": "#/$defs/P"}, "e": {"$ref": "#/$defs/P"}, "f": {"$ref": "#/$defs/P"}},
 "required": ["a", "b", "c", "d", "e", "f"], "additionalProperties": false,
 "$defs": {"P": {"type": "object", "additionalProperties": false,
   "properties": {"x": {"type": "number"}, "y": {"type": "number"}, "z": {"type": "number"}},
   "required": ["x", "y", "z"]}}}"##,
    check: Check::Subset(check),
};

fn check(schema: &Subset, findings: &mut Findings) {
    let Budget { used, limit } = schema.lowering.cost.budgets().unions;
    if used > limit {
        let message = message!(
            "{used} values are unions or nullable, and Bedrock allows {limit}. Narrow their types, or split the task.",
            "ユニオン型や null を許す値が {used} 個あり、Bedrock の上限 {limit} 個を超えています。型を一つに絞るか、タスクを分けてください。",
        );
        findings.report_on_whole(schema, message);
    }
}

use super::prelude::*;
use crate::Budget;

pub(super) const RULE: Rule = Rule {
    name: "too-many-optional",
    severity: Severity::Error,
    basis: Basis::Documented,
    title: Text {
        en: "More than 12 optional properties",
        ja: "省略可能なプロパティが 12 個を超えている",
    },
    explanation: Text {
        en: "Every property that is missing from its object's `required` counts, at any depth, \
             and a definition counts once for each use. Bedrock may compile for 90 seconds before \
             it refuses. Lowering does not make them required, since the model would then have to \
             invent values.",
        ja: "`required` にないプロパティは、どの深さにあっても数えます。\
             定義は使われた回数だけ数えます。Bedrock は、\
             最長で 90 秒ほどコンパイルしてから拒否します。\
             必須にするとモデルが値を捏造するしかなくなるため、変換では必須にしません。",
    },
    before: r##"{"type": "object", "properties": {
   "a": {"$ref": "#/$defs/P"}, "b": {"$ref": "#/$defs/P"}, "c": {"$ref": "#/$defs/P"},
   "d": {"$ref": "#/$defs/P"}, "e": {"$ref": "#/$defs/P"}, "f": {"$ref": "#/$defs/P"}},
 "required": ["a", "b", "c", "d", "e", "f"], "additionalProperties": false,
 "$defs": {"P": {"type": "object", "additionalProperties": false,
   "properties": {"x": {"type": "number"}, "y": {"type": "number"}, "z": {"type": "number"}}}}}"##,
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
    let Budget { used, limit } = schema.lowering.cost.budgets().optional;
    if used > limit {
        let message = message!(
            "{used} properties are optional, and Bedrock allows {limit}. Require or remove some, or split the task.",
            "省略可能なプロパティが {used} 個あり、Bedrock の上限 {limit} 個を超えています。必須にするか、削除するか、タスクを分けてください。",
        );
        findings.report_on_whole(schema, message);
    }
}

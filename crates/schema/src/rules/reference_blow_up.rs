use super::prelude::*;
use crate::{MAX_EXPANDED_DEPTH, MAX_EXPANDED_NODES};

macro_rules! doubling_chain {
    ($($name:literal $next:literal),*) => {
        concat!(
            "{\"$ref\": \"#/$defs/a\", \"$defs\": {\n",
            $("  \"", $name, "\": {\"anyOf\": [{\"$ref\": \"#/$defs/", $next, "\"}, {\"$ref\": \"#/$defs/", $next, "\"}]},\n",)*
            "  \"z\": {\"type\": \"string\"}}}",
        )
    };
}

pub(super) const RULE: Rule = Rule {
    name: "reference-blow-up",
    severity: Severity::Error,
    basis: Basis::Documented,
    title: Text { en: "References that multiply", ja: "参照の展開が大きすぎる" },
    explanation: Text {
        en: "A definition is compiled anew for each use, so a short chain of them can stand for \
             billions of schemas. Katachi counts without expanding, and stops at 50,000 schemas \
             or 200 levels. This limit is its own, and holds in every output mode.",
        ja: "定義は使われるたびに展開されるため、\
             短い連鎖でも膨大な数のスキーマになることがあります。Katachi は展開せずに数え、\
             50,000 個または 200 段を超えると受け付けません。Katachi 自身の制限で、\
             どの出力モードにも適用されます。",
    },
    before: doubling_chain!(
        "a" "b", "b" "c", "c" "d", "d" "e", "e" "f", "f" "g", "g" "h",
        "h" "i", "i" "j", "j" "k", "k" "l", "l" "m", "m" "n", "n" "z"
    ),
    after: r##"{"$ref": "#/$defs/Tag", "$defs": {"Tag": {"type": "string"}}}"##,
    check: Check::Schema(check),
};

fn check(schema: &Schema, findings: &mut Findings) {
    if schema.graph.blows_up {
        let message = message!(
            "With its references followed, this is over {MAX_EXPANDED_NODES} schemas or {MAX_EXPANDED_DEPTH} levels.",
            "参照を展開すると、スキーマが {MAX_EXPANDED_NODES} 個または {MAX_EXPANDED_DEPTH} 段を超えます。",
        );
        findings.report_on_whole(schema, message);
    }
}

use super::prelude::*;

pub(super) const RULE: Rule = Rule {
    name: "reasoning-field",
    severity: Severity::Warning,
    basis: Basis::Documented,
    title: Text {
        en: "A field for the model's reasoning", ja: "思考過程を求めるフィールド"
    },
    explanation: Text {
        en: "Claude may refuse a request whose schema asks for its step-by-step thinking. Ask for \
             a short reason or explanation instead.",
        ja: "段階的な思考過程を出力させるスキーマでは、Claude が応答を拒否することがあります。\
             代わりに、短い理由や説明を求めてください。",
    },
    before: r#"{"type": "object", "properties": {"chain_of_thought": {"type": "string"}},
 "required": ["chain_of_thought"], "additionalProperties": false}"#,
    after: r#"{"type": "object", "properties": {"reason": {"type": "string"}},
 "required": ["reason"], "additionalProperties": false}"#,
    check: Check::Subset(check),
};

fn check(schema: &Subset, findings: &mut Findings) {
    for property in schema.nodes().flat_map(|node| node.members_of("properties")) {
        let name = &property.key;
        let letters = || {
            name.bytes().filter(|byte| !b"_- ".contains(byte)).map(|byte| byte.to_ascii_lowercase())
        };
        if NAMES.iter().any(|known| letters().eq(known.bytes())) {
            let message = message!(
                "Claude may refuse to write out its thinking in `{name}`. Ask for a short reason instead.",
                "`{name}` に思考過程を書かせると、Claude が拒否することがあります。短い理由を求めてください。",
            );
            findings.report(&property.value, property.key_range.clone(), message, None);
        }
    }
}

const NAMES: [&str; 9] = [
    "reasoning",
    "reasoningsteps",
    "chainofthought",
    "stepbystep",
    "thinking",
    "thoughtprocess",
    "scratchpad",
    "思考過程",
    "推論過程",
];

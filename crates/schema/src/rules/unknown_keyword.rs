use super::prelude::*;
use crate::json::quote;

pub(super) const RULE: Rule = Rule {
    name: "unknown-keyword",
    severity: Severity::Warning,
    basis: Basis::Observed,
    title: Text { en: "An unknown keyword", ja: "不明なキーワード" },
    explanation: Text {
        en: "Reports differ on whether Bedrock ignores unknown keywords or refuses them, so \
             lowering never sends one. Nothing checks it on the reply either, which matters when \
             it is a misspelt constraint.",
        ja: "不明なキーワードを Bedrock が無視するか拒否するかは、報告によって異なります。\
             そのため、変換では送りません。応答の検証にも使われないので、\
             制約の綴りを誤っている場合は注意が必要です。",
    },
    before: r#"{"type": "string", "max_length": 200}"#,
    after: r#"{"type": "string", "maxLength": 200}"#,
    check: Check::Subset(check),
};

fn check(schema: &Subset, findings: &mut Findings) {
    for node in schema.nodes() {
        for member in node
            .members()
            .iter()
            .filter(|member| member.keyword.is_none() && !member.value.is_missing())
        {
            let key = &member.key;
            if key == "nullable" && member.value.as_bool() == Some(true) {
                continue;
            }
            let message = message!(
                "`{key:.80}` is not a JSON Schema keyword, so it is neither sent nor checked.",
                "`{key:.80}` は JSON Schema のキーワードではないため、送信も検証もされません。",
            );
            findings.report(
                node,
                member.key_range.clone(),
                message,
                fix(schema.source, node, member),
            );
        }
    }
}

const OFTEN_MISSPELT: [&str; 20] = [
    "type",
    "title",
    "description",
    "properties",
    "required",
    "additionalProperties",
    "items",
    "enum",
    "const",
    "anyOf",
    "default",
    "format",
    "pattern",
    "minLength",
    "maxLength",
    "minItems",
    "maxItems",
    "uniqueItems",
    "minimum",
    "maximum",
];

fn fix(source: &str, node: &Node, member: &Member) -> Option<Fix> {
    let key = &member.key;
    if let Some(meant) =
        OFTEN_MISSPELT.into_iter().find(|known| resembles(key, known) && !node.has(known))
    {
        let edit = Edit::replace(&member.key_range, quote(meant));
        return Some(Fix::needing_consent(message!("Write `{meant}`", "`{meant}` に直す"), [edit]));
    }
    // Any other may be a misplaced field, a constraint in other words, or the target of a reference.
    let is_foreign = matches!(key.as_str(), "discriminator" | "strict" | "nullable")
        || (key.starts_with("x-") && !member.value.is_object());
    let removal = || Edit::remove(source, node, member.key_range.start);
    is_foreign
        .then(|| Fix::safe(message!("Remove `{key:.80}`", "`{key:.80}` を削除する"), [removal()]))
}

/// Whether two words differ only in case, separators, and one wrong letter or swapped pair.
fn resembles(written: &str, known: &str) -> bool {
    let letters = |word: &str| {
        Vec::from_iter(
            word.bytes().filter(|it| !b"_- ".contains(it)).map(|it| it.to_ascii_lowercase()),
        )
    };
    if written.len().abs_diff(known.len()) > 2 {
        return false;
    }
    let (written, known) = (letters(written), letters(known));
    let (mut written, mut known) = (&written[..], &known[..]);
    while let ([a, ours @ ..], [b, theirs @ ..]) = (written, known)
        && a == b
    {
        (written, known) = (ours, theirs);
    }
    while let ([ours @ .., a], [theirs @ .., b]) = (written, known)
        && a == b
    {
        (written, known) = (ours, theirs);
    }
    matches!((written, known), ([] | [_], [] | [_]))
        || matches!((written, known), ([a, b], [c, d]) if a == d && b == c)
}

use super::prelude::*;

pub(super) const RULE: Rule = Rule {
    name: "nullable-keyword",
    severity: Severity::Warning,
    basis: Basis::Documented,
    title: Text { en: "OpenAPI's `nullable`", ja: "OpenAPI の `nullable`" },
    explanation: Text {
        en: "`nullable` belongs to OpenAPI 3.0 and means nothing in JSON Schema, so the model \
             cannot answer `null` here. Adding `null` to the types allows it, and spends one \
             union.",
        ja: "`nullable` は OpenAPI 3.0 のキーワードで、JSON Schema では意味を持ちません。\
             このままでは、モデルは `null` を返せません。\
             型に `null` を加えると返せるようになりますが、ユニオンを一つ消費します。",
    },
    before: r#"{"type": "string", "nullable": true}"#,
    after: r#"{"type": ["string", "null"]}"#,
    check: Check::Subset(check),
};

fn check(schema: &Subset, findings: &mut Findings) {
    for node in schema.nodes() {
        let Some(nullable) = node.member("nullable").filter(|it| it.value.as_bool() == Some(true))
        else {
            continue;
        };
        let message = message!(
            "`nullable` is not JSON Schema, and does not let the model answer `null`.",
            "`nullable` は JSON Schema のキーワードではなく、これだけではモデルは `null` を返せません。",
        );
        findings.report(node, nullable.range(), message, allow_null(schema.source, node, nullable));
    }
}

fn allow_null(source: &str, node: &Node, nullable: &Member) -> Option<Fix> {
    let kind = node
        .get("type")
        .filter(|kind| kind.as_str().is_some_and(|name| name != "null") && !node.has("const"))?;
    let values = node
        .get("enum")
        .filter(|it| it.is_array() && !it.items().iter().any(|it| keyword::is_of_type(it, "null")));
    let edits = [
        Edit::replace(&kind.range, format!("[{}, \"null\"]", &source[kind.range.clone()])),
        Edit::remove(source, node, nullable.key_range.start),
    ];
    let edits = edits.into_iter().chain(values.map(|values| Edit::append(source, values, "null")));
    Some(Fix::needing_consent(message!("Allow `null`", "`null` を許可する"), edits))
}

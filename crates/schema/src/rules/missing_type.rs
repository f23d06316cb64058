use super::prelude::*;
use crate::json::quote;
use crate::keyword::Role;
use crate::lower::Obstacle;

pub(super) const RULE: Rule = Rule {
    name: "missing-type",
    severity: Severity::Lowered,
    basis: Basis::Observed,
    title: Text { en: "A schema without a type", ja: "型の指定がない" },
    explanation: Text {
        en: "Every schema needs `type`, `enum`, `const`, `$ref` or a combinator. Lowering takes \
             the type from the other keywords or from the schemas merged with this one, and \
             leaves out a property or a branch that is `false`.",
        ja: "どのスキーマにも、`type`、`enum`、`const`、`$ref`、\
             または `anyOf` などの組み合わせが必要です。変換では、\
             ほかのキーワードや統合されるスキーマから型を補います。\
             `false` のプロパティや分岐は取り除きます。",
    },
    before: r#"{"items": {"type": "string"}}"#,
    after: r#"{"type": "array", "items": {"type": "string"}}"#,
    check: Check::Subset(check),
};

fn check(schema: &Subset, findings: &mut Findings) {
    let gives_type = |(_, keyword): (_, keyword::Keyword)| {
        keyword.role == Role::Combinator
            || (keyword.role == Role::Shape && keyword.subject.is_none())
    };
    for node in schema.nodes().filter(|node| !keywords(node).any(gives_type)) {
        if [Obstacle::FreeForm, Obstacle::Unsatisfiable]
            .iter()
            .any(|&it| schema.is_obstructed(node, it))
        {
            continue;
        }
        let message = message!(
            "Bedrock needs a `type` on every schema. Lowering works it out from the context.",
            "Bedrock では、すべてのスキーマに `type` が必要です。変換時に文脈から補います。",
        );
        let fix = keyword::implied_type(node).filter(|_| schema.stands_alone(node)).map(|name| {
            let edit = Edit::set(schema.source, node, "type", &quote(name));
            Fix::safe(message!("Add the type `{name}`", "型 `{name}` を追加する"), [edit])
        });
        findings.report(node, head(node), message, fix);
    }
}

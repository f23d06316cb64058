use std::collections::HashSet;

use super::prelude::*;
use crate::MAX_FINDINGS_PER_RULE;
pub(super) const RULE: Rule = Rule {
    name: "one-of",
    severity: Severity::Lowered,
    basis: Basis::Observed,
    title: Text { en: "`oneOf`", ja: "`oneOf`" },
    explanation: Text {
        en: "Bedrock refuses `oneOf`, which is how Pydantic writes a discriminated union. \
             Lowering sends `anyOf`, and that exactly one branch matches is checked on the reply. \
             The fix is offered when the branches cannot overlap, so that nothing is lost.",
        ja: "Bedrock は `oneOf` を受け付けません。Pydantic の判別共用体はこの形になります。\
             変換では `anyOf` として送り、\
             一致する分岐がちょうど一つであることは応答で検証します。分岐が重なりえず、\
             何も失われない場合にだけ修正を提示します。",
    },
    before: r#"{"oneOf": [{"type": "string"}, {"type": "number"}]}"#,
    after: r#"{"anyOf": [{"type": "string"}, {"type": "number"}]}"#,
    check: Check::Subset(check),
};

fn check(schema: &Subset, findings: &mut Findings) {
    let unions = schema.nodes().filter_map(|node| Some((node, node.member("oneOf")?)));
    for (node, union) in unions.take(MAX_FINDINGS_PER_RULE) {
        let message = message!(
            "Bedrock refuses `oneOf`. Lowering rewrites it, and it is checked on the reply.",
            "Bedrock は `oneOf` を受け付けません。変換時に書き換え、応答で検証します。",
        );
        let branches = union
            .value
            .items()
            .iter()
            .map(|branch| schema.outline.target(branch).unwrap_or(branch));
        let fix = (!node.has("anyOf") && are_disjoint(&Vec::from_iter(branches))).then(|| {
            Fix::safe(
                message!("Use `anyOf`", "`anyOf` にする"),
                [Edit::replace(&union.key_range, r#""anyOf""#)],
            )
        });
        findings.report(node, union.key_range.clone(), message, fix);
    }
}

/// Whether the branches differ in type, in their constant, or in that of a required property.
fn are_disjoint(branches: &[&Node]) -> bool {
    /// A discriminator comes early, and looking further would be quadratic.
    const CANDIDATES: usize = 8;

    let kind = |branch: &Node| Some(branch.get("type")?.as_str()?.replace("integer", "number"));
    let mut names =
        branches.iter().take(1).flat_map(|first| keyword::required(first)).take(CANDIDATES);
    all_differ(branches, kind)
        || all_differ(branches, constant)
        || names.any(|name| all_differ(branches, |branch| discriminator(branch, name)))
}

fn all_differ(branches: &[&Node], mark: impl Fn(&Node) -> Option<String>) -> bool {
    let mut seen = HashSet::new();
    branches.iter().all(|branch| mark(branch).is_some_and(|mark| seen.insert(mark)))
}

fn discriminator(branch: &Node, name: &str) -> Option<String> {
    let is_demanded = branch.get("type")?.as_str() == Some("object")
        && keyword::required(branch).any(|it| it == name);
    constant(branch.get("properties")?.get(name)?).filter(|_| is_demanded)
}

fn constant(schema: &Node) -> Option<String> {
    match keyword::listed_values(schema.members_among(&["const", "enum"]).next()?) {
        [only] => only.as_str().map(str::to_owned),
        _ => None,
    }
}

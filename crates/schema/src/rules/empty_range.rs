use super::prelude::*;

pub(super) const RULE: Rule = Rule {
    name: "empty-range",
    severity: Severity::Error,
    basis: Basis::Documented,
    title: Text { en: "A minimum above its maximum", ja: "下限が上限を超えている" },
    explanation: Text {
        en: "Bedrock does not see these bounds, so it would answer and charge for every article, \
             and every reply would then fail the check.",
        ja: "この範囲は Bedrock には渡らないため、記事ごとに応答が生成されて課金されたうえで、\
             すべて検証に失敗します。",
    },
    before: r#"{"type": "string", "minLength": 200, "maxLength": 100}"#,
    after: r#"{"type": "string", "minLength": 100, "maxLength": 200}"#,
    check: Check::Schema(check),
};

fn check(schema: &Schema, findings: &mut Findings) {
    for site in &schema.outline.sites {
        for lower in site.node.members().iter().filter(|member| member.keyword.is_some()) {
            let Some(measure) = lower.key.strip_prefix("min") else { continue };
            let upper = site.node.member(&format!("max{measure}"));
            if let Some(upper) = upper
                && lower
                    .value
                    .as_f64()
                    .zip(upper.value.as_f64())
                    .is_some_and(|(low, high)| low > high)
            {
                let (low, high) = (&lower.key, &upper.key);
                let message = message!(
                    "`{low}` is above `{high}`, so no reply can be valid.",
                    "`{low}` が `{high}` より大きいため、どの応答も有効になりません。",
                );
                findings.report(site.node, lower.range(), message, None);
            }
        }
    }
}

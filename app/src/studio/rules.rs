//! What the linter knows: the lowered schema, and the reference of its rules.

use katachi_api::{OutputMode, RuleEntry, SchemaParts};
use katachi_schema::{Basis, Constraint};
use leptos::prelude::*;

use super::bench::Bench;
use super::findings::severity_badge;
use crate::query::Query;
use crate::ui::{self, Column, Section, prose};

/// What Bedrock receives, and what is left to check on the reply.
pub fn lowered(bench: Bench) -> AnyView {
    let parts = Memo::new(move |_| bench.schema_parts());
    let content = move || match (parts.get(), bench.mode.get()) {
        (None, _) => ui::skeleton(),
        (_, OutputMode::Prompt) => ui::hint(t!(studio.lowered.in_prompt)),
        (Some(SchemaParts { lowered: None, .. }), _) => ui::hint(t!(studio.lowered.none)),
        (Some(SchemaParts { lowered: Some(lowered), checked_afterwards, .. }), _) => view! {
            <Section title=t!(studio.lowered.receives) note=t!(studio.lowered.receives_note)>
                {ui::code_block(lowered)}
            </Section>
            <Section title=t!(studio.lowered.checked) note=t!(studio.lowered.checked_note)>
                {constraints(checked_afterwards)}
            </Section>
        }
        .into_any(),
    };
    content.into_any()
}

fn constraints(constraints: Vec<Constraint>) -> AnyView {
    if constraints.is_empty() {
        return ui::hint(t!(studio.lowered.all_enforced));
    }
    let columns =
        [Column::Main(t!(studio.lowered.place)), Column::Text(t!(studio.lowered.constraint))];
    let rows = constraints.into_iter().map(|Constraint { pointer, keyword, value }| {
        let value = value.to_string();
        parts![
            ui::span("mono", format!("#{pointer}")),
            ui::span("mono", format!("{keyword}: {value:.60}"))
        ]
    });
    ui::table(t!(studio.lowered.checked), &columns, rows.collect())
}

/// Every rule, or the one that the URL names.
pub fn rules(bench: Bench) -> AnyView {
    let content = move || {
        let Some(editor) = bench.schema.get() else { return ui::skeleton() };
        let rules: Vec<RuleEntry> = serde_json::from_str(&editor.rules()).unwrap_or_default();
        let query = bench.query.get();
        match rules.iter().find(|rule| query.get("rule") == Some(&rule.name)) {
            Some(rule) => entry(rule.clone(), &query),
            None => index(rules, &query),
        }
    };
    content.into_any()
}

fn index(rules: Vec<RuleEntry>, query: &Query) -> AnyView {
    let columns = [Column::Main(t!(studio.rules.rule)), Column::Text(t!(studio.rules.severity))];
    let rows = rules.into_iter().map(|RuleEntry { name, title, severity, .. }| {
        let link =
            view! { <a href=query.with("rule", name).href() data-noscroll="">{prose(&title)}</a> };
        parts![link, severity_badge(severity)]
    });
    ui::table(t!(studio.see.rules), &columns, rows.collect())
}

fn entry(rule: RuleEntry, query: &Query) -> AnyView {
    let basis = match rule.basis {
        Basis::Documented => t!(studio.rules.documented),
        Basis::Observed => t!(studio.rules.observed),
    };
    let about =
        parts![severity_badge(rule.severity), ui::span("mono", rule.name), ui::span("", basis)];
    let example = |label, text| {
        ui::group("stack tight", parts![ui::span("eyebrow", label), ui::code_block(text)])
    };
    view! {
        <article class="stack rule">
            <a class="hint" href=query.without("rule").href() data-noscroll="">{t!(studio.rules.all)}</a>
            <h2>{prose(&rule.title)}</h2>
            {ui::group("meta", about)}
            <p>{prose(&rule.explanation)}</p>
            {example(t!(studio.rules.before), rule.before)}
            {example(t!(studio.rules.after), rule.after)}
        </article>
    }
    .into_any()
}

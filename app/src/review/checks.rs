//! A task's checks, as a form.

use katachi_api::{
    Check, Checks, ChecksSaved, Error, GlossaryTerm, HouseStyle, Permission, Politeness,
    ReferenceColumn, SampleTarget,
};
use leptos::prelude::*;
use leptos::server_fn::codec::Json;
use serde::{Deserialize, Serialize};

use super::{sample_target, wording};
use crate::CallError;
use crate::query::{Query, use_query};
use crate::text::language;
use crate::ui::{
    self, Button, Checkbox, Column, Command, Field, Form, Load, Look, Notice, Section, Select,
    Tone, count,
};
use crate::visit::may;

/// Each table has this many empty rows, and more after each save.
const SPARE_ROWS: usize = 2;

#[derive(Clone, Serialize, Deserialize)]
pub struct TaskChecks {
    tasks: Vec<String>,
    task: String,
    checks: Checks,
    sample: SampleTarget,
}

#[server(endpoint = "console/checks", input = Json)]
async fn read_checks(task: Option<String>) -> Result<TaskChecks, CallError> {
    let (engine, actor) = crate::call::caller().await?;
    let tasks = engine.review_options(&actor).await?.tasks;
    let task = super::chosen_task(&tasks, task.as_deref());
    let (checks, sample) =
        (engine.checks(&actor, &task).await?, engine.sample_target(&actor, &task).await?);
    Ok(TaskChecks { tasks, task, checks, sample })
}

#[server(endpoint = "console/save-checks", input = Json)]
async fn save_checks(task: String, checks: Checks) -> Result<ChecksSaved, CallError> {
    let (engine, actor) = crate::call::caller().await?;
    Ok(engine.save_checks(&actor, &task, &checks).await?)
}

#[component]
pub fn ChecksPage() -> AnyView {
    let query = use_query();
    let saved = Resource::new(move || query.read().parsed("task"), read_checks);
    let (for_checks, for_sample) = (Command::per_view(query), Command::per_view(query));
    let judged = RwSignal::new(None);
    Effect::new(move || {
        query.track();
        judged.set(None);
    });
    let content = ui::loaded(saved, move |TaskChecks { tasks, task, checks, sample }| {
        let switch = super::task_switch(&tasks, &task);
        let sample = sample_target::form(task.clone(), &sample, for_sample);
        ui::group(
            "page",
            vec![switch, checks_form(task, checks, for_checks, judged, saved), sample],
        )
    });
    parts![super::header(), content].into_any()
}

fn checks_form(
    task: String,
    checks: Checks,
    command: Command,
    judged: RwSignal<Option<u64>>,
    saved: Load<TaskChecks>,
) -> AnyView {
    let rows = checks.references.len().max(checks.style.glossary.len()) + SPARE_ROWS;
    let off = checks.off.clone();
    let submit = Callback::new(move |fields: Query| {
        let (task, checks) = (task.clone(), read_form(&fields, rows, off.iter().copied()));
        judged.set(None);
        command.run(async move {
            judged.try_set(Some(save_checks(task, checks?).await?.judged));
            (!judged.is_disposed()).then(|| saved.refetch());
            Ok(())
        });
    });
    let switches = switchable().map(|check| {
        let (about, checked) = (check.about(), !checks.off.contains(&check));
        view! { <Checkbox label=about.title.get(language()) name=check.to_string() checked hint=about.explanation.get(language()) /> }.into_any()
    });
    let switches = ui::group("fields switches", switches.collect());
    let columns = checks.references.into_iter().map(|it| [it.field, it.file, it.column]);
    let columns = grid(
        "column",
        t!(review.references),
        [t!(review.field), t!(review.file), t!(review.column)],
        columns.collect(),
    );
    let style = house_style(checks.style);
    let outcome = move || {
        judged.get().map(
            |n| view! { <Notice tone=Tone::Good title=t!(review.checks_saved, n = count(n)) /> },
        )
    };
    let may_save = may(Permission::SaveVersions);
    view! {
        <Form on_submit=submit>
            <fieldset class="plain page check-settings" disabled=!may_save>
                <Section title=t!(review.default_checks) note=t!(review.default_checks_note)>{switches}</Section>
                <Section title=t!(review.references) note=t!(review.references_note)>{columns}</Section>
                <Section title=t!(review.house_style) note=t!(review.house_style_note)>{style}</Section>
            </fieldset>
            {command.refusal()}
            {outcome}
            <div class="actions">
                {may_save.then(|| view! { <Button label=t!(review.save_checks) look=Look::Primary disabled=command.busy /> })}
                {ui::hint(if may_save { t!(review.save_checks_note) } else { t!(review.engineers_only) })}
            </div>
        </Form>
    }
    .into_any()
}

fn switchable() -> impl Iterator<Item = Check> {
    Check::ALL.iter().copied().filter(|check| !check.is_repair() && !check.needs_settings())
}

fn house_style(style: HouseStyle) -> AnyView {
    let mut options = ui::options(Politeness::ALL, wording::politeness);
    options.insert(0, (String::new(), t!(review.not_checked).into()));
    let number = |limit: Option<u32>| limit.map(|limit| limit.to_string()).unwrap_or_default();
    let terms = style
        .glossary
        .into_iter()
        .map(|it| [it.term, it.avoid.join(" | "), it.english.unwrap_or_default()]);
    let glossary = grid(
        "term",
        wording::check(Check::Glossary),
        [t!(review.term), t!(review.avoid), t!(review.english)],
        terms.collect(),
    );
    let politeness = style.politeness.map(|it| it.to_string()).unwrap_or_default();
    view! {
        <div class="fields">
            <Select label=wording::check(Check::Politeness) name="politeness" value=politeness options />
            <Field label=t!(review.sentence_characters) name="characters" inputmode="numeric" value=number(style.max_sentence_characters) />
            <Field label=t!(review.sentence_words) name="words" inputmode="numeric" value=number(style.max_sentence_words) />
        </div>
        <Checkbox label=t!(review.no_half_width_kana) name="kana" checked=style.no_half_width_kana />
        {glossary}
    }
    .into_any()
}

/// A table of text fields, named like `term-3-0`. A row is removed by emptying it.
fn grid(
    name: &str,
    label: &'static str,
    headings: [&'static str; 3],
    mut rows: Vec<[String; 3]>,
) -> AnyView {
    rows.resize(rows.len() + SPARE_ROWS, Default::default());
    let rows = rows.into_iter().enumerate().map(|(row, values)| {
        let cell = |(column, value): (usize, String)| {
            let (name, label) = (format!("{name}-{row}-{column}"), format!("{} {}", headings[column], row + 1));
            view! { <input name=name aria-label=label value=value.clone() prop:value=value autocomplete="off" /> }.into_any()
        };
        values.into_iter().enumerate().map(cell).collect()
    });
    ui::table(label, &headings.map(Column::Text), rows.collect())
}

/// `off` is what was off before. Those that have no switch on this page stay so.
fn read_form(
    fields: &Query,
    rows: usize,
    off: impl Iterator<Item = Check>,
) -> Result<Checks, Error> {
    let grid = |name: &'static str| {
        let row = move |row| {
            [0, 1, 2].map(|column| fields.text(&format!("{name}-{row}-{column}")).trim().to_owned())
        };
        (0..rows).map(row).filter(|cells| cells.iter().any(|cell| !cell.is_empty()))
    };
    let term = |[term, avoid, english]: [String; 3]| GlossaryTerm {
        term,
        avoid: avoid
            .split(['|', '｜'])
            .map(str::trim)
            .filter(|it| !it.is_empty())
            .map(Into::into)
            .collect(),
        english: Some(english).filter(|english| !english.is_empty()),
    };
    let switched_off = switchable().filter(|check| !fields.has(&check.to_string()));
    Ok(Checks {
        off: switched_off.chain(off.filter(|check| check.needs_settings())).collect(),
        references: grid("column")
            .map(|[field, file, column]| ReferenceColumn { field, file, column })
            .collect(),
        style: HouseStyle {
            politeness: fields.parsed("politeness"),
            max_sentence_characters: fields.read("characters", t!(review.sentence_characters))?,
            max_sentence_words: fields.read("words", t!(review.sentence_words))?,
            no_half_width_kana: fields.has("kana"),
            glossary: grid("term").map(term).collect(),
        },
    })
}

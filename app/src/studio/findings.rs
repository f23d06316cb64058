//! What the linter says of the schema, and what the server says of everything else.

use katachi_api::{Example, FindingGroup, OutputMode, SchemaChange, TaskProblem};
use katachi_schema::{Budget, Severity};
use leptos::prelude::*;

use super::bench::Bench;
use super::editor::SCHEMA;
use crate::query::use_go;
use crate::ui::{self, Button, Look, Notice, Tone, prose, words};

/// Each part follows its own memo, so a keystroke redraws only the parts that it changed.
pub fn findings(bench: Bench) -> AnyView {
    let gravest = Memo::new(move |_| {
        bench.findings.with(|it| Some(it.as_ref()?.groups.first().map(|group| group.severity)))
    });
    let budgets = Memo::new(move |_| bench.findings.with(|it| Some(it.as_ref()?.budgets)));
    let meters = move || {
        let budgets = budgets.get().filter(|_| bench.mode.get() != OutputMode::Prompt)?;
        Some(parts![
            meter(t!(studio.lint.unions), budgets.unions),
            meter(t!(studio.lint.optional), budgets.optional),
        ])
    };
    let keys = move || {
        let findings = bench.findings.read();
        let groups = findings.iter().flat_map(|findings| &findings.groups);
        groups.map(key).collect::<Vec<_>>()
    };
    let undo = move || _ = bench.schema.get_untracked().map(|editor| editor.undo());
    view! {
        <section class="findings" aria-label=t!(studio.lint.findings)>
            <header>
                <p role="status">{move || gravest.get().map(|it| verdict(it, bench.mode.get()))}</p>
                {meters}
                <Button label=t!(studio.lint.undo) look=Look::Quiet disabled=bench.read_only on_click=undo />
            </header>
            <div class="groups">
                <For each=keys key=Key::clone children=move |key| follow(bench, key) />
            </div>
        </section>
    }
    .into_any()
}

fn verdict(gravest: Option<Severity>, mode: OutputMode) -> AnyView {
    match (gravest, mode) {
        (Some(Severity::Error), _) => ui::badge(Tone::Bad, t!(studio.lint.unusable)),
        (_, OutputMode::Prompt) => ui::badge(Tone::Good, t!(studio.lint.in_prompt)),
        (Some(Severity::Lowered), _) => ui::badge(Tone::Ready, t!(studio.lint.once_lowered)),
        _ => ui::badge(Tone::Good, t!(studio.lint.as_written)),
    }
}

fn meter(name: &'static str, Budget { used, limit }: Budget) -> AnyView {
    let tone = match used {
        _ if used > limit => Tone::Bad,
        _ if used * 4 > limit * 3 => Tone::Warning,
        _ => Tone::Good,
    };
    let left = (Tone::Neutral, t!(studio.lint.left), limit.saturating_sub(used) as u64);
    let parts = parts![
        ui::span("muted", name),
        ui::span("", format!("{used} / {limit}")),
        ui::meter(&[(tone, name, used as u64), left]),
    ];
    ui::group("gauge", parts)
}

type Key = (u8, String);

fn key(group: &FindingGroup) -> Key {
    (group.severity as u8, group.rule.clone())
}

/// One group, for as long as it has findings.
fn follow(bench: Bench, own: Key) -> AnyView {
    let position = Memo::new(move |_| {
        bench.findings.with(|it| it.as_ref()?.groups.iter().position(|group| key(group) == own))
    });
    let current = Memo::new(move |_| {
        let position = position.get()?;
        bench.findings.with(|it| it.as_ref()?.groups.get(position).cloned())
    });
    let place = Place { bench, group: position, go: use_go() };
    (move || current.get().map(|it| group(place, it))).into_any()
}

/// Where a group is now, for the buttons that act on it.
#[derive(Clone, Copy)]
struct Place {
    bench: Bench,
    group: Memo<Option<usize>>,
    go: Callback<String>,
}

impl Place {
    fn fix(self, example: Option<usize>) {
        if let Some(group) = self.group.get_untracked() {
            _ = self.bench.change_schema(&SchemaChange::Fix { group, example });
        }
    }

    fn reveal(self, example: usize) {
        self.go.run(self.bench.query.get_untracked().without("edit").href());
        // The editor can take the focus only once its tab is showing.
        request_animation_frame(move || {
            let (editor, group) =
                (self.bench.schema.try_get_untracked(), self.group.try_get_untracked());
            if let (Some(Some(editor)), Some(Some(group))) = (editor, group) {
                editor.reveal(group, example);
            }
        });
    }

    fn explain(self, rule: &str) {
        self.go
            .run(self.bench.query.get_untracked().with("see", "rules").with("rule", rule).href());
    }
}

fn group(place: Place, group: FindingGroup) -> AnyView {
    let FindingGroup { rule, title, severity, count, fixable, examples } = group;
    let fix_all = (fixable > 1 && !place.bench.read_only).then(|| {
        action(
            "fix",
            parts![t!(studio.lint.fix_all, n = fixable)],
            Box::new(move || place.fix(None)),
        )
    });
    let more = (count > examples.len())
        .then(|| ui::hint(t!(studio.lint.more, n = count - examples.len())));
    let examples = examples.into_iter().enumerate().map(|(index, it)| example(place, index, it));
    let (name, label) = (ui::span("mono", &rule), rule.clone());
    let explain = action("plain", vec![name], Box::new(move || place.explain(&rule)));
    view! {
        <article data-tone=severity_words(severity).0.name() aria-label=label>
            <header>{severity_badge(severity)} <h3>{prose(&title)}</h3> {explain} {fix_all}</header>
            {examples.collect::<Vec<_>>()}
            {more}
        </article>
    }
    .into_any()
}

fn example(place: Place, index: usize, example: Example) -> AnyView {
    let Example { pointer, message, fix, changes_meaning } = example;
    let at = ui::span("mono", format!("#{pointer}"));
    let fix = fix.filter(|_| !place.bench.read_only).map(|title| {
        let caution = changes_meaning.then(|| ui::span("hint", t!(studio.lint.changes_meaning)));
        ui::group(
            "cluster",
            parts![
                action("fix", vec![prose(&title)], Box::new(move || place.fix(Some(index)))),
                caution
            ],
        )
    });
    let said =
        parts![action("plain", vec![at], Box::new(move || place.reveal(index))), prose(&message)];
    ui::group("example", parts![ui::group("said", said), fix])
}

/// A small button whose label may hold code.
fn action(class: &'static str, label: Vec<AnyView>, act: Box<dyn Fn() + Send>) -> AnyView {
    view! { <button type="button" class=class on:click=move |_| act()>{label}</button> }.into_any()
}

pub fn severity_badge(severity: Severity) -> AnyView {
    let (tone, word) = severity_words(severity);
    ui::badge(tone, word)
}

fn severity_words(severity: Severity) -> (Tone, &'static str) {
    match severity {
        Severity::Error => (Tone::Bad, t!(studio.lint.error)),
        Severity::Lowered => (Tone::Ready, t!(studio.lint.lowered)),
        Severity::Warning => (Tone::Warning, t!(studio.lint.warning)),
    }
}

/// What would keep the files from being saved, less what the linter already shows.
pub fn problems(bench: Bench) -> AnyView {
    let problems = Memo::new(move |_| {
        let linter_objects = bench.findings.with(|findings| {
            findings.iter().flat_map(|it| &it.groups).any(|group| group.severity == Severity::Error)
        });
        let Some(Ok(preview)) = &*bench.preview.read() else { return Vec::new() };
        let is_news = |problem: &&TaskProblem| !(linter_objects && problem.file == SCHEMA);
        preview.problems.iter().filter(is_news).map(words::task_problem).collect::<Vec<_>>()
    });
    let notice = move || {
        let lines = problems
            .with(|all| Vec::from_iter(all.iter().map(|it| ui::group("", vec![prose(it)]))));
        (!lines.is_empty())
            .then(|| view! { <Notice tone=Tone::Bad title=t!(studio.problems)>{lines}</Notice> })
    };
    notice.into_any()
}

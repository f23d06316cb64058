//! What changed: in the draft, and between any two versions.

use katachi_api::{DiffLine, FileDiff, VersionRow};
use leptos::prelude::*;
use leptos::server_fn::codec::Json;
use serde::{Deserialize, Serialize};

use super::bench::Bench;
use super::steps::{Step, Steps};
use crate::CallError;
use crate::query::use_go;
use crate::ui::{self, Column, Confirm, Look, count, fetch, show, words};

#[derive(Debug, Clone, Serialize, Deserialize)]
enum Compare {
    Draft { author: String },
    Versions { from: u32, to: u32 },
}

#[server(endpoint = "console/diff", input = Json)]
async fn read_diff(task: String, compare: Compare) -> Result<Vec<FileDiff>, CallError> {
    let (engine, actor) = crate::call::caller().await?;
    Ok(match compare {
        Compare::Draft { author } => engine.diff_draft(&actor, &task, &author).await?,
        Compare::Versions { from, to } => engine.diff_versions(&actor, &task, from, to).await?,
    })
}

/// What the draft changes, as of its last save.
pub fn changes(bench: Bench) -> AnyView {
    let diffs = fetch(move || match bench.draft.get() {
        Some(draft) => Box::pin(read_diff(draft.task, Compare::Draft { author: draft.author })),
        None => Box::pin(async { Ok(Vec::new()) }),
    });
    show(diffs, |diffs| files(diffs))
}

pub fn history(bench: Bench, steps: Steps, versions: Vec<VersionRow>) -> AnyView {
    let Some(latest) = versions.first().map(|version| version.number) else {
        return ui::hint(t!(studio.history.none));
    };
    let pair = Memo::new(move |_| {
        let to = bench.query.read().parsed("to").unwrap_or(latest);
        (bench.query.read().parsed("from").unwrap_or(to.saturating_sub(1)), to)
    });
    let diffs = fetch(move || {
        let (from, to) = pair.get();
        Box::pin(read_diff(bench.task(), Compare::Versions { from, to }))
    });
    let go = use_go();
    let choose = move |side: &'static str, label: &'static str, number: u32| {
        let is_chosen = move || if side == "from" { pair.get().0 } else { pair.get().1 } == number;
        let pick = move |_| {
            let (from, to) = pair.get_untracked();
            go.run(
                bench
                    .query
                    .get_untracked()
                    .with("from", from)
                    .with("to", to)
                    .with(side, number)
                    .href(),
            );
        };
        let label = format!("{label} v{number}");
        view! { <input type="radio" name=side aria-label=label prop:checked=is_chosen on:change=pick /> }
    };
    let rows = versions.into_iter().map(|VersionRow { number, note, author, saved_at, .. }| {
        let restore = (!bench.read_only && number != latest).then(|| {
            view! {
                <Confirm
                    label=t!(studio.history.restore)
                    question=t!(studio.history.restore_question, n = number)
                    consequence=t!(studio.history.restore_consequence)
                    look=Look::Quiet
                    on_confirm=steps.on(Step::Restore(number))
                />
            }
        });
        let about = parts![
            (!note.is_empty()).then(|| ui::span("verbatim", note)),
            ui::group("meta", parts![ui::span("", words::actor(&author)), ui::time(saved_at)])
        ];
        parts![
            choose("from", t!(studio.history.from), number),
            choose("to", t!(studio.history.to), number),
            format!("v{number}"),
            about,
            restore,
        ]
    });
    let columns = [
        Column::Text(t!(studio.history.from)),
        Column::Text(t!(studio.history.to)),
        Column::Text(t!(studio.version)),
        Column::Main(t!(studio.note)),
        Column::Text(""),
    ];
    let heading = move || match pair.get() {
        (0, to) => format!("v{to}"),
        (from, to) => format!("v{from} → v{to}"),
    };
    view! {
        <div class="versions">{ui::table(t!(studio.see.history), &columns, rows.collect())}</div>
        <h2>{heading}</h2>
        {show(diffs, |diffs| files(diffs))}
    }
    .into_any()
}

fn files(diffs: &[FileDiff]) -> AnyView {
    if diffs.is_empty() {
        return ui::hint(t!(studio.history.same));
    }
    let files = diffs.iter().map(|FileDiff { file, hunks, omitted }| {
        let hunks = hunks.iter().map(|lines| ui::group("hunk", lines.iter().map(line).collect()));
        let omitted =
            (*omitted > 0).then(|| ui::hint(t!(studio.history.omitted, n = count(*omitted))));
        view! {
            <article class="diff" aria-label=file.clone()>
                <h3>{file.clone()}</h3>
                {hunks.collect::<Vec<_>>()}
                {omitted}
            </article>
        }
    });
    files.collect_view().into_any()
}

fn line(DiffLine { old, new, pieces }: &DiffLine) -> AnyView {
    let (class, sign) = match (old, new) {
        (None, _) => ("added", "+"),
        (_, None) => ("removed", "−"),
        _ => ("kept", ""),
    };
    let pieces = pieces.iter().zip(["", "changed"].into_iter().cycle());
    let text = pieces.map(|(piece, class)| ui::span(class, piece)).collect();
    let number = new.or(*old).unwrap_or_default().to_string();
    ui::group(
        class,
        parts![ui::span("number", number), ui::span("", sign), ui::group("verbatim", text)],
    )
}

//! The article beside the output that is under review.

use std::collections::HashMap;
use std::sync::Arc;

use katachi_api::{
    Decision, FieldDiff, Lane, OutputId, OutputKind, OutputStatus, ReviewCard, Shape,
};
use leptos::html::Section;
use leptos::prelude::*;
use leptos::server_fn::codec::Json;
use leptos::task::spawn_local;

use super::desk::{Card, Mode};
use super::editor::editor;
use super::keys::Controls;
use super::{browser, diff, draft, wording};
use crate::ui::{self, Fetched, Notice, Tone};
use crate::{CallError, articles, runs};

const LONGEST_SOUGHT: usize = 60;

#[server(endpoint = "console/shape", input = Json)]
async fn read_shape(task: String, version: Option<u32>) -> Result<Shape, CallError> {
    let (engine, actor) = crate::call::caller().await?;
    Ok(engine.shape(&actor, &task, version).await?)
}

#[server(endpoint = "console/output-diff", input = Json)]
async fn read_output_diff(output: OutputId) -> Result<Vec<FieldDiff>, CallError> {
    let (engine, actor) = crate::call::caller().await?;
    Ok(engine.diff_to_published(&actor, output).await?)
}

/// The form of each task's version, fetched before anyone asks to edit.
pub type Shapes = StoredValue<HashMap<(String, Option<u32>), Arc<Shape>>>;

pub fn card(controls: Controls, shapes: Shapes, card: Card) -> AnyView {
    let Controls { desk, diffing, sought } = controls;
    let editing = Memo::new(move |_| desk.mode.get() == Mode::Editing);
    let (source, places) = (NodeRef::<Section>::new(), RwSignal::new(0));
    sought.set(String::new());
    Effect::new(move || {
        _ = source.get().map(|pane| places.set(browser::find(&pane, &sought.read())))
    });
    Effect::new(move || {
        if let (Mode::Reading, Some(pane)) = (desk.mode.get(), source.get()) {
            _ = pane.focus();
        }
    });
    let seek = move |event: &leptos::ev::Event| {
        let marked = event_target::<web_sys::Element>(event).closest("mark").ok().flatten();
        let selected = Some(browser::selected_text()).filter(|text| !text.trim().is_empty());
        let text = selected.or_else(|| marked?.text_content()).unwrap_or_default();
        sought.set(if text.chars().count() <= LONGEST_SOUGHT {
            text.trim().into()
        } else {
            String::new()
        });
    };
    let found = move || match (sought.get(), places.get()) {
        (text, _) if text.is_empty() => None,
        (text, 0) => Some(ui::badge(Tone::Bad, t!(review.not_found, text = text))),
        (text, n) => Some(ui::badge(Tone::Good, t!(review.found, text = text, n = n))),
    };

    let (shape, shown) = (fetch_shape(shapes, &card, editing), card.clone());
    let content = move || match (editing.get(), diffing.get()) {
        (true, _) => {
            let output = shown.output.clone();
            ui::show(shape, move |shape| untrack(|| editor(desk, output.clone(), shape.clone())))
        }
        (false, true) if shown.published.is_some() => {
            parts![shown.output.flags.iter().map(articles::flag).collect_view(), changes(&shown)]
                .into_any()
        }
        (false, diffing) => {
            let nothing = diffing.then(|| ui::hint(t!(review.nothing_to_compare)));
            let unsaved = draft::stored(&shown.output)
                .map(|_| view! { <Notice tone=Tone::Ready title=t!(review.unsaved) /> });
            parts![nothing, unsaved, articles::output(&shown.output.value, &shown.output.flags)]
                .into_any()
        }
    };
    let article = &card.article;
    let title = ui::link(
        articles::output_href(&article.id, &card.output.task),
        articles::name(&article.title, &article.id),
    );
    view! {
        <article class="card" data-output=card.output.id.to_string()>
            <div class="card-source">
                <section class="source" aria-label=t!(articles.article) tabindex="0" node_ref=source lang=article.lang.clone()>
                    <h2>{title}</h2>
                    <div class="prose" inner_html=article.body_html.clone() />
                </section>
                <p class="found" aria-live="polite">{found}</p>
            </div>
            <section class="outputs" aria-label=t!(review.output) tabindex="0" on:mouseup=move |event| seek(&event)>
                {provenance(&card)} {notices(&card)} {content}
            </section>
        </article>
    }
    .into_any()
}

/// It tries again when editing starts, if the first try failed.
fn fetch_shape(shapes: Shapes, card: &ReviewCard, editing: Memo<bool>) -> Fetched<Arc<Shape>> {
    let key = (card.output.task.clone(), card.output.version);
    let shape = RwSignal::new(shapes.read_value().get(&key).cloned().map(Ok));
    Effect::new(move || {
        editing.track();
        let key = key.clone();
        if !matches!(shape.get_untracked(), Some(Ok(_))) {
            spawn_local(async move {
                let read = read_shape(key.0.clone(), key.1).await.map(Arc::new);
                shapes.try_update_value(|shapes| {
                    shapes.extend(read.clone().map(|shape| (key, shape)))
                });
                if !matches!(shape.try_get_untracked(), Some(Some(Ok(_)))) {
                    shape.try_set(Some(read));
                }
            });
        }
    });
    shape
}

fn changes(card: &ReviewCard) -> AnyView {
    let output = card.output.id;
    ui::show(ui::fetch(move || Box::pin(read_output_diff(output))), |fields| {
        match fields.is_empty() {
            true => ui::hint(t!(review.no_difference)),
            false => parts![ui::hint(t!(review.against_published)), diff::view(fields)].into_any(),
        }
    })
}

fn provenance(ReviewCard { output, lane, .. }: &ReviewCard) -> AnyView {
    let mut parts = Vec::new();
    parts.extend(lane.map(|lane| ui::badge(wording::lane_tone(lane), wording::lane(lane).0)));
    parts.extend(
        (output.status != OutputStatus::Unread).then(|| wording::status_badge(output.status)),
    );
    parts.extend(output.published.then(|| ui::badge(Tone::Good, t!(overview.published))));
    parts.extend(output.stale.then(|| ui::badge(Tone::Warning, t!(overview.stale))));
    parts.push(ui::span("why", lane.map_or("", |lane| wording::lane(lane).1)));
    let version = output.version.map(|version| format!(" v{version}")).unwrap_or_default();
    parts.push(ui::span("", format!("{}{version}", output.task)));
    parts.extend(output.author.as_ref().map(|author| ui::span("", author)));
    parts.extend(output.run.map(|run| ui::link(runs::href(run), t!(runs.numbered, run = run))));
    ui::group("meta", parts)
}

/// What the reviewer should know before deciding.
fn notices(card: &ReviewCard) -> AnyView {
    let ReviewCard { output, published, .. } = card;
    let mut titles = Vec::new();
    titles.extend(card.claimed_by.as_ref().map(|name| t!(errors.claimed, reviewer = name)));
    if output.revision < card.article.revision && output.stale {
        titles.push(t!(review.article_changed).into());
    }
    titles.extend(published.as_ref().and_then(|published| match (published.kind, output.kind) {
        (OutputKind::Edited, _) => {
            Some(t!(review.edit_stays, author = published.author.as_deref().unwrap_or_default()))
        }
        (OutputKind::Generated, OutputKind::Imported) => Some(t!(review.newer_stays).into()),
        (newer, older) if newer == older && published.id > output.id => {
            Some(t!(review.newer_stays).into())
        }
        _ => None,
    }));
    let notices = titles.into_iter().map(|title| view! { <Notice tone=Tone::Ready title /> });
    let is_relevant =
        |last: &&Decision| last.output == output.id || card.lane == Some(Lane::Returned);
    parts![notices.collect_view(), card.last_decision.as_ref().filter(is_relevant).map(decision)]
        .into_any()
}

/// Who decided what, and why.
pub fn decision(decision: &Decision) -> AnyView {
    let mut facts = parts![ui::span("strong", wording::decided(decision.kind))];
    facts.extend(decision.reason.map(|reason| ui::span("chip", wording::reason(reason))));
    facts.extend([ui::span("", &decision.reviewer), ui::time(decision.decided_at)]);
    let note = (!decision.note.is_empty()).then(|| ui::span("verbatim", &decision.note));
    ui::group("decision", parts![ui::group("meta", facts), note])
}

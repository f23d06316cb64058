//! The page on which editors work through the queue.

use katachi_api::{Lane, LaneCount, OutputId, QueueFilter};
use leptos::prelude::*;

use super::card::{Shapes, card};
use super::desk::{Desk, Mode};
use super::keys::{Act, Controls};
use super::{browser, dialogs, read_options, regenerations, wording};
use crate::articles;
use crate::query::{Query, use_query};
use crate::ui::{self, Button, Empty, QueryForm, Tab, count};

#[component]
pub fn QueuePage() -> AnyView {
    let (query, desk) = (use_query(), Desk::new());
    let diffing = RwSignal::new(query.read_untracked().has("diff"));
    let controls = Controls { desk, diffing, sought: RwSignal::default() };
    controls.listen();
    let asked =
        Memo::new(move |_| (filter(&query.read()), query.read().parsed::<OutputId>("output")));
    Effect::new(move || {
        let (filter, first) = asked.get();
        untrack(|| desk.deal(filter, first));
    });
    Effect::new(move || {
        let shown = desk.shown.read().as_ref().map(|card| card.output.id);
        if shown.is_some() || !desk.loading.get() {
            let stays =
                shown.filter(|_| desk.mode.get() == Mode::Editing || asked.read().1 == shown);
            browser::note_in_address("output", &stays.map(|it| it.to_string()).unwrap_or_default());
        }
        browser::note_in_address("diff", if diffing.get() { "on" } else { "" });
    });

    let options = Resource::new(|| (), |()| read_options());
    ui::recover_with(options, move || !desk.loading.get());
    // When these fail so does the queue, which says why.
    let filters = ui::suspended(move || {
        let fields = super::shared_filters(&options.get()?.ok()?, &query.get());
        Some(
            view! { <QueryForm class="filters inline" keeps=&["lane"]>{fields}</QueryForm> }
                .into_any(),
        )
    });
    let shapes = Shapes::default();
    let table = move || match desk.shown.get() {
        Some(shown) => untrack(|| card(controls, shapes, shown)),
        None => (move || empty(desk, &query.read())).into_any(),
    };
    view! {
        <div class="desk">
            {super::header()}
            <div class="desk-tools">{move || lanes(&desk.lanes.read(), &query.read())} {filters}</div>
            {move || problem(desk)}
            {move || regenerations::failed(&desk.failed_regenerations.read())}
            {table}
            {bar(controls)}
            {dialogs::dialogs(controls)}
        </div>
    }
    .into_any()
}

fn filter(query: &Query) -> QueueFilter {
    QueueFilter {
        task: query.parsed("task"),
        run: query.parsed("run"),
        check: query.parsed("check"),
        lane: query.parsed("lane"),
    }
}

fn lanes(lanes: &[LaneCount], query: &Query) -> AnyView {
    let tab = |lane: Option<Lane>, label| Tab {
        href: query
            .without("output")
            .with("lane", lane.map(|it| it.to_string()).unwrap_or_default())
            .href(),
        label,
        current: query.parsed("lane") == lane,
    };
    let mut tabs = vec![tab(None, t!(review.in_order).into())];
    let shown = lanes.iter().filter(|it| it.outputs > 0 || query.parsed("lane") == Some(it.lane));
    tabs.extend(shown.map(|it| {
        tab(Some(it.lane), format!("{} {}", wording::lane(it.lane).0, count(it.outputs)))
    }));
    ui::group("pills", vec![ui::tabs(t!(review.lane), tabs)])
}

fn problem(desk: Desk) -> Option<AnyView> {
    let (error, card) = desk.problem.get()?;
    let elsewhere = card.filter(|card| Some(card) != desk.shown.read().as_ref()).map(|card| {
        let title = articles::name(&card.article.title, &card.article.id);
        ui::link(super::href(card.output.id), t!(review.not_saved, title = title))
    });
    Some(ui::group("stack tight", parts![ui::refusal(&error), elsewhere]))
}

fn empty(desk: Desk, query: &Query) -> AnyView {
    let again = move || {
        desk.problem.set(None);
        desk.renew();
    };
    if desk.loading.get() {
        let waiting = match desk.problem.read().is_none() {
            true => ui::skeleton(),
            false => view! { <Button label=t!(errors.try_again) on_click=again /> }.into_any(),
        };
        return ui::group("desk-empty", vec![waiting]);
    }
    let in_view = |it: &&LaneCount| query.parsed("lane").is_none_or(|lane: Lane| lane == it.lane);
    let left: u64 = desk.lanes.read().iter().filter(in_view).map(|it| it.outputs).sum();
    let text = match left {
        0 => t!(review.empty_text).into(),
        _ => t!(review.with_others, n = count(left)),
    };
    let empty = view! { <Empty title=t!(review.empty) text><Button label=t!(review.look_again) on_click=again /></Empty> };
    ui::group("desk-empty", parts![empty])
}

fn bar(controls: Controls) -> AnyView {
    use Act::*;
    let desk = controls.desk;
    let editing = Memo::new(move |_| desk.mode.get() == Mode::Editing);
    let buttons = move |acts: &[Act]| {
        ui::group("actions", acts.iter().map(|&act| button(controls, act)).collect())
    };
    let last = move || desk.done.read().last().map(|done| done.words.clone());
    view! {
        <div class="desk-bar">
            {move || buttons(if editing.get() { &[Save, Leave, Discard] } else { &[Approve, Edit, Reject, Regenerate, Skip] })}
            <p role="status">{last}</p>
            {move || (!editing.get()).then(|| buttons(&[Undo, Diff, Help]))}
        </div>
    }
    .into_any()
}

fn button(controls: Controls, act: Act) -> AnyView {
    let (key, label, _) = act.about();
    let class = match act {
        Act::Approve | Act::Save => "button primary",
        Act::Undo | Act::Diff | Act::Help | Act::Discard => "button quiet",
        _ => "button",
    };
    let pressed = move || (act == Act::Diff).then(|| controls.diffing.get().to_string());
    view! {
        <button type="button" class=class aria-pressed=pressed disabled=move || !controls.can(act) on:click=move |_| controls.run(act)>
            {label}
            {(!key.is_empty()).then(|| view! { <kbd aria-hidden="true">{key}</kbd> })}
        </button>
    }
    .into_any()
}

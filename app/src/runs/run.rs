use katachi_api::{Error, Kind, Pause, RunId, RunRow, RunView};
use leptos::prelude::*;
use leptos::server_fn::codec::Json;
use leptos_router::hooks::use_params_map;

use super::controls::Controls;
use super::items::Items;
use super::{failures, jobs, live, wording};
use crate::review::SignOffPanel;
use crate::ui::{self, Look, Notice, PageHeader, Section, Tone, count, stat, words};
use crate::{CallError, experiments};

#[server(endpoint = "console/run", input = Json)]
pub async fn read_run(run: RunId) -> Result<RunView, CallError> {
    let (engine, actor) = crate::call::caller().await?;
    Ok(engine.run(&actor, run).await?)
}

#[component]
pub fn RunPage() -> AnyView {
    let params = use_params_map();
    let id = Memo::new(move |_| params.read().get("id").unwrap_or_default());
    (move || match id.get().parse() {
        Ok(id) => view! { <Run id /> }.into_any(),
        Err(_) => ui::dead_end(&Error::not_found(Kind::Run, id.get()).into()),
    })
    .into_any()
}

#[component]
fn Run(id: RunId) -> AnyView {
    let run = Resource::new(move || id, read_run);
    let connected = live::follow(id, run);
    let controls = Controls::new(id, run);
    let sign_off = SignOffPanel::new(id, run);
    let top = move |run: RunView| {
        let offline = (!connected.get()).then(|| {
            view! { <Notice tone=Tone::Warning title=t!(runs.reconnecting)>{t!(runs.reconnecting_text)}</Notice> }
        });
        let (progress, sign_off) = (progress(&run), sign_off.view(&run));
        let (purpose, pause) = (purpose(&run.summary), run.summary.pause.clone().map(pause));
        let (header, outcome) = (header(&run, controls), controls.outcome(&run));
        let jobs = (!run.jobs.is_empty()).then(|| jobs::view(run.jobs));
        let failures = (!run.failures.is_empty()).then(|| failures::view(run.failures));
        let details = details(run.summary, run.usage);
        ui::group(
            "page",
            parts![
                header, offline, purpose, outcome, pause, progress, sign_off, jobs, failures,
                details
            ],
        )
    };
    view! {
        {ui::loaded(run, top)}
        <Items id run />
    }
    .into_any()
}

fn header(view: &RunView, controls: Controls) -> AnyView {
    let run = &view.summary;
    let state = view! { <span role="status">{super::state_badge(run)}</span> };
    let details = parts![
        state,
        ui::span("", format!("v{} · {}", run.version, words::route(run.route))),
        ui::span("", words::actor(&run.launched_by)),
        ui::time(run.launched_at),
    ];
    let title = t!(runs.title, run = run.run, task = run.task);
    let buttons = controls.buttons(view);
    view! {
        <PageHeader title parent=("/runs", t!(common.runs)) lead=ui::group("meta", details)>
            {buttons}
        </PageHeader>
    }
    .into_any()
}

/// Why there is nothing to sign off, if there is not.
fn purpose(run: &RunRow) -> Option<AnyView> {
    let (title, text, href, label) = match run.experiment {
        Some(id) => {
            (t!(runs.arm, n = id), t!(runs.arm_text), experiments::href(id), t!(runs.to_experiment))
        }
        None if run.regeneration => (
            t!(runs.regeneration, name = run.launched_by),
            t!(runs.regeneration_text),
            format!("/review/outputs?run={}", run.run),
            t!(review.open),
        ),
        None => return None,
    };
    Some(
        view! { <Notice title>{text} {ui::link_button(href, label, Look::Plain)}</Notice> }
            .into_any(),
    )
}

fn pause(Pause { reason, detail, needed_usd, resumes_at }: Pause) -> AnyView {
    let (title, advice) = wording::pause(reason);
    let detail = match needed_usd {
        Some(cap) => Some(ui::span("", t!(runs.needs_cap, cap = cap))),
        None => detail.map(ui::on_record),
    };
    let resumes = resumes_at.map(|at| view! { <p>{t!(runs.resumes_at)} " " {ui::time(at)}</p> });
    view! { <Notice tone=Tone::Warning title>{advice} {detail} {resumes}</Notice> }.into_any()
}

fn progress(view: &RunView) -> AnyView {
    let run = &view.summary;
    let shares = super::shares(run, view.in_flight);
    let cap = run.max_cost_usd.map_or(t!(runs.no_cap).into(), |cap| t!(runs.cap_of, cap = cap));
    let time = match run.ended_at {
        Some(end) => stat(t!(runs.took), ui::duration(end.since(run.launched_at).as_secs()), ""),
        None => stat(t!(runs.time_left), view.seconds_left.map_or("—".into(), ui::duration), ""),
    };
    let each = run.cost_per_usable().map_or("—".into(), |cost| cost.to_string());
    let usable = t!(runs.of_total, total = count(run.total), published = count(view.published));
    let stats = ui::stats(vec![
        stat(t!(runs.items.usable), count(run.usable), usable),
        stat(t!(runs.spent), run.cost_usd, t!(runs.against, planned = run.planned_usd, cap = cap)),
        stat(t!(runs.per_usable), each, t!(runs.per_usable_note)),
        time,
    ]);
    let meter = ui::group("stack tight", vec![ui::meter(&shares), ui::legend(&shares)]);
    view! { <section class="progress" aria-label=t!(runs.progress)>{stats} {meter}</section> }
        .into_any()
}

fn details(run: RunRow, usage: katachi_api::Usage) -> AnyView {
    let facts = ui::facts(vec![
        (t!(runs.model), ui::span("mono", run.model)),
        (t!(runs.endpoint), ui::span("mono", run.endpoint)),
        (t!(runs.tokens), ui::span("", wording::usage(usage))),
        (t!(runs.reserved), ui::span("", t!(runs.reserved_note, cost = run.reserved_usd))),
    ]);
    view! { <Section title=t!(runs.details)>{facts}</Section> }.into_any()
}

//! Where the archive stands for each task, and what to do next.

use katachi_api::{Overview, Permission, TaskCoverage, Trends};
use leptos::prelude::*;
use leptos::server_fn::codec::Json;

use crate::review::Waiting;
use crate::ui::{self, Empty, Load, Look, PageHeader, Section, Tone, count, stat};
use crate::visit::may;
use crate::{CallError, launch, runs, studio, trends};

#[server(endpoint = "console/overview", input = Json)]
pub async fn read_overview() -> Result<Overview, CallError> {
    let (engine, actor) = crate::call::caller().await?;
    Ok(engine.overview(&actor).await?)
}

#[component]
pub fn OverviewPage() -> AnyView {
    let overview = Resource::new(|| (), |()| read_overview());
    ui::refresh_while(overview, |overview| runs::any_unfinished(&overview.runs));
    let (waiting, trends) = (Waiting::load(), Resource::new(|| (), |()| trends::read_trends()));
    // Both change when a run ends.
    Effect::new(move |before: Option<usize>| {
        let runs = overview.get().and_then(Result::ok).map(|overview| overview.runs);
        let unfinished = runs.iter().flatten().filter(|run| !run.state.has_ended()).count();
        if before > Some(unfinished) {
            waiting.refetch();
            trends.refetch();
        }
        unfinished
    });
    view! {
        <PageHeader title=t!(common.overview) />
        {ui::loaded(overview, move |overview| content(overview, waiting, trends))}
    }
    .into_any()
}

fn content(
    Overview { articles, tasks, runs, waiting_drafts, cost_usd }: Overview,
    waiting: Waiting,
    trends: Load<Trends>,
) -> AnyView {
    if articles == 0 {
        return empty_archive();
    }
    let unfinished = runs.iter().filter(|run| !run.state.has_ended());
    let items_left: u64 = unfinished.clone().map(|run| run.unfinished()).sum();
    let awaiting: u64 = tasks.iter().map(|task| task.awaiting_review).sum();
    let stats = ui::stats(vec![
        stat(t!(common.articles), count(articles), t!(overview.in_archive)),
        stat(t!(overview.unfinished), unfinished.count(), t!(overview.left, n = count(items_left))),
        stat(t!(overview.awaiting_review), count(awaiting), t!(overview.not_published)),
        stat(t!(runs.spent), cost_usd, t!(overview.over_all_runs)),
    ]);
    let tasks = ui::group("coverages", tasks.into_iter().map(coverage).collect());
    let runs = if runs.is_empty() { ui::hint(t!(overview.no_runs)) } else { runs::table(runs) };
    let drafts = (!waiting_drafts.is_empty()).then(|| {
        view! { <Section title=t!(studio.waiting)>{studio::drafts_table(waiting_drafts)}</Section> }
    });
    view! {
        {stats}
        {waiting.view()}
        {drafts}
        <Section title=t!(overview.tasks)>{tasks}</Section>
        {ui::loaded(trends, trends::charts)}
        <Section title=t!(overview.recent_runs)>{runs}</Section>
    }
    .into_any()
}

fn coverage(task: TaskCoverage) -> AnyView {
    let shares = [
        (Tone::Good, t!(overview.published), task.published),
        (Tone::Ready, t!(overview.awaiting_review), task.awaiting_review),
        (Tone::Active, t!(overview.in_progress), task.in_progress),
        (Tone::Warning, t!(overview.stale), task.stale),
        (Tone::Bad, t!(overview.failed), task.failed),
        (Tone::Neutral, t!(overview.missing), task.missing),
    ];
    let has_outputs = task.published + task.stale > 0;
    let (due, version) = (task.due(), task.version);
    let run = (due > 0 && may(Permission::Launch))
        .then(|| ui::link_button(launch::href(&version.task), t!(overview.run), Look::Primary));
    let due =
        if due == 0 { t!(overview.none_due).into() } else { t!(overview.due, n = count(due)) };
    let export = has_outputs.then(|| crate::export::button(&version.task, None));
    let model = format!("v{} · {}", version.number, version.model);
    let spent = t!(overview.spent, cost = task.cost_usd);
    view! {
        <article class="coverage" aria-label=version.task.clone()>
            <header><h3>{version.task.clone()}</h3> {ui::span("muted", model)}</header>
            {ui::group("stack tight", vec![ui::meter(&shares), ui::legend(&shares)])}
            <footer><p><b>{due}</b> {ui::span("muted", spent)}</p> {export} {run}</footer>
        </article>
    }
    .into_any()
}

fn empty_archive() -> AnyView {
    let import = may(Permission::Import)
        .then(|| ui::link_button("/import", t!(articles.import), Look::Primary));
    let text =
        if import.is_some() { t!(overview.import_first) } else { t!(articles.admin_imports) };
    view! { <Empty title=t!(articles.none_yet) text>{import}</Empty> }.into_any()
}

//! Where the archive stands for each task, and what to do next.

mod coverage;
mod first_steps;
mod trends;
mod waiting;

use katachi_api::{FirstSteps, Overview, Trends};
use leptos::prelude::*;
use leptos::server_fn::codec::Json;

use self::waiting::Waiting;
use crate::ui::{self, Load, PageHeader, Section, count, stat};
use crate::{CallError, articles, runs, studio};

#[server(endpoint = "console/overview", input = Json)]
async fn read_overview() -> Result<(Overview, Option<FirstSteps>), CallError> {
    let (engine, actor) = crate::call::caller().await?;
    Ok((engine.overview(&actor).await?, engine.first_steps(&actor).await?))
}

#[component]
pub fn OverviewPage() -> AnyView {
    let overview = Resource::new(|| (), |()| read_overview());
    ui::refresh_while(overview, |(overview, _)| runs::any_unfinished(&overview.runs));
    let (waiting, trends) = (
        Resource::new(|| (), |()| waiting::read_waiting()),
        Resource::new(|| (), |()| trends::read_trends()),
    );
    // Both change when a run ends.
    Effect::new(move |before: Option<usize>| {
        let runs = overview.get().and_then(Result::ok).map(|(overview, _)| overview.runs);
        let unfinished = runs.iter().flatten().filter(|run| !run.state.has_ended()).count();
        if before > Some(unfinished) {
            waiting.refetch();
            trends.refetch();
        }
        unfinished
    });
    let page = move |(overview, steps): (Overview, Option<FirstSteps>)| {
        let guide = steps.map(|steps| first_steps::view(steps, &overview));
        let content = match overview.articles {
            0 => guide.is_none().then(articles::empty_archive),
            _ => Some(content(overview, waiting, trends)),
        };
        parts![guide, content].into_any()
    };
    view! {
        <PageHeader title=t!(common.overview) />
        {ui::loaded(overview, page)}
    }
    .into_any()
}

fn content(
    Overview { articles, tasks, runs, waiting_drafts, cost_usd }: Overview,
    waiting: Load<Waiting>,
    trends: Load<Trends>,
) -> AnyView {
    let unfinished = runs.iter().filter(|run| !run.state.has_ended());
    let items_left: u64 = unfinished.clone().map(|run| run.unfinished()).sum();
    let awaiting: u64 = tasks.iter().map(|task| task.awaiting_review).sum();
    let stats = ui::stats(vec![
        stat(t!(common.articles), count(articles), t!(overview.in_archive)),
        stat(t!(overview.unfinished), unfinished.count(), t!(overview.left, n = count(items_left))),
        stat(t!(overview.awaiting_review), count(awaiting), t!(overview.not_published)),
        stat(t!(runs.spent), cost_usd, t!(overview.over_all_runs)),
    ]);
    let tasks = ui::group("coverages", tasks.into_iter().map(coverage::view).collect());
    let runs = if runs.is_empty() { ui::hint(t!(overview.no_runs)) } else { runs::table(runs) };
    let drafts = (!waiting_drafts.is_empty()).then(|| {
        view! { <Section title=t!(studio.waiting)>{studio::drafts_table(waiting_drafts)}</Section> }
    });
    view! {
        {stats}
        {ui::loaded(waiting, waiting::view)}
        {drafts}
        <Section title=t!(overview.tasks)>{tasks}</Section>
        {ui::loaded(trends, trends::charts)}
        <Section title=t!(overview.recent_runs)>{runs}</Section>
    }
    .into_any()
}

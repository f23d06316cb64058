use katachi_api::{ExperimentRow, Page, Paging, Permission};
use leptos::prelude::*;
use leptos::server_fn::codec::Json;

use super::{contender, href, verdict_badge};
use crate::CallError;
use crate::query::use_query;
use crate::ui::{self, Column, Empty, Look, PageHeader, count, words};
use crate::visit::may;

#[server(endpoint = "console/experiments", input = Json)]
async fn list_experiments(paging: Paging) -> Result<Page<ExperimentRow>, CallError> {
    let (engine, actor) = crate::call::caller().await?;
    Ok(engine.experiments(&actor, &paging).await?)
}

#[component]
pub fn ExperimentsPage() -> AnyView {
    let query = use_query();
    let paging = move || Paging { limit: Some(20), ..query.read().paging() };
    let experiments = Resource::new(paging, list_experiments);
    ui::refresh_while(experiments, |page| page.items.iter().any(|row| row.verdict.is_none()));
    let new = may(Permission::Experiment)
        .then(|| ui::link_button("/experiments/new", t!(experiments.new), Look::Primary));
    let list = move |page: Page<ExperimentRow>| match page.items.is_empty() {
        true => view! { <Empty title=t!(experiments.none_yet) text=t!(experiments.method) /> }
            .into_any(),
        false => {
            ui::group("stack", vec![table(page.items), ui::pager(&query.read(), page.next_cursor)])
        }
    };
    view! {
        <PageHeader title=t!(experiments.title)>{new}</PageHeader>
        {ui::loaded(experiments, list)}
    }
    .into_any()
}

fn table(experiments: Vec<ExperimentRow>) -> AnyView {
    let columns = [
        Column::Main(t!(experiments.experiment)),
        Column::Text(t!(experiments.verdict)),
        Column::Number(t!(common.articles)),
        Column::Number(t!(runs.cost)),
        Column::Number(t!(runs.launched)),
    ];
    let row = |row: ExperimentRow| {
        let sides = t!(
            experiments.against,
            candidate = contender(row.candidate),
            baseline = contender(row.baseline)
        );
        parts![
            (
                ui::link(href(row.experiment), format!("#{} {}", row.experiment, row.task)),
                ui::hint(format!("{sides} · {}", words::actor(&row.launched_by)))
            ),
            verdict_badge(row.verdict),
            count(row.runs.first().map_or(0, |run| run.total)),
            row.cost_usd.to_string(),
            ui::time(row.launched_at),
        ]
    };
    ui::table(t!(experiments.title), &columns, experiments.into_iter().map(row).collect())
}

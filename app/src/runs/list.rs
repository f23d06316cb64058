use katachi_api::{Page, Paging, Permission, RunRow};
use leptos::prelude::*;
use leptos::server_fn::codec::Json;

use crate::CallError;
use crate::query::use_query;
use crate::ui::{self, Column, Empty, Look, PageHeader, count, words};
use crate::visit::may;

#[server(endpoint = "console/runs", input = Json)]
async fn list_runs(paging: Paging) -> Result<Page<RunRow>, CallError> {
    let (engine, actor) = crate::call::caller().await?;
    Ok(engine.runs(&actor, &paging).await?)
}

#[component]
pub fn RunsPage() -> AnyView {
    let query = use_query();
    let runs = Resource::new(move || query.read().paging(), list_runs);
    ui::refresh_while(runs, |page| super::any_unfinished(&page.items));
    let new =
        may(Permission::Launch).then(|| ui::link_button("/runs/new", t!(runs.new), Look::Primary));
    let list = move |page: Page<RunRow>| match page.items.is_empty() {
        true => view! { <Empty title=t!(runs.none_yet) text=t!(runs.none_yet_text) /> }.into_any(),
        false => {
            ui::group("stack", vec![table(page.items), ui::pager(&query.read(), page.next_cursor)])
        }
    };
    view! {
        <PageHeader title=t!(common.runs)>{new}</PageHeader>
        {ui::loaded(runs, list)}
    }
    .into_any()
}

pub fn table(runs: Vec<RunRow>) -> AnyView {
    let columns = [
        Column::Main(t!(runs.run)),
        Column::Text(t!(runs.state)),
        Column::Text(t!(runs.progress)),
        Column::Number(t!(runs.items.usable)),
        Column::Number(t!(runs.cost)),
        Column::Number(t!(runs.launched)),
    ];
    ui::table(t!(common.runs), &columns, runs.into_iter().map(row).collect())
}

fn row(run: RunRow) -> Vec<AnyView> {
    let name = ui::link(super::href(run.run), format!("#{} {}", run.run, run.task));
    let by = words::actor(&run.launched_by);
    let details = format!("v{} · {} · {by}", run.version, words::route(run.route));
    parts![
        (name, ui::hint(details)),
        super::state_badge(&run),
        ui::meter(&super::shares(&run, 0)),
        format!("{} / {}", count(run.usable), count(run.total)),
        run.cost_usd.to_string(),
        ui::time(run.launched_at),
    ]
}

use katachi_api::{Cause, ItemFilter, ItemRow, ItemState, Page, Paging, RunId, RunView};
use leptos::prelude::*;
use leptos::server_fn::codec::Json;

use super::attempts::Attempts;
use super::wording;
use crate::query::{Query, use_query};
use crate::ui::{self, Column, Load, QueryForm, Section};
use crate::{CallError, articles};

#[server(endpoint = "console/items", input = Json)]
async fn list_items(
    run: RunId,
    filter: ItemFilter,
    paging: Paging,
) -> Result<Page<ItemRow>, CallError> {
    let (engine, actor) = crate::call::caller().await?;
    Ok(engine.items(&actor, run, &filter, &paging).await?)
}

#[component]
pub fn Items(id: RunId, run: Load<RunView>) -> AnyView {
    let query = use_query();
    let items = Resource::new(
        move || query.read().without("item"),
        move |query| {
            let filter = ItemFilter { state: query.parsed("state"), cause: query.parsed("cause") };
            list_items(id, filter, query.paging())
        },
    );
    Effect::new(move |before: Option<Option<_>>| {
        let view = run.get()?.ok()?;
        let now = (view.summary, view.in_flight, view.failures);
        if before.flatten().is_some_and(|before| before != now) {
            items.refetch();
        }
        Some(now)
    });

    ui::recover_with(items, move || matches!(*run.read(), Some(Ok(_))));
    let retry = Callback::new(move |()| items.refetch());

    // Without the run there is nothing to list, and the page has said why.
    let section = move || {
        let task = run.get()?.ok()?.summary.task;
        let list = match items.get()? {
            Ok(page) => list(page, &task, &query.read()),
            Err(failure) => ui::failed(&failure, retry),
        };
        let filters = filters(query.get());
        Some(view! { <Section title=t!(runs.item_list)>{filters} {list}</Section> }.into_any())
    };
    view! {
        <div id="items">{ui::suspended(section)}</div>
        <Attempts />
    }
    .into_any()
}

fn filters(query: Query) -> AnyView {
    let states = ui::options(ItemState::ALL, |state| wording::item_state(state).1);
    let fields = vec![
        ui::filter(t!(runs.state), "state", &query, states),
        ui::filter(t!(runs.failed_by), "cause", &query, ui::options(Cause::ALL, wording::cause)),
    ];
    view! { <QueryForm class="cluster">{fields}</QueryForm> }.into_any()
}

fn list(page: Page<ItemRow>, task: &str, query: &Query) -> AnyView {
    if page.items.is_empty() {
        return ui::hint(t!(runs.no_items));
    }
    let columns = [
        Column::Main(t!(articles.article)),
        Column::Text(t!(runs.state)),
        Column::Text(t!(runs.cause)),
        Column::Number(t!(runs.attempts)),
    ];
    let rows = page.items.into_iter().map(|item| {
        let (tone, state) = wording::item_state(item.state);
        let attempts = (item.attempts > 0).then(|| {
            let (href, label) =
                (query.with("item", item.id).href(), t!(runs.n_attempts, n = item.attempts));
            view! { <a href=href data-noscroll="">{label}</a> }
        });
        parts![
            ui::link(
                articles::output_href(&item.article, task),
                articles::name(&item.title, &item.article)
            ),
            ui::badge(tone, state),
            item.cause.map(wording::cause),
            attempts,
        ]
    });
    let table = ui::table(t!(runs.item_list), &columns, rows.collect());
    ui::group("stack", vec![table, ui::pager(query, page.next_cursor)])
}

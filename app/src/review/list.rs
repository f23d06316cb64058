//! Outputs by what became of them.

use katachi_api::{OutputFilter, OutputRow, OutputStatus, Page, Paging};
use leptos::prelude::*;
use leptos::server_fn::codec::Json;

use super::{read_options, wording};
use crate::query::{Query, use_query};
use crate::ui::{self, Column, Empty, QueryForm, Tone};
use crate::{CallError, articles, runs};

#[server(endpoint = "console/outputs", input = Json)]
async fn list_outputs(filter: OutputFilter, paging: Paging) -> Result<Page<OutputRow>, CallError> {
    let (engine, actor) = crate::call::caller().await?;
    Ok(engine.outputs(&actor, &filter, &paging).await?)
}

#[component]
pub fn OutputsPage() -> AnyView {
    let query = use_query();
    let options = Resource::new(|| (), |()| read_options());
    let outputs =
        Resource::new(move || query.get(), |query| list_outputs(filter(&query), query.paging()));
    ui::recover_with(options, move || matches!(*outputs.read(), Some(Ok(_))));
    // When these fail so does the list, which says why.
    let filters = ui::suspended(move || {
        let (options, query) = (options.get()?.ok()?, query.get());
        let mut fields = super::shared_filters(&options, &query);
        let reviewers = options.reviewers.into_iter().map(|name| (name.clone(), name)).collect();
        fields.push(ui::filter(
            t!(review.status),
            "status",
            &query,
            ui::options(OutputStatus::ALL, wording::status),
        ));
        fields.push(ui::filter(t!(review.reviewer), "reviewer", &query, reviewers));
        Some(view! { <QueryForm class="filters even">{fields}</QueryForm> }.into_any())
    });
    parts![super::header(), filters, ui::loaded(outputs, move |page| table(page, &query.get()))]
        .into_any()
}

fn filter(query: &Query) -> OutputFilter {
    OutputFilter {
        task: query.parsed("task"),
        run: query.parsed("run"),
        check: query.parsed("check"),
        status: query.parsed("status"),
        reviewer: query.get("reviewer").map(Into::into),
    }
}

fn table(page: Page<OutputRow>, query: &Query) -> AnyView {
    if page.items.is_empty() {
        return view! { <Empty title=t!(review.no_outputs) /> }.into_any();
    }
    let columns = [
        Column::Main(t!(articles.article)),
        Column::Text(t!(review.flags)),
        Column::Text(t!(review.status)),
        Column::Text(t!(review.reviewer)),
        Column::Text(t!(review.task)),
        Column::Number(t!(runs.run)),
    ];
    let rows = page.items.into_iter().map(|row| {
        let checks = row.checks.iter().map(|&check| ui::span("chip", wording::check(check)));
        let published = row.published.then(|| ui::badge(Tone::Good, t!(overview.published)));
        parts![
            ui::link(super::href(row.id), articles::name(&row.title, &row.article)),
            ui::group("stack tight", checks.collect()),
            ui::group("cluster", parts![wording::status_badge(row.status), published]),
            row.reviewer,
            row.task,
            row.run.map(|run| ui::link(runs::href(run), format!("#{run}"))),
        ]
    });
    ui::group(
        "stack",
        vec![
            ui::table(t!(review.outputs), &columns, rows.collect()),
            ui::pager(query, page.next_cursor),
        ],
    )
}

//! Rejections and corrections per version, for whoever writes the next one.

use katachi_api::{Feedback, Page, Paging, VersionFeedback};
use leptos::prelude::*;
use leptos::server_fn::codec::Json;
use serde::{Deserialize, Serialize};

use super::{card, diff, wording};
use crate::query::{Query, use_query};
use crate::ui::{self, Column, Empty, Section, count};
use crate::{CallError, articles};

#[derive(Clone, Serialize, Deserialize)]
pub struct TaskFeedback {
    tasks: Vec<String>,
    versions: Vec<VersionFeedback>,
    /// The version asked for, or else the latest with outputs.
    shown: Option<(u32, Page<Feedback>)>,
}

#[server(endpoint = "console/feedback", input = Json)]
async fn read_feedback(
    task: Option<String>,
    version: Option<u32>,
    paging: Paging,
) -> Result<TaskFeedback, CallError> {
    let (engine, actor) = crate::call::caller().await?;
    let tasks = engine.review_options(&actor).await?.tasks;
    let task = super::chosen_task(&tasks, task.as_deref());
    let versions = engine.feedback_by_version(&actor, &task).await?;
    let shown = match version.or(versions.first().map(|latest| latest.version)) {
        Some(version) => Some((version, engine.feedback(&actor, &task, version, &paging).await?)),
        None => None,
    };
    Ok(TaskFeedback { tasks, versions, shown })
}

#[component]
pub fn FeedbackPage() -> AnyView {
    let query = use_query();
    let read =
        |query: Query| read_feedback(query.parsed("task"), query.parsed("version"), query.paging());
    let feedback = Resource::new(move || query.get(), read);
    parts![super::header(), ui::loaded(feedback, move |feedback| content(feedback, &query.get()))]
        .into_any()
}

fn content(TaskFeedback { tasks, versions, shown }: TaskFeedback, query: &Query) -> AnyView {
    let switch = super::task_switch(&tasks, &super::chosen_task(&tasks, query.get("task")));
    let Some((version, page)) = shown else {
        return ui::group("page", parts![switch, view! { <Empty title=t!(review.no_feedback) /> }]);
    };
    let entries = match page.items.is_empty() {
        true => ui::hint(t!(review.no_complaints)),
        false => ui::group("feedback", page.items.into_iter().map(entry).collect()),
    };
    let (title, pager) =
        (t!(review.feedback_on, version = version), ui::pager(query, page.next_cursor));
    ui::group(
        "page",
        parts![
            switch,
            table(versions, version, query),
            view! { <Section title>{entries} {pager}</Section> }
        ],
    )
}

fn table(versions: Vec<VersionFeedback>, shown: u32, query: &Query) -> AnyView {
    let columns = [
        Column::Text(t!(articles.version)),
        Column::Number(t!(review.outputs)),
        Column::Number(t!(review.lanes.flagged)),
        Column::Number(t!(review.statuses.approved)),
        Column::Number(t!(review.statuses.corrected)),
        Column::Number(t!(review.statuses.rejected)),
        Column::Main(t!(review.reason)),
    ];
    let rows = versions.into_iter().map(|row| {
        let href = query.without("cursor").with("version", row.version).href();
        let current = (row.version == shown).then_some("true");
        let reasons = row.reasons.iter().map(|&(reason, n)| ui::span("chip", format!("{} {}", wording::reason(reason), count(n))));
        let mut cells = parts![view! { <a href=href title=row.model.clone() aria-current=current>{format!("v{}", row.version)}</a> }];
        cells.extend([row.outputs, row.flagged, row.approved, row.corrected, row.rejected].map(|n| count(n).into_any()));
        cells.push(ui::group("cluster", reasons.collect()));
        cells
    });
    ui::table(t!(review.feedback), &columns, rows.collect())
}

fn entry(Feedback { decision, article, title, diff }: Feedback) -> AnyView {
    let link = ui::link(super::href(decision.output), articles::name(&title, &article));
    let diff = (!diff.is_empty()).then(|| diff::view(&diff));
    view! { <article><h3>{link}</h3> {card::decision(&decision)} {diff}</article> }.into_any()
}

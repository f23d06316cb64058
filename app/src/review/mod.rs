//! Review: the queue that editors work through, and all that leads to a run's sign-off.

mod browser;
mod card;
mod checks;
mod controls;
mod desk;
mod dialogs;
pub mod diff;
mod draft;
mod editor;
mod feedback;
mod keys;
mod list;
mod picker;
mod queue;
pub mod regenerations;
mod sample_target;
mod sign_off;
pub mod wording;

use katachi_api::{Check, OutputId, ReviewOptions};
use leptos::prelude::*;
use leptos::server_fn::codec::Json;

pub use self::checks::ChecksPage;
pub use self::feedback::FeedbackPage;
pub use self::list::OutputsPage;
pub use self::queue::QueuePage;
pub use self::sign_off::SignOffPanel;
use crate::CallError;
use crate::query::Query;
use crate::ui::{self, Tab};

#[server(endpoint = "console/review-options", input = Json)]
async fn read_options() -> Result<ReviewOptions, CallError> {
    let (engine, actor) = crate::call::caller().await?;
    Ok(engine.review_options(&actor).await?)
}

/// The address at which one output opens for review.
pub fn href(output: OutputId) -> String {
    format!("/review?output={output}")
}

fn header() -> AnyView {
    let pages = vec![
        ("/review", t!(review.queue)),
        ("/review/outputs", t!(review.outputs)),
        ("/review/feedback", t!(review.feedback)),
        ("/review/checks", t!(review.checks)),
    ];
    let tabs = ui::page_tabs(t!(common.review), pages);
    ui::set_title(t!(common.review));
    view! { <header class="review-header"><h1>{t!(common.review)}</h1> {tabs}</header> }.into_any()
}

/// The filters that the queue and the list of outputs share.
fn shared_filters(options: &ReviewOptions, query: &Query) -> Vec<AnyView> {
    let tasks = options.tasks.iter().map(|task| (task.clone(), task.clone()));
    let runs = options.runs.iter().map(|(run, task)| (run.to_string(), format!("#{run} {task}")));
    vec![
        ui::filter(t!(review.task), "task", query, tasks.collect()),
        ui::filter(t!(runs.run), "run", query, runs.collect()),
        ui::filter(t!(review.check), "check", query, ui::options(Check::ALL, wording::check)),
    ]
}

/// For a page about one task: the one in the URL, or else the first.
fn chosen_task(tasks: &[String], asked: Option<&str>) -> String {
    asked.or(tasks.first().map(String::as_str)).unwrap_or_default().to_owned()
}

fn task_switch(tasks: &[String], chosen: &str) -> AnyView {
    let tab = |task: &String| Tab {
        href: Query::default().with("task", task).href(),
        label: task.clone(),
        current: task == chosen,
    };
    ui::group("pills", vec![ui::tabs(t!(review.task), tasks.iter().map(tab).collect())])
}

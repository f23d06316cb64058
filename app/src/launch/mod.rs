//! A new run: select articles, see the plan, launch.

mod plan;
mod selection;

use katachi_api::{Error, ExperimentRow, Launch, Permission, Plan, RunId, Selection, VersionRow};
use leptos::prelude::*;
use leptos::server_fn::codec::Json;

use crate::query::{Query, use_go, use_query};
use crate::ui::{self, Command, Empty, PageHeader};
use crate::visit::may;
use crate::{CallError, articles, experiments, runs};

#[server(endpoint = "console/tasks", input = Json)]
async fn list_tasks() -> Result<Vec<VersionRow>, CallError> {
    let (engine, actor) = crate::call::caller().await?;
    Ok(engine.tasks(&actor).await?)
}

/// Having nothing to do is an answer here, not a failure.
#[server(endpoint = "console/plan", input = Json)]
async fn plan_run(task: String, selection: Selection) -> Result<Option<Plan>, CallError> {
    let (engine, actor) = crate::call::caller().await?;
    match engine.plan(&actor, &task, &selection).await {
        Err(Error::NothingDue { .. }) => Ok(None),
        plan => Ok(Some(plan?)),
    }
}

#[server(endpoint = "console/launch", input = Json)]
async fn launch_run(launch: Launch) -> Result<RunId, CallError> {
    let (engine, actor) = crate::call::caller().await?;
    Ok(engine.launch(&actor, &launch).await?.run)
}

pub fn href(task: &str) -> String {
    format!("/runs/new{}", Query::default().with("task", task).href())
}

pub fn pilot_href(task: &str) -> String {
    href(task) + "&pick=newest"
}

pub fn href_for_article(id: &str) -> String {
    format!("/runs/new{}", Query::default().with("ids", id).href())
}

#[component]
pub fn LaunchPage() -> AnyView {
    let (query, go) = (use_query(), use_go());
    let command = Command::per_view(query);
    let tasks = Resource::new(|| (), |()| list_tasks());
    let wanted = Memo::new(move |_| selection::key(&query.read()));
    // Each plan remembers what it is a plan of, since the form may have moved on.
    let plan = Resource::new(
        move || wanted.get(),
        |key| async move {
            let query = Query::decode(&key);
            let Some(task) = query.parsed("task") else { return Ok((key, None)) };
            let Some(plan) = plan_run(task, selection::read(&query)?).await? else {
                return Ok((key, None));
            };
            let verdict = experiments::latest_verdict(plan.task.clone(), plan.version).await?;
            Ok((key, Some((plan, verdict))))
        },
    );

    let launch = Callback::new(move |version| {
        let launch = read_launch(&query.read(), version);
        command.run(async move {
            let run = launch_run(launch?).await.inspect_err(|failure| {
                if matches!(failure.error, Error::VersionConflict { .. }) {
                    plan.refetch();
                }
            })?;
            go.try_run(runs::href(run));
            Ok(())
        });
    });
    let show_plan = move |(key, plan): (String, Option<(Plan, Option<ExperimentRow>)>)| {
        let outdated = key != wanted.get();
        let content = match plan {
            Some((plan, verdict)) => {
                let verdict = experiments::verdict_line(&plan.task, plan.version, verdict);
                (verdict, plan::view(plan, &query.get(), outdated, command, launch)).into_any()
            }
            None if query.read().has("task") => plan::nothing_due(),
            None => view! { <Empty title=t!(launch.choose_task) /> }.into_any(),
        };
        view! { <div class="plan" aria-busy=outdated.then_some("true")>{content}</div> }.into_any()
    };
    let content = articles::unless_empty(move || {
        let form = ui::loaded(tasks, move |tasks| selection::form(tasks, query.get()));
        ui::with_sidebar(form, ui::loaded(plan, show_plan))
    });
    let lead = (!may(Permission::Launch)).then_some(t!(launch.admin_launches));
    view! {
        <PageHeader title=t!(runs.new) parent=("/runs", t!(common.runs)) lead=lead.into_any() />
        {content}
    }
    .into_any()
}

fn read_launch(query: &Query, (version, route): plan::Planned) -> Result<Launch, Error> {
    Ok(Launch {
        task: query.require("task", t!(runs.task))?,
        version: Some(version),
        selection: selection::read(query)?,
        route: Some(route),
        max_cost_usd: query.read("cap", t!(runs.cap_in_dollars))?,
        keep_files: query.has("keep"),
    })
}

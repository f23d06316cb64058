//! The tasks, the drafts, and the way to a new task.

use katachi_api::{Budget, DraftRow, Permission, SetBudget, StartTask, VersionRow};
use leptos::prelude::*;
use leptos::server_fn::codec::Json;

use super::{draft_href, href, state_badge};
use crate::CallError;
use crate::query::{Query, use_go};
use crate::ui::{
    self, Column, Command, Confirm, Field, Look, PageHeader, Section, Select, Tone, words,
};
use crate::visit::may;

type Studio = (Vec<VersionRow>, Vec<DraftRow>, Budget);

#[server(endpoint = "console/studio", input = Json)]
async fn read_studio() -> Result<Studio, CallError> {
    let (engine, actor) = crate::call::caller().await?;
    Ok((engine.tasks(&actor).await?, engine.drafts(&actor).await?, engine.budget(&actor).await?))
}

#[server(endpoint = "console/start-task", input = Json)]
async fn begin_task(start: StartTask) -> Result<(), CallError> {
    let (engine, actor) = crate::call::caller().await?;
    Ok(engine.start_task(&actor, &start).await.map(drop)?)
}

#[server(endpoint = "console/set-budget", input = Json)]
async fn change_budget(set: SetBudget) -> Result<(), CallError> {
    let (engine, actor) = crate::call::caller().await?;
    Ok(engine.set_budget(&actor, &set).await.map(drop)?)
}

#[component]
pub fn StudioPage() -> AnyView {
    let (studio, command, go) =
        (Resource::new(|| (), |()| read_studio()), Command::default(), use_go());
    let start = Callback::new(move |form: Query| {
        let start =
            StartTask { task: form.text("task").trim().into(), starter: form.text("starter") };
        let page = href(&start.task);
        command.run(async move { begin_task(start).await.map(|()| _ = go.try_run(page)) });
    });
    let set = Callback::new(move |form: Query| {
        command.run(async move {
            change_budget(SetBudget {
                daily_usd: form.require("daily", t!(studio.budget.amount))?,
            })
            .await?;
            studio.refetch();
            Ok(())
        });
    });
    let starters = [
        ("summary", t!(studio.starters.summary)),
        ("evaluation", t!(studio.starters.evaluation)),
        ("tags", t!(studio.starters.tags)),
    ];
    let starters = starters.map(|(name, about)| (name.to_owned(), format!("{name} · {about}")));
    view! {
        <PageHeader title=t!(common.studio) lead=ui::span("", t!(studio.lead))>
            <Confirm
                label=t!(studio.new_task)
                question=t!(studio.start_question)
                consequence=t!(studio.start_consequence)
                look=Look::Primary
                on_confirm=start
            >
                <Field label=t!(studio.task_name) name="task" required=true />
                <Select label=t!(studio.starter) name="starter" options=starters.into() />
            </Confirm>
        </PageHeader>
        {command.refusal()}
        {ui::loaded(studio, move |studio| content(studio, set))}
    }
    .into_any()
}

fn content((tasks, drafts, budget): Studio, set: Callback<Query>) -> AnyView {
    let drafts = (!drafts.is_empty())
        .then(|| view! { <Section title=t!(studio.drafts)>{drafts_table(drafts)}</Section> });
    view! {
        {drafts}
        <Section title=t!(overview.tasks)>{tasks_table(tasks)}</Section>
        <Section title=t!(studio.budget.title) note=t!(studio.budget.note)>{daily_budget(budget, set)}</Section>
    }
    .into_any()
}

fn tasks_table(tasks: Vec<VersionRow>) -> AnyView {
    let columns = [
        Column::Main(t!(studio.task)),
        Column::Text(t!(studio.settings.model)),
        Column::Text(t!(studio.version)),
        Column::Text(t!(studio.author)),
        Column::Text(t!(studio.changed)),
    ];
    let rows =
        tasks.into_iter().map(|VersionRow { task, number, model, note, author, saved_at }| {
            parts![
                (ui::link(href(&task), task), ui::group("hint clamp", parts![note])),
                ui::span("muted", model),
                format!("v{number}"),
                words::actor(&author),
                ui::time(saved_at),
            ]
        });
    ui::table(t!(overview.tasks), &columns, rows.collect())
}

pub fn drafts_table(drafts: Vec<DraftRow>) -> AnyView {
    let columns = [
        Column::Main(t!(studio.task)),
        Column::Text(t!(studio.state)),
        Column::Text(t!(studio.author)),
        Column::Text(t!(studio.changed)),
    ];
    let rows = drafts.into_iter().map(|draft| {
        parts![
            (ui::link(draft_href(&draft), draft.task), ui::group("hint clamp", parts![draft.note])),
            state_badge(draft.state),
            draft.author,
            ui::time(draft.changed_at),
        ]
    });
    ui::table(t!(studio.drafts), &columns, rows.collect())
}

fn daily_budget(budget: Budget, set: Callback<Query>) -> AnyView {
    let cents = |money: katachi_api::Money| (money.nanos() as u64).div_ceil(10_000_000);
    let shares = [
        (Tone::Ready, t!(studio.budget.used), cents(budget.used_usd)),
        (Tone::Neutral, t!(studio.lint.left), cents(budget.left())),
    ];
    let change = may(Permission::Administer).then(|| view! {
        <Confirm
            label=t!(studio.budget.change)
            question=t!(studio.budget.question)
            consequence=t!(studio.budget.consequence)
            on_confirm=set
        >
            <Field label=t!(studio.budget.amount) name="daily" value=budget.daily_usd.to_string() inputmode="decimal" required=true />
        </Confirm>
    });
    let used = t!(studio.budget.standing, used = budget.used_usd, daily = budget.daily_usd);
    ui::group(
        "budget",
        parts![ui::group("stack tight", vec![ui::span("", used), ui::meter(&shares)]), change],
    )
}

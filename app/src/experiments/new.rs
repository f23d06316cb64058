//! Setting up an experiment: choose the two sides and the articles, see the plan, launch.

use katachi_api::{
    ArmPlan, ArticleSet, Compare, Contender, Error, ExperimentId, ExperimentPlan, OutputMode,
    Permission, Selection, VersionRow,
};
use leptos::prelude::*;
use leptos::server_fn::codec::Json;
use serde::{Deserialize, Serialize};

use super::{arm, href, new_href};
use crate::query::{Query, use_go, use_query};
use crate::ui::{
    self, Button, Column, Command, Field, Fieldset, Form, Look, PageHeader, QueryForm, Section,
    Select, count, words,
};
use crate::visit::may;
use crate::{CallError, articles};

/// What the form offers.
#[derive(Clone, Serialize, Deserialize)]
struct Choices {
    tasks: Vec<String>,
    /// Of the chosen task, newest first. There is always one.
    versions: Vec<VersionRow>,
    sets: Vec<ArticleSet>,
}

#[server(endpoint = "console/experiment-choices", input = Json)]
async fn read_choices(task: Option<String>) -> Result<Choices, CallError> {
    let (engine, actor) = crate::call::caller().await?;
    let tasks: Vec<_> = engine.tasks(&actor).await?.into_iter().map(|row| row.task).collect();
    let task = task.or(tasks.first().cloned()).unwrap_or_default();
    let versions = engine.versions(&actor, &task, &katachi_api::Paging::default()).await?.items;
    Ok(Choices { tasks, versions, sets: engine.article_sets(&actor).await? })
}

#[server(endpoint = "console/plan-experiment", input = Json)]
async fn plan_experiment(compare: Compare) -> Result<ExperimentPlan, CallError> {
    let (engine, actor) = crate::call::caller().await?;
    Ok(engine.plan_experiment(&actor, &compare).await?)
}

#[server(endpoint = "console/launch-experiment", input = Json)]
async fn launch_experiment(compare: Compare) -> Result<ExperimentId, CallError> {
    let (engine, actor) = crate::call::caller().await?;
    Ok(engine.launch_experiment(&actor, &compare).await?.experiment)
}

#[component]
pub fn NewExperimentPage() -> AnyView {
    let (query, go, command) = (use_query(), use_go(), Command::default());
    let task = Memo::new(move |_| query.read().parsed::<String>("task"));
    let choices = Resource::new(move || task.get(), read_choices);
    // A plan comes with what it is a plan of, so that exactly that is launched.
    let plan = Resource::new(
        move || query.read().href(),
        move |search| async move {
            let compare = read_compare(&Query::decode(&search), &choices.await?)?;
            Ok((plan_experiment(compare.clone()).await?, compare))
        },
    );
    let launch = move |compare: Compare, fields: Query| {
        command.run(async move {
            let max_cost_usd = fields.read("cap", t!(runs.cap_in_dollars))?;
            let compare = Compare { max_cost_usd, save_set: fields.parsed("save_set"), ..compare };
            go.try_run(href(launch_experiment(compare).await?));
            Ok(())
        });
    };
    let show_plan = move |(plan, compare): (ExperimentPlan, Compare)| {
        planned(plan, command, Callback::new(move |fields| launch(compare.clone(), fields)))
    };
    let content = articles::unless_empty(move || {
        let form = ui::loaded(choices, move |choices| form(&choices, &query.get()));
        ui::with_sidebar(form, ui::loaded(plan, show_plan))
    });
    view! {
        <PageHeader title=t!(experiments.new) parent=("/experiments", t!(experiments.title)) lead=t!(experiments.method).into_any() />
        {content}
    }
    .into_any()
}

/// Unless the address says otherwise: the latest version against the one before it.
fn sides(query: &Query, Choices { versions, .. }: &Choices) -> [Contender; 2] {
    let latest = versions[0].number;
    [("baseline", (latest - 1).max(1)), ("candidate", latest)].map(|(side, usual)| Contender {
        version: query.parsed(side).filter(|&number| number <= latest).unwrap_or(usual),
        output_mode: query.parsed(&format!("{side}_mode")),
    })
}

fn read_compare(query: &Query, choices: &Choices) -> Result<Compare, Error> {
    let [baseline, candidate] = sides(query, choices);
    let set = query.get("set").map(Into::into);
    let sample = if set.is_some() { None } else { query.read("size", t!(experiments.size))? };
    Ok(Compare {
        task: choices.versions[0].task.clone(),
        baseline,
        candidate,
        selection: Selection { sample, ..Selection::default() },
        set,
        save_set: None,
        max_cost_usd: None,
    })
}

fn form(choices: &Choices, query: &Query) -> AnyView {
    let VersionRow { task, number: latest, .. } = choices.versions[0].clone();
    let [baseline, candidate] = sides(query, choices);
    let baseline =
        side(t!(experiments.arms.baseline), ["baseline", "baseline_mode"], baseline, choices);
    let candidate =
        side(t!(experiments.arms.candidate), ["candidate", "candidate_mode"], candidate, choices);
    let tasks: Vec<_> = choices.tasks.iter().map(|task| (task.clone(), task.clone())).collect();
    let saved = choices
        .sets
        .iter()
        .map(|set| (set.name.clone(), format!("{} ({})", set.name, count(set.articles))));
    let sets: Vec<_> =
        [(String::new(), t!(experiments.sample).to_owned())].into_iter().chain(saved).collect();
    let (set, size) = (query.text("set"), query.text("size"));
    let size = set.is_empty().then(|| {
        view! { <Field label=t!(experiments.size) name="size" value=size placeholder="100" inputmode="numeric" /> }
    });
    let modes = query
        .with("task", &task)
        .with("baseline", latest)
        .with("candidate", latest)
        .with("baseline_mode", OutputMode::Native)
        .with("candidate_mode", OutputMode::Prompt);
    view! {
        <QueryForm class="stack">
            <Select label=t!(runs.task) name="task" value=task options=tasks />
            {baseline}
            {candidate}
            <Select label=t!(common.articles) name="set" value=set options=sets />
            {size}
            {ui::link_button(new_href(&modes), t!(experiments.native_against_prompt), Look::Plain)}
        </QueryForm>
    }
    .into_any()
}

fn side(
    legend: &'static str,
    [name, mode_name]: [&'static str; 2],
    chosen: Contender,
    choices: &Choices,
) -> AnyView {
    let version = |row: &VersionRow| {
        let note: String = row.note.chars().take(40).collect();
        (row.number.to_string(), format!("v{} {note}", row.number))
    };
    let versions: Vec<_> = choices.versions.iter().map(version).collect();
    let mut modes = vec![(String::new(), t!(experiments.as_saved).to_owned())];
    modes.extend(ui::options(OutputMode::ALL, Into::into));
    let mode = chosen.output_mode.map(|mode| mode.to_string()).unwrap_or_default();
    view! {
        <Fieldset legend>
            <Select label=t!(experiments.version) name value=chosen.version.to_string() options=versions />
            <Select label=t!(experiments.output_mode) name=mode_name value=mode options=modes />
        </Fieldset>
    }
    .into_any()
}

fn planned(plan: ExperimentPlan, command: Command, launch: Callback<Query>) -> AnyView {
    let columns = [
        Column::Main(t!(experiments.arm)),
        Column::Text(t!(experiments.version)),
        Column::Text(t!(experiments.output_mode)),
        Column::Text(t!(runs.route)),
        Column::Number(t!(runs.cost)),
    ];
    let row = |planned: ArmPlan| {
        parts![
            (arm(planned.arm), ui::hint(planned.model)),
            format!("v{}", planned.version),
            planned.output_mode.to_string(),
            words::route(planned.route),
            planned.cost_usd.to_string(),
        ]
    };
    let title = t!(experiments.plan, n = count(plan.articles));
    let note = t!(experiments.plan_note, cost = plan.cost_usd, time = ui::duration(plan.seconds));
    let arms = ui::table(t!(experiments.arm), &columns, plan.arms.into_iter().map(row).collect());
    let cap = plan.suggested_cap_usd.to_string().replace('$', "");
    let commit = match may(Permission::Experiment) {
        false => ui::hint(t!(experiments.engineer_launches)),
        true => view! {
            <Form on_submit=launch>
                <div class="fields">
                    <Field label=t!(runs.cap_in_dollars) name="cap" value=cap inputmode="decimal" hint=t!(experiments.cap_hint) />
                    <Field label=t!(experiments.save_set) name="save_set" hint=t!(experiments.save_set_hint) />
                </div>
                {command.refusal()}
                <div class="actions">
                    <Button label=t!(experiments.launch) look=Look::Primary disabled=command.busy />
                </div>
            </Form>
        }
        .into_any(),
    };
    view! { <Section title note>{arms} {commit}</Section> }.into_any()
}

//! Each task's switches for automatic runs and publishing.

use katachi_api::{Automation, ChangeAutomation, Error, Money, Permission};
use leptos::prelude::*;
use leptos::server_fn::codec::Json;

use super::SettingsHeader;
use crate::query::Query;
use crate::ui::{self, Button, Checkbox, Command, Field, Form, Select, Tone, count, words};
use crate::visit::may;
use crate::{CallError, runs};

#[server(endpoint = "console/automations", input = Json)]
async fn read_automations() -> Result<Vec<Automation>, CallError> {
    let (engine, actor) = crate::call::caller().await?;
    Ok(engine.automations(&actor).await?)
}

#[server(endpoint = "console/change-automation", input = Json)]
async fn save_automation(task: String, change: ChangeAutomation) -> Result<Automation, CallError> {
    let (engine, actor) = crate::call::caller().await?;
    Ok(engine.change_automation(&actor, &task, &change).await?)
}

#[component]
pub fn AutomationPage() -> AnyView {
    let automations = Resource::new(|| (), |()| read_automations());
    view! {
        <SettingsHeader />
        {ui::hint(t!(automation.lead))}
        {ui::loaded(automations, |all| ui::group("automations", all.into_iter().map(task).collect()))}
    }
    .into_any()
}

fn task(first: Automation) -> AnyView {
    let (saved, command) = (RwSignal::new(first.clone()), Command::default());
    let save = Callback::new(move |fields: Query| {
        let before = saved.get_untracked();
        command.run(async move {
            let change = changes(&before, &fields)?;
            saved.try_set(save_automation(before.task, change).await?);
            Ok(())
        });
    });
    let Automation { task, runs, publishes, live_version, latest_version, daily_cap_usd, .. } =
        first;
    let versions = (1..=latest_version).rev().map(|n| (n.to_string(), format!("v{n}"))).collect();
    let read_only = !may(Permission::Administer);
    view! {
        <article class="automation" aria-label=task.clone()>
            <div class="stack tight"><h2>{task.clone()}</h2> {move || standing(saved.get())}</div>
            <Form on_submit=save>
                <fieldset class="plain stack" disabled=read_only>
                    <Checkbox label=t!(automation.runs) name="runs" checked=runs hint=t!(automation.runs_hint) />
                    <Checkbox label=t!(automation.publishes) name="publishes" checked=publishes hint=t!(automation.publishes_hint) />
                    <div class="filters">
                        <Select label=t!(automation.live_version) name="live" value=live_version.to_string() options=versions />
                        <Field
                            label=t!(automation.daily_cap)
                            name="cap"
                            inputmode="decimal"
                            value=f64::from(daily_cap_usd).to_string()
                            required=true
                        />
                        <Button label=t!(automation.save) disabled=command.busy />
                    </div>
                    {command.refusal()}
                </fieldset>
            </Form>
        </article>
    }
    .into_any()
}

/// What was not touched is left out, so that an old tab cannot undo someone else's change.
fn changes(before: &Automation, fields: &Query) -> Result<ChangeAutomation, Error> {
    let switch = |name, was| Some(fields.has(name)).filter(|&on| on != was);
    let runs = switch("runs", before.runs);
    // Runs start with the version on show, though a later one may have become the default.
    let live =
        fields.parsed::<u32>("live").filter(|&it| it != before.live_version || runs == Some(true));
    let cap: Money = fields.require("cap", t!(automation.daily_cap))?;
    Ok(ChangeAutomation {
        runs,
        publishes: switch("publishes", before.publishes),
        live_version: live,
        daily_cap_usd: Some(cap).filter(|&cap| cap != before.daily_cap_usd),
    })
}

fn standing(it: Automation) -> AnyView {
    let state = match (it.runs, it.publishes) {
        (false, _) => ui::badge(Tone::Neutral, t!(automation.off)),
        (true, false) => ui::badge(Tone::Ready, t!(automation.on_with_review)),
        (true, true) => ui::badge(Tone::Good, t!(automation.on_and_publishing)),
    };
    let live = match it.live_version == it.latest_version {
        true => format!("v{}", it.live_version),
        false => t!(automation.behind, live = it.live_version, latest = it.latest_version),
    };
    let articles = t!(automation.waiting, waiting = count(it.waiting), skipped = count(it.skipped));
    let run = it.run.map(|run| {
        let label = format!("#{} · {}", run.run, words::run_state(run.state));
        (t!(automation.latest_run), ui::link(runs::href(run.run), label))
    });
    let facts = [
        (t!(automation.live_version), live.into_any()),
        (
            t!(automation.used_today),
            format!("{} / {}", it.used_today_usd, it.daily_cap_usd).into_any(),
        ),
        (t!(common.articles), articles.into_any()),
    ];
    let facts = ui::facts(facts.into_iter().chain(run).collect());
    let problem = it.problem.as_ref().map(ui::refusal);
    view! { <p role="status">{state}</p> {facts} {problem} }.into_any()
}

//! What can be done to a run: steering it, and going on from it.

use katachi_api::{PauseReason, Permission, RunId, RunRow, RunState, RunView, Steer};
use leptos::prelude::*;
use leptos::server_fn::codec::Json;
use leptos::task::spawn_local;

use super::run::read_run;
use crate::query::Query;
use crate::ui::{self, Button, Command, Confirm, Field, Load, Look, Notice, Tone, count};
use crate::visit::may;
use crate::{CallError, export, launch};

#[server(endpoint = "console/steer", input = Json)]
async fn steer_run(run: RunId, steer: Steer) -> Result<(), CallError> {
    let (engine, actor) = crate::call::caller().await?;
    engine.steer(&actor, run, &steer).await?;
    Ok(())
}

#[server(endpoint = "console/due", input = Json)]
async fn count_due(task: String) -> Result<u64, CallError> {
    let (engine, actor) = crate::call::caller().await?;
    let tasks = engine.overview(&actor).await?.tasks;
    Ok(tasks.iter().find(|coverage| coverage.version.task == task).map_or(0, |it| it.due()))
}

#[derive(Clone, Copy)]
pub struct Controls {
    id: RunId,
    run: Load<RunView>,
    command: Command,
    /// How many articles are due for the task, once the run has ended.
    due: RwSignal<u64>,
}

enum Request {
    Steer(Steer),
    SetCap(Query),
}

impl Controls {
    pub fn new(id: RunId, run: Load<RunView>) -> Self {
        let due = RwSignal::new(0);
        Effect::new(move || {
            if let Some(Ok(RunView { summary, .. })) = run.get()
                && summary.state.has_ended()
                && summary.is_ordinary()
                && may(Permission::Launch)
            {
                spawn_local(async move {
                    due.try_set(count_due(summary.task).await.unwrap_or(0));
                });
            }
        });
        Self { id, run, command: Command::default(), due }
    }

    /// Each button keeps its own slot, so that an open dialog never turns into another's.
    pub fn buttons(self, view: &RunView) -> AnyView {
        let run = &view.summary;
        let steers = may(Permission::Launch);
        let (ended, paused) = (run.state.has_ended(), run.state == RunState::Paused);
        let going = steers && (paused || run.state == RunState::Running);
        let capped = run.pause.as_ref().is_some_and(|pause| pause.reason == PauseReason::Cap);
        let resume_look = if capped { Look::Plain } else { Look::Primary };
        // To an experiment a failure is a result, and its outputs are for its own page.
        let is_arm = run.experiment.is_some();
        let retries = steers && !is_arm && run.failed > 0 && run.state != RunState::Cancelling;
        parts![
            (!is_arm && (run.usable > 0 || ended))
                .then(|| export::button(&run.task, Some(run.run))),
            going.then(|| self.cancel()),
            going.then(|| self.set_cap(run, capped)),
            (going && !paused).then(|| self.steer(t!(runs.pause), Look::Plain, Steer::Pause)),
            (going && paused).then(|| self.steer(t!(runs.resume), resume_look, Steer::Resume)),
            retries.then(|| self.steer(t!(runs.retry_failed), Look::Plain, Steer::RetryFailed)),
        ]
        .into_any()
    }

    /// The result of the last command, and the step after a pilot.
    pub fn outcome(self, view: &RunView) -> AnyView {
        let (run, due) = (&view.summary, self.due.get());
        let rest = (run.state.has_ended() && due > 0).then(|| {
            let rest = ui::link_button(launch::href(&run.task), t!(runs.run_the_rest), Look::Plain);
            let title = t!(runs.still_due, n = count(due), task = run.task);
            view! { <Notice tone=Tone::Ready title>{t!(runs.still_due_text)} {rest}</Notice> }
        });
        parts![self.command.refusal(), rest].into_any()
    }

    fn send(self, request: Request) {
        self.command.run(async move {
            let done = carry_out(self.id, request).await;
            // After a refusal too, since its usual cause is that the run has moved on.
            if let Ok(view) = read_run(self.id).await {
                self.run.try_set(Some(Ok(view)));
            }
            done
        });
    }

    fn steer(self, label: &'static str, look: Look, steer: Steer) -> AnyView {
        let send = move || self.send(Request::Steer(steer.clone()));
        view! { <Button label look disabled=self.command.busy on_click=send /> }.into_any()
    }

    fn cancel(self) -> AnyView {
        view! {
            <Confirm
                label=t!(runs.cancel)
                question=t!(runs.cancel_question)
                consequence=t!(runs.cancel_consequence)
                look=Look::Danger
                disabled=self.command.busy
                on_confirm=Callback::new(move |_| self.send(Request::Steer(Steer::Cancel)))
            />
        }
        .into_any()
    }

    fn set_cap(self, run: &RunRow, capped: bool) -> AnyView {
        let cap = run.max_cost_usd.map(|cap| f64::from(cap).to_string()).unwrap_or_default();
        view! {
            <Confirm
                label=if capped { t!(runs.raise_cap) } else { t!(runs.set_cap) }
                question=t!(runs.cap_question)
                consequence=t!(runs.cap_consequence, spent = run.cost_usd, planned = run.planned_usd)
                look=if capped { Look::Primary } else { Look::Plain }
                disabled=self.command.busy
                on_confirm=Callback::new(move |fields| self.send(Request::SetCap(fields)))
            >
                <Field label=t!(runs.cap_in_dollars) name="cap" inputmode="decimal" value=cap placeholder=t!(runs.no_cap) />
            </Confirm>
        }
        .into_any()
    }
}

async fn carry_out(run: RunId, request: Request) -> Result<(), CallError> {
    let steer = match request {
        Request::Steer(steer) => steer,
        Request::SetCap(fields) => {
            Steer::SetCap { max_cost_usd: fields.read("cap", t!(runs.cap_in_dollars))? }
        }
    };
    steer_run(run, steer).await
}

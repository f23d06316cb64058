//! What can be done with a draft.

use katachi_api::{DraftState, Error, Permission, Timestamp};
use leptos::prelude::*;
use leptos::server_fn::codec::Json;
use serde::{Deserialize, Serialize};

use super::bench::Bench;
use super::keeper::Progress;
use crate::CallError;
use crate::query::{Query, use_go};
use crate::ui::{Checkbox, Command, Confirm, Look, TextArea};
use crate::visit::may;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Step {
    Submit,
    Accept,
    Return,
    Discard,
    Merge,
    Restore(u32),
}

/// `draft` is the author and the `changed_at` of the draft on the page, if there is one.
#[server(endpoint = "console/draft-step", input = Json)]
async fn take_step(
    task: String,
    step: Step,
    draft: Option<(String, Timestamp)>,
    note: String,
    keep_outputs_current: bool,
) -> Result<(), CallError> {
    let (engine, actor) = crate::call::caller().await?;
    let (author, seen) = draft.unzip();
    let given = seen.map(|seen| katachi_api::DraftStep { seen, note, keep_outputs_current });
    let (actor, task, author) = (&actor, &task, &author.unwrap_or_default());
    Ok(match (step, &given) {
        (Step::Restore(number), _) => {
            engine.restore_version(actor, task, number, seen).await.map(drop)
        }
        (Step::Discard, None) => Ok(()),
        (_, None) => Err(Error::not_found(katachi_api::Kind::Draft, task)),
        (Step::Submit, Some(given)) => engine.submit_draft(actor, task, given).await.map(drop),
        (Step::Accept, Some(given)) => {
            engine.accept_draft(actor, task, author, given).await.map(drop)
        }
        (Step::Return, Some(given)) => {
            engine.return_draft(actor, task, author, given).await.map(drop)
        }
        (Step::Discard, Some(given)) => engine.discard_draft(actor, task, given).await.map(drop),
        (Step::Merge, Some(given)) => engine.merge_draft(actor, task, given).await.map(drop),
    }?)
}

#[derive(Clone, Copy)]
pub struct Steps {
    pub bench: Bench,
    pub command: Command,
    go: Callback<String>,
}

impl Steps {
    pub fn new(bench: Bench) -> Self {
        Self { bench, command: Command::default(), go: use_go() }
    }

    pub fn on(self, step: Step) -> Callback<Query> {
        Callback::new(move |form| self.command.run(self.take(step, form)))
    }

    /// Saves first, so that the step acts on what the page shows.
    async fn take(self, step: Step, form: Query) -> Result<(), CallError> {
        let Self { bench, go, .. } = self;
        let keeper = bench.keeper.get_value();
        // A draft that cannot be stored can still be thrown away.
        keeper
            .save()
            .await
            .or_else(|failure| if step == Step::Discard { Ok(()) } else { Err(failure) })?;
        let draft = keeper.draft.get_untracked().map(|draft| (draft.author, draft.changed_at));
        let taken =
            take_step(keeper.task.clone(), step, draft, form.text("note"), form.has("keep")).await;
        if let Err(CallError { error: Error::VersionConflict { latest, .. } }) = taken {
            // The notice of a conflict says more than the error, and offers the merge.
            keeper.draft.update(|draft| draft.iter_mut().for_each(|draft| draft.latest = latest));
            return Ok(());
        }
        taken?;
        if step == Step::Submit {
            keeper
                .draft
                .update(|draft| draft.iter_mut().for_each(|it| it.state = DraftState::Submitted));
            return Ok(());
        }
        keeper.close().await;
        let has_no_version = keeper.based_on == 0 && step != Step::Accept && step != Step::Merge;
        match step {
            _ if has_no_version => go.try_run("/studio".into()),
            Step::Accept | Step::Return if bench.read_only => go.try_run("?see=history".into()),
            _ => bench.reload.try_run(()),
        };
        Ok(())
    }

    pub fn buttons(self) -> AnyView {
        let Self { bench, command, .. } = self;
        let idle = Signal::derive(move || {
            command.busy.get()
                || (bench.draft.read().is_none() && bench.progress.get() == Progress::Saved)
        });
        let ask = move |step,
                        look,
                        [label, question, consequence]: [&'static str; 3],
                        fields: AnyView| {
            view! { <Confirm label question consequence look disabled=idle on_confirm=self.on(step)>{fields}</Confirm> }
                .into_any()
        };
        let note = |label| {
            let value = bench.draft.get_untracked().map(|draft| draft.note).unwrap_or_default();
            view! { <TextArea label name="note" value /> }.into_any()
        };
        let back = match bench.read_only {
            true => {
                let words = [
                    t!(studio.steps.give_back),
                    t!(studio.steps.give_back_question),
                    t!(studio.steps.give_back_consequence),
                ];
                ask(
                    Step::Return,
                    Look::Plain,
                    words,
                    view! { <TextArea label=t!(studio.steps.reason) name="note" /> }.into_any(),
                )
            }
            false => {
                let words = [
                    t!(studio.steps.discard),
                    t!(studio.steps.discard_question),
                    t!(studio.steps.discard_consequence),
                ];
                ask(Step::Discard, Look::Danger, words, ().into_any())
            }
        };
        let forward = match may(Permission::SaveVersions) {
            true => {
                let label =
                    if bench.read_only { t!(studio.steps.accept) } else { t!(studio.steps.save) };
                let words =
                    [label, t!(studio.steps.save_question), t!(studio.steps.save_consequence)];
                let keep = view! { <Checkbox label=t!(studio.steps.keep) name="keep" hint=t!(studio.steps.keep_hint) /> };
                ask(Step::Accept, Look::Primary, words, (note(t!(studio.note)), keep).into_any())
            }
            false => {
                let words = [
                    t!(studio.steps.submit),
                    t!(studio.steps.submit_question),
                    t!(studio.steps.submit_consequence),
                ];
                ask(Step::Submit, Look::Primary, words, note(t!(studio.note)))
            }
        };
        (back, forward).into_any()
    }
}

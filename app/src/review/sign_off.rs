//! The panel on a run's page: what its sample and flags show, and the decision to publish it.

use katachi_api::{
    CheckCount, Dismiss, Permission, Published, Reverted, RunId, RunView, Sample, SignOff,
    Signature,
};
use leptos::prelude::*;
use leptos::server_fn::codec::Json;

use super::wording::{self, percent};
use crate::CallError;
use crate::runs::read_run;
use crate::ui::{
    self, Button, Column, Command, Confirm, Load, Look, Notice, Section, Tone, count, stat, words,
};
use crate::visit::may;

#[server(endpoint = "console/sign-off", input = Json)]
async fn read_sign_off(run: RunId) -> Result<SignOff, CallError> {
    let (engine, actor) = crate::call::caller().await?;
    Ok(engine.sign_off(&actor, run).await?)
}

#[server(endpoint = "console/dismiss", input = Json)]
async fn dismiss_check(run: RunId, dismiss: Dismiss) -> Result<SignOff, CallError> {
    let (engine, actor) = crate::call::caller().await?;
    Ok(engine.dismiss(&actor, run, &dismiss).await?)
}

#[server(endpoint = "console/publish", input = Json)]
async fn publish_run(run: RunId) -> Result<Published, CallError> {
    let (engine, actor) = crate::call::caller().await?;
    Ok(engine.publish(&actor, run).await?)
}

#[server(endpoint = "console/unpublish", input = Json)]
async fn unpublish_run(run: RunId) -> Result<Reverted, CallError> {
    let (engine, actor) = crate::call::caller().await?;
    Ok(engine.unpublish(&actor, run).await?)
}

#[derive(Clone, Copy)]
pub struct SignOffPanel {
    id: RunId,
    run: Load<RunView>,
    sign_off: Load<SignOff>,
    command: Command,
    /// What the last command achieved.
    done: RwSignal<Option<String>>,
}

enum Request {
    Publish,
    Unpublish,
    Dismiss(Dismiss),
}

impl SignOffPanel {
    pub fn new(id: RunId, run: Load<RunView>) -> Self {
        let sign_off = Resource::new(move || id, read_sign_off);
        Effect::new(move |had_ended: Option<bool>| {
            let has_ended = matches!(run.get(), Some(Ok(run)) if run.summary.state.has_ended());
            (has_ended && had_ended != Some(true)).then(|| sign_off.refetch());
            has_ended
        });
        Self { id, run, sign_off, command: Command::default(), done: RwSignal::default() }
    }

    /// Nothing until the run has ended, since its sample is drawn then.
    pub fn view(self, run: &RunView) -> Option<AnyView> {
        let (run, task) = (&run.summary, run.summary.task.clone());
        (run.is_ordinary() && run.state.has_ended() && run.usable > 0)
            .then(|| ui::loaded(self.sign_off, move |sign_off| self.panel(&sign_off, &task)))
    }

    fn panel(self, sign_off: &SignOff, task: &str) -> AnyView {
        let SignOff { sample, ready, held, uncovered, .. } = sign_off;
        let mut stats = sample.as_ref().map(sample_stats).unwrap_or_default();
        stats.push(stat(t!(review.ready), count(*ready), t!(review.ready_note)));
        stats.push(stat(t!(review.held), count(*held), t!(review.held_note)));
        let (tone, title, text) = evidence(sample.as_ref());
        let uncovered = (*uncovered > 0 && sample.is_some())
            .then(|| t!(review.uncovered, n = count(*uncovered)));
        let read = sample
            .as_ref()
            .filter(|sample| !sample.is_read() && sign_off.signed.is_none())
            .map(|_| {
                ui::link_button(
                    format!("/review?run={}", self.id),
                    t!(review.read_sample),
                    Look::Plain,
                )
            });
        let consequence = [
            Some(t!(runs.publish_consequence, task = task)),
            (tone != Tone::Good).then(|| title.clone()),
            uncovered.clone(),
        ];
        let decision = self.decision(
            sign_off,
            consequence.into_iter().flatten().collect::<Vec<_>>().join(" "),
            tone,
        );
        let seed = sample.as_ref().map(|sample| t!(review.seed, seed = sample.seed));
        let checks = (!sign_off.checks.is_empty()).then(|| self.checks(&sign_off.checks));
        let done = move || self.done.get().map(|title| view! { <Notice tone=Tone::Good title /> });
        view! {
            <Section title=t!(review.sign_off) note=seed.unwrap_or_default()>
                <div class="progress sign-off">
                    {ui::stats(stats)}
                    <Notice tone title>{ui::span("", text)} {read}</Notice>
                    {uncovered.map(|title| view! { <Notice tone=Tone::Warning title /> })}
                    {checks}
                    {self.command.refusal()}
                    {done}
                    {decision}
                </div>
            </Section>
        }
        .into_any()
    }

    fn decision(self, sign_off: &SignOff, consequence: String, evidence: Tone) -> AnyView {
        let publishes = may(Permission::Publish);
        let state = match &sign_off.signed {
            Some(Signature { by, at }) => {
                parts![
                    ui::badge(Tone::Good, t!(review.signed_by, name = words::actor(by))),
                    ui::time(*at)
                ]
            }
            None => parts![ui::span(
                "",
                if publishes { t!(review.not_signed) } else { t!(review.admin_signs) }
            )],
        };
        let unpublish = (publishes && sign_off.signed.is_some()).then(|| {
            view! {
                <Confirm
                    label=t!(runs.unpublish)
                    question=t!(runs.unpublish_question)
                    consequence=t!(runs.unpublish_consequence)
                    disabled=self.command.busy
                    on_confirm=Callback::new(move |_| self.send(Request::Unpublish))
                />
            }
        });
        let publish = (publishes && sign_off.ready > 0).then(|| {
            view! {
                <Confirm
                    label=t!(runs.publish)
                    question=t!(runs.publish_question)
                    consequence
                    look=if evidence == Tone::Good { Look::Primary } else { Look::Plain }
                    disabled=self.command.busy
                    on_confirm=Callback::new(move |_| self.send(Request::Publish))
                />
            }
        });
        ui::group(
            "sign-off-decision",
            vec![ui::group("meta", state), ui::group("actions", parts![unpublish, publish])],
        )
    }

    fn checks(self, checks: &[CheckCount]) -> AnyView {
        let columns = [
            Column::Main(t!(review.check)),
            Column::Number(t!(review.outputs)),
            Column::Number(t!(common.actions)),
        ];
        let rows = checks.iter().map(|&CheckCount { check, outputs, dismissed }| {
            let send = move || self.send(Request::Dismiss(Dismiss { check, dismissed: !dismissed }));
            let (name, button) = match dismissed {
                true => (
                    ui::span("muted", t!(review.dismissed, check = wording::check(check))),
                    view! { <Button label=t!(review.restore) disabled=self.command.busy on_click=send /> }.into_any(),
                ),
                false => (
                    ui::link(format!("/review?run={}&check={check}", self.id), wording::check(check)),
                    view! {
                        <Confirm
                            label=t!(review.dismiss)
                            question=t!(review.dismiss_question, check = wording::check(check), n = count(outputs))
                            consequence=t!(review.dismiss_consequence)
                            disabled=self.command.busy
                            on_confirm=Callback::new(move |_| send())
                        />
                    }
                    .into_any(),
                ),
            };
            parts![name, count(outputs), ui::group("row-actions", vec![button])]
        });
        ui::table(t!(review.flags), &columns, rows.collect())
    }

    fn send(self, request: Request) {
        self.done.set(None);
        self.command.run(async move {
            let done = match request {
                Request::Publish => {
                    Some(t!(runs.published, n = count(publish_run(self.id).await?.published)))
                }
                Request::Unpublish => {
                    Some(t!(runs.reverted, n = count(unpublish_run(self.id).await?.reverted)))
                }
                Request::Dismiss(dismiss) => dismiss_check(self.id, dismiss).await.map(|_| None)?,
            };
            // Set together, since a later redraw would close a dialog that was opened meanwhile.
            let (run, sign_off) = (read_run(self.id).await?, read_sign_off(self.id).await?);
            self.run.try_set(Some(Ok(run)));
            self.sign_off.try_set(Some(Ok(sign_off)));
            self.done.try_set(done);
            Ok(())
        });
    }
}

fn sample_stats(sample: &Sample) -> Vec<ui::Stat> {
    let read = format!("{} / {}", count(sample.read), count(sample.size));
    let bound = if sample.read == 0 { "—".into() } else { percent(sample.bound) };
    let note = if sample.is_read() {
        t!(review.bound_note, target = percent(sample.target))
    } else {
        t!(review.bound_so_far).into()
    };
    vec![
        stat(t!(review.sample_read), read, t!(review.drawn_from, n = count(sample.population))),
        stat(t!(review.defects), count(sample.defects), t!(review.defects_note)),
        stat(t!(review.bound), bound, note),
    ]
}

/// What the sample allows one to say.
fn evidence(sample: Option<&Sample>) -> (Tone, String, &'static str) {
    let Some(sample) = sample else { return (Tone::Neutral, t!(review.no_sample).into(), "") };
    let (bound, target) = (percent(sample.bound), percent(sample.target));
    match (sample.is_read(), sample.is_whole(), sample.passes()) {
        (false, ..) => (
            Tone::Ready,
            t!(review.unread, n = count(sample.size - sample.read)),
            t!(review.unread_text),
        ),
        (true, true, _) => (Tone::Good, t!(review.whole).into(), t!(review.whole_text)),
        (true, false, true) => {
            (Tone::Good, t!(review.passes, bound = bound, target = target), t!(review.passes_text))
        }
        (true, false, false) => {
            (Tone::Warning, t!(review.fails, bound = bound, target = target), t!(review.fails_text))
        }
    }
}

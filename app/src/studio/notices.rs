//! Where a draft stands, and what to do when it conflicts with another.

use katachi_api::{DraftRow, DraftState, Error, Timestamp};
use leptos::prelude::*;

use super::bench::Bench;
use super::keeper::Progress;
use super::steps::{Step, Steps};
use super::task::open_task;
use crate::query::Query;
use crate::ui::{self, Button, Notice, Tone};

pub fn view(steps: Steps) -> AnyView {
    let bench = steps.bench;
    // Every save brings a new `changed_at`, which no notice shows.
    let draft = Memo::new(move |_| {
        bench.draft.get().map(|draft| DraftRow { changed_at: Timestamp::from_millis(0), ..draft })
    });
    let failure = Memo::new(move |_| match bench.progress.get() {
        Progress::Failed(error) => Some(error),
        Progress::Saved | Progress::Unsaved => None,
    });
    let standing =
        move || draft.get().map(|draft| (conflict(steps, &draft), standing(bench, draft)));
    let failure = move || match failure.get()? {
        Error::DraftChanged => Some(changed_elsewhere(steps)),
        Error::Unreachable { .. } => None,
        error => Some(ui::refusal(&error)),
    };
    (steps.command.refusal(), failure, standing).into_any()
}

fn conflict(steps: Steps, draft: &DraftRow) -> Option<AnyView> {
    let &DraftRow { based_on, latest, .. } = draft;
    (based_on < latest).then(|| {
        let title = t!(studio.conflict.title, n = latest);
        let theirs = steps
            .bench
            .query
            .get()
            .with("see", "history")
            .with("from", based_on)
            .with("to", latest);
        let merge = steps.on(Step::Merge);
        let (text, merge) = match steps.bench.read_only {
            true => (t!(studio.conflict.theirs), None),
            false => {
                let merge = move || merge.run(Query::default());
                (
                    t!(studio.conflict.own),
                    Some(view! { <Button label=t!(studio.conflict.merge) on_click=merge /> }),
                )
            }
        };
        view! {
            <Notice tone=Tone::Warning title>
                <p>{text} " " {ui::link(theirs.href(), t!(studio.conflict.see))}</p>
                {merge}
            </Notice>
        }
        .into_any()
    })
}

/// The same person has changed the draft in another tab, and must choose between the two.
fn changed_elsewhere(steps: Steps) -> AnyView {
    let Steps { bench, command, .. } = steps;
    let keep_this = move || {
        let keeper = bench.keeper.get_value();
        command.run(async move {
            keeper.draft.set(open_task(keeper.task.clone(), None).await?.draft);
            keeper.save().await
        });
    };
    let load_other = move || {
        let keeper = bench.keeper.get_value();
        command.run(async move {
            keeper.close().await;
            bench.reload.try_run(());
            Ok(())
        });
    };
    view! {
        <Notice tone=Tone::Bad title=t!(studio.elsewhere.title)>
            <p>{t!(studio.elsewhere.text)}</p>
            <div class="actions">
                <Button label=t!(studio.elsewhere.keep) on_click=keep_this />
                <Button label=t!(studio.elsewhere.load) on_click=load_other />
            </div>
        </Notice>
    }
    .into_any()
}

fn standing(bench: Bench, draft: DraftRow) -> Option<AnyView> {
    let (tone, title, text) = match draft.state {
        DraftState::Editing => return None,
        DraftState::Submitted if bench.read_only => {
            (Tone::Ready, t!(studio.standing.theirs, author = draft.author), draft.note)
        }
        DraftState::Submitted => {
            (Tone::Ready, t!(studio.standing.submitted).into(), t!(studio.standing.withdraw).into())
        }
        DraftState::Returned => {
            let by = draft.returned_by.unwrap_or_default();
            (Tone::Warning, t!(studio.standing.returned, by = by), draft.remark)
        }
    };
    Some(view! { <Notice tone title>{ui::span("verbatim", text)}</Notice> }.into_any())
}

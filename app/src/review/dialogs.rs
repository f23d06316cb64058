//! Asking for a reason or a note, and the list of keys.

use katachi_api::{Reason, ReviewAction};
use leptos::ev::{Event, KeyboardEvent};
use leptos::html::Dialog;
use leptos::prelude::*;

use super::desk::{Desk, Mode};
use super::keys::{Act, Controls, is_composing};
use super::{browser, wording};
use crate::query::Query;
use crate::ui::{self, Button, Field, Form, Look};

pub fn dialogs(Controls { desk, .. }: Controls) -> AnyView {
    let mode = Memo::new(move |_| desk.mode.get());
    (move || match mode.get() {
        Mode::Reading | Mode::Editing => None,
        Mode::Rejecting => Some(dialog(desk, t!(review.reject_question), reject(desk))),
        Mode::Regenerating => Some(dialog(desk, t!(review.regenerate_question), regenerate(desk))),
        Mode::Helping => Some(dialog(desk, t!(review.keys), help(desk))),
    })
    .into_any()
}

fn dialog(desk: Desk, title: &'static str, content: AnyView) -> AnyView {
    let (dialog, mode) = (NodeRef::<Dialog>::new(), desk.mode.get_untracked());
    // A browser may close it without cancelling first, and says so only a frame later.
    let leave = move |_: Event| _ = (desk.mode.get() == mode).then(|| desk.mode.set(Mode::Reading));
    dialog.on_load(|dialog| queue_microtask(move || _ = dialog.show_modal()));
    view! {
        <dialog class="review-dialog" node_ref=dialog aria-label=title on:cancel=leave on:close=leave>
            <h2>{title}</h2>
            {content}
        </dialog>
    }
    .into_any()
}

fn buttons(desk: Desk, label: &'static str) -> AnyView {
    view! {
        <div class="actions">
            <Button label=t!(common.back) on_click=move || desk.mode.set(Mode::Reading) />
            <Button label look=Look::Primary disabled=desk.busy />
        </div>
    }
    .into_any()
}

/// A digit picks a reason and moves on to the note, and Enter sends both.
fn reject(desk: Desk) -> AnyView {
    let submit = Callback::new(move |fields: Query| {
        if let Some(reason) = fields.parsed("reason") {
            desk.decide(ReviewAction::Reject { reason, note: fields.text("note") });
        }
    });
    let pick = |event: KeyboardEvent| {
        let digit = event.key().parse::<usize>().ok().filter(|_| !is_composing(&event));
        if let Some(radio) =
            digit.and_then(|n| browser::element(&format!(".reasons label:nth-of-type({n}) input")))
        {
            event.prevent_default();
            radio.click();
            browser::focus("dialog [name=note]");
        }
    };
    let reasons = Reason::ALL.iter().zip(1..).map(|(&reason, digit): (_, u8)| {
        view! {
            <label>
                <input type="radio" name="reason" value=reason.to_string() required />
                {wording::reason(reason)}
                <kbd aria-hidden="true">{digit}</kbd>
            </label>
        }
    });
    let reasons = reasons.collect_view();
    view! {
        <Form on_submit=submit>
            <div class="reasons" role="radiogroup" aria-label=t!(review.reason) on:keydown=pick>{reasons}</div>
            <Field label=t!(review.note) name="note" hint=t!(review.reject_hint) />
            {buttons(desk, t!(review.acts.reject))}
        </Form>
    }
    .into_any()
}

fn regenerate(desk: Desk) -> AnyView {
    let submit = Callback::new(move |fields: Query| {
        desk.decide(ReviewAction::Regenerate { note: fields.text("note") })
    });
    view! {
        <Form on_submit=submit>
            <Field label=t!(review.note_to_model) name="note" required=true hint=t!(review.regenerate_hint) />
            {move || desk.problem.read().as_ref().map(|(error, _)| ui::refusal(error))}
            {buttons(desk, t!(review.acts.regenerate))}
        </Form>
    }
    .into_any()
}

fn help(desk: Desk) -> AnyView {
    let keys = Act::WHILE_READING.into_iter().chain([Act::Save, Act::Leave]).map(|act| {
        let (key, _, help) = act.about();
        view! { <dt><kbd>{key}</kbd></dt> <dd>{help}</dd> }
    });
    view! {
        <dl class="key-list">{keys.collect_view()}</dl>
        {ui::hint(t!(review.keys_hint))}
        <div class="actions"><Button label=t!(common.close) on_click=move || desk.mode.set(Mode::Reading) /></div>
    }
    .into_any()
}

//! Editing an output: its draft, the verdict on it so far, and saving it.

use std::sync::Arc;
use std::time::Duration;

use katachi_api::{Judged, OutputId, OutputView, ReviewAction, Shape};
use leptos::prelude::*;
use leptos::server_fn::codec::Json;
use leptos::task::spawn_local;
use leptos::{ev, html};
use serde_json::Value;

use super::controls::{Place, focus_within};
use super::desk::Desk;
use super::draft;
use crate::text::in_japanese;
use crate::ui::{self, Notice, Tone};
use crate::{CallError, articles};

const JUDGE_AFTER: Duration = Duration::from_millis(300);

#[server(endpoint = "console/try-edit", input = Json)]
async fn try_edit(output: OutputId, value: Value) -> Result<Judged, CallError> {
    let (engine, actor) = crate::call::caller().await?;
    Ok(engine.try_edit(&actor, output, value).await?)
}

pub fn editor(desk: Desk, output: OutputView, shape: Arc<Shape>) -> AnyView {
    let value = RwSignal::new(draft::starting_value(&output, &shape));
    let whole = Place::whole(value);
    let (judged, asked) = (RwSignal::new(None), RwSignal::new(Vec::new()));
    let (id, original) = (output.id, output.value.clone());
    Effect::new(move |opened: Option<()>| {
        let draft = value.get();
        // Opening an imported output fits it to the form, which is no edit.
        if opened.is_some() {
            draft::store(&output, &draft);
        }
        let judge = async move {
            let verdict = try_edit(id, draft.clone()).await;
            (value.try_get_untracked() == Some(draft)).then(|| judged.set(verdict.ok()));
        };
        ui::after(JUDGE_AFTER, Box::new(|| spawn_local(judge)));
    });
    let form = NodeRef::<html::Form>::new();
    form.on_load(|_| queue_microtask(|| focus_within("")));

    let save = move |event: ev::SubmitEvent| {
        event.prevent_default();
        let value = value.get();
        let left_behind = draft::left_behind(&original, &value, "");
        match left_behind.iter().find(|pointer| !asked.read().contains(*pointer)) {
            Some(pointer) => {
                focus_within(pointer);
                asked.set(left_behind);
            }
            None => desk.decide(ReviewAction::Edit { value }),
        }
    };
    view! {
        <form id="edit" class="output correction stack" node_ref=form on:submit=save>
            {whole.controls(shape)}
            <div class="stack tight" aria-live="polite">
                {move || asked.with(|fields| (!fields.is_empty()).then(|| other_language(fields)))}
                {move || judged.get().map(verdict)}
            </div>
        </form>
    }
    .into_any()
}

fn other_language(pointers: &[String]) -> AnyView {
    let fields: Vec<_> = pointers.iter().map(|pointer| pointer[1..].replace('/', ".")).collect();
    let title = t!(review.one_language, fields = fields.join(", "));
    view! { <Notice tone=Tone::Ready title>{t!(review.one_language_text)}</Notice> }.into_any()
}

fn verdict(Judged { reason, reason_ja, flags, .. }: Judged) -> AnyView {
    let unusable = in_japanese(&reason_ja).or(reason).map(|reason| {
        view! { <Notice tone=Tone::Bad title=t!(review.unusable)>{ui::message(&reason)}</Notice> }
    });
    parts![unusable, flags.iter().map(articles::flag).collect_view()].into_any()
}

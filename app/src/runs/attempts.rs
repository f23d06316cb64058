//! One item's attempts with their raw replies, in a sheet over the run page.

use katachi_api::{AttemptView, ItemId};
use leptos::html::Dialog;
use leptos::prelude::*;
use leptos::server_fn::codec::Json;

use super::wording;
use crate::CallError;
use crate::query::{use_go, use_query};
use crate::ui::{self, Button, Tone, words};

#[server(endpoint = "console/attempts", input = Json)]
async fn list_attempts(item: ItemId) -> Result<Vec<AttemptView>, CallError> {
    let (engine, actor) = crate::call::caller().await?;
    Ok(engine.attempts(&actor, item).await?)
}

#[component]
pub fn Attempts() -> AnyView {
    let (query, go, sheet) = (use_query(), use_go(), NodeRef::<Dialog>::new());
    let item = Memo::new(move |_| query.read().parsed::<ItemId>("item"));
    let attempts = Resource::new(
        move || item.get(),
        |item| async move {
            let Some(item) = item else { return Ok(Vec::new()) };
            list_attempts(item).await
        },
    );
    Effect::new(move || match (sheet.get(), item.get()) {
        (Some(sheet), Some(_)) => _ = sheet.show_modal(),
        (Some(sheet), None) => sheet.close(),
        (None, _) => {}
    });
    let close = move || {
        if item.get().is_some() {
            go.run(query.get().without("item").href());
        }
    };
    let list = |attempts: Vec<AttemptView>| {
        ui::group("attempts", attempts.into_iter().zip(1..).map(attempt).collect())
    };
    view! {
        <dialog class="sheet" node_ref=sheet aria-label=t!(runs.attempts) on:close=move |_: leptos::ev::Event| close()>
            <header><h2>{t!(runs.attempts)}</h2> <Button label=t!(common.close) on_click=close /></header>
            {ui::loaded(attempts, list)}
        </dialog>
    }
    .into_any()
}

fn attempt((attempt, number): (AttemptView, u32)) -> AnyView {
    let outcome = match (attempt.cause, &attempt.raw_reply) {
        (Some(cause), _) => ui::badge(Tone::Bad, wording::cause(cause)),
        (None, Some(_)) => ui::badge(Tone::Good, t!(runs.items.usable)),
        (None, None) => ui::badge(Tone::Active, t!(runs.items.sent)),
    };
    let heading = view! { <h3>{t!(runs.attempt, n = number)}</h3> };
    let details = parts![
        ui::span("", words::route(attempt.route)),
        ui::time(attempt.sent_at),
        ui::span("", attempt.cost_usd.to_string()),
        ui::span("", wording::usage(attempt.usage)),
    ];
    ui::group(
        "stack tight",
        parts![
            ui::group("cluster", parts![heading, outcome]),
            ui::group("meta", details),
            attempt.cause.map(|cause| ui::span("", wording::meaning(cause))),
            attempt.message.map(ui::on_record),
            attempt.raw_reply.map(ui::code_block),
        ],
    )
}

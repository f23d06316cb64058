//! Choosing between two outputs without knowing which version wrote which.

use katachi_api::{BlindPair, Choice, ExperimentId, Vote};
use leptos::ev;
use leptos::prelude::*;
use leptos::server_fn::codec::Json;
use serde_json::Value;

use super::{href, use_experiment};
use crate::ui::{self, Button, Command, Empty, Look, PageHeader, count};
use crate::{CallError, articles};

#[server(endpoint = "console/blind-pair", input = Json)]
async fn read_pair(experiment: ExperimentId) -> Result<Option<BlindPair>, CallError> {
    let (engine, actor) = crate::call::caller().await?;
    Ok(engine.blind_pair(&actor, experiment).await?)
}

/// Answers with the next pair, so that no key can land on one that is about to go.
#[server(endpoint = "console/vote", input = Json)]
async fn cast_vote(experiment: ExperimentId, vote: Vote) -> Result<Option<BlindPair>, CallError> {
    let (engine, actor) = crate::call::caller().await?;
    engine.vote(&actor, experiment, &vote).await?;
    Ok(engine.blind_pair(&actor, experiment).await?)
}

#[component]
pub fn BlindPage() -> AnyView {
    let (id, command) = (use_experiment(), Command::default());
    let pair = Resource::new(move || id.get(), read_pair);
    let (on_screen, previous) = (StoredValue::new(None::<BlindPair>), RwSignal::new(None));
    let choose = Callback::new(move |choice| {
        let Some(shown) = on_screen.get_value() else { return };
        let (id, vote) = (id.get_untracked(), Vote { article: shown.article.clone(), choice });
        command.run(async move {
            let next = cast_vote(id, vote).await?;
            previous.try_set(Some(shown));
            pair.try_set(Some(Ok(next)));
            Ok(())
        });
    });
    let go_back = Callback::new(move |()| {
        if let Some(shown) = previous.write().take() {
            pair.set(Some(Ok(Some(shown))));
        }
    });
    Effect::new(move || {
        let listener = window_event_listener(ev::keydown, move |event| {
            if event.is_composing()
                || event.repeat()
                || event.ctrl_key()
                || event.meta_key()
                || event.alt_key()
            {
                return;
            }
            match event.key().as_str() {
                "ArrowLeft" | "1" => choose.run(Choice::Left),
                "ArrowRight" | "2" => choose.run(Choice::Right),
                "=" | "0" => choose.run(Choice::Tie),
                "u" | "U" => go_back.run(()),
                _ => {}
            }
        });
        on_cleanup(|| listener.remove());
    });

    let show = move |pair: Option<BlindPair>| {
        on_screen.set_value(pair.clone());
        match pair {
        Some(pair) => shown(pair, choose),
        None => {
            view! { <Empty title=t!(experiments.no_pairs) text=t!(experiments.no_pairs_text) /> }
                .into_any()
        }
    }
    };
    let nothing_to_undo = Signal::derive(move || previous.read().is_none());
    view! {
        <PageHeader title=t!(experiments.blind) parent=("/experiments", t!(experiments.title)) lead=t!(experiments.keys).into_any()>
            <Button label=t!(experiments.go_back) disabled=nothing_to_undo on_click=go_back />
            {ui::link_button(href(id.get_untracked()), t!(experiments.to_verdict), Look::Plain)}
        </PageHeader>
        {command.refusal()}
        {ui::loaded(pair, show)}
    }
    .into_any()
}

fn shown(pair: BlindPair, choose: Callback<Choice>) -> AnyView {
    let title = articles::name(&pair.title, &pair.article).to_owned();
    let button = move |label: &'static str, choice| view! { <Button label on_click=move || choose.run(choice) /> };
    let side = |name: &'static str, output: &Value| {
        view! { <section class="contender" aria-label=name>{articles::output(output, &[])}</section> }
    };
    view! {
        <div class="blind">
            <div class="ballot">
                {button(t!(experiments.left_is_better), Choice::Left)}
                {button(t!(experiments.tie), Choice::Tie)}
                {button(t!(experiments.right_is_better), Choice::Right)}
            </div>
            <p class="hint" role="status">{t!(experiments.remaining, n = count(pair.remaining))}</p>
            {side(t!(experiments.left), &pair.left)}
            {side(t!(experiments.right), &pair.right)}
            <section class="source" tabindex="0" aria-label=t!(experiments.article)>
                <h2>{title}</h2>
                <div class="prose" inner_html=pair.body_html />
            </section>
        </div>
    }
    .into_any()
}

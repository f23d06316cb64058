//! Sends the files as they stand to the model, and shows the answers as they come.

use katachi_api::{ArticleRow, Budget, MAX_TRY_OUT_ARTICLES, Page, Tried, TryOut, TryOutEvent};
use leptos::prelude::*;
use wasm_bindgen::JsCast;

use super::bench::Bench;
use super::preview::{current_article, offered, search_field};
use super::shim::{Listener, settled};
use crate::runs::wording;
use crate::text::in_japanese;
use crate::ui::{self, Button, Command, Fetched, Look, Tone};
use crate::{CallError, articles};

/// One article's call.
#[derive(Clone)]
struct Call {
    article: String,
    name: String,
    text: ArcRwSignal<String>,
    verdict: ArcRwSignal<Option<Tried>>,
}

pub fn try_out(bench: Bench, found: Fetched<Page<ArticleRow>>, budget: Budget) -> AnyView {
    let (picked, calls) = (RwSignal::new(Vec::new()), RwSignal::new(Vec::<Call>::new()));
    let (budget, command, current) =
        (RwSignal::new(budget), Command::default(), current_article(bench));
    Effect::new(move || picked.set(Vec::from_iter(current.get())));

    let start = move || {
        let begun = Vec::from_iter(picked.get_untracked().into_iter().map(|(article, name)| {
            Call { article, name, text: ArcRwSignal::default(), verdict: ArcRwSignal::default() }
        }));
        calls.set(begun.clone());
        command.run(async move {
            let ended = send(bench, begun, budget).await;
            calls.try_update(|calls| {
                calls.retain(|call| {
                    call.verdict.read_untracked().is_some()
                        || !call.text.read_untracked().is_empty()
                });
            });
            ended
        });
    };
    let cannot = Signal::derive(move || {
        command.busy.get() || picked.read().is_empty() || bench.shim.read().is_none()
    });
    let cost = move || {
        let Budget { daily_usd, used_usd, .. } = budget.get();
        let each =
            bench.preview.with(|it| it.as_ref()?.as_ref().ok()?.rendered.as_ref()?.worst_case_usd);
        let each = each.map(|cost| t!(studio.try_out.at_most, cost = cost)).unwrap_or_default();
        each + &t!(studio.budget.standing, used = used_usd, daily = daily_usd)
    };
    let choices = move || {
        Vec::from_iter(offered(picked.get(), found).into_iter().map(|it| choice(it, picked)))
    };
    let none = move || {
        let none = matches!(&*found.read(), Some(Ok(page)) if page.items.is_empty());
        let searched = bench.query.read().has("q");
        none.then(|| {
            ui::hint(if searched { t!(articles.no_match) } else { t!(studio.preview.no_articles) })
        })
    };
    view! {
        {search_field(bench)}
        {none}
        <div class="choices" role="group" aria-label=t!(common.articles)>{choices}</div>
        <div class="cluster">
            <Button label=t!(studio.try_out.start) look=Look::Primary disabled=cannot on_click=start />
            <p class="hint">{cost}</p>
        </div>
        {command.refusal()}
        {move || Vec::from_iter(calls.get().into_iter().map(|it| call(it, command.busy)))}
    }
    .into_any()
}

/// Carries on after the page is left, so that the calls are settled at their real cost.
async fn send(bench: Bench, calls: Vec<Call>, budget: RwSignal<Budget>) -> Result<(), CallError> {
    let Some(shim) = bench.shim.get_untracked() else { return Ok(()) };
    let articles = calls.iter().map(|call| call.article.clone()).collect();
    let ask = TryOut { task: Some(bench.task()), source: bench.source.get_untracked(), articles };
    let heard = calls.clone();
    let on_event = Listener::new(move |json: String| {
        let of = |article: &str| heard.iter().find(|call| call.article == article);
        match serde_json::from_str(&json) {
            Ok(TryOutEvent::Text { article, text }) => {
                of(&article).inspect(|call| call.text.update(|so_far| *so_far += &text));
            }
            Ok(TryOutEvent::Verdict(verdict)) => {
                budget.try_set(verdict.budget);
                of(&verdict.article).inspect(|call| call.verdict.set(Some(*verdict.clone())));
            }
            Err(_) => {}
        }
    });
    let body = serde_json::to_string(&ask).unwrap_or_default();
    let ended = settled(shim.post_for_events("/api/v1/try-outs", &body, on_event.as_ref())).await;
    if calls.iter().all(|call| call.verdict.read_untracked().is_some()) {
        return Ok(());
    }
    let said =
        ended.err().map(|error| String::from(error.unchecked_into::<js_sys::Error>().message()));
    let refusal = serde_json::from_str(&said.unwrap_or_default());
    Err(refusal.unwrap_or_else(|_| CallError::offline(t!(studio.try_out.broke_off))))
}

fn choice(article: (String, String), picked: RwSignal<Vec<(String, String)>>) -> AnyView {
    let (checked, name) = (picked.read().contains(&article), article.1.clone());
    let is_full = picked.read().len() >= MAX_TRY_OUT_ARTICLES;
    let toggle = move |_| match checked {
        true => picked.update(|picked| picked.retain(|other| *other != article)),
        false => picked.update(|picked| picked.push(article.clone())),
    };
    view! {
        <label>
            <input type="checkbox" prop:checked=checked disabled=is_full && !checked on:change=toggle />
            <span>{name}</span>
        </label>
    }
    .into_any()
}

fn call(Call { name, text, verdict, .. }: Call, under_way: RwSignal<bool>) -> AnyView {
    let content = move || {
        let text = text.clone();
        let answer = view! { <pre class="code"><code>{move || text.get()}</code></pre> }.into_any();
        let Some(Tried { output, flags, failure, usage, cost_usd, millis, .. }) = verdict.get()
        else {
            let state = match under_way.get() {
                true => ui::badge(Tone::Active, t!(studio.try_out.answering)),
                false => ui::badge(Tone::Bad, t!(studio.try_out.no_verdict)),
            };
            return vec![state, answer];
        };
        let figures = parts![
            match &failure {
                None => ui::badge(Tone::Good, t!(runs.items.usable)),
                Some(failure) => ui::badge(Tone::Bad, wording::cause(failure.cause)),
            },
            usage.map(|usage| ui::span("", wording::usage(usage))),
            ui::span("", cost_usd.to_string()),
            ui::span(
                "",
                t!(common.seconds, seconds = format!("{}.{}", millis / 1000, millis % 1000 / 100))
            ),
        ];
        parts![
            ui::group("meta", figures),
            failure.map(|failure| ui::message(
                &in_japanese(&failure.message_ja).unwrap_or(failure.message)
            )),
            output.map_or(answer, |output| articles::output(&output, &flags)),
        ]
    };
    view! { <article class="stack tight call" aria-label=name.clone()><h3>{name.clone()}</h3> {content}</article> }
        .into_any()
}

//! What one article would say to the model: as a prompt, and as the exact request.

use katachi_api::{ArticleFilter, ArticleRow, ExactRequest, Page, Paging, Rendered, RequestForm};
use leptos::prelude::*;
use serde_json::Value;

use super::bench::Bench;
use crate::articles::{self, list_articles};
use crate::query::use_go;
use crate::ui::{self, Fetched, Field, Tab, Tone, count, fetch, show};

const ARTICLES_OFFERED: u32 = 30;

/// The articles that match the search in the URL.
pub fn search(bench: Bench) -> Fetched<Page<ArticleRow>> {
    let q = bench.param("q");
    fetch(move || {
        let filter = ArticleFilter { q: Some(q.get()), ..Default::default() };
        Box::pin(list_articles(filter, Paging { cursor: None, limit: Some(ARTICLES_OFFERED) }))
    })
}

/// The id and name of the article that was last rendered.
pub fn current_article(bench: Bench) -> Memo<Option<(String, String)>> {
    Memo::new(move |last: Option<&Option<_>>| {
        let preview = bench.preview.read();
        let rendered = preview.as_ref().and_then(|it| it.as_ref().ok()?.rendered.as_ref());
        let named =
            rendered.map(|it| (it.article.clone(), articles::name(&it.title, &it.article).into()));
        named.or(last.cloned().flatten())
    })
}

/// `first`, and then the articles that were found, as ids and names.
pub fn offered(
    mut first: Vec<(String, String)>,
    found: Fetched<Page<ArticleRow>>,
) -> Vec<(String, String)> {
    let found = found.read();
    let rows = found.iter().flatten().flat_map(|page| &page.items);
    let rows: Vec<_> =
        rows.map(|row| (row.id.clone(), articles::name(&row.title, &row.id).into())).collect();
    first.retain(|(id, _)| rows.iter().all(|(other, _)| other != id));
    [first, rows].concat()
}

/// A field that puts its value in the URL.
pub fn search_field(bench: Bench) -> AnyView {
    let go = use_go();
    let search = move |event| {
        go.run(bench.query.get_untracked().with("q", event_target_value(&event)).href());
    };
    let value = bench.query.read_untracked().text("q");
    view! {
        <div on:change=search>
            <Field label=t!(studio.preview.search) name="q" kind="search" value />
        </div>
    }
    .into_any()
}

/// Shows what was rendered, under the choice of article.
pub fn for_article(
    bench: Bench,
    found: Fetched<Page<ArticleRow>>,
    view: fn(Bench, &Rendered) -> AnyView,
) -> AnyView {
    let (go, current) = (use_go(), current_article(bench));
    let choose = move |event| {
        go.run(bench.query.get_untracked().with("article", event_target_value(&event)).href());
    };
    let options = move || {
        let chosen = current.get();
        let options =
            offered(Vec::from_iter(chosen.clone()), found).into_iter().map(|(id, name)| {
                let selected = chosen.as_ref().is_some_and(|(chosen, _)| *chosen == id);
                view! { <option value=id prop:selected=selected>{name}</option> }
            });
        options.collect_view()
    };
    let content = show(bench.preview, move |preview| match &preview.rendered {
        Some(rendered) => view(bench, rendered),
        None if preview.problems.is_empty() => ui::hint(t!(studio.preview.no_articles)),
        None => ui::hint(t!(studio.preview.has_problems)),
    });
    view! {
        <div class="picker">
            <div class="field">
                <label><span>{t!(studio.preview.article)}</span> <select on:change=choose>{options}</select></label>
            </div>
            {search_field(bench)}
        </div>
        {content}
    }
    .into_any()
}

pub fn prompt(_: Bench, rendered: &Rendered) -> AnyView {
    let &Rendered { prefix_tokens: prefix, variable_tokens: rest, .. } = rendered;
    let (tone, caching) = match rendered.cache_min_tokens {
        None => (Tone::Neutral, t!(errors.unavailable.no_caching).into()),
        Some(_) if prefix == 0 => (Tone::Warning, t!(studio.preview.nothing_shared).into()),
        Some(least) if prefix < least.into() => {
            (Tone::Neutral, t!(studio.preview.too_short, minimum = count(least)))
        }
        Some(_) => (Tone::Good, t!(studio.preview.cached).into()),
    };
    let shares = [
        (Tone::Ready, t!(studio.preview.shared), prefix),
        (Tone::Neutral, t!(studio.preview.per_article), rest),
    ];
    let total = view! { <b>{t!(studio.preview.tokens, n = count(prefix + rest))}</b> };
    let message = |role, text: &str| {
        ui::group(
            "stack tight message",
            parts![ui::span("eyebrow", role), ui::code_block(text.into())],
        )
    };
    let boundary = parts![ui::badge(tone, t!(studio.preview.boundary)), ui::hint(caching)];
    let (boundary, system) =
        (ui::group("boundary", boundary), message(t!(studio.edit.system), &rendered.system));
    let (first, second) = if prefix == 0 { (boundary, system) } else { (system, boundary) };
    let estimate =
        parts![ui::group("cluster", parts![total, ui::legend(&shares)]), ui::meter(&shares)];
    let user = message(t!(studio.edit.user), &rendered.user);
    ui::group("stack", vec![ui::group("stack tight", estimate), first, second, user])
}

pub fn request(bench: Bench, rendered: &Rendered) -> AnyView {
    let query = bench.query.get();
    let asked = rendered.requests.iter().find(|request| query.parsed("form") == Some(request.form));
    let Some(ExactRequest { form, used, body }) = asked.or(rendered.requests.first()) else {
        return ().into_any();
    };
    let tabs = rendered.requests.iter().map(|request| Tab {
        href: query.with("form", request.form).href(),
        label: form_name(request.form).into(),
        current: request.form == *form,
    });
    let note = match (form, used) {
        (RequestForm::BatchLine, true) => t!(studio.preview.sent_in_batch),
        (RequestForm::BatchLine, false) => t!(errors.unavailable.no_batch),
        (_, true) => t!(studio.preview.sent),
        (_, false) => t!(studio.preview.not_sent),
    };
    let indented = serde_json::from_str::<Value>(body).map(|json| format!("{json:#}"));
    let parts = parts![
        ui::group("segments", vec![ui::tabs(t!(studio.see.request), tabs.collect())]),
        ui::hint(note),
        ui::code_block(indented.unwrap_or_default()),
        ui::fold(
            t!(studio.preview.bytes, n = count(body.len() as u64)),
            ui::code_block(body.clone())
        ),
    ];
    ui::group("stack", parts)
}

fn form_name(form: RequestForm) -> &'static str {
    match form {
        RequestForm::Converse => "Converse",
        RequestForm::InvokeModel => "InvokeModel",
        RequestForm::BatchLine => t!(studio.preview.batch_line),
    }
}

use katachi_api::{
    Article, ArticleView, OutputId, OutputKind, OutputStatus, OutputView, Permission,
};
use leptos::prelude::*;
use leptos::server_fn::codec::Json;
use leptos_router::hooks::use_params_map;

use super::list::tag_link;
use super::withdrawal::Withdrawal;
use crate::query::{Query, use_query};
use crate::ui::{self, Column, Empty, Look, PageHeader, Section, Tab, Tone};
use crate::visit::may;
use crate::{CallError, launch, review, runs};

#[server(endpoint = "console/article", input = Json)]
async fn read_article(id: String) -> Result<ArticleView, CallError> {
    let (engine, actor) = crate::call::caller().await?;
    Ok(engine.article(&actor, &id).await?)
}

#[component]
pub fn ArticlePage() -> AnyView {
    let params = use_params_map();
    let id = Memo::new(move |_| params.read().get("id").unwrap_or_default());
    (move || view! { <SideBySide id=id.get() /> }).into_any()
}

#[component]
fn SideBySide(id: String) -> AnyView {
    let query = use_query();
    let id = move || query.read().get("id").unwrap_or(&id).to_owned();
    let article = Resource::new(id, read_article);
    let withdrawal = Withdrawal::new(article);
    ui::loaded(article, move |article| {
        let header = (header(&article, withdrawal.button(&article)), withdrawal.notice(&article));
        let outputs = outputs(&article, &query.get());
        let Article { lang, fields, .. } = article.article;
        let fields = (!fields.is_empty())
            .then(|| ui::fold(t!(articles.other_fields), super::output(&fields.into(), &[])));
        view! {
            {header}
            <div class="side-by-side">
                <section class="source" aria-label=t!(articles.article) tabindex="0">
                    <h2 class="eyebrow">{t!(articles.article)}</h2>
                    <div class="prose" lang=lang inner_html=article.body_html />
                    {fields}
                </section>
                {outputs}
            </div>
        }
        .into_any()
    })
}

fn header(ArticleView { article, revision, .. }: &ArticleView, action: AnyView) -> AnyView {
    let mut details = vec![ui::span("mono", &article.id)];
    details.extend(article.published_at.map(ui::date));
    details.push(ui::span("", t!(articles.revision, n = revision)));
    details.extend(article.tags.iter().map(|tag| tag_link(tag)));
    // Any other scheme could run a script.
    let url =
        article.url.clone().filter(|url| url.starts_with("https://") || url.starts_with("http://"));
    details.extend(url.map(|url| {
        view! { <a href=url target="_blank" rel="noreferrer">{t!(articles.original)}</a> }
            .into_any()
    }));
    view! {
        <PageHeader
            title=super::name(&article.title, &article.id)
            parent=("/articles", t!(common.articles))
            lead=ui::group("meta", details)
        >
            {action}
        </PageHeader>
    }
    .into_any()
}

/// The output that the URL asks for. By default that is the newest of the task that ran first.
fn outputs(ArticleView { outputs, article, .. }: &ArticleView, query: &Query) -> AnyView {
    let mut tasks: Vec<&String> = Vec::new();
    for output in outputs.iter().rev() {
        if !tasks.contains(&&output.task) {
            tasks.push(&output.task);
        }
    }
    let newest_of = |task: &str| outputs.iter().find(|output| output.task == task);
    let asked = query.parsed::<OutputId>("output");
    let shown = (outputs.iter().find(|output| Some(output.id) == asked))
        .or_else(|| newest_of(query.get("task")?))
        .or_else(|| newest_of(tasks.first()?));
    let Some(shown) = shown else { return no_outputs(&article.id) };

    let tab = |task: &String| Tab {
        href: query.without("output").with("task", task).href(),
        label: task.clone(),
        current: *task == shown.task,
    };
    let tabs = ui::tabs(t!(overview.tasks), tasks.into_iter().map(tab).collect());
    let history = history(outputs.iter().filter(|output| output.task == shown.task), shown, query);
    let provenance = match (&shown.author, shown.version, &shown.model) {
        (None, Some(version), Some(model)) => format!("v{version} · {model}"),
        (author, ..) => author.clone().unwrap_or_default(),
    };
    let provenance = ui::group(
        "meta",
        vec![
            marks(shown),
            ui::span("", provenance),
            ui::link(review::href(shown.id), t!(review.open)),
        ],
    );
    let output = super::output(&shown.value, &shown.flags);
    view! {
        <section class="outputs" aria-label=t!(articles.outputs)>
            {tabs} {provenance} {output}
            <Section title=t!(articles.history)>{history}</Section>
        </section>
    }
    .into_any()
}

fn marks(output: &OutputView) -> AnyView {
    let mut marks = vec![match output.published {
        true => ui::badge(Tone::Good, t!(overview.published)),
        false => ui::badge(Tone::Ready, t!(articles.unpublished)),
    }];
    marks.extend(match output.kind {
        OutputKind::Generated => None,
        OutputKind::Imported => Some(ui::span("chip", t!(articles.imported_output))),
        OutputKind::Edited => Some(ui::span("chip", t!(articles.edited_output))),
    });
    marks.extend(
        (output.status != OutputStatus::Unread)
            .then(|| review::wording::status_badge(output.status)),
    );
    marks.extend(output.stale.then(|| ui::badge(Tone::Warning, t!(overview.stale))));
    let flags = output.flags.len();
    marks.extend((flags > 0).then(|| ui::badge(Tone::Warning, t!(articles.flags, n = flags))));
    ui::group("cluster", marks)
}

fn history<'a>(
    outputs: impl Iterator<Item = &'a OutputView>,
    shown: &OutputView,
    query: &Query,
) -> AnyView {
    let columns = [
        Column::Text(t!(articles.made)),
        Column::Main(t!(runs.state)),
        Column::Number(t!(articles.version)),
        Column::Number(t!(articles.from_revision)),
        Column::Number(t!(runs.run)),
    ];
    let rows = outputs.map(|output| {
        let href = query.with("output", output.id).href();
        let current = (output.id == shown.id).then_some("true");
        parts![
            view! { <a href=href data-noscroll="" aria-current=current>{ui::time(output.created_at)}</a> },
            marks(output),
            output.version.map(|version| format!("v{version}")),
            output.revision.to_string(),
            output.run.map(|run| ui::link(runs::href(run), format!("#{run}"))),
        ]
    });
    ui::table(t!(articles.history), &columns, rows.collect())
}

fn no_outputs(id: &str) -> AnyView {
    let run = may(Permission::Launch)
        .then(|| ui::link_button(launch::href_for_article(id), t!(articles.run_this), Look::Plain));
    view! { <Empty title=t!(articles.no_outputs) text=t!(articles.no_outputs_text)>{run}</Empty> }
        .into_any()
}

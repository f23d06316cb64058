use katachi_api::{ArticleFilter, ArticleRow, Error, Page, Paging, Permission};
use leptos::prelude::*;
use leptos::server_fn::codec::Json;

use crate::CallError;
use crate::query::{Query, use_query};
use crate::ui::{self, Button, Column, Empty, Field, Look, PageHeader, QueryForm};
use crate::visit::may;

#[server(endpoint = "console/articles", input = Json)]
pub async fn list_articles(
    filter: ArticleFilter,
    paging: Paging,
) -> Result<Page<ArticleRow>, CallError> {
    let (engine, actor) = crate::call::caller().await?;
    Ok(engine.articles(&actor, &filter, &paging).await?)
}

#[component]
pub fn ArticlesPage() -> AnyView {
    let query = use_query();
    let articles = Resource::new(
        move || query.get(),
        |query| async move {
            let (q, lang, tag) = (query.parsed("q"), query.parsed("lang"), query.parsed("tag"));
            let found = list_articles(ArticleFilter { q, lang, tag }, query.paging()).await;
            found.map_err(|failure| match failure.error {
                Error::TooLarge { .. } => {
                    Error::invalid(t!(articles.search), t!(articles.long_search)).into()
                }
                _ => failure,
            })
        },
    );
    view! {
        <PageHeader title=t!(common.articles)>
            {may(Permission::Import).then(|| ui::link_button("/import", t!(articles.import), Look::Primary))}
        </PageHeader>
        {move || filters(query.get())}
        {ui::loaded(articles, move |page| list(page, &query.get()))}
    }
    .into_any()
}

fn filters(query: Query) -> AnyView {
    view! {
        <QueryForm class="filters">
            <Field
                label=t!(articles.search)
                name="q"
                kind="search"
                value=query.text("q")
                placeholder=t!(articles.search_in)
            />
            <Field label=t!(articles.language) name="lang" value=query.text("lang") />
            <Field label=t!(articles.tag) name="tag" value=query.text("tag") />
            <Button label=t!(articles.search) />
        </QueryForm>
    }
    .into_any()
}

fn list(page: Page<ArticleRow>, query: &Query) -> AnyView {
    if page.items.is_empty() {
        return empty(*query != Query::default());
    }
    let columns = [
        Column::Main(t!(articles.article)),
        Column::Text(t!(articles.current_outputs)),
        Column::Text(t!(articles.language)),
        Column::Number(t!(articles.characters)),
        Column::Number(t!(articles.date)),
    ];
    let table = ui::table(t!(common.articles), &columns, page.items.into_iter().map(row).collect());
    ui::group("stack", vec![table, ui::pager(query, page.next_cursor)])
}

fn row(article: ArticleRow) -> Vec<AnyView> {
    const SHOWN_TAGS: usize = 4;
    let title = ui::link(super::href(&article.id), super::name(&article.title, &article.id));
    let mut details = vec![ui::span("mono", article.id)];
    details.extend(article.tags.iter().take(SHOWN_TAGS).map(|tag| tag_link(tag)));
    let tasks = article.current_tasks.into_iter().map(|task| ui::span("chip", task));
    parts![
        (title, ui::group("meta", details)),
        ui::group("cluster", tasks.collect()),
        article.lang.unwrap_or_default(),
        ui::count(article.characters),
        article.published_at.map(ui::date),
    ]
}

pub fn tag_link(tag: &str) -> AnyView {
    ui::link(format!("/articles{}", Query::default().with("tag", tag).href()), format!("#{tag}"))
}

fn empty(filtered: bool) -> AnyView {
    let (title, text) = match filtered {
        true => (t!(articles.no_match), t!(articles.no_match_text)),
        false if may(Permission::Import) => (t!(articles.none_yet), t!(articles.file_format)),
        false => (t!(articles.none_yet), t!(articles.admin_imports)),
    };
    let clear = filtered.then(|| ui::link_button("/articles", t!(articles.show_all), Look::Plain));
    view! { <Empty title text>{clear}</Empty> }.into_any()
}

//! What stands in for any page that needs articles, while there are none.

use katachi_api::Permission;
use leptos::prelude::*;
use leptos::server_fn::codec::Json;

use crate::CallError;
use crate::ui::{self, Empty, Look};
use crate::visit::may;

#[server(endpoint = "console/has-articles", input = Json)]
async fn has_articles() -> Result<bool, CallError> {
    let (engine, actor) = crate::call::caller().await?;
    let paging = katachi_api::Paging { cursor: None, limit: Some(1) };
    Ok(!engine.articles(&actor, &Default::default(), &paging).await?.items.is_empty())
}

pub fn unless_empty(content: impl Fn() -> AnyView + Send + Sync + 'static) -> AnyView {
    let any = Resource::new(|| (), |()| has_articles());
    ui::loaded(any, move |any| if any { content() } else { empty_archive() })
}

pub fn empty_archive() -> AnyView {
    let import = may(Permission::Import)
        .then(|| ui::link_button("/import", t!(articles.import), Look::Primary));
    let text = if import.is_some() { t!(articles.file_format) } else { t!(articles.admin_imports) };
    view! { <Empty title=t!(articles.none_yet) text>{import}</Empty> }.into_any()
}

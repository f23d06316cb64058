use leptos::prelude::*;

/// A page's heading, which is also the title of its tab. The children are its actions.
#[component]
pub fn PageHeader(
    #[prop(into)] title: String,
    /// The address and name of the page above this one.
    #[prop(optional)]
    parent: Option<(&'static str, &'static str)>,
    /// A line under the heading.
    #[prop(optional)]
    lead: Option<AnyView>,
    #[prop(optional)] children: Option<Children>,
) -> AnyView {
    set_title(&title);
    view! {
        <header class="page-header">
            <div>
                {parent.map(|(href, name)| view! { <a class="parent" href=href>{name}</a> })}
                <h1>{title}</h1>
                <div class="lead">{lead}</div>
            </div>
            {actions(children)}
        </header>
    }
    .into_any()
}

#[component]
pub fn Section(
    #[prop(into)] title: String,
    #[prop(optional, into)] note: Option<String>,
    children: Children,
) -> AnyView {
    view! {
        <section class="section" aria-label=title.clone()>
            <header><h2>{title.clone()}</h2> {note.map(hint)}</header>
            {children()}
        </section>
    }
    .into_any()
}

pub struct Tab {
    pub href: String,
    pub label: String,
    pub current: bool,
}

/// Links between the views of one page.
pub fn tabs(label: &'static str, tabs: Vec<Tab>) -> AnyView {
    let links = tabs.into_iter().map(|Tab { href, label, current }| {
        view! { <a href=href data-noscroll="" aria-current=current.then_some("page")>{label}</a> }
    });
    view! { <nav class="tabs" aria-label=label>{links.collect_view()}</nav> }.into_any()
}

/// Names and their values, one pair to a line.
pub fn facts(pairs: Vec<(&'static str, AnyView)>) -> AnyView {
    let pairs = pairs.into_iter().map(|(name, value)| view! { <dt>{name}</dt> <dd>{value}</dd> });
    view! { <dl class="facts">{pairs.collect_view()}</dl> }.into_any()
}

/// Parts in a `<div>` of one class, such as `stack`, `cluster` or `meta`.
pub fn group(class: &'static str, parts: Vec<AnyView>) -> AnyView {
    view! { <div class=class>{parts}</div> }.into_any()
}

/// Text in a `<span>` of one class, such as `muted`, `mono` or `chip`.
pub fn span(class: &'static str, text: impl Into<String>) -> AnyView {
    view! { <span class=class>{text.into()}</span> }.into_any()
}

pub fn hint(text: impl Into<String>) -> AnyView {
    view! { <p class="hint">{text.into()}</p> }.into_any()
}

pub fn link(href: impl Into<String>, text: impl Into<String>) -> AnyView {
    view! { <a href=href.into()>{text.into()}</a> }.into_any()
}

/// Text to be read exactly, such as JSON or a raw reply.
pub fn code_block(text: String) -> AnyView {
    view! { <pre class="code" tabindex="0"><code>{text}</code></pre> }.into_any()
}

/// Content that stays folded until it is asked for.
pub fn fold(summary: impl Into<String>, content: AnyView) -> AnyView {
    view! { <details class="fold"><summary>{summary.into()}</summary> {content}</details> }
        .into_any()
}

pub(super) fn actions(children: Option<Children>) -> Option<AnyView> {
    children.map(|children| group("actions", vec![children()]))
}

pub fn set_title(title: &str) {
    let title = format!("{title} · Katachi");
    #[cfg(feature = "ssr")]
    {
        // leptos_meta writes the title into the page without escaping it.
        let title = title.replace('&', "&amp;").replace('<', "&lt;");
        _ = view! { <leptos_meta::Title text=title /> };
    }
    #[cfg(not(feature = "ssr"))]
    document().set_title(&title);
}

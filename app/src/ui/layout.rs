use leptos::prelude::*;
use leptos_router::hooks::use_location;

use crate::text::{Locale, locale};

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

pub fn with_sidebar(sidebar: AnyView, content: AnyView) -> AnyView {
    view! { <div class="with-sidebar"><div>{sidebar}</div> <div>{content}</div></div> }.into_any()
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

/// Links between the pages of one area, each given by its address and name.
pub fn page_tabs(label: &'static str, pages: Vec<(&str, &str)>) -> AnyView {
    let path = use_location().pathname.get_untracked();
    let tab = |(href, name): (&str, &str)| Tab {
        href: href.into(),
        label: name.into(),
        current: href == path,
    };
    tabs(label, pages.into_iter().map(tab).collect())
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

/// A message whose code is set in backticks.
pub fn prose(message: &str) -> AnyView {
    let pieces = message.split('`').enumerate().map(|(index, piece)| match index % 2 {
        0 => span("", piece),
        _ => span("mono", piece),
    });
    pieces.collect::<Vec<_>>().into_any()
}

/// [`prose`] on lines of its own.
pub fn message(text: &str) -> AnyView {
    group("verbatim", vec![prose(text)])
}

/// What a provider or the worker put on record, which is in English. Other readers can unfold it.
pub fn on_record(text: String) -> AnyView {
    let text = view! { <p class="verbatim mono" lang="en">{text}</p> }.into_any();
    if locale() == Locale::en { text } else { fold(t!(common.on_record), text) }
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

//! The frame around every page.

use katachi_api::Actor;
use leptos::html::Main;
use leptos::prelude::*;
use leptos_router::hooks::use_location;
use wasm_bindgen::JsCast;
use web_sys::HtmlDocument;

use crate::settings;
use crate::text::{LANGUAGE_COOKIE, Locale, locale};
use crate::ui::{self, Button, Empty, Look, words};
use crate::visit::visit;

/// The console for a viewer, and a bare layout for the pages that come before signing in.
#[component]
pub fn Shell(children: Children) -> AnyView {
    let visit = visit();
    let banner = visit.demo.then(|| {
        view! {
            <aside class="demo-banner" aria-label=t!(common.demo)>
                <strong>{t!(common.demo)}</strong>
                {t!(common.demo_banner)}
            </aside>
        }
    });
    // A screen reader starts each new page from its content, as it would after a full load.
    let (main, path) = (NodeRef::<Main>::new(), use_location().pathname);
    let focus = move |_: &String, _: Option<&String>, _| {
        _ = main.get_untracked().map(|main| main.focus());
    };
    Effect::watch(move || path.get(), focus, false);

    ui::reset_forms_with_history();

    let (layout, frame) = match visit.viewer {
        Some(viewer) => ("console", rail(viewer)),
        None => ("bare", view! { <header>{brand()} {language_switch()}</header> }.into_any()),
    };
    view! {
        <a class="skip" href="#main" rel="external">{t!(common.skip)}</a>
        {banner}
        <div class=layout>{frame} <main id="main" node_ref=main tabindex="-1">{children()}</main></div>
    }
    .into_any()
}

fn rail(viewer: Actor) -> AnyView {
    let links = vec![
        link("/", t!(common.overview), "M3 3h6v6H3zM11 3h6v6h-6zM3 11h6v6H3zM11 11h6v6h-6z"),
        link("/articles", t!(common.articles), "M4 2.5h12v15H4zM7 7h6M7 10h6M7 13h3"),
        link("/studio", t!(common.studio), "M10 3 17.5 16.5h-15z"),
        link("/runs", t!(common.runs), "M10 2.5a7.5 7.5 0 1 0 7.5 7.5M10 6v4l3 2"),
        link("/review", t!(common.review), "M3 10.5 8 15.5 17 5"),
        link("/experiments", t!(experiments.title), "M7.5 2.5h5M8.5 2.5v5l-5 10h13l-5-10v-5"),
        link(settings::first_tab(), t!(common.settings), "M3 6h14M3 14h14M7 3.5v5M13 11.5v5"),
    ];
    view! {
        <header class="rail">
            {brand()}
            <nav aria-label=t!(common.navigation)>{links}</nav>
            <div class="viewer">
                <p><strong>{viewer.name}</strong> <span>{words::role(viewer.role)}</span></p>
                <div class="viewer-actions">{language_switch()} {crate::accounts::sign_out()}</div>
            </div>
        </header>
    }
    .into_any()
}

fn link(href: &'static str, label: &'static str, icon: &'static str) -> AnyView {
    let path = use_location().pathname;
    let here = move || area(&path.read()) == area(href);
    view! {
        <a href=href aria-current=move || here().then_some("page")>
            <svg viewBox="0 0 20 20" aria-hidden="true"><path d=icon /></svg>
            {label}
        </a>
    }
    .into_any()
}

fn area(path: &str) -> &str {
    match path.split('/').nth(1).unwrap_or_default() {
        "import" => "articles",
        area => area,
    }
}

fn brand() -> AnyView {
    view! {
        <a class="brand" href="/">
            <span class="seal" lang="ja" aria-hidden="true">"形"</span>
            "Katachi"
        </a>
    }
    .into_any()
}

fn language_switch() -> AnyView {
    const YEAR_IN_SECONDS: u32 = 365 * 24 * 60 * 60;
    let (other, name) = match locale() {
        Locale::en => ("ja", "日本語"),
        Locale::ja => ("en", "English"),
    };
    let switch = move || {
        let cookie =
            format!("{LANGUAGE_COOKIE}={other}; Path=/; Max-Age={YEAR_IN_SECONDS}; SameSite=Lax");
        _ = document().unchecked_into::<HtmlDocument>().set_cookie(&cookie);
        _ = location().reload();
    };
    view! { <span lang=other><Button label=name look=Look::Quiet on_click=switch /></span> }
        .into_any()
}

#[component]
pub fn NotFound() -> AnyView {
    ui::set_status(404);
    ui::set_title(t!(errors.no_page));
    view! {
        <h1 class="visually-hidden">"404"</h1>
        <Empty title=t!(errors.no_page) text=t!(errors.no_page_text)>
            {ui::link_button("/", t!(errors.to_overview), Look::Plain)}
        </Empty>
    }
    .into_any()
}

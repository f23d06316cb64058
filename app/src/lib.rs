//! Katachi's pages and components, rendered on the server and hydrated in the browser.
//!
//! This crate is compiled twice and shipped to every reader, so its views are kept cheap: every
//! component returns `AnyView`, and a page is a plain function of what it has loaded.

#![recursion_limit = "256"]

#[macro_use]
mod text;
#[macro_use]
pub mod ui;
#[macro_use]
mod lazy;

mod accounts;
mod articles;
mod call;
#[cfg(feature = "ssr")]
mod document;
mod experiments;
mod export;
mod import;
mod launch;
mod overview;
mod query;
mod review;
mod runs;
mod settings;
mod shell;
mod studio;
mod visit;

use leptos::prelude::*;
use leptos_router::components::{FlatRoutes, Route, Router};
use leptos_router::path;

pub use self::call::CallError;
#[cfg(feature = "ssr")]
pub use self::document::document;
pub use self::text::{LANGUAGE_COOKIE, Locale, choose_locale};
pub use self::visit::Visit;

#[component]
pub fn App() -> AnyView {
    visit::provide();
    view! {
        <Router>
            <shell::Shell>
                <FlatRoutes fallback=shell::NotFound>
                    <Route path=path!("/") view=overview::OverviewPage />
                    <Route path=path!("/articles") view=lazy!(articles, articles::ArticlesPage) />
                    <Route path=path!("/articles/*id") view=lazy!(articles, articles::ArticlePage) />
                    <Route path=path!("/studio") view=lazy!(studio, studio::StudioPage) />
                    <Route path=path!("/studio/:task") view=lazy!(studio, studio::TaskPage) />
                    <Route path=path!("/review") view=lazy!(review, review::QueuePage) />
                    <Route path=path!("/review/outputs") view=lazy!(review, review::OutputsPage) />
                    <Route path=path!("/review/feedback") view=lazy!(review, review::FeedbackPage) />
                    <Route path=path!("/review/checks") view=lazy!(review, review::ChecksPage) />
                    <Route path=path!("/import") view=lazy!(articles, import::ImportPage) />
                    <Route path=path!("/runs") view=lazy!(runs, runs::RunsPage) />
                    <Route path=path!("/runs/new") view=lazy!(runs, launch::LaunchPage) />
                    <Route path=path!("/runs/:id") view=lazy!(runs, runs::RunPage) />
                    <Route path=path!("/experiments") view=lazy!(runs, experiments::ExperimentsPage) />
                    <Route path=path!("/experiments/new") view=lazy!(runs, experiments::NewExperimentPage) />
                    <Route path=path!("/experiments/:id") view=lazy!(runs, experiments::ExperimentPage) />
                    <Route path=path!("/experiments/:id/blind") view=lazy!(runs, experiments::BlindPage) />
                    <Route path=path!("/settings") view=lazy!(settings, settings::ConnectionPage) />
                    <Route path=path!("/settings/models") view=lazy!(settings, settings::ModelsPage) />
                    <Route path=path!("/settings/automation") view=lazy!(settings, settings::AutomationPage) />
                    <Route path=path!("/settings/people") view=lazy!(settings, accounts::PeoplePage) />
                    <Route path=path!("/settings/tokens") view=lazy!(settings, accounts::TokensPage) />
                    <Route path=path!("/settings/audit") view=lazy!(settings, accounts::AuditPage) />
                    <Route path=path!("/settings/password") view=lazy!(settings, accounts::PasswordPage) />
                    <Route path=path!("/sign-in") view=lazy!(settings, accounts::SignInPage) />
                    <Route path=path!("/welcome") view=lazy!(settings, accounts::WelcomePage) />
                </FlatRoutes>
            </shell::Shell>
        </Router>
        {visit::note_hydration}
    }
    .into_any()
}

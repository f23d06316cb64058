//! Katachi's pages and components, rendered on the server and hydrated in the browser.
//!
//! This crate is compiled twice and shipped to every reader, so its views are kept cheap: every
//! component returns `AnyView`, and a page is a plain function of what it has loaded.

#![recursion_limit = "256"]

#[macro_use]
mod text;
#[macro_use]
pub mod ui;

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
mod trends;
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
                    <Route path=path!("/articles") view=articles::ArticlesPage />
                    <Route path=path!("/articles/*id") view=articles::ArticlePage />
                    <Route path=path!("/studio") view=studio::StudioPage />
                    <Route path=path!("/studio/:task") view=studio::TaskPage />
                    <Route path=path!("/review") view=review::QueuePage />
                    <Route path=path!("/review/outputs") view=review::OutputsPage />
                    <Route path=path!("/review/feedback") view=review::FeedbackPage />
                    <Route path=path!("/review/checks") view=review::ChecksPage />
                    <Route path=path!("/import") view=import::ImportPage />
                    <Route path=path!("/runs") view=runs::RunsPage />
                    <Route path=path!("/runs/new") view=launch::LaunchPage />
                    <Route path=path!("/runs/:id") view=runs::RunPage />
                    <Route path=path!("/experiments") view=experiments::ExperimentsPage />
                    <Route path=path!("/experiments/new") view=experiments::NewExperimentPage />
                    <Route path=path!("/experiments/:id") view=experiments::ExperimentPage />
                    <Route path=path!("/experiments/:id/blind") view=experiments::BlindPage />
                    <Route path=path!("/settings") view=settings::ConnectionPage />
                    <Route path=path!("/settings/models") view=settings::ModelsPage />
                    <Route path=path!("/settings/automation") view=settings::AutomationPage />
                    <Route path=path!("/settings/people") view=accounts::PeoplePage />
                    <Route path=path!("/settings/tokens") view=accounts::TokensPage />
                    <Route path=path!("/settings/audit") view=accounts::AuditPage />
                    <Route path=path!("/settings/password") view=accounts::PasswordPage />
                    <Route path=path!("/sign-in") view=accounts::SignInPage />
                    <Route path=path!("/welcome") view=accounts::WelcomePage />
                </FlatRoutes>
            </shell::Shell>
        </Router>
    }
    .into_any()
}

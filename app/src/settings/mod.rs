//! The installation's settings: one page to a tab.

mod automation;
mod connection;
mod model_form;
mod models;

use katachi_api::Permission;
use leptos::prelude::*;

pub use self::automation::AutomationPage;
pub use self::connection::ConnectionPage;
pub use self::models::ModelsPage;
use crate::ui::{self, PageHeader};
use crate::visit::{may, visit};

/// The address and name of each tab that the viewer may open.
fn tabs() -> impl Iterator<Item = (&'static str, &'static str)> {
    let administers = may(Permission::Administer);
    let all = [
        ("/settings", t!(settings.connection), administers),
        ("/settings/models", t!(settings.models), true),
        ("/settings/automation", t!(automation.title), true),
        ("/settings/people", t!(accounts.people), administers),
        ("/settings/tokens", t!(accounts.tokens), true),
        ("/settings/audit", t!(accounts.audit), administers),
        ("/settings/password", t!(accounts.password), visit().has_password()),
    ];
    all.into_iter().filter(|&(_, _, shown)| shown).map(|(href, name, _)| (href, name))
}

pub fn first_tab() -> &'static str {
    tabs().next().map_or("/settings", |(href, _)| href)
}

/// The heading and the tabs, with which every settings page starts.
#[component]
pub fn SettingsHeader() -> AnyView {
    let tabs = ui::page_tabs(t!(common.settings), tabs().collect());
    view! { <PageHeader title=t!(common.settings) /> {tabs} }.into_any()
}

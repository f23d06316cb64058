//! The installation's settings: one page to a tab.

mod automation;
mod connection;
mod model_form;
mod models;

use katachi_api::Permission;
use leptos::prelude::*;
use leptos_router::hooks::use_location;

pub use self::automation::AutomationPage;
pub use self::connection::ConnectionPage;
pub use self::models::ModelsPage;
use crate::ui::{self, PageHeader, Tab};
use crate::visit::may;

/// The address and name of each tab that the viewer may open.
fn tabs() -> impl Iterator<Item = (&'static str, &'static str)> {
    let all = [
        ("/settings", t!(settings.connection), Permission::Administer),
        ("/settings/models", t!(settings.models), Permission::Read),
        ("/settings/automation", t!(inout.automation), Permission::Read),
        ("/settings/people", t!(accounts.people), Permission::Administer),
        ("/settings/tokens", t!(accounts.tokens), Permission::Read),
        ("/settings/audit", t!(accounts.audit), Permission::Administer),
        ("/settings/password", t!(accounts.password), Permission::Read),
    ];
    all.into_iter().filter(|&(_, _, needs)| may(needs)).map(|(href, name, _)| (href, name))
}

pub fn first_tab() -> &'static str {
    tabs().next().map_or("/settings", |(href, _)| href)
}

/// The heading and the tabs, with which every settings page starts.
#[component]
pub fn SettingsHeader() -> AnyView {
    let path = use_location().pathname.get_untracked();
    let tab = |(href, name): (&str, &str)| Tab {
        href: href.into(),
        label: name.into(),
        current: href == path,
    };
    let tabs = ui::tabs(t!(common.settings), tabs().map(tab).collect());
    view! { <PageHeader title=t!(common.settings) /> {tabs} }.into_any()
}

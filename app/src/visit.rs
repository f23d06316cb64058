use std::collections::BTreeMap;

use katachi_api::{Actor, Permission, Role};
use leptos::prelude::*;
use serde::{Deserialize, Serialize};

use crate::Locale;

/// What the server knows before it renders a page. It holds until the next full page load.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Visit {
    pub viewer: Option<Actor>,
    pub demo: bool,
    #[serde(skip)]
    pub locale: Locale,
    /// The address of each asset, by its plain name, such as `katachi.css`.
    pub assets: BTreeMap<String, String>,
}

impl Visit {
    /// The demo's own accounts are named after their roles, and are entered without one.
    pub fn has_password(&self) -> bool {
        !(self.demo && self.viewer.as_ref().is_some_and(|it| it.name.parse::<Role>().is_ok()))
    }
}

/// Carries the visit over to the browser.
pub fn provide() {
    let visit = SharedValue::new(|| use_context::<Visit>().unwrap_or_default());
    provide_context(visit.into_inner());
    provide_context(Hydrated(RwSignal::new(false)));
}

/// Stands last in the app's view, where hydration arrives only after the page's own Wasm has.
pub fn note_hydration() {
    let hydrated = hydrated();
    Effect::new(move || {
        hydrated.set(true);
        if let Some(root) = document().document_element() {
            _ = root.set_attribute("data-hydrated", "");
        }
    });
}

#[derive(Clone)]
struct Hydrated(RwSignal<bool>);

/// False on the server and in the browser's first render, which must agree with it.
pub fn hydrated() -> RwSignal<bool> {
    expect_context::<Hydrated>().0
}

pub fn visit() -> Visit {
    expect_context()
}

/// Decides which controls to show. What is allowed is decided by the engine.
pub fn may(permission: Permission) -> bool {
    let role = with_context(|visit: &Visit| Some(visit.viewer.as_ref()?.role)).flatten();
    role.is_some_and(|role| role.may(permission))
}

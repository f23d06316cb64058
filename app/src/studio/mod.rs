//! Authoring a task's prompts and schema, and taking a draft to a version.

mod bench;
mod editor;
mod fields;
mod findings;
mod history;
mod keeper;
mod list;
mod notices;
mod preview;
mod references;
mod rules;
mod settings;
mod shim;
mod steps;
mod task;
mod try_out;

use katachi_api::{DraftRow, DraftState};
use leptos::prelude::*;

pub use self::list::{StudioPage, drafts_table};
pub use self::task::TaskPage;
use crate::query::encode;
use crate::ui::{self, Tone};
use crate::visit::visit;

pub fn href(task: &str) -> String {
    format!("/studio/{}", encode(task))
}

/// Someone else's draft opens at what it changes.
fn draft_href(draft: &DraftRow) -> String {
    match is_own(draft) {
        true => href(&draft.task),
        false => format!("{}?draft={}&see=changes", href(&draft.task), encode(&draft.author)),
    }
}

fn is_own(draft: &DraftRow) -> bool {
    visit().viewer.is_some_and(|viewer| viewer.name == draft.author)
}

fn state_badge(state: DraftState) -> AnyView {
    match state {
        DraftState::Editing => ui::badge(Tone::Active, t!(studio.states.editing)),
        DraftState::Submitted => ui::badge(Tone::Ready, t!(studio.states.submitted)),
        DraftState::Returned => ui::badge(Tone::Warning, t!(studio.states.returned)),
    }
}

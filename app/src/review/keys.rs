//! What a reviewer can do, and the key for each.

use katachi_api::{OutputStatus, ReviewAction, ReviewCard};
use leptos::ev::{self, KeyboardEvent};
use leptos::prelude::*;
use serde_json::Value;
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlFormElement};

use super::desk::{Desk, Mode};
use super::{browser, draft};
use crate::query::as_half_width;

#[derive(Clone, Copy, PartialEq)]
pub enum Act {
    Approve,
    Edit,
    Reject,
    Regenerate,
    Skip,
    Undo,
    Diff,
    Find,
    Down,
    Up,
    Help,
    Save,
    Leave,
    Discard,
}

/// What the acts work on.
#[derive(Clone, Copy)]
pub struct Controls {
    pub desk: Desk,
    pub diffing: RwSignal<bool>,
    /// What to find in the article.
    pub sought: RwSignal<String>,
}

impl Act {
    pub const WHILE_READING: [Self; 11] = {
        use Act::*;
        [Approve, Edit, Reject, Regenerate, Skip, Undo, Diff, Find, Down, Up, Help]
    };

    /// Its key, its name on a button, and what the help says of it.
    pub fn about(self) -> (&'static str, &'static str, &'static str) {
        match self {
            Self::Approve => ("A", t!(review.acts.approve), t!(review.help.approve)),
            Self::Edit => ("E", t!(review.acts.edit), t!(review.help.edit)),
            Self::Reject => ("R", t!(review.acts.reject), t!(review.help.reject)),
            Self::Regenerate => ("G", t!(review.acts.regenerate), t!(review.help.regenerate)),
            Self::Skip => ("S", t!(review.acts.skip), t!(review.help.skip)),
            Self::Undo => ("U", t!(review.acts.undo), t!(review.help.undo)),
            Self::Diff => ("D", t!(review.acts.diff), t!(review.help.diff)),
            Self::Find => ("F", "", t!(review.help.find)),
            Self::Down => ("J", "", t!(review.help.down)),
            Self::Up => ("K", "", t!(review.help.up)),
            Self::Help => ("?", t!(review.acts.help), t!(review.help.help)),
            Self::Save => ("Ctrl+Enter", t!(review.acts.save), t!(review.help.save)),
            Self::Leave => ("Esc", t!(review.acts.leave), t!(review.help.leave)),
            Self::Discard => ("", t!(review.acts.discard), ""),
        }
    }
}

impl Controls {
    pub fn listen(self) {
        Effect::new(move || {
            let keys = window_event_listener(ev::keydown, move |event| self.on_key(&event));
            let clicks = window_event_listener(ev::pointerdown, move |_| self.desk.note_activity());
            on_cleanup(|| {
                keys.remove();
                clicks.remove();
            });
        });
    }

    fn on_key(self, event: &KeyboardEvent) {
        self.desk.note_activity();
        if is_composing(event) || event.alt_key() {
            return;
        }
        let (key, command) = (event.key(), event.ctrl_key() || event.meta_key());
        let target = event.target().and_then(|target| target.dyn_into::<Element>().ok());
        let in_field =
            target.is_some_and(|target| target.matches("input, select, textarea") == Ok(true));
        let act = match (self.desk.mode.get_untracked(), &*key) {
            (Mode::Editing, "Enter") if command => Some(Act::Save),
            (Mode::Editing, "Escape") => Some(Act::Leave),
            (Mode::Reading, "Escape") => return browser::focus(".card .source"),
            (Mode::Reading, _) if !command && !in_field => {
                Act::WHILE_READING.into_iter().find(|act| act.about().0.eq_ignore_ascii_case(&key))
            }
            _ => None,
        };
        let Some(act) = act else { return };
        event.prevent_default();
        // A key that is held down must not decide on outputs that nobody has read.
        if !event.repeat() || matches!(act, Act::Down | Act::Up) {
            self.run(act);
        }
    }

    pub fn can(self, act: Act) -> bool {
        let Desk { shown, busy, done, .. } = self.desk;
        let card = |test: fn(&ReviewCard) -> bool| shown.read().as_deref().is_some_and(test);
        match act {
            Act::Help => true,
            _ if busy.get() => false,
            Act::Undo => !done.read().is_empty(),
            Act::Approve | Act::Edit | Act::Reject | Act::Regenerate => card(|card| {
                !matches!(card.output.status, OutputStatus::Corrected | OutputStatus::Undone)
            }),
            _ => card(|_| true),
        }
    }

    pub fn run(self, act: Act) {
        let desk = self.desk;
        // An undo may follow its decision before the server has answered.
        if act != Act::Undo && !untrack(|| self.can(act)) {
            return;
        }
        match act {
            Act::Approve => desk.decide(ReviewAction::Approve),
            Act::Edit => desk.mode.set(Mode::Editing),
            Act::Reject => desk.mode.set(Mode::Rejecting),
            Act::Regenerate => desk.mode.set(Mode::Regenerating),
            Act::Skip => desk.skip(),
            Act::Undo => desk.undo(),
            Act::Diff => self.diffing.update(|on| *on = !*on),
            Act::Find => self.seek_next_term(),
            Act::Down => scroll_article(1.0),
            Act::Up => scroll_article(-1.0),
            Act::Help => desk.mode.set(Mode::Helping),
            Act::Save => {
                _ = browser::element("#edit")
                    .map(|form| form.unchecked_into::<HtmlFormElement>().request_submit())
            }
            Act::Leave => desk.mode.set(Mode::Reading),
            Act::Discard => {
                desk.shown.get_untracked().inspect(|card| draft::forget(&card.output));
                desk.mode.set(Mode::Reading);
            }
        }
    }

    /// Steps through the output's numbers and Latin-script names, for those who use no mouse.
    fn seek_next_term(self) {
        let Some(card) = self.desk.shown.get_untracked() else { return };
        let mut terms = Vec::new();
        collect_terms(&card.output.value, &mut terms);
        let after = terms
            .iter()
            .position(|term| *term == self.sought.get_untracked())
            .map_or(0, |at| at + 1);
        self.sought.set(terms.get(after).cloned().unwrap_or_default());
    }
}

/// Safari ends a composition before the key that ends it arrives, and marks that key with 229.
pub fn is_composing(event: &KeyboardEvent) -> bool {
    event.is_composing() || event.key_code() == 229
}

fn collect_terms(value: &Value, terms: &mut Vec<String>) {
    match value {
        Value::Object(fields) => fields.values().for_each(|field| collect_terms(field, terms)),
        Value::Array(entries) => entries.iter().for_each(|entry| collect_terms(entry, terms)),
        Value::String(text) => {
            let text = as_half_width(text);
            // In English a capital alone does not make a name.
            let skipped = usize::from(text.len() < text.chars().count() * 3 / 2);
            for word in text.split(|c: char| !c.is_ascii_alphanumeric() && !".,-+#".contains(c)) {
                let word = word.trim_matches(['.', ',', '-']);
                let stands_out = word.contains(|c: char| c.is_ascii_digit())
                    || word.bytes().skip(skipped).any(|b| b.is_ascii_uppercase());
                if stands_out && !terms.iter().any(|term| term == word) {
                    terms.push(word.into());
                }
            }
        }
        _ => {}
    }
}

fn scroll_article(direction: f64) {
    if let Some(pane) = browser::element(".card .source") {
        pane.scroll_by_with_x_and_y(0.0, direction * f64::from(pane.client_height()) / 2.0);
    }
}

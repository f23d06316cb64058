//! Keeps the draft on the server in step with the page.

use std::sync::Arc;
use std::time::Duration;

use futures::lock::Mutex;
use katachi_api::{DraftRow, Error, SaveDraft, TaskSource};
use leptos::prelude::*;
use leptos::server_fn::codec::Json;
use leptos::task::spawn_local;

use crate::{CallError, ui};

const RETRY_AFTER: Duration = Duration::from_secs(3);

#[server(endpoint = "console/save-draft", input = Json)]
async fn store_draft(task: String, save: SaveDraft) -> Result<Option<DraftRow>, CallError> {
    let (engine, actor) = crate::call::caller().await?;
    Ok(engine.save_draft(&actor, &task, &save).await?)
}

/// It counts its references, so that the last save can outlive the page.
#[derive(Clone)]
pub struct Keeper {
    pub task: String,
    pub based_on: u32,
    pub source: ArcRwSignal<TaskSource>,
    pub draft: ArcRwSignal<Option<DraftRow>>,
    pub progress: ArcRwSignal<Progress>,
    /// What the server has, or nothing if this page is not to save. Saves take turns on it.
    pub stored: Arc<Mutex<Option<TaskSource>>>,
}

#[derive(Clone, Default, PartialEq)]
pub enum Progress {
    #[default]
    Saved,
    Unsaved,
    Failed(Error),
}

impl Progress {
    /// A connection can come back, and its reader can sign in again in another tab.
    fn may_pass(&self) -> bool {
        matches!(
            self,
            Self::Failed(
                Error::Unreachable { .. }
                    | Error::Unauthenticated
                    | Error::StorageFull
                    | Error::DatabaseUnavailable
                    | Error::Internal
            )
        )
    }
}

impl Keeper {
    /// Saves on each `pause` and on leaving, and warns before a reload that would lose text.
    pub fn start(&self, pause: Trigger) {
        let keeper = StoredValue::new(self.clone());
        Effect::new(move || {
            pause.track();
            let keeper = keeper.get_value();
            spawn_local(async move { _ = keeper.save().await });
        });
        Effect::new(move || {
            if keeper.read_value().progress.read().may_pass() {
                ui::after(RETRY_AFTER, Box::new(move || pause.notify()));
            }
        });
        Effect::new(move || {
            let (keeper, progress) = (keeper.get_value(), keeper.read_value().progress.clone());
            let guard = window_event_listener_untyped("beforeunload", move |event| {
                if progress.get_untracked() != Progress::Saved {
                    event.prevent_default();
                }
            });
            on_cleanup(move || keeper.finish(guard));
        });
    }

    /// Goes on trying, and guarding against a reload, while the reader is on other pages.
    fn finish(self, guard: WindowListenerHandle) {
        spawn_local(async move {
            _ = self.save().await;
            match self.progress.get_untracked().may_pass() {
                true => set_timeout(move || self.finish(guard), RETRY_AFTER),
                false => guard.remove(),
            }
        });
    }

    pub async fn save(&self) -> Result<(), CallError> {
        let mut stored = self.stored.lock().await;
        let Some(stored) = stored.as_mut() else { return Ok(()) };
        // After a failure the server may have anything, since only its answer may have been lost.
        let is_unsure = matches!(self.progress.get_untracked(), Progress::Failed(_));
        if is_unsure || *stored != *self.source.read_untracked() {
            let source = self.source.get_untracked();
            let seen = self.draft.read_untracked().as_ref().map(|draft| draft.changed_at);
            let save = SaveDraft { source: source.clone(), based_on: self.based_on, seen };
            let saved = store_draft(self.task.clone(), save).await;
            self.draft.set(
                saved.inspect_err(|it| self.progress.set(Progress::Failed(it.error.clone())))?,
            );
            *stored = source;
        }
        let is_current = *stored == *self.source.read_untracked();
        self.progress.set(if is_current { Progress::Saved } else { Progress::Unsaved });
        Ok(())
    }

    /// Stops saving, because the page is about to load a draft that replaces this one.
    pub async fn close(&self) {
        *self.stored.lock().await = None;
        self.progress.set(Progress::Saved);
    }
}

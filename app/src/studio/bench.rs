//! The state that the parts of a task's page share.

use std::sync::Arc;
use std::time::Duration;

use futures::lock::Mutex;
use katachi_api::{
    AskPreview, DraftRow, Findings, OutputMode, Preview, SchemaChange, SchemaParts, TaskSource,
};
use leptos::prelude::*;
use leptos::server_fn::codec::Json;

use super::keeper::{Keeper, Progress};
use super::shim::{SchemaEditor, Shim};
use super::task::Opened;
use crate::CallError;
use crate::query::{Query, use_query};
use crate::ui::{self, Fetched, fetch};

/// A keystroke is linted at once. Everything else waits for a pause this long.
const PAUSE: Duration = Duration::from_millis(400);

#[server(endpoint = "console/preview", input = Json)]
async fn read_preview(ask: AskPreview) -> Result<Preview, CallError> {
    let (engine, actor) = crate::call::caller().await?;
    Ok(engine.preview(&actor, &ask).await?)
}

#[derive(Clone, Copy)]
pub struct Bench {
    pub keeper: StoredValue<Keeper>,
    /// Changes with every keystroke, so views follow `pause` instead.
    pub source: RwSignal<TaskSource>,
    pub pause: Trigger,
    pub draft: RwSignal<Option<DraftRow>>,
    pub progress: RwSignal<Progress>,
    /// The draft is someone else's.
    pub read_only: bool,
    pub query: Memo<Query>,
    /// Loads the task and its draft afresh.
    pub reload: Callback<()>,
    pub shim: RwSignal<Option<Shim>>,
    pub schema: RwSignal<Option<SchemaEditor>>,
    pub findings: RwSignal<Option<Findings>>,
    pub preview: Fetched<Preview>,
    pub mode: Memo<OutputMode>,
}

impl Bench {
    pub fn new(opened: &Opened, shim: RwSignal<Option<Shim>>, reload: Callback<()>) -> Self {
        let read_only = opened.draft.as_ref().is_some_and(|draft| !super::is_own(draft));
        let keeper = Keeper {
            task: opened.task.clone(),
            based_on: opened.draft.as_ref().map_or(opened.latest(), |draft| draft.based_on),
            source: ArcRwSignal::new(opened.source.clone()),
            draft: ArcRwSignal::new(opened.draft.clone()),
            progress: ArcRwSignal::default(),
            stored: Arc::new(Mutex::new((!read_only).then(|| opened.source.clone()))),
        };
        let (source, pause, query) =
            (RwSignal::from(keeper.source.clone()), Trigger::new(), use_query());
        keeper.start(pause);
        Effect::new(move |ran_before: Option<()>| {
            source.track();
            if ran_before.is_some() {
                ui::after(PAUSE, Box::new(move || pause.notify()));
            }
        });

        let article = Memo::new(move |_| query.read().get("article").map(str::to_owned));
        let preview = fetch(move || {
            pause.track();
            Box::pin(read_preview(AskPreview {
                source: source.get_untracked(),
                article: article.get(),
            }))
        });
        // While the server cannot be reached, the model's default is the last one heard of.
        let default_mode = Memo::new(move |last: Option<&OutputMode>| {
            let heard = preview.with(|preview| preview.as_ref()?.as_ref().ok()?.default_mode);
            heard.or(last.copied()).unwrap_or(OutputMode::Native)
        });
        Self {
            source,
            pause,
            draft: keeper.draft.clone().into(),
            progress: keeper.progress.clone().into(),
            keeper: StoredValue::new(keeper),
            read_only,
            query,
            reload,
            shim,
            schema: RwSignal::new(None),
            findings: RwSignal::new(None),
            preview,
            mode: Memo::new(move |_| {
                source.read().settings.output_mode.unwrap_or(default_mode.get())
            }),
        }
    }

    pub fn task(self) -> String {
        self.keeper.read_value().task.clone()
    }

    pub fn edit(self, change: impl FnOnce(&mut TaskSource)) {
        self.source.update(change);
        if *self.progress.read_untracked() == Progress::Saved {
            self.progress.set(Progress::Unsaved);
        }
    }

    /// Goes through the editor, so that it can be undone there. The error is for the reader.
    pub fn change_schema(self, change: &SchemaChange) -> Result<(), String> {
        let Some(editor) = self.schema.get_untracked() else { return Ok(()) };
        let changed = editor.change(&serde_json::to_string(change).unwrap_or_default());
        self.pause.notify();
        changed.map_err(|reason| reason.as_string().unwrap_or_default())
    }

    /// The schema as of the last pause. It is too much work for every keystroke.
    pub fn schema_parts(self) -> Option<SchemaParts> {
        self.pause.track();
        serde_json::from_str(&self.schema.get()?.parts()).ok()
    }

    /// One value of the URL's query, which changes only when that value does.
    pub fn param(self, name: &'static str) -> Memo<String> {
        Memo::new(move |_| self.query.read().text(name))
    }
}

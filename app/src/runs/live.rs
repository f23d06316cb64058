//! Keeps a run up to date from its stream of events.

use std::time::Duration;

use katachi_api::{Error, RunId, RunView};
use leptos::prelude::*;
use leptos::task::spawn_local;
use wasm_bindgen::prelude::*;
use web_sys::{EventSource, MessageEvent};

use super::run::read_run;
use crate::ui::{self, Load};

const RECONNECT_AFTER: Duration = Duration::from_secs(1);

/// Listens for as long as the run is unfinished. The signal says whether the stream is up.
pub fn follow(id: RunId, run: Load<RunView>) -> RwSignal<bool> {
    let (connected, breaks) = (RwSignal::new(true), RwSignal::new(0_u32));
    let unfinished = RwSignal::new(false);
    Effect::new(move || {
        // A failed read says nothing about the run, and the next event will replace it.
        if let Some(Ok(view)) = &*run.read()
            && unfinished.get_untracked() == view.summary.state.has_ended()
        {
            unfinished.set(!view.summary.state.has_ended());
        }
    });

    let open = move || {
        let on_view = move |view| {
            connected.set(true);
            run.set(Some(Ok(view)));
        };
        let on_break = move |refused| {
            connected.set(false);
            breaks.update(|breaks| *breaks += 1);
            if refused {
                spawn_local(leave_if_signed_out(id));
            }
        };
        Stream::open(id, on_view, on_break)
    };
    Effect::new(move || {
        breaks.track();
        // It goes, and so closes, when this effect runs again or the page is left.
        let stream = StoredValue::new_local(None);
        let open = move || stream.set_value(open());
        match (unfinished.get(), connected.get_untracked()) {
            (false, _) => connected.set(true),
            (true, true) => open(),
            (true, false) => ui::after(RECONNECT_AFTER, Box::new(open)),
        }
    });
    connected
}

/// A stream does not say why it was refused.
async fn leave_if_signed_out(id: RunId) {
    if read_run(id).await.is_err_and(|failure| failure.error == Error::Unauthenticated) {
        _ = location().reload();
    }
}

/// One connection. A browser would reconnect by itself, but not after a proxy's error page.
struct Stream {
    source: EventSource,
    _listeners: [Closure<dyn Fn(MessageEvent)>; 2],
}

impl Stream {
    fn open(
        id: RunId,
        on_view: impl Fn(RunView) + 'static,
        on_break: impl Fn(bool) + 'static,
    ) -> Option<Self> {
        let source = EventSource::new(&format!("/api/v1/runs/{id}/events")).ok()?;
        let on_run = Closure::new(move |event: MessageEvent| {
            let data = event.data().as_string().unwrap_or_default();
            if let Ok(view) = serde_json::from_str(&data) {
                on_view(view);
            }
        });
        let broken = source.clone();
        let on_error = Closure::new(move |_: MessageEvent| {
            on_break(broken.ready_state() == EventSource::CLOSED)
        });
        source.add_event_listener_with_callback("run", on_run.as_ref().unchecked_ref()).ok()?;
        source.set_onerror(Some(on_error.as_ref().unchecked_ref()));
        Some(Self { source, _listeners: [on_run, on_error] })
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        self.source.close();
    }
}

//! Reading from the server and writing to it, each with its waiting and failed states.

use std::pin::Pin;
use std::sync::Arc;
use std::time::Duration;

use katachi_api::Error;
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::{Button, Empty, Look, group, link_button, refusal, words};
use crate::CallError;
use crate::query::Query;

pub type Load<T> = Resource<Result<T, CallError>>;

/// Shows a resource. Create resources outside `view`, which runs again whenever this one changes.
pub fn loaded<T: Clone + Send + Sync + 'static>(
    resource: Load<T>,
    view: impl Fn(T) -> AnyView + Send + Sync + 'static,
) -> AnyView
where
    Result<T, CallError>: serde::Serialize + serde::de::DeserializeOwned,
{
    let retry = Callback::new(move |()| resource.refetch());
    suspended(move || match resource.get()? {
        Ok(value) => Some(view(value)),
        Err(failure) => Some(failed(&failure, retry)),
    })
}

/// Like [`loaded`], for content that reads its resources itself.
pub fn suspended(content: impl Fn() -> Option<AnyView> + Send + Sync + 'static) -> AnyView {
    boundary(Arc::new(content))
}

/// Not generic, so that `Transition` is compiled once.
fn boundary(content: Arc<dyn Fn() -> Option<AnyView> + Send + Sync>) -> AnyView {
    view! { <Transition fallback=skeleton>{move || content()}</Transition> }.into_any()
}

pub fn skeleton() -> AnyView {
    view! {
        <div class="skeleton" role="status" aria-label=t!(common.loading)>
            <i></i> <i></i> <i></i>
        </div>
    }
    .into_any()
}

pub fn failed(failure: &CallError, retry: Callback<()>) -> AnyView {
    set_status(failure.status());
    let error = &failure.error;
    match error {
        Error::NotFound { .. } | Error::Forbidden { .. } => dead_end(failure),
        Error::Unreachable { .. }
        | Error::Provider { .. }
        | Error::DatabaseUnavailable
        | Error::Internal => {
            let retry = view! { <Button label=t!(errors.try_again) on_click=retry /> };
            group("stack", vec![refusal(error), group("actions", vec![retry.into_any()])])
        }
        _ => refusal(error),
    }
}

/// Stands in for something that is not there, or not for this viewer.
pub fn dead_end(failure: &CallError) -> AnyView {
    let title = words::error(&failure.error).0;
    set_status(failure.status());
    super::set_title(&title);
    view! { <Empty title>{link_button("/", t!(errors.to_overview), Look::Plain)}</Empty> }
        .into_any()
}

/// Sets the HTTP status of a page that the server is rendering.
#[cfg_attr(not(feature = "ssr"), expect(unused_variables))]
pub fn set_status(status: u16) {
    #[cfg(feature = "ssr")]
    if let (Some(response), Ok(status)) =
        (use_context::<leptos_axum::ResponseOptions>(), status.try_into())
    {
        response.set_status(status);
    }
}

/// Loads a failed resource again once the page's main read works, so that one retry mends both.
pub fn recover_with<T: Send + Sync + 'static>(resource: Load<T>, works: impl Fn() -> bool + 'static)
where
    Result<T, CallError>: serde::Serialize + serde::de::DeserializeOwned,
{
    Effect::new(move || {
        if works() && matches!(*resource.read_untracked(), Some(Err(_))) {
            resource.refetch();
        }
    });
}

/// Loads a resource again every few seconds, for as long as it shows unfinished work.
pub fn refresh_while<T: Send + Sync + 'static>(resource: Load<T>, unfinished: fn(&T) -> bool)
where
    Result<T, CallError>: serde::Serialize + serde::de::DeserializeOwned,
{
    Effect::new(move || {
        let again = match &*resource.read() {
            Some(Ok(value)) => unfinished(value),
            Some(Err(failure)) => matches!(failure.error, Error::Unreachable { .. }),
            None => false,
        };
        if again {
            after(Duration::from_secs(3), Box::new(move || resource.refetch()));
        }
    });
}

/// Calls back later, unless the current effect or component has gone by then.
pub fn after(delay: Duration, callback: Box<dyn FnOnce()>) {
    if let Ok(timer) = set_timeout_with_handle(callback, delay) {
        on_cleanup(move || timer.clear());
    }
}

/// Runs a page's writes one at a time, so that a double click never does anything twice.
#[derive(Clone, Copy, Default)]
pub struct Command {
    pub busy: RwSignal<bool>,
    error: RwSignal<Option<Error>>,
}

type Work = Pin<Box<dyn Future<Output = Result<(), CallError>>>>;

impl Command {
    /// A command whose refusal goes when the reader moves to another view of the page.
    pub fn per_view(query: Memo<Query>) -> Self {
        let command = Self::default();
        Effect::new(move || {
            query.track();
            command.error.set(None);
        });
        command
    }

    /// The page may be gone by the time `work` has its answer, so it should use `try_set`.
    pub fn run(self, work: impl Future<Output = Result<(), CallError>> + 'static) {
        self.start(Box::pin(work));
    }

    fn start(self, work: Work) {
        if self.busy.get_untracked() {
            return;
        }
        self.busy.set(true);
        self.error.set(None);
        spawn_local(async move {
            self.error.try_set(work.await.err().map(|failure| failure.error));
            self.busy.try_set(false);
        });
    }

    /// Why the last write failed, if it did.
    pub fn refusal(self) -> AnyView {
        (move || self.error.read().as_ref().map(refusal)).into_any()
    }
}

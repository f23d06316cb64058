//! Reading from the server in the browser alone.

use std::pin::Pin;

use leptos::prelude::*;
use leptos::task::spawn_local;

use super::{refusal, skeleton};
use crate::CallError;

pub type Fetched<T> = RwSignal<Option<Result<T, CallError>>>;
type Asking<T> = Pin<Box<dyn Future<Output = Result<T, CallError>>>>;

/// The answer to the latest question, asked by the browser alone. Unlike a resource it suspends
/// nothing, so whatever is being typed in stays as it is.
pub fn fetch<T: Send + Sync + 'static>(ask: impl Fn() -> Asking<T> + 'static) -> Fetched<T> {
    let answer = RwSignal::new(None);
    Effect::new(move || {
        // It goes when this effect runs again, and the question is then out of date.
        let (asking, wanted) = (ask(), StoredValue::new(()));
        spawn_local(async move {
            let answered = asking.await;
            if wanted.try_get_value().is_some() {
                answer.try_set(Some(answered));
            }
        });
    });
    answer
}

/// Shows what was fetched, or that it is on its way, or why it did not come.
pub fn show<T>(fetched: Fetched<T>, view: impl Fn(&T) -> AnyView + Send + 'static) -> AnyView
where
    T: Send + Sync + 'static,
{
    let content = move || match &*fetched.read() {
        None => skeleton(),
        Some(Ok(value)) => view(value),
        Some(Err(failure)) => refusal(&failure.error),
    };
    content.into_any()
}

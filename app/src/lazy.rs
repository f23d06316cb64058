//! Pages whose Wasm is fetched when they are first opened, so that a new page slows no other.

use std::pin::Pin;

use leptos::prelude::*;
use leptos::wasm_split::SplitLoaderError;
use leptos_router::ChooseView;

use crate::ui::{Button, Empty, Look};

/// A route's view, such as `lazy!(runs, launch::LaunchPage)`. The pages of one area are fetched
/// together. Keep the areas few: each set of them that shares code gets a file of its own.
macro_rules! lazy {
    ($area:ident, $page:path) => {{
        #[leptos::wasm_split::wasm_split($area, wasm_split_path = leptos::wasm_split, fallible)]
        fn $area() -> Result<AnyView, leptos::wasm_split::SplitLoaderError> {
            Ok($page())
        }
        $crate::lazy::LazyPage(|| Box::pin($area()))
    }};
}

type Fetch = Pin<Box<dyn Future<Output = Result<AnyView, SplitLoaderError>>>>;

#[derive(Clone)]
pub struct LazyPage(pub fn() -> Fetch);

impl ChooseView for LazyPage {
    async fn choose(self) -> AnyView {
        self.0().await.unwrap_or_else(|_| unavailable())
    }

    async fn preload(&self) {}
}

/// The server is out of reach, or was upgraded after this tab was opened.
fn unavailable() -> AnyView {
    let reload = || _ = location().reload();
    view! {
        <Empty title=t!(errors.page_unavailable) text=t!(errors.page_unavailable_text)>
            <Button label=t!(errors.reload) look=Look::Primary on_click=reload />
        </Empty>
    }
    .into_any()
}

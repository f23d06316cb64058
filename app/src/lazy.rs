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
        #[cfg(not(feature = "ssr"))]
        let _busy = Busy::begin();
        self.0().await.unwrap_or_else(|_| unavailable())
    }

    async fn preload(&self) {}
}

/// Dims the page that is being left, which stays until the next one's code has come.
#[cfg(not(feature = "ssr"))]
struct Busy(web_sys::Element);

#[cfg(not(feature = "ssr"))]
impl Busy {
    fn begin() -> Option<Self> {
        let main = document().get_element_by_id("main")?;
        main.set_attribute("aria-busy", "true").ok().map(|()| Self(main))
    }
}

#[cfg(not(feature = "ssr"))]
impl Drop for Busy {
    fn drop(&mut self) {
        _ = self.0.remove_attribute("aria-busy");
    }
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

//! The Wasm entry point of the console.

#![cfg(target_arch = "wasm32")]

#[wasm_bindgen::prelude::wasm_bindgen(start)]
fn hydrate() {
    console_error_panic_hook::set_once();
    leptos::mount::hydrate_lazy(katachi_app::App);
}

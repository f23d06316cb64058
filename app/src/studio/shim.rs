//! The Studio's script, `frontend/editor/editor.ts`. No other page downloads it.

use js_sys::Promise;
use leptos::prelude::*;
use leptos::task::spawn_local;
use wasm_bindgen::prelude::*;
use web_sys::{HtmlInputElement, HtmlTextAreaElement};

use crate::visit::visit;

pub type Listener = Closure<dyn Fn(String)>;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_name = import)]
    fn import_module(address: &str) -> Promise;

    #[derive(Clone)]
    pub type Shim;
    #[wasm_bindgen(method, js_name = loadLinter)]
    fn load_linter(this: &Shim, script: &str, wasm: &str) -> Promise;
    #[wasm_bindgen(method, js_name = openSchema)]
    pub fn open_schema(
        this: &Shim,
        area: &HtmlTextAreaElement,
        on_text: &JsValue,
        on_findings: &JsValue,
    ) -> SchemaEditor;
    #[wasm_bindgen(method, js_name = openTemplate)]
    pub fn open_template(
        this: &Shim,
        area: &HtmlTextAreaElement,
        on_text: &JsValue,
    ) -> TemplateEditor;
    #[wasm_bindgen(method, js_name = postForEvents)]
    pub fn post_for_events(this: &Shim, path: &str, body: &str, on_event: &JsValue) -> Promise;
    #[wasm_bindgen(method, js_name = readFiles)]
    pub fn read_files(this: &Shim, input: &HtmlInputElement, max_bytes: u32) -> Promise;

    #[derive(Clone)]
    pub type Editor;
    #[wasm_bindgen(method)]
    pub fn undo(this: &Editor);
    #[wasm_bindgen(method)]
    pub fn destroy(this: &Editor);

    #[wasm_bindgen(extends = Editor)]
    #[derive(Clone)]
    pub type SchemaEditor;
    #[wasm_bindgen(method, js_name = setMode)]
    pub fn set_mode(this: &SchemaEditor, mode: &str);
    #[wasm_bindgen(method, catch)]
    pub fn change(this: &SchemaEditor, change: &str) -> Result<(), JsValue>;
    #[wasm_bindgen(method)]
    pub fn reveal(this: &SchemaEditor, group: usize, example: usize);
    #[wasm_bindgen(method)]
    pub fn parts(this: &SchemaEditor) -> String;
    #[wasm_bindgen(method)]
    pub fn rules(this: &SchemaEditor) -> String;

    #[wasm_bindgen(extends = Editor)]
    #[derive(Clone)]
    pub type TemplateEditor;
    #[wasm_bindgen(method)]
    pub fn annotate(this: &TemplateEditor, variables: &str, problems: &str);
}

/// The script, once it and the linter have arrived. Until then, text areas do the editing.
pub fn load() -> RwSignal<Option<Shim>> {
    let (shim, assets) = (RwSignal::new(None), visit().assets);
    Effect::new(move || {
        let [editor, script, wasm] = ["editor.js", "linter.js", "linter.wasm"]
            .map(|name| assets.get(name).cloned().unwrap_or_default());
        let arrive = async move {
            let loaded: Shim = settled(import_module(&editor)).await?.unchecked_into();
            settled(loaded.load_linter(&script, &wasm)).await.map(|_| loaded)
        };
        spawn_local(async move { _ = shim.try_set(arrive.await.ok()) });
    });
    shim
}

pub async fn settled(promise: Promise) -> Result<JsValue, JsValue> {
    wasm_bindgen_futures::JsFuture::from(promise).await
}

use leptos::nonce::use_nonce;
use leptos::prelude::*;
use leptos_i18n::Locale as _;
use leptos_meta::{MetaTags, provide_meta_context};

use crate::App;
use crate::visit::visit;

/// The HTML around the app. It needs a [`Visit`](crate::Visit) in the context.
pub fn document() -> AnyView {
    provide_meta_context();
    let visit = visit();
    let asset = |name: &str| visit.assets.get(name).cloned();
    let start = asset("katachi.js").zip(asset("katachi.wasm")).map(|(script, wasm)| {
        let start = format!("import start from {script:?}; start({{ module_or_path: {wasm:?} }});");
        view! {
            <link rel="modulepreload" href=script />
            <link rel="preload" href=wasm r#as="fetch" r#type="application/wasm" crossorigin="" />
            <script type="module" nonce=use_nonce() inner_html=start />
        }
    });
    view! {
        <!DOCTYPE html>
        <html lang=visit.locale.as_str()>
            <head>
                <meta charset="utf-8" />
                <meta name="viewport" content="width=device-width, initial-scale=1" />
                <meta name="color-scheme" content="light dark" />
                <link rel="icon" href=asset("icon.svg") />
                <link rel="stylesheet" href=asset("katachi.css") />
                {start}
                <MetaTags />
            </head>
            <body>
                <App />
            </body>
        </html>
    }
    .into_any()
}

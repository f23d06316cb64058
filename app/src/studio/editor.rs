//! One file's editor. It starts as a text area, which the script upgrades.

use leptos::html::Textarea;
use leptos::prelude::*;
use serde_json::json;
use web_sys::HtmlTextAreaElement;

use super::bench::Bench;
use super::shim::{Editor, Listener, Shim};
use crate::text::localized;
use crate::visit::hydrated;

pub const SCHEMA: &str = "schema.json";

/// `file` is a path in the task's folder.
pub fn editor(bench: Bench, file: &str) -> AnyView {
    let (area, hydrated) = (NodeRef::<Textarea>::new(), hydrated());
    let file = StoredValue::new(file.to_owned());
    let read = move || {
        let source = bench.source.read_untracked();
        let own = source.texts().find(|(path, _)| *path == *file.read_value());
        own.map(|(_, text)| text.clone()).unwrap_or_default()
    };
    let write = move |text: String| {
        bench.edit(|source| _ = source.text_mut(&file.read_value()).map(|old| *old = text));
    };
    // The upgrade would break off a word that an input method is converting.
    let composing = RwSignal::new(false);
    Effect::new(move || {
        let (Some(shim), Some(area), false) = (bench.shim.get(), area.get(), composing.get())
        else {
            return;
        };
        // The editor starts from the text area, whose `prop:value` Leptos may not have set yet.
        area.set_value(&read());
        let on_text = Listener::new(write);
        let editor = match *file.read_value() == SCHEMA {
            true => open_schema(bench, &shim, &area, &on_text),
            false => open_template(bench, &shim, &area, &on_text, file),
        };
        // Each listener lasts as long as this effect's run.
        StoredValue::new_local(on_text);
        on_cleanup(move || editor.destroy());
    });
    view! {
        <div class="editor">
            <textarea
                node_ref=area
                aria-label=file.get_value()
                spellcheck="false"
                readonly=move || bench.read_only || !hydrated.get()
                prop:value=read()
                on:input=move |event| write(event_target_value(&event))
                on:compositionstart=move |_| composing.set(true)
                on:compositionend=move |_| composing.set(false)
            />
        </div>
    }
    .into_any()
}

fn open_schema(
    bench: Bench,
    shim: &Shim,
    area: &HtmlTextAreaElement,
    on_text: &Listener,
) -> Editor {
    let on_findings =
        Listener::new(move |json: String| bench.findings.set(serde_json::from_str(&json).ok()));
    let editor = shim.open_schema(area, on_text.as_ref(), on_findings.as_ref());
    StoredValue::new_local(on_findings);
    let linting = editor.clone();
    Effect::new(move || {
        linting.set_mode(bench.mode.get().into());
        // Only now, and again for each mode, is there something to read from it.
        bench.schema.set(Some(linting.clone()));
    });
    editor.into()
}

fn open_template(
    bench: Bench,
    shim: &Shim,
    area: &HtmlTextAreaElement,
    on_text: &Listener,
    file: StoredValue<String>,
) -> Editor {
    let editor = shim.open_template(area, on_text.as_ref());
    let annotated = editor.clone();
    Effect::new(move || {
        let Some(Ok(preview)) = &*bench.preview.read() else { return };
        let own = preview.problems.iter().filter(|problem| problem.file == *file.read_value());
        let lines = own.filter_map(|problem| Some((problem.line?, localized(&problem.message))));
        let problems = json!(lines.collect::<Vec<_>>());
        annotated.annotate(&json!(preview.variables).to_string(), &problems.to_string());
    });
    editor.into()
}

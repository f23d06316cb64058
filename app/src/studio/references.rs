//! The files that templates can read, such as a master list of tags.

use katachi_api::Error;
use leptos::prelude::*;

use super::bench::Bench;
use super::editor::editor;
use super::shim::settled;
use super::task::afresh;
use crate::ui::{self, Button, Command, Look};

const MAX_BYTES: u32 = 2 << 20;

pub fn references(bench: Bench) -> AnyView {
    // Typing in a file must not redraw its editor, so the list follows this and not the source.
    let (replaced, command) = (Trigger::new(), Command::default());
    let upload = move |event: leptos::ev::Event| {
        let Some(shim) = bench.shim.get_untracked() else { return };
        let reading = shim.read_files(&event_target(&event), MAX_BYTES);
        command.run(async move {
            let read = settled(reading).await.ok().and_then(|json| json.as_string());
            let files: Vec<(String, Option<String>)> =
                serde_json::from_str(&read.unwrap_or_default()).unwrap_or_default();
            for (name, text) in files.into_iter().take_while(|_| !bench.source.is_disposed()) {
                let text =
                    text.ok_or_else(|| Error::invalid(&name, t!(studio.references.unreadable)))?;
                bench.edit(|source| _ = source.references.insert(name, text));
                replaced.notify();
            }
            Ok(())
        });
    };
    let fresh = afresh();
    let files = move || {
        replaced.track();
        let names: Vec<_> = bench.source.read_untracked().references.keys().cloned().collect();
        fresh(ui::group(
            "stack",
            names.into_iter().map(|name| file(bench, name, replaced)).collect(),
        ))
    };
    view! {
        <div class="stack references">
            {files}
            {command.refusal()}
            <div class="cluster">
                <label class="button">
                    {t!(studio.references.add)}
                    <input
                        type="file"
                        multiple
                        class="visually-hidden"
                        disabled=move || bench.read_only || bench.shim.read().is_none()
                        on:change=upload
                    />
                </label>
                {ui::hint(t!(studio.references.hint))}
            </div>
        </div>
    }
    .into_any()
}

fn file(bench: Bench, name: String, replaced: Trigger) -> AnyView {
    let (editor, heading) = (editor(bench, &format!("references/{name}")), name.clone());
    let stem = name.rsplit_once('.').map_or(&*name, |(stem, _)| stem);
    let paths = [format!("references.{stem}"), format!("references[{stem:?}]")];
    let variables = move || {
        let Some(Ok(preview)) = &*bench.preview.read() else { return Vec::new() };
        let is_own = |it: &&String| paths.iter().any(|path| it.split("[]").next() == Some(path));
        let own = preview.variables.iter().filter(is_own);
        own.map(|it| ui::span("chip mono", it.split("[]").last().unwrap_or_default())).collect()
    };
    let remove = move || {
        bench.edit(|source| _ = source.references.remove(&name));
        replaced.notify();
    };
    view! {
        <article class="stack tight">
            <header class="cluster">
                <h3>{heading}</h3>
                {variables}
                <Button label=t!(studio.remove) look=Look::Quiet disabled=bench.read_only on_click=remove />
            </header>
            {editor}
        </article>
    }
    .into_any()
}

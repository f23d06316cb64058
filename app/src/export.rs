//! Downloading a task's outputs.

use katachi_api::{ExportFormat, RunId};
use leptos::prelude::*;

use crate::query::{Query, encode};
use crate::ui::{self, Checkbox, Confirm, Select};

/// Exports the published outputs, or every item of `run`.
pub fn button(task: &str, run: Option<RunId>) -> AnyView {
    let (question, consequence) = match run {
        Some(run) => (t!(export.run, run = run), t!(export.run_text)),
        None => (t!(export.task, task = task), t!(export.task_text)),
    };
    let path = format!("/api/v1/tasks/{}/export", encode(task));
    let download = move |fields: Query| {
        let query = (fields.with("articles", fields.has("articles")))
            .with("run", run.map(|run| run.to_string()).unwrap_or_default());
        // The reply is an attachment, so the page stays.
        _ = window().location().set_href(&format!("{path}{}", query.href()));
    };
    view! {
        <Confirm label=t!(runs.export) question consequence on_confirm=Callback::new(download)>
            <Select label=t!(import.format) name="format" options=ui::options(ExportFormat::ALL, format) />
            <Checkbox label=t!(export.with_articles) name="articles" />
        </Confirm>
    }
    .into_any()
}

fn format(format: ExportFormat) -> &'static str {
    match format {
        ExportFormat::Jsonl => "JSON Lines",
        ExportFormat::Csv => "CSV",
        ExportFormat::Xlsx => "Excel (xlsx)",
    }
}

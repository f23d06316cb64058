//! Importing a file. The browser streams it to the REST API, so it never enters Wasm's memory.

use katachi_api::{ImportReport, Rejection};
use leptos::ev;
use leptos::prelude::*;

use crate::ui::{self, Column, Command, Notice, Tone, count};
use crate::visit::hydrated;

#[derive(Clone, Copy)]
pub struct Import {
    command: Command,
    /// The percentage of the file that has been sent.
    sent: RwSignal<u64>,
    report: RwSignal<Option<ImportReport>>,
    on_change: Callback<()>,
}

impl Import {
    pub fn new(on_change: Callback<()>) -> Self {
        let (sent, report) = Default::default();
        Self { command: Command::default(), sent, report, on_change }
    }

    pub fn picker(self) -> AnyView {
        let hydrated = hydrated();
        let start = move |event: ev::Event| {
            let input = event_target(&event);
            self.command.run(async move {
                self.sent.try_set(0);
                self.report.try_set(None);
                let report = upload::send(input, self.sent).await;
                // Even an import that broke off may have added articles.
                self.on_change.try_run(());
                self.report.try_set(report?);
                Ok(())
            });
        };
        view! {
            <label class="button primary">
                {t!(articles.import)}
                <input
                    type="file"
                    class="visually-hidden"
                    disabled=move || !hydrated.get() || self.command.busy.get()
                    on:change=start
                />
            </label>
        }
        .into_any()
    }

    pub fn outcome(self) -> AnyView {
        let outcome = move || match self.command.busy.get() {
            true => Some(progress(self.sent.get())),
            false => self.report.get().map(report),
        };
        (outcome, self.command.refusal()).into_any()
    }
}

fn progress(sent: u64) -> AnyView {
    let shares =
        [(Tone::Active, t!(articles.sent), sent), (Tone::Neutral, t!(articles.unsent), 100 - sent)];
    view! { <Notice tone=Tone::Active title=t!(articles.importing)>{ui::meter(&shares)}</Notice> }
        .into_any()
}

fn report(report: ImportReport) -> AnyView {
    let title = t!(
        articles.imported,
        added = count(report.added),
        updated = count(report.updated),
        unchanged = count(report.unchanged),
        rejected = count(report.rejected),
    );
    let listed = report.rejections.len() as u64;
    let more = (report.rejected > listed).then(|| ui::hint(t!(common.first_only, n = listed)));
    let tone = if report.rejected > 0 { Tone::Warning } else { Tone::Good };
    let rejections = (listed > 0).then(|| rejections(report.rejections));
    view! { <Notice tone title>{rejections} {more}</Notice> }.into_any()
}

fn rejections(rejections: Vec<Rejection>) -> AnyView {
    let columns = [Column::Number(t!(articles.line)), Column::Main(t!(articles.why_rejected))];
    let rows = rejections.into_iter().map(|Rejection { place, reason }| {
        parts![count(place.position.map_or(0, |position| position.number())), reason]
    });
    ui::table(t!(articles.rejected_lines), &columns, rows.collect())
}

#[cfg(feature = "hydrate")]
mod upload {
    use katachi_api::ImportReport;
    use leptos::prelude::*;
    use wasm_bindgen::prelude::*;
    use web_sys::{File, HtmlInputElement, ProgressEvent, XmlHttpRequest};

    use crate::CallError;
    use crate::query::encode;

    /// Sends the chosen file, if there is one.
    pub async fn send(
        input: HtmlInputElement,
        sent: RwSignal<u64>,
    ) -> Result<Option<ImportReport>, CallError> {
        let Some(file) = input.files().and_then(|files| files.get(0)) else { return Ok(None) };
        // So that choosing the same file again, once corrected, is a change.
        input.set_value("");
        let answer = post(&file, sent).await.ok().flatten().unwrap_or_default();
        serde_json::from_str(&answer).map(Some).map_err(|_| {
            serde_json::from_str(&answer)
                .unwrap_or_else(|_| CallError::offline(t!(articles.import_broke_off)))
        })
    }

    /// Uses `XMLHttpRequest`, because `fetch` tells nothing of an upload's progress.
    async fn post(file: &File, sent: RwSignal<u64>) -> Result<Option<String>, JsValue> {
        let request = XmlHttpRequest::new()?;
        request.open("POST", &format!("/api/v1/articles/import?name={}", encode(&file.name())))?;
        request.set_request_header("Content-Type", "application/octet-stream")?;
        let on_progress = Closure::<dyn Fn(ProgressEvent)>::new(move |event: ProgressEvent| {
            sent.try_set(((100.0 * event.loaded() / event.total()) as u64).min(100));
        });
        request.upload()?.set_onprogress(Some(on_progress.as_ref().unchecked_ref()));
        let ended = js_sys::Promise::new(&mut |resolve, _| request.set_onloadend(Some(&resolve)));
        request.send_with_opt_blob(Some(file))?;
        wasm_bindgen_futures::JsFuture::from(ended).await?;
        request.response_text()
    }
}

#[cfg(not(feature = "hydrate"))]
mod upload {
    pub async fn send(
        _: web_sys::HtmlInputElement,
        _: leptos::prelude::RwSignal<u64>,
    ) -> Result<Option<katachi_api::ImportReport>, crate::CallError> {
        unreachable!("only a browser has files to choose")
    }
}

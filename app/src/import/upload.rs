//! The browser streams the chosen file to the REST API, so it never enters Wasm's memory.

use katachi_api::{ImportReport, UploadPreview};
use leptos::html::Input;
use leptos::prelude::*;
use serde::de::DeserializeOwned;
use wasm_bindgen::prelude::*;
use web_sys::{Blob, File, ProgressEvent, XmlHttpRequest};

use super::Part;
use crate::CallError;
use crate::query::encode;

const START_BYTES: f64 = 16e6;
/// The formats that can be read from their start alone.
const STREAMED: [&str; 6] = [".jsonl", ".ndjson", ".csv", ".tsv", ".xml", ".gz"];

/// Gives nothing if no file is chosen.
pub async fn preview(
    picker: NodeRef<Input>,
    query: &str,
) -> Result<Option<(UploadPreview, Part)>, CallError> {
    let Some(file) = chosen(picker) else { return Ok(None) };
    let name = file.name().to_lowercase();
    let is_long = file.size() > START_BYTES && STREAMED.iter().any(|end| name.ends_with(end));
    let start = file.slice_with_f64_and_f64(0.0, START_BYTES).ok().filter(|_| is_long);
    let part = if start.is_some() { Part::Start } else { Part::Whole };
    let body = start.as_ref().unwrap_or(&file);
    Ok(Some((read(post("/preview", &file, query, body, Box::new(drop)).await)?, part)))
}

/// `progress` is told the percentage that has been sent.
pub async fn import(
    picker: NodeRef<Input>,
    query: &str,
    progress: impl Fn(u64) + 'static,
) -> Result<Option<ImportReport>, CallError> {
    let Some(file) = chosen(picker) else { return Ok(None) };
    let answer = post("", &file, query, &file, Box::new(progress)).await;
    // So that choosing the same file again, once corrected, is a change.
    if let Some(picker) = picker.try_get_untracked().flatten() {
        picker.set_value("");
    }
    read(answer).map(Some)
}

fn chosen(picker: NodeRef<Input>) -> Option<File> {
    picker.get_untracked()?.files()?.get(0)
}

fn read<T: DeserializeOwned>(answer: Result<Option<String>, JsValue>) -> Result<T, CallError> {
    let answer = answer.ok().flatten().unwrap_or_default();
    serde_json::from_str(&answer).map_err(|_| {
        serde_json::from_str(&answer).unwrap_or_else(|_| CallError::offline(t!(import.broke_off)))
    })
}

/// Uses `XMLHttpRequest`, because `fetch` tells nothing of an upload's progress.
async fn post(
    path: &str,
    file: &File,
    query: &str,
    body: &Blob,
    progress: Box<dyn Fn(u64)>,
) -> Result<Option<String>, JsValue> {
    let request = XmlHttpRequest::new()?;
    let name = encode(&file.name());
    request.open("POST", &format!("/api/v1/articles/import{path}?name={name}{query}"))?;
    request.set_request_header("Content-Type", "application/octet-stream")?;
    let on_progress = Closure::<dyn Fn(ProgressEvent)>::new(move |event: ProgressEvent| {
        progress(((100.0 * event.loaded() / event.total()) as u64).min(100));
    });
    request.upload()?.set_onprogress(Some(on_progress.as_ref().unchecked_ref()));
    let ended = js_sys::Promise::new(&mut |resolve, _| request.set_onloadend(Some(&resolve)));
    request.send_with_opt_blob(Some(body))?;
    wasm_bindgen_futures::JsFuture::from(ended).await?;
    request.response_text()
}

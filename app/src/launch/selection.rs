//! Which articles a run takes, as a form and as the URL's query.

use std::num::NonZeroU32;

use katachi_api::{Error, Selection, VersionRow};
use leptos::prelude::*;

use crate::query::Query;
use crate::ui::{Checkbox, Field, QueryForm, Select, TextArea};

pub const NAMES: &[&str] = &["task", "pick", "count", "since", "tag", "ids", "all"];

/// The size of a pilot, unless another is typed. It is also Bedrock's smallest batch.
const PILOT: u32 = 100;

/// The part of a query that a plan depends on.
pub fn key(query: &Query) -> String {
    NAMES.iter().fold(Query::default(), |key, name| key.with(name, query.text(name))).href()
}

/// Anything unreadable is an error: to ignore it would select more, and so spend more.
pub fn read(query: &Query) -> Result<Selection, Error> {
    let count = query.read::<NonZeroU32>("count", t!(launch.count))?.map_or(PILOT, u32::from);
    let (newest, sample) = match query.get("pick") {
        None => (None, None),
        Some("newest") => (Some(count), None),
        Some("sample") => (None, Some(count)),
        Some(text) => {
            return Err(Error::invalid(t!(launch.pick), t!(errors.unreadable, text = text)));
        }
    };
    let ids = query.text("ids");
    let ids: Vec<_> =
        ids.lines().map(str::trim).filter(|id| !id.is_empty()).map(Into::into).collect();
    Ok(Selection {
        newest,
        sample,
        ids: (!ids.is_empty()).then_some(ids),
        since: query.read("since", t!(launch.since))?,
        tag: query.read("tag", t!(articles.tag))?,
        all: query.has("all"),
    })
}

/// A change drops the chosen route, because another may now be cheaper.
pub fn form(tasks: Vec<VersionRow>, query: Query) -> AnyView {
    let known = tasks.iter().any(|version| query.get("task") == Some(&version.task));
    let unchosen = (!known).then(|| (String::new(), "—".to_owned()));
    let tasks = tasks.into_iter().map(|version| (version.task.clone(), version.task));
    let tasks: Vec<_> = unchosen.into_iter().chain(tasks).collect();
    let picks =
        [("", t!(launch.every)), ("newest", t!(launch.newest)), ("sample", t!(launch.sample))];
    let picks = picks.map(|(value, label)| (value.to_owned(), label.to_owned())).to_vec();
    let count = query.has("pick").then(|| {
        let count = query.get("count").map_or(PILOT.to_string(), Into::into);
        view! { <Field label=t!(launch.count) name="count" inputmode="numeric" value=count /> }
    });
    view! {
        <QueryForm class="stack selection" keeps=&["cap", "keep"]>
            <Select label=t!(runs.task) name="task" value=query.text("task") options=tasks />
            <Select label=t!(launch.pick) name="pick" value=query.text("pick") options=picks />
            {count}
            <Field label=t!(launch.since) name="since" kind="date" value=query.text("since") />
            <Field label=t!(articles.tag) name="tag" value=query.text("tag") />
            <TextArea label=t!(launch.ids) name="ids" value=query.text("ids") hint=t!(launch.ids_hint) />
            <Checkbox label=t!(launch.all) name="all" checked=query.has("all") hint=t!(launch.all_hint) />
        </QueryForm>
    }
    .into_any()
}

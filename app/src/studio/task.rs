//! One task: its files on the left, and what follows from them on the right.

use std::sync::atomic::{AtomicBool, Ordering};

use katachi_api::{Budget, DraftRow, Error, Permission, TaskSource, VersionRow};
use leptos::either::Either;
use leptos::prelude::*;
use leptos::server_fn::codec::Json;
use leptos_router::hooks::use_params_map;
use serde::{Deserialize, Serialize};

use super::bench::Bench;
use super::editor::{SCHEMA, editor};
use super::keeper::Progress;
use super::steps::Steps;
use super::{
    fields, findings, history, notices, preview, references, rules, settings, shim, try_out,
};
use crate::query::use_query;
use crate::ui::{self, Look, Notice, PageHeader, Tab, Tone, words};
use crate::visit::may;
use crate::{CallError, experiments, launch};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Opened {
    pub task: String,
    /// The draft's, or else the latest version's.
    pub source: TaskSource,
    pub draft: Option<DraftRow>,
    /// Newest first.
    versions: Vec<VersionRow>,
    /// Other people's drafts that the viewer may accept.
    submitted: Vec<DraftRow>,
    /// What to call each model in `task.toml`, and its name.
    models: Vec<(String, String)>,
    budget: Budget,
}

impl Opened {
    pub fn latest(&self) -> u32 {
        self.versions.first().map_or(0, |version| version.number)
    }
}

/// With the draft of `author`, who is by default the viewer.
#[server(endpoint = "console/task", input = Json)]
pub async fn open_task(task: String, author: Option<String>) -> Result<Opened, CallError> {
    let (engine, actor) = crate::call::caller().await?;
    let author = author.filter(|author| *author != actor.name);
    let drafted = engine.draft(&actor, &task, author.as_ref().unwrap_or(&actor.name)).await;
    let paging = katachi_api::Paging { cursor: None, limit: Some(u32::MAX) };
    let versions = match engine.versions(&actor, &task, &paging).await {
        Err(Error::NotFound { .. }) if drafted.is_ok() => Vec::new(),
        versions => versions?.items,
    };
    let (source, draft) = match drafted {
        Ok(view) => (view.source, Some(view.draft)),
        Err(Error::NotFound { .. }) if author.is_none() => {
            let latest = versions.first().map(|version| version.number);
            (engine.version(&actor, &task, latest).await?.source, None)
        }
        Err(error) => return Err(error.into()),
    };
    let mut submitted = engine.drafts(&actor).await?;
    submitted.retain(|it| it.task == task && it.author != actor.name && author.is_none());
    let models = engine.models(&actor).await?.into_iter().map(|model| {
        (format!("{}{}", if model.needs_profile { "global." } else { "" }, model.id), model.name)
    });
    let budget = engine.budget(&actor).await?;
    Ok(Opened { task, source, draft, versions, submitted, models: models.collect(), budget })
}

#[component]
pub fn TaskPage() -> AnyView {
    let (params, query, shim) = (use_params_map(), use_query(), shim::load());
    let which = Memo::new(move |_| {
        (
            params.read().get("task").unwrap_or_default(),
            query.read().get("draft").map(str::to_owned),
        )
    });
    let opened = Resource::new(move || which.get(), |(task, author)| open_task(task, author));
    let (reload, fresh) = (Callback::new(move |()| opened.refetch()), afresh());
    ui::loaded(opened, move |opened| fresh(content(Bench::new(&opened, shim, reload), opened)))
}

/// Leptos reuses the elements of a view of the same type, with whatever was typed or mounted in
/// them. Each view that passes through the result differs in type from the one before.
pub fn afresh() -> impl Fn(AnyView) -> AnyView + Send + Sync {
    let turn = AtomicBool::new(false);
    move |view| match turn.fetch_not(Ordering::Relaxed) {
        true => Either::<_, ()>::Left(view).into_any(),
        false => Either::<(), _>::Right(view).into_any(),
    }
}

fn content(bench: Bench, opened: Opened) -> AnyView {
    let Opened { task, versions, submitted, models, budget, .. } = opened;
    let (steps, lead) = (Steps::new(bench), lead(bench, versions.first()));
    let submitted = Vec::from_iter(submitted.into_iter().map(|draft| {
        let open =
            ui::link_button(super::draft_href(&draft), t!(studio.standing.open), Look::Plain);
        let title = t!(studio.standing.theirs, author = draft.author);
        view! { <Notice tone=Tone::Ready title>{ui::span("verbatim", draft.note)} {open}</Notice> }
    }));
    view! {
        <PageHeader title=task parent=("/studio", t!(common.studio)) lead>{steps.buttons()}</PageHeader>
        {notices::view(steps)}
        {submitted}
        <div class="workbench">{files(bench, models)} {results(bench, steps, versions, budget)}</div>
    }
    .into_any()
}

fn lead(bench: Bench, latest: Option<&VersionRow>) -> AnyView {
    let version = match latest {
        Some(it) => {
            ui::span("", t!(studio.latest, n = it.number, author = words::actor(&it.author)))
        }
        None => ui::span("", t!(studio.new_task)),
    };
    let state = move || bench.draft.read().as_ref().map(|draft| super::state_badge(draft.state));
    let saving = move || match bench.progress.get() {
        Progress::Saved if bench.read_only || bench.draft.read().is_none() => "",
        Progress::Saved => t!(studio.saved),
        Progress::Unsaved => t!(studio.saving),
        Progress::Failed(Error::Unreachable { .. }) => t!(studio.offline),
        Progress::Failed(_) => t!(studio.not_saved),
    };
    let task = bench.task();
    let compare = latest.filter(|it| it.number > 1 && may(Permission::Experiment)).map(|it| {
        ui::link(experiments::href_for_task(&task), t!(studio.compare, n = it.number - 1))
    });
    let run = (latest.is_some() && may(Permission::Launch))
        .then(|| ui::link(launch::href(&task), t!(experiments.to_launch)));
    ui::group(
        "cluster",
        parts![version, compare, run, state, view! { <span class="hint saving">{saving}</span> }],
    )
}

/// Every editor stays mounted, so that each keeps its history of undo.
fn files(bench: Bench, models: Vec<(String, String)>) -> AnyView {
    let names = [
        ("schema", t!(studio.edit.schema)),
        ("fields", t!(studio.edit.fields)),
        ("system", t!(studio.edit.system)),
        ("user", t!(studio.edit.user)),
        ("references", t!(studio.edit.references)),
        ("settings", t!(studio.edit.settings)),
    ];
    let (tabs, current) = tabs(bench, "edit", t!(studio.edit.label), names.into());
    let template = |file, hint| parts![editor(bench, file), ui::hint(hint)].into_any();
    let panels = vec![
        panel(current, &["schema"], editor(bench, SCHEMA)),
        (move || (current.get() == "fields").then(|| fields::fields(bench))).into_any(),
        panel(current, &["system"], template("system.md", t!(studio.edit.system_hint))),
        panel(current, &["user"], template("user.md", t!(studio.edit.user_hint))),
        panel(current, &["references"], references::references(bench)),
        panel(current, &["settings"], settings::settings(bench, models)),
        findings::problems(bench),
        panel(current, &["schema", "fields"], findings::findings(bench)),
    ];
    ui::group("pane files", parts![tabs, panels])
}

fn results(bench: Bench, steps: Steps, versions: Vec<VersionRow>, budget: Budget) -> AnyView {
    let names = [
        ("lowered", t!(studio.see.lowered)),
        ("prompt", t!(studio.see.prompt)),
        ("request", t!(studio.see.request)),
        ("try", t!(studio.see.try_out)),
        ("changes", t!(studio.see.changes)),
        ("history", t!(studio.see.history)),
        ("rules", t!(studio.see.rules)),
    ];
    let (tabs, current) = tabs(bench, "see", t!(studio.see.label), names.into());
    let (found, fresh) = (preview::search(bench), afresh());
    let shown = move || {
        fresh(match current.get() {
            "lowered" => rules::lowered(bench),
            "prompt" => preview::for_article(bench, found, preview::prompt),
            "request" => preview::for_article(bench, found, preview::request),
            "changes" => history::changes(bench),
            "history" => history::history(bench, steps, versions.clone()),
            "rules" => rules::rules(bench),
            _ => ().into_any(),
        })
    };
    // What was paid for stays on the page while other tabs are looked at.
    let tried = panel(current, &["try"], try_out::try_out(bench, found, budget));
    ui::group("pane results", parts![tabs, shown, tried])
}

/// Tabs that set one value of the URL's query, and the one that is chosen: by default the first.
fn tabs(
    bench: Bench,
    param: &'static str,
    label: &'static str,
    names: Vec<(&'static str, &'static str)>,
) -> (AnyView, Memo<&'static str>) {
    let keys: Vec<_> = names.iter().map(|(key, _)| *key).collect();
    let current = Memo::new(move |_| {
        *keys.iter().find(|key| bench.query.read().get(param) == Some(key)).unwrap_or(&keys[0])
    });
    let links = move || {
        let tab = |&(key, name): &(&str, &str)| Tab {
            href: bench.query.read().with(param, key).href(),
            label: name.into(),
            current: key == current.get(),
        };
        ui::tabs(label, names.iter().map(tab).collect())
    };
    (links.into_any(), current)
}

fn panel(current: Memo<&'static str>, tabs: &'static [&str], content: AnyView) -> AnyView {
    view! { <div class="panel" hidden=move || !tabs.contains(&current.get())>{content}</div> }
        .into_any()
}

//! Importing a file: choose it, see how it is read, correct that, and send it.

mod preview;
mod report;
#[cfg(feature = "hydrate")]
mod upload;

use katachi_api::{ImportReport, UploadPreview, VersionRow};
use leptos::prelude::*;
use leptos::server_fn::codec::Json;
use leptos::{ev, html};

use crate::CallError;
use crate::query::{Query, encode};
use crate::ui::{self, Button, Command, Look, PageHeader, Select};
use crate::visit::hydrated;

#[server(endpoint = "console/import-targets", input = Json)]
async fn read_targets() -> Result<Vec<VersionRow>, CallError> {
    let (engine, actor) = crate::call::caller().await?;
    actor.require(katachi_api::Permission::Import)?;
    Ok(engine.tasks(&actor).await?)
}

#[component]
pub fn ImportPage() -> AnyView {
    let tasks = Resource::new(|| (), |()| read_targets());
    view! {
        <PageHeader title=t!(import.title) parent=("/articles", t!(common.articles)) />
        {ui::loaded(tasks, |tasks| Import::default().form(tasks))}
    }
    .into_any()
}

#[derive(Clone, Copy, Default)]
struct Import {
    picker: NodeRef<html::Input>,
    command: Command,
    /// The form's fields, which are named as in the REST API.
    choices: RwSignal<Query>,
    stage: RwSignal<Stage>,
}

#[derive(Clone, Default)]
enum Stage {
    #[default]
    Choosing,
    Previewing(Box<UploadPreview>, Part),
    /// With the percentage that has been sent.
    Sending(u64),
    Done(ImportReport),
}

/// How much of a file a preview was made from.
#[derive(Clone, Copy, PartialEq)]
#[cfg_attr(not(feature = "hydrate"), expect(dead_code))]
enum Part {
    Whole,
    Start,
}

impl Import {
    fn form(self, tasks: Vec<VersionRow>) -> AnyView {
        let hydrated = hydrated();
        let outputs =
            tasks.into_iter().map(|row| (row.task.clone(), t!(import.outputs_of, task = row.task)));
        let targets =
            [(String::new(), t!(common.articles).into())].into_iter().chain(outputs).collect();
        let form = NodeRef::<html::Form>::new();
        let change = move |event: ev::Event| {
            let Some(form) = form.get() else { return };
            let choices = Query::of_form(&form);
            // What was chosen for one file, or one kind of record, says nothing of another.
            let starts_over = event_target::<web_sys::Element>(&event).closest(".import-file");
            self.choices.set(match starts_over {
                Ok(Some(_)) => Query::default().with("outputs", choices.text("outputs")),
                _ => choices,
            });
            self.command.run(self.preview());
        };
        view! {
            <form node_ref=form on:change=change on:submit=|event| event.prevent_default()>
                <fieldset class="plain stack" disabled=move || !hydrated.get() || self.command.busy.get()>
                    <div class="import-file">
                        <Select label=t!(import.holds) name="outputs" options=targets />
                        <div class="field">
                            <label><span>{t!(import.file)}</span> <input type="file" node_ref=self.picker /></label>
                        </div>
                        {ui::hint(t!(import.formats))}
                    </div>
                    {self.command.refusal()}
                    {move || self.stage()}
                </fieldset>
            </form>
        }
        .into_any()
    }

    fn stage(self) -> AnyView {
        match self.stage.get() {
            Stage::Choosing => self.command.busy.get().then(ui::skeleton).into_any(),
            Stage::Previewing(preview, part) => {
                // The start of a long file may end anywhere, and then seems broken.
                let hopeless = preview.file.problem.is_some() && part == Part::Whole;
                let send = move || self.command.run(self.send());
                let button = view! { <Button label=t!(import.title) look=Look::Primary disabled=hopeless on_click=send /> };
                let actions =
                    ui::group("cluster", parts![button, ui::hint(t!(import.safe_to_repeat))]);
                (actions, preview::view(*preview, part, &self.choices.get_untracked())).into_any()
            }
            Stage::Sending(sent) => report::progress(sent),
            Stage::Done(report) => report::view(report),
        }
    }

    async fn preview(self) -> Result<(), CallError> {
        let query = self.query();
        self.stage.try_update(|stage| {
            if !matches!(stage, Stage::Previewing(..)) {
                *stage = Stage::Choosing;
            }
        });
        let previewed = upload::preview(self.picker, &query).await;
        self.stage.try_set(match &previewed {
            Ok(Some((preview, part))) => Stage::Previewing(Box::new(preview.clone()), *part),
            _ => Stage::Choosing,
        });
        previewed.map(drop)
    }

    async fn send(self) -> Result<(), CallError> {
        let query = self.query();
        self.stage.try_set(Stage::Sending(0));
        let progress = move |sent| _ = self.stage.try_set(Stage::Sending(sent));
        let sent = upload::import(self.picker, &query, progress).await;
        self.stage.try_set(sent.clone().ok().flatten().map_or(Stage::Choosing, Stage::Done));
        sent.map(drop)
    }

    /// The choices as the REST API takes them.
    fn query(self) -> String {
        let pair = |(name, value): (&str, &str)| {
            let value = if name.starts_with("map.") { preview::column_of(value) } else { value };
            format!("&{}={}", encode(name), encode(value))
        };
        self.choices.read_untracked().pairs().map(pair).collect()
    }
}

/// Only a browser has files to choose.
#[cfg(not(feature = "hydrate"))]
mod upload {
    use super::*;

    type Answer<T> = Result<Option<T>, CallError>;

    pub async fn preview(_: NodeRef<html::Input>, _: &str) -> Answer<(UploadPreview, Part)> {
        Ok(None)
    }

    pub async fn import(_: NodeRef<html::Input>, _: &str, _: impl Fn(u64)) -> Answer<ImportReport> {
        Ok(None)
    }
}

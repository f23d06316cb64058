//! `task.toml` as a form. What the model refuses comes back among the preview's problems.

use katachi_api::{Effort, Error, OutputMode, TaskSettings};
use leptos::prelude::*;
use leptos::{ev, html};

use super::bench::Bench;
use crate::query::Query;
use crate::ui::{self, Field, Select};

/// `models` holds the id and name of each model that the installation knows.
pub fn settings(bench: Bench, models: Vec<(String, String)>) -> AnyView {
    let (form, refusal) = (NodeRef::<html::Form>::new(), RwSignal::new(None::<Error>));
    let change = move |_| {
        let Some(form) = form.get_untracked() else { return };
        bench.edit(|source| refusal.set(read(&Query::of_form(&form), &mut source.settings).err()));
    };
    let now = bench.source.read_untracked().settings.clone();
    let models = models.into_iter().map(|(id, name)| view! { <option value=id>{name}</option> });
    let modes = or_default(ui::options(OutputMode::ALL, mode));
    let efforts = or_default(ui::options(Effort::ALL, <&str>::from));
    let thinking =
        or_default(ui::options(
            &[true, false],
            |on| if on { t!(common.yes) } else { t!(common.no) },
        ));
    let mode_hint = t!(studio.settings.mode_hint);
    let fields = parts![
        view! { <Select label=t!(studio.settings.mode) name="output_mode" value=text(now.output_mode) options=modes hint=mode_hint /> },
        view! { <Field label="max_tokens" name="max_tokens" value=text(now.max_tokens) inputmode="numeric" hint=t!(studio.settings.max_tokens_hint) /> },
        view! { <Select label=t!(studio.settings.thinking) name="thinking" value=text(now.thinking) options=thinking /> },
        view! { <Select label=t!(studio.settings.effort) name="effort" value=text(now.effort) options=efforts /> },
        view! { <Field label=t!(studio.settings.temperature) name="temperature" value=text(now.temperature) inputmode="decimal" /> },
    ];
    view! {
        <form node_ref=form on:change=change on:submit=|event: ev::SubmitEvent| event.prevent_default()>
            <fieldset class="plain stack" disabled=bench.read_only>
                <div class="field">
                    <label>
                        <span>{t!(studio.settings.model)}</span>
                        <input name="model" list="models" autocomplete="off" value=now.model />
                    </label>
                    <datalist id="models">{models.collect_view()}</datalist>
                    {ui::hint(t!(studio.settings.model_hint))}
                </div>
                {ui::group("fields", fields)}
                {move || refusal.read().as_ref().map(ui::refusal)}
            </fieldset>
        </form>
    }
    .into_any()
}

fn read(form: &Query, settings: &mut TaskSettings) -> Result<(), Error> {
    settings.model = form.text("model").trim().into();
    settings.output_mode = form.parsed("output_mode");
    settings.thinking = form.parsed("thinking");
    settings.effort = form.parsed("effort");
    settings.max_tokens = form.read("max_tokens", "max_tokens")?;
    settings.temperature = form.read("temperature", t!(studio.settings.temperature))?;
    Ok(())
}

fn text(setting: Option<impl ToString>) -> String {
    setting.map(|it| it.to_string()).unwrap_or_default()
}

fn or_default(mut options: Vec<(String, String)>) -> Vec<(String, String)> {
    options.insert(0, (String::new(), t!(studio.settings.by_default).into()));
    options
}

fn mode(mode: OutputMode) -> &'static str {
    match mode {
        OutputMode::Native => t!(studio.settings.native),
        OutputMode::Tool => t!(studio.settings.tool),
        OutputMode::Prompt => t!(studio.settings.prompt),
    }
}

//! The models that plans are priced from, and the inference profiles that the account offers.

use katachi_api::{Error, InferenceProfile, Kind, Model, Money, Permission};
use leptos::prelude::*;
use leptos::server_fn::codec::Json;

use super::{SettingsHeader, model_form};
use crate::CallError;
use crate::query::{Query, use_go, use_query};
use crate::ui::{self, Button, Column, Command, Look, Section, Tone};
use crate::visit::may;

#[server(endpoint = "console/models", input = Json)]
pub async fn list_models() -> Result<Vec<Model>, CallError> {
    let (engine, actor) = crate::call::caller().await?;
    Ok(engine.models(&actor).await?)
}

#[server(endpoint = "console/save-model", input = Json)]
async fn save_model(model: Model) -> Result<(), CallError> {
    let (engine, actor) = crate::call::caller().await?;
    engine.save_model(&actor, &model).await?;
    Ok(())
}

#[server(endpoint = "console/profiles", input = Json)]
async fn list_profiles() -> Result<Vec<InferenceProfile>, CallError> {
    let (engine, actor) = crate::call::caller().await?;
    Ok(engine.profiles(&actor).await?)
}

#[component]
pub fn ModelsPage() -> AnyView {
    let (query, go) = (use_query(), use_go());
    let command = Command::per_view(query);
    let models = Resource::new(|| (), |()| list_models());
    let save = Callback::new(move |model: Result<Model, Error>| {
        command.run(async move {
            save_model(model?).await?;
            models.try_set(Some(list_models().await));
            go.try_run("/settings/models".into());
            Ok(())
        });
    });
    let content = move |models: Vec<Model>| {
        let query = query.get();
        match (query.get("edit"), query.has("add")) {
            (Some(_), _) | (_, true) if !may(Permission::Administer) => {
                ui::dead_end(&Error::Forbidden { permission: Permission::Administer }.into())
            }
            (Some(id), _) => match models.iter().find(|model| model.id == id) {
                Some(model) => model_form::edit(model.clone(), command, save),
                None => ui::dead_end(&Error::not_found(Kind::Model, id).into()),
            },
            (None, true) => model_form::add(query.text("id"), &models, command, save),
            (None, false) => list(models),
        }
    };
    view! { <SettingsHeader /> {ui::loaded(models, content)} }.into_any()
}

fn list(models: Vec<Model>) -> AnyView {
    let columns = [
        Column::Main(t!(runs.model)),
        Column::Text(t!(settings.supports)),
        Column::Number(t!(common.routes.on_demand)),
        Column::Number(t!(common.routes.batch)),
        Column::Number(t!(settings.as_of)),
    ];
    let table = ui::table(t!(settings.models), &columns, models.iter().map(row).collect());
    let administers = may(Permission::Administer);
    let add = administers.then(|| ui::group("actions", vec![add_link("", t!(settings.add_model))]));
    view! {
        <Section title=t!(settings.models) note=t!(settings.models_note)>{table} {add}</Section>
        {administers.then(|| view! { <Profiles models /> })}
    }
    .into_any()
}

fn row(model: &Model) -> Vec<AnyView> {
    let name = match may(Permission::Administer) {
        true => ui::link(Query::default().with("edit", &model.id).href(), &model.name),
        false => ui::span("", &model.name),
    };
    let features = [
        (model.native_output, t!(settings.native_output)),
        (model.cache_min_tokens.is_some(), t!(settings.caching)),
    ];
    let features = features.iter().filter(|(has, _)| *has).map(|(_, name)| ui::span("chip", *name));
    let on_demand = model.prices.map(|prices| (prices.input, prices.output));
    let batch = model.prices.and_then(|prices| prices.batch_input.zip(prices.batch_output));
    parts![
        (name, ui::group("meta", vec![ui::span("mono", &model.id)])),
        ui::group("cluster", features.collect()),
        prices(on_demand),
        if model.batch.is_some() { prices(batch) } else { ui::span("muted", "—") },
        model.as_of.clone(),
    ]
}

fn prices(prices: Option<(Money, Money)>) -> AnyView {
    match prices {
        Some((input, output)) => ui::span("", format!("{input} / {output}")),
        None => ui::badge(Tone::Warning, t!(settings.unpriced)),
    }
}

fn add_link(id: &str, label: &'static str) -> AnyView {
    ui::link_button(Query::default().with("add", 1).with("id", id).href(), label, Look::Plain)
}

#[component]
fn Profiles(models: Vec<Model>) -> AnyView {
    let (command, found) = (Command::default(), RwSignal::new(None));
    let discover = move || {
        command.run(async move {
            found.try_set(Some(list_profiles().await?));
            Ok(())
        });
    };
    let outcome = move || match command.busy.get() {
        true => Some(ui::skeleton()),
        false => found.get().map(|found| profiles(found, &models)),
    };
    view! {
        <Section title=t!(settings.profiles) note=t!(settings.profiles_note)>
            <div class="actions">
                <Button label=t!(settings.discover) disabled=command.busy on_click=discover />
            </div>
            {command.refusal()}
            {outcome}
        </Section>
    }
    .into_any()
}

fn profiles(profiles: Vec<InferenceProfile>, models: &[Model]) -> AnyView {
    if profiles.is_empty() {
        return ui::hint(t!(settings.no_profiles));
    }
    let columns = [
        Column::Main(t!(settings.profile)),
        Column::Text(t!(settings.reach)),
        Column::Number(t!(runs.model)),
    ];
    let rows = profiles.into_iter().map(|profile| {
        let model = match models.iter().find(|model| model.id == profile.model) {
            Some(model) => ui::span("", &model.name),
            None => add_link(&profile.model, t!(settings.add_model)),
        };
        let reach = if profile.global { t!(settings.global) } else { t!(settings.regional) };
        parts![(profile.name, ui::group("meta", vec![ui::span("mono", profile.id)])), reach, model]
    });
    ui::table(t!(settings.profiles), &columns, rows.collect())
}

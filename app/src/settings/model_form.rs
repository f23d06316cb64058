//! A model's facts and prices as a form.

use katachi_api::{BatchQuota, Dialect, Effort, Error, LongPrompt, Model, Money, Prices, Thinking};
use leptos::prelude::*;

use crate::query::Query;
use crate::ui::{self, Button, Checkbox, Command, Field, Fieldset, Form, Look, Section, Select};

type Save = Callback<Result<Model, Error>>;

pub fn edit(model: Model, command: Command, save: Save) -> AnyView {
    let submit = Callback::new(move |fields| save.run(read(&fields)));
    form(model.name.clone(), &model, true, command, submit)
}

/// Saving is by id, so a taken one is refused rather than overwritten.
pub fn add(id: String, known: &[Model], command: Command, save: Save) -> AnyView {
    let taken: Vec<_> = known.iter().map(|model| model.id.clone()).collect();
    let unique = move |model: Model| match taken.contains(&model.id) {
        true => Err(Error::invalid(t!(settings.form.id), t!(settings.form.id_taken))),
        false => Ok(model),
    };
    let submit = Callback::new(move |fields| save.run(read(&fields).and_then(&unique)));
    let blank = Model {
        id,
        name: String::new(),
        as_of: String::new(),
        dialect: Dialect::Converse,
        needs_profile: false,
        context_tokens: 128_000,
        max_output_tokens: 4096,
        native_output: false,
        forced_tools: false,
        temperature: true,
        thinking: Thinking::None,
        efforts: Vec::new(),
        cache_min_tokens: None,
        cache_max_tokens: None,
        batch: None,
        tokens_per_minute: 200_000,
        burndown: 1,
        prices: None,
    };
    form(t!(settings.add_model).into(), &blank, false, command, submit)
}

fn form(
    title: String,
    model: &Model,
    exists: bool,
    command: Command,
    submit: Callback<Query>,
) -> AnyView {
    let sets = vec![
        fieldset(t!(runs.model), identity(model, exists)),
        fieldset(t!(settings.form.prices), prices(model.prices)),
        fieldset(t!(settings.supports), abilities(model)),
        fieldset(t!(settings.form.limits), limits(model)),
        fieldset(t!(common.routes.batch), batch(model.batch)),
    ];
    let actions = parts![
        view! { <Button label=t!(settings.form.save) look=Look::Primary disabled=command.busy /> },
        ui::link_button("/settings/models", t!(common.back), Look::Plain),
    ];
    view! {
        <Section title note=t!(settings.form.note)>
            <Form on_submit=submit>{sets} {command.refusal()} {ui::group("actions", actions)}</Form>
        </Section>
    }
    .into_any()
}

fn identity(model: &Model, exists: bool) -> Vec<AnyView> {
    let dialects: Vec<_> =
        Dialect::ALL.iter().map(|name| (name.to_string(), name.to_string())).collect();
    let Model { id, name, as_of, dialect, .. } = model.clone();
    parts![
        view! { <Field label=t!(settings.form.id) name="id" value=id required=true readonly=exists /> },
        view! { <Field label=t!(settings.form.name) name="name" value=name required=true /> },
        view! { <Field label=t!(settings.as_of) name="as_of" kind="date" value=as_of required=true /> },
        view! { <Select label=t!(settings.form.dialect) name="dialect" value=dialect.to_string() options=dialects /> },
    ]
}

fn prices(prices: Option<Prices>) -> Vec<AnyView> {
    let price = |label, name, of: fn(Prices) -> Option<Money>| {
        number(label, name, prices.and_then(of).map(f64::from))
    };
    let long = prices.and_then(|prices| prices.long_prompt);
    vec![
        price(t!(settings.form.input), "input", |prices| Some(prices.input)),
        price(t!(settings.form.output), "output", |prices| Some(prices.output)),
        price(t!(settings.form.batch_input), "batch_input", |prices| prices.batch_input),
        price(t!(settings.form.batch_output), "batch_output", |prices| prices.batch_output),
        price(t!(settings.form.cache_read), "cache_read", |prices| prices.cache_read),
        price(t!(settings.form.cache_write), "cache_write", |prices| prices.cache_write),
        number(
            t!(settings.form.surcharge),
            "surcharge",
            prices.map(|prices| prices.regional_surcharge_percent),
        ),
        number(t!(settings.form.long_over), "long_over", long.map(|long| long.over_tokens)),
        number(t!(settings.form.long_times), "long_times", long.map(|long| long.multiplier)),
    ]
}

fn abilities(model: &Model) -> Vec<AnyView> {
    let (thinking, options) = (model.thinking.to_string(), ui::options(Thinking::ALL, thinking));
    let efforts: Vec<_> = model.efforts.iter().map(Effort::to_string).collect();
    parts![
        check(t!(settings.native_output), "native_output", model.native_output),
        check(t!(settings.form.forced_tools), "forced_tools", model.forced_tools),
        check(t!(settings.form.temperature), "temperature", model.temperature),
        check(t!(settings.form.needs_profile), "needs_profile", model.needs_profile),
        view! { <Select label=t!(settings.form.thinking) name="thinking" value=thinking options /> },
        view! { <Field label=t!(settings.form.efforts) name="efforts" value=efforts.join(", ") hint="low, medium, high, xhigh, max" /> },
        number(t!(settings.form.cache_min), "cache_min", model.cache_min_tokens),
        number(t!(settings.form.cache_max), "cache_max", model.cache_max_tokens),
    ]
}

fn limits(model: &Model) -> Vec<AnyView> {
    vec![
        number(t!(settings.form.context), "context", Some(model.context_tokens)),
        number(t!(settings.form.max_output), "max_output", Some(model.max_output_tokens)),
        number(t!(settings.form.per_minute), "per_minute", Some(model.tokens_per_minute)),
        number(t!(settings.form.burndown), "burndown", Some(model.burndown)),
    ]
}

fn batch(batch: Option<BatchQuota>) -> Vec<AnyView> {
    let quota = batch.unwrap_or_default();
    vec![
        number(t!(settings.form.min_records), "min_records", Some(quota.min_records)),
        number(t!(settings.form.max_records), "max_records", Some(quota.max_records)),
        number(t!(settings.form.max_bytes), "max_bytes", Some(quota.max_bytes)),
        number(t!(settings.form.max_jobs), "max_jobs", Some(quota.max_jobs)),
        check(t!(settings.form.has_batch), "batch", batch.is_some()),
    ]
}

fn read(form: &Query) -> Result<Model, Error> {
    let efforts = form.text("efforts");
    let efforts = efforts.split([',', '、', ' ']).filter(|effort| !effort.is_empty()).map(|text| {
        let unknown =
            |_| Error::invalid(t!(settings.form.efforts), t!(errors.unreadable, text = text));
        text.parse().map_err(unknown)
    });
    Ok(Model {
        id: form.require("id", t!(settings.form.id))?,
        name: form.require("name", t!(settings.form.name))?,
        as_of: form.require("as_of", t!(settings.as_of))?,
        dialect: form.require("dialect", t!(settings.form.dialect))?,
        needs_profile: form.has("needs_profile"),
        context_tokens: form.require("context", t!(settings.form.context))?,
        max_output_tokens: form.require("max_output", t!(settings.form.max_output))?,
        native_output: form.has("native_output"),
        forced_tools: form.has("forced_tools"),
        temperature: form.has("temperature"),
        thinking: form.require("thinking", t!(settings.form.thinking))?,
        efforts: efforts.collect::<Result<_, _>>()?,
        cache_min_tokens: form.read("cache_min", t!(settings.form.cache_min))?,
        cache_max_tokens: form.read("cache_max", t!(settings.form.cache_max))?,
        batch: form.has("batch").then(|| read_batch(form)).transpose()?,
        tokens_per_minute: form.require("per_minute", t!(settings.form.per_minute))?,
        burndown: form.require("burndown", t!(settings.form.burndown))?,
        prices: read_prices(form)?,
    })
}

/// With no price typed the model is unpriced. With any, a blank never stands for zero.
fn read_prices(form: &Query) -> Result<Option<Prices>, Error> {
    let names = ["input", "output", "batch_input", "batch_output", "cache_read", "cache_write"];
    if !names.iter().any(|name| form.has(name)) {
        return Ok(None);
    }
    let long_prompt = match form.has("long_over") || form.has("long_times") {
        true => Some(LongPrompt {
            over_tokens: form.require("long_over", t!(settings.form.long_over))?,
            multiplier: form.require("long_times", t!(settings.form.long_times))?,
        }),
        false => None,
    };
    Ok(Some(Prices {
        input: form.require("input", t!(settings.form.input))?,
        output: form.require("output", t!(settings.form.output))?,
        batch_input: form.read("batch_input", t!(settings.form.batch_input))?,
        batch_output: form.read("batch_output", t!(settings.form.batch_output))?,
        cache_read: form.read("cache_read", t!(settings.form.cache_read))?,
        cache_write: form.read("cache_write", t!(settings.form.cache_write))?,
        regional_surcharge_percent: form
            .read("surcharge", t!(settings.form.surcharge))?
            .unwrap_or(0),
        long_prompt,
    }))
}

fn read_batch(form: &Query) -> Result<BatchQuota, Error> {
    Ok(BatchQuota {
        min_records: form.require("min_records", t!(settings.form.min_records))?,
        max_records: form.require("max_records", t!(settings.form.max_records))?,
        max_bytes: form.require("max_bytes", t!(settings.form.max_bytes))?,
        max_jobs: form.require("max_jobs", t!(settings.form.max_jobs))?,
    })
}

fn thinking(thinking: Thinking) -> &'static str {
    match thinking {
        Thinking::None => t!(settings.thinking.none),
        Thinking::Budget => t!(settings.thinking.budget),
        Thinking::Adaptive => t!(settings.thinking.adaptive),
        Thinking::OnByDefault => t!(settings.thinking.on_by_default),
        Thinking::BetweenTools => t!(settings.thinking.between_tools),
        Thinking::Always => t!(settings.thinking.always),
    }
}

fn fieldset(legend: &'static str, fields: Vec<AnyView>) -> AnyView {
    view! { <Fieldset legend>{fields}</Fieldset> }.into_any()
}

fn number(label: &'static str, name: &'static str, value: Option<impl ToString>) -> AnyView {
    let value = value.map(|value| value.to_string()).unwrap_or_default();
    view! { <Field label name value inputmode="decimal" /> }.into_any()
}

fn check(label: &'static str, name: &'static str, checked: bool) -> AnyView {
    view! { <Checkbox label name checked /> }.into_any()
}

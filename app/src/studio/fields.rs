//! The schema's top-level fields as a list, for those who would rather not write JSON.

use katachi_api::SchemaChange;
use katachi_schema::fields::Field as SchemaField;

use leptos::prelude::*;

use super::bench::Bench;
use crate::query::Query;
use crate::ui::{self, Button, Field, Form, FormHandle, Look, Notice, Tone, words};

/// Makes a change, or shows why not. Says whether it was made.
type Apply = Callback<Result<SchemaChange, String>, bool>;

pub fn fields(bench: Bench) -> AnyView {
    let complaint = RwSignal::new(None::<String>);
    let apply = Callback::new(move |change: Result<SchemaChange, String>| {
        complaint.set(change.and_then(|change| bench.change_schema(&change)).err());
        complaint.read_untracked().is_none()
    });
    let fields = Memo::new(move |_| bench.schema_parts().map(|parts| parts.fields));
    let list = move || match fields.get() {
        None => ui::skeleton(),
        Some(Err(reason)) => view! { <Notice tone=Tone::Warning title=reason /> }.into_any(),
        Some(Ok(fields)) => {
            fields.into_iter().map(|it| row(it, apply)).collect::<Vec<_>>().into_any()
        }
    };
    let complaint = move || complaint.get().map(|title| view! { <Notice tone=Tone::Bad title /> });
    view! {
        <fieldset class="plain field-list" disabled=bench.read_only>
            <div class="rows">{list}</div>
            {complaint}
            {new_field(apply)}
        </fieldset>
    }
    .into_any()
}

fn row(field: SchemaField, apply: Apply) -> AnyView {
    let SchemaField { name, kind, description, min_length, max_length, required, .. } = field;
    let name = StoredValue::new(name);
    let change = move |event: leptos::ev::Event| {
        let input: web_sys::HtmlInputElement = event_target(&event);
        let (name, typed) = (name.get_value(), input.value());
        apply.run(match input.name().as_str() {
            "name" => Ok(SchemaChange::RenameField { name, to: typed }),
            "description" => Ok(SchemaChange::Describe { name, description: typed }),
            "min" => {
                length(&typed).map(|min| SchemaChange::SetLength { name, min, max: max_length })
            }
            _ => length(&typed).map(|max| SchemaChange::SetLength { name, min: min_length, max }),
        });
    };
    let remove = move || _ = apply.run(Ok(SchemaChange::RemoveField { name: name.get_value() }));
    let bound = |length: Option<u64>| length.map(|it| it.to_string()).unwrap_or_default();
    let lengths = (kind.as_deref() == Some("string")).then(|| {
        parts![
            input(t!(studio.fields.min), "min", bound(min_length)),
            input(t!(studio.fields.max), "max", bound(max_length)),
        ]
    });
    let traits = parts![
        kind.map(|kind| ui::span("chip", kind)),
        (!required).then(|| ui::span("chip", t!(studio.fields.optional))),
    ];
    view! {
        <div class="row" role="group" aria-label=name.get_value() on:change=change>
            {input(t!(studio.fields.name), "name", name.get_value())}
            {ui::group("traits", traits)}
            {lengths}
            {input(t!(studio.fields.description), "description", description)}
            <Button label=t!(studio.remove) look=Look::Quiet on_click=remove />
        </div>
    }
    .into_any()
}

/// Unlike a [`Field`], it follows its value even after it was typed in, as an undo needs.
fn input(label: &'static str, name: &'static str, value: String) -> AnyView {
    view! {
        <label class=name>
            <span>{label}</span>
            <input name=name autocomplete="off" prop:value=value />
        </label>
    }
    .into_any()
}

fn length(typed: &str) -> Result<Option<u64>, String> {
    let read = Query::default().with("length", typed).read("length", "");
    read.map_err(|error| words::error(&error).1.concat())
}

fn new_field(apply: Apply) -> AnyView {
    let handle = FormHandle::default();
    let add = Callback::new(move |typed: Query| {
        let (name, description) = (typed.text("name"), typed.text("description"));
        if apply.run(Ok(SchemaChange::AddField { name, description })) {
            handle.clear();
        }
    });
    view! {
        <Form class="new-field" on_submit=add handle>
            <Field label=t!(studio.fields.new_name) name="name" required=true />
            <Field label=t!(studio.fields.new_description) name="description" />
            <Button label=t!(studio.fields.add) />
        </Form>
    }
    .into_any()
}

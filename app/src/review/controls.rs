//! Controls that suit each part of an output, whatever its schema.

use std::sync::Arc;

use katachi_api::{Shape, ShapeField};
use leptos::prelude::*;
use serde_json::Value;
use web_sys::HtmlTextAreaElement;

use super::draft::{below, fitted};
use super::{browser, picker};
use crate::query::{as_half_width, encode};
use crate::ui::{self, Button, Look};

const MOST_RADIO_BUTTONS: usize = 7;

/// One place in the value that is being edited. Controls write to it as they are typed in, and
/// are drawn again only when `layout` says that parts were added or removed.
#[derive(Clone)]
pub struct Place {
    value: RwSignal<Value>,
    layout: Trigger,
    pointer: String,
}

impl Place {
    pub fn whole(value: RwSignal<Value>) -> Self {
        Self { value, layout: Trigger::new(), pointer: String::new() }
    }

    pub fn controls(self, shape: Arc<Shape>) -> AnyView {
        let controls = move || {
            self.layout.track();
            untrack(|| control(&self, &shape))
        };
        controls.into_any()
    }

    fn below(&self, step: &str) -> Self {
        Self { pointer: below(&self.pointer, step), ..*self }
    }

    pub fn get(&self) -> Value {
        self.value.with(|value| value.pointer(&self.pointer).cloned().unwrap_or_default())
    }

    pub fn update(&self, change: impl FnOnce(&mut Value)) {
        self.value.update(|value| _ = value.pointer_mut(&self.pointer).map(change));
    }

    pub fn set(&self, new: Value) {
        self.update(|value| *value = new);
    }

    pub fn label(&self) -> String {
        self.pointer.trim_start_matches('/').replace('/', ".")
    }

    /// A button that adds or removes a part, and then keeps the focus nearby.
    fn button(
        &self,
        label: &'static str,
        change: impl Fn(&mut Value) + Send + Sync + 'static,
    ) -> AnyView {
        let place = self.clone();
        let click = move || {
            place.update(&change);
            let pointer = place.pointer.clone();
            request_animation_frame(move || focus_within(&pointer));
            place.layout.notify();
        };
        view! { <Button label look=Look::Quiet on_click=click /> }.into_any()
    }
}

pub fn focus_within(pointer: &str) {
    let place = format!("#edit [data-at=\"{}\"]", encode(pointer));
    browser::focus(&format!("{place} :is(textarea, input, select, button)"));
}

fn control(place: &Place, shape: &Shape) -> AnyView {
    let control = match (shape, place.get()) {
        (Shape::Text { may_be_empty, max_characters }, Value::String(_)) => {
            text(place, *may_be_empty, *max_characters)
        }
        (Shape::Listed { values }, _) => picker::picker(place.clone(), values, Some(1)),
        (Shape::Choice { values }, _) => choice(place, values),
        (Shape::Number { whole, min, max }, _) => number(place, *whole, *min, *max),
        (Shape::List { entry, max_entries }, Value::Array(entries)) => match &**entry {
            Shape::Listed { values } => picker::picker(place.clone(), values, *max_entries),
            entry => list(place, entry, entries.len(), *max_entries),
        },
        (Shape::Group { fields }, Value::Object(_)) => group(place, fields),
        (Shape::Nullable { shape }, Value::Null) => {
            let blank = blank(shape);
            place.button(t!(review.add), move |value| *value = blank.clone())
        }
        (Shape::Nullable { shape }, _) => parts![
            control(place, shape),
            place.button(t!(review.clear), |value| *value = Value::Null)
        ]
        .into_any(),
        _ => json(place),
    };
    view! { <div class="control" data-at=encode(&place.pointer)>{control}</div> }.into_any()
}

fn blank(shape: &Shape) -> Value {
    match shape {
        Shape::Choice { values } => values.first().cloned().unwrap_or_default(),
        Shape::Number { .. } => 0.into(),
        _ => fitted(&Value::Null, shape),
    }
}

/// Laid out as the output is for reading, so that nothing moves when editing starts.
fn group(place: &Place, fields: &[ShapeField]) -> AnyView {
    let names: Vec<_> = fields.iter().map(|field| &*field.name).collect();
    ui::paired(&names, &|index| member(place, &fields[index]))
}

fn member(group: &Place, ShapeField { name, required, shape }: &ShapeField) -> AnyView {
    let key = name.clone();
    if group.get().get(name).is_none() {
        let blank = blank(shape);
        return group.button(t!(review.add), move |fields| fields[&key] = blank.clone());
    }
    let remove =
        move |fields: &mut Value| _ = fields.as_object_mut().map(|it| it.shift_remove(&key));
    let remove = (!required).then(|| group.button(t!(review.remove), remove));
    parts![control(&group.below(name), shape), remove].into_any()
}

fn list(place: &Place, entry: &Shape, count: usize, most: Option<u64>) -> AnyView {
    let entries = (0..count).map(|index| {
        let remove = place.button(t!(review.remove), move |list| {
            _ = list.as_array_mut().map(|it| it.remove(index))
        });
        view! { <li>{control(&place.below(&index.to_string()), entry)} {remove}</li> }
    });
    let blank = blank(entry);
    let add = most.is_none_or(|most| (count as u64) < most).then(|| {
        place.button(t!(review.add), move |list| {
            _ = list.as_array_mut().map(|it| it.push(blank.clone()))
        })
    });
    view! { <ul class="entries">{entries.collect_view()}</ul> {add} }.into_any()
}

fn text(place: &Place, may_be_empty: bool, most: Option<u64>) -> AnyView {
    let start = place.get().as_str().unwrap_or_default().to_owned();
    let (text, label, place) = (RwSignal::new(start.clone()), place.label(), place.clone());
    let characters = move || text.read().chars().count() as u64;
    let fault = move || match most {
        Some(most) if characters() > most => Some(t!(review.too_long, n = characters() - most)),
        _ => (!may_be_empty && text.read().trim().is_empty()).then(|| t!(review.blank).into()),
    };
    let count =
        move || most.map_or(characters().to_string(), |most| format!("{} / {most}", characters()));
    let input = move |event| {
        text.set(event_target_value(&event));
        place.set(text.get().into());
    };
    view! {
        <textarea aria-label=label aria-invalid=move || fault().map(|_| "true") prop:value=start on:input=input />
        <p class="counter"><b>{fault}</b> <span>{count}</span></p>
    }
    .into_any()
}

fn choice(place: &Place, values: &[Value]) -> AnyView {
    let (chosen, label) = (place.get(), place.label());
    let words = |value: &Value| match value {
        Value::String(text) => text.clone(),
        Value::Bool(yes) => if *yes { t!(common.yes) } else { t!(common.no) }.into(),
        other => other.to_string(),
    };
    let (target, all) = (place.clone(), values.to_vec());
    let choose = move |event| {
        _ = event_target_value(&event).parse().map(|index: usize| target.set(all[index].clone()))
    };
    let is_chosen = values.contains(&chosen);
    let values = values.iter().enumerate();
    if values.len() > MOST_RADIO_BUTTONS {
        let options = values.map(|(index, value)| view! { <option value=index selected={*value == chosen}>{words(value)}</option> });
        // Without it the first option would look chosen, and choosing it would be no change.
        let unchosen = (!is_chosen)
            .then(|| view! { <option value="" selected=true disabled=true>"—"</option> });
        return view! { <select aria-label=label on:change=choose>{unchosen} {options.collect_view()}</select> }.into_any();
    }
    let radios = values.map(|(index, value)| {
        view! { <label><input type="radio" name=place.pointer.clone() value=index checked={*value == chosen} /> {words(value)}</label> }
    });
    view! { <div class="segments" role="radiogroup" aria-label=label on:change=choose>{radios.collect_view()}</div> }.into_any()
}

fn number(place: &Place, whole: bool, min: Option<f64>, max: Option<f64>) -> AnyView {
    let (start, label, place) = (place.get(), place.label(), place.clone());
    let input = move |event| {
        let text = as_half_width(&event_target_value(&event));
        place.set(text.trim().parse().map_or(Value::String(text), Value::Number));
    };
    let bound = |bound: Option<f64>| bound.map(|bound| bound.to_string()).unwrap_or_default();
    let range = min.or(max).map(|_| ui::hint(format!("{} – {}", bound(min), bound(max))));
    let start = match start {
        Value::Null => String::new(),
        Value::String(text) => text,
        other => other.to_string(),
    };
    let keypad = if whole { "numeric" } else { "decimal" };
    view! { <input class="number" aria-label=label inputmode=keypad prop:value=start on:input=input /> {range} }.into_any()
}

/// Text that is not JSON keeps the form from being submitted.
fn json(place: &Place) -> AnyView {
    let (start, label, place) = (format!("{:#}", place.get()), place.label(), place.clone());
    let input = move |event| {
        let area: HtmlTextAreaElement = event_target(&event);
        let parsed = serde_json::from_str(&area.value()).map(|value| place.set(value));
        area.set_custom_validity(if parsed.is_ok() { "" } else { t!(review.not_json) });
    };
    view! { <textarea class="mono" aria-label=label spellcheck="false" prop:value=start on:input=input /> }.into_any()
}

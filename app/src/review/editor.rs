//! Editing an output of any schema, in controls that suit it.

use std::sync::Arc;
use std::time::Duration;

use katachi_api::{Judged, OutputId, OutputView, ReviewAction, Shape, ShapeField};
use leptos::prelude::*;
use leptos::server_fn::codec::Json;
use leptos::task::spawn_local;
use leptos::{ev, html};
use serde_json::Value;
use web_sys::HtmlTextAreaElement;

use super::desk::Desk;
use super::draft::{self, below, fitted, other_half};
use super::{browser, picker};
use crate::query::{as_half_width, encode};
use crate::ui::{self, Button, Look, Notice, Tone};
use crate::{CallError, articles};

const JUDGE_AFTER: Duration = Duration::from_millis(300);
const MOST_RADIO_BUTTONS: usize = 7;

#[server(endpoint = "console/try-edit", input = Json)]
async fn try_edit(output: OutputId, value: Value) -> Result<Judged, CallError> {
    let (engine, actor) = crate::call::caller().await?;
    Ok(engine.try_edit(&actor, output, value).await?)
}

pub fn editor(desk: Desk, output: OutputView, shape: Arc<Shape>) -> AnyView {
    let value = RwSignal::new(draft::starting_value(&output, &shape));
    let whole = Place { value, layout: Trigger::new(), pointer: String::new() };
    let (judged, asked) = (RwSignal::new(None), RwSignal::new(Vec::new()));
    let (id, original) = (output.id, output.value.clone());
    Effect::new(move || {
        let draft = value.get();
        draft::store(&output, &draft);
        let judge = async move {
            let verdict = try_edit(id, draft.clone()).await;
            (value.try_get_untracked() == Some(draft)).then(|| judged.set(verdict.ok()));
        };
        ui::after(JUDGE_AFTER, Box::new(|| spawn_local(judge)));
    });
    let form = NodeRef::<html::Form>::new();
    form.on_load(|_| queue_microtask(|| focus_within("")));

    let save = move |event: ev::SubmitEvent| {
        event.prevent_default();
        let value = value.get();
        let left_behind = draft::left_behind(&original, &value, "");
        match left_behind.iter().find(|pointer| !asked.read().contains(*pointer)) {
            Some(pointer) => {
                focus_within(pointer);
                asked.set(left_behind);
            }
            None => desk.decide(ReviewAction::Edit { value }),
        }
    };
    let controls = move || {
        whole.layout.track();
        untrack(|| control(&whole, &shape))
    };
    view! {
        <form id="edit" class="output correction stack" node_ref=form on:submit=save>
            {controls}
            <div class="stack tight" aria-live="polite">
                {move || asked.with(|fields| (!fields.is_empty()).then(|| other_language(fields)))}
                {move || judged.get().map(verdict)}
            </div>
        </form>
    }
    .into_any()
}

fn other_language(pointers: &[String]) -> AnyView {
    let fields: Vec<_> = pointers.iter().map(|pointer| pointer[1..].replace('/', ".")).collect();
    let title = t!(review.one_language, fields = fields.join(", "));
    view! { <Notice tone=Tone::Ready title>{t!(review.one_language_text)}</Notice> }.into_any()
}

fn verdict(Judged { reason, flags, .. }: Judged) -> AnyView {
    let unusable = reason.map(|reason| {
        view! { <Notice tone=Tone::Bad title=t!(review.unusable)>{ui::span("verbatim", reason)}</Notice> }
    });
    parts![unusable, flags.iter().map(articles::flag).collect_view()].into_any()
}

fn focus_within(pointer: &str) {
    let place = format!("#edit [data-at=\"{}\"]", encode(pointer));
    browser::focus(&format!("{place} :is(textarea, input, select, button)"));
}

/// One place in the value that is being edited. Controls write to it as they are typed in, and
/// are drawn again only when `layout` says that parts were added or removed.
#[derive(Clone)]
pub struct Place {
    value: RwSignal<Value>,
    layout: Trigger,
    pointer: String,
}

impl Place {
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
    let cell = |language: Option<&'static str>, field: &ShapeField| {
        view! { <dd lang=language>{member(place, field)}</dd> }.into_any()
    };
    let rows = fields.iter().filter_map(|field| {
        let other =
            other_half(&field.name).and_then(|other| fields.iter().find(|it| it.name == other));
        let (name, class, cells) = match (field.name.strip_suffix("_ja"), other) {
            (None, Some(_)) => return None,
            (Some(stem), Some(english)) => {
                (stem, "pair", vec![cell(Some("ja"), field), cell(Some("en"), english)])
            }
            (_, None) => (&*field.name, "single", vec![cell(None, field)]),
        };
        Some(view! { <div class=class><dt>{name.replace('_', " ")}</dt> {cells}</div> })
    });
    view! { <dl>{rows.collect_view()}</dl> }.into_any()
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
    let values = values.iter().enumerate();
    if values.len() > MOST_RADIO_BUTTONS {
        let options = values.map(|(index, value)| view! { <option value=index selected={*value == chosen}>{words(value)}</option> });
        return view! { <select aria-label=label on:change=choose>{options.collect_view()}</select> }.into_any();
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
    let start = start.as_str().map_or_else(|| start.to_string(), Into::into);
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

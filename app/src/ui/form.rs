use leptos::prelude::*;
use leptos::{ev, html};
use wasm_bindgen::JsCast;
use web_sys::HtmlFormElement;

use super::hint as hint_line;
use crate::query::{Query, use_go, use_query};

/// A form that changes something. `on_submit` receives its fields.
#[component]
pub fn Form(
    on_submit: Callback<Query>,
    #[prop(default = "stack")] class: &'static str,
    #[prop(optional)] handle: FormHandle,
    children: Children,
) -> AnyView {
    let submit = move |event: ev::SubmitEvent| {
        event.prevent_default();
        on_submit.run(Query::of_form(&event_target(&event)));
    };
    view! { <form class=class node_ref=handle.0 method="post" on:submit=submit>{children()}</form> }
        .into_any()
}

/// Empties a [`Form`] once what it asked for is done. A refusal should leave the text to correct.
#[derive(Clone, Copy, Default)]
pub struct FormHandle(NodeRef<html::Form>);

impl FormHandle {
    pub fn clear(self) {
        self.0.try_get_untracked().flatten().inspect(|form| form.reset());
    }
}

/// A form whose fields are the URL's query, kept in step both ways.
#[component]
pub fn QueryForm(
    class: &'static str,
    /// Names in the query that are not this form's, and that outlast a change to it.
    #[prop(optional)]
    keeps: &'static [&'static str],
    children: Children,
) -> AnyView {
    let form = NodeRef::<html::Form>::new();
    let (query, go) = (use_query(), use_go());
    let apply = move || {
        let Some(form) = form.get() else { return };
        let current = query.get();
        let keep = |next: Query, name: &&str| next.with(name, current.text(name));
        let next = keeps.iter().fold(Query::of_form(&form), keep);
        if next != current {
            go.run(next.href());
        }
    };

    // A field that was typed in ignores its `value` attribute until the form is reset.
    Effect::new(move || {
        query.track();
        let Some(form) = form.get() else { return };
        if form.matches(":focus-within") == Ok(false) {
            form.reset();
        }
    });

    let submit = move |event: ev::SubmitEvent| {
        event.prevent_default();
        apply();
    };
    view! {
        <form class=class node_ref=form on:change=move |_| apply() on:submit=submit>
            {children()}
        </form>
    }
    .into_any()
}

/// Going back or forward resets even the [`QueryForm`] that has the focus. A form cannot listen
/// for that itself, because it is rebuilt before the event reaches it.
pub fn reset_forms_with_history() {
    let reset = |_| {
        let focused = document().query_selector("form:not([method]):focus-within");
        if let Ok(Some(form)) = focused {
            form.unchecked_into::<HtmlFormElement>().reset();
        }
    };
    Effect::new(move || _ = window_event_listener(ev::popstate, reset));
}

#[component]
pub fn Field(
    label: &'static str,
    name: &'static str,
    #[prop(optional, into)] value: String,
    /// The input's `type`.
    #[prop(default = "text")]
    kind: &'static str,
    #[prop(optional)] hint: Option<&'static str>,
    #[prop(optional)] placeholder: Option<&'static str>,
    #[prop(optional)] inputmode: Option<&'static str>,
    #[prop(default = "off")] autocomplete: &'static str,
    #[prop(optional)] required: bool,
    #[prop(optional)] readonly: bool,
) -> AnyView {
    let input = view! {
        <input
            type=kind
            name=name
            value=value
            placeholder=placeholder
            inputmode=inputmode
            autocomplete=autocomplete
            required=required
            readonly=readonly
            aria-description=hint
        />
    };
    labelled(label, hint, input.into_any())
}

#[component]
pub fn TextArea(
    label: &'static str,
    name: &'static str,
    #[prop(optional, into)] value: String,
    #[prop(optional)] hint: Option<&'static str>,
) -> AnyView {
    // Leptos does not escape the children of a text area on the server.
    let area = view! { <textarea name=name rows="3" spellcheck="false" prop:defaultValue=value /> };
    labelled(label, hint, area.into_any())
}

#[component]
pub fn Select(
    label: &'static str,
    name: &'static str,
    #[prop(optional, into)] value: String,
    /// Each option's value and label.
    options: Vec<(String, String)>,
    #[prop(optional)] hint: Option<&'static str>,
) -> AnyView {
    let options = options.into_iter().map(|(option, label)| {
        let selected = option == value;
        view! { <option value=option selected=selected>{label}</option> }
    });
    labelled(label, hint, view! { <select name=name>{options.collect_view()}</select> }.into_any())
}

/// A [`Select`] of a [`QueryForm`] that can also be left open.
pub fn filter(
    label: &'static str,
    name: &'static str,
    query: &Query,
    mut options: Vec<(String, String)>,
) -> AnyView {
    options.insert(0, (String::new(), t!(common.any).into()));
    view! { <Select label name value=query.text(name) options /> }.into_any()
}

/// The options of a [`Select`] for the variants of an enum.
pub fn options<T: Copy + ToString>(
    all: &[T],
    word: fn(T) -> &'static str,
) -> Vec<(String, String)> {
    all.iter().map(|&variant| (variant.to_string(), word(variant).to_owned())).collect()
}

#[component]
pub fn Checkbox(
    label: &'static str,
    #[prop(into)] name: String,
    #[prop(optional)] checked: bool,
    #[prop(optional)] hint: Option<&'static str>,
) -> AnyView {
    view! {
        <div class="field check">
            <label><input type="checkbox" name=name checked=checked aria-description=hint /> {label}</label>
            {hint.map(hint_line)}
        </div>
    }
    .into_any()
}

#[component]
pub fn Fieldset(legend: &'static str, children: Children) -> AnyView {
    view! { <fieldset><legend>{legend}</legend> <div class="fields">{children()}</div></fieldset> }
        .into_any()
}

fn labelled(label: &'static str, hint: Option<&'static str>, control: AnyView) -> AnyView {
    view! {
        <div class="field">
            <label><span>{label}</span> {control}</label>
            {hint.map(hint_line)}
        </div>
    }
    .into_any()
}

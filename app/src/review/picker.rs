//! Choosing values, such as tags, from a list of thousands.

use leptos::ev::KeyboardEvent;
use leptos::prelude::*;
use serde_json::Value;

use super::browser::fold;
use super::controls::Place;
use super::keys::is_composing;

const SUGGESTIONS: usize = 8;

/// The place holds a list of values, or one value that each choice replaces.
pub fn picker(place: Place, values: &[String], most: Option<u64>) -> AnyView {
    let folded = |text: &str| text.chars().filter_map(fold).collect::<String>();
    let values: Vec<_> = values.iter().map(|value| (folded(value), value.clone())).collect();
    let (label, is_list) = (place.label(), place.get().is_array());
    let place = StoredValue::new(place);
    let chosen = Memo::new(move |_| {
        let value = place.read_value().get();
        let entries = value.as_array().map_or(std::slice::from_ref(&value), Vec::as_slice);
        entries
            .iter()
            .filter_map(Value::as_str)
            .filter(|it| !it.is_empty())
            .map(String::from)
            .collect::<Vec<_>>()
    });
    let set = move |mut chosen: Vec<String>| {
        place.read_value().set(if is_list {
            chosen.into()
        } else {
            chosen.pop().unwrap_or_default().into()
        });
    };
    let is_full = move || is_list && most.is_some_and(|most| chosen.read().len() as u64 >= most);
    let (typed, active) = (RwSignal::new(String::new()), RwSignal::new(0));
    let suggestions = Memo::new(move |_| {
        let wanted = folded(&typed.read());
        let taken: Vec<_> = chosen.read().iter().map(|value| folded(value)).collect();
        let open = !wanted.is_empty() && !is_full();
        let mut found: Vec<_> = values
            .iter()
            .filter(|(key, _)| open && key.contains(&wanted) && !taken.contains(key))
            .collect();
        found.sort_by_key(|(key, _)| (!key.starts_with(&wanted), key.len()));
        found.into_iter().take(SUGGESTIONS).map(|(_, value)| value.clone()).collect::<Vec<_>>()
    });
    let add = move |value: String| {
        set([chosen.get(), vec![value]].concat());
        typed.set(String::new());
        active.set(0);
    };
    let remove = move |index: usize| {
        let mut rest = chosen.get();
        rest.remove(index);
        set(rest);
    };

    let search = NodeRef::<leptos::html::Input>::new();
    let key = move |event: KeyboardEvent| {
        let count = suggestions.read().len().max(1);
        match &*event.key() {
            _ if is_composing(&event) || event.ctrl_key() || event.meta_key() => return,
            "Enter" => suggestions.get().into_iter().nth(active.get()).into_iter().for_each(add),
            "ArrowDown" => active.set((active.get() + 1) % count),
            "ArrowUp" => active.set((active.get() + count - 1) % count),
            "Backspace" if typed.read().is_empty() => {
                chosen.get().len().checked_sub(1).into_iter().for_each(remove)
            }
            _ => return,
        }
        event.prevent_default();
    };
    let input = move |event| {
        typed.set(event_target_value(&event));
        active.set(0);
    };
    let chips = move || {
        let chip = |(index, value): (usize, String)| {
            let label = t!(review.remove_value, value = value);
            let click = move |_| {
                remove(index);
                _ = search.get().map(|search| search.focus());
            };
            view! { <li>{value} <button type="button" aria-label=label on:click=click>"×"</button></li> }
        };
        chosen.get().into_iter().enumerate().map(chip).collect_view()
    };
    let offers = move || {
        let offer = |(index, value): (usize, String)| {
            let (text, current) =
                (value.clone(), move || (active.get() == index).then_some("true"));
            view! { <li><button type="button" tabindex="-1" aria-current=current on:click=move |_| add(value.clone())>{text}</button></li> }
        };
        suggestions.get().into_iter().enumerate().map(offer).collect_view()
    };
    let note = move || match (is_full(), typed.read().is_empty() || !suggestions.read().is_empty())
    {
        (true, _) => t!(review.picker_full),
        (false, true) => t!(review.picker_hint),
        (false, false) => t!(review.picker_none),
    };
    view! {
        <div class="value-picker">
            <input node_ref=search aria-label=label autocomplete="off" prop:value=typed on:input=input on:keydown=key />
            <ul class="chips chosen">{chips}</ul>
            <ul class="chips offers" aria-live="polite">{offers}</ul>
            <p class="hint">{note}</p>
        </div>
    }
    .into_any()
}

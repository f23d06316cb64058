use katachi_api::Error;
use leptos::prelude::*;

use super::{actions, words};

/// What a state means to the reader. Each tone has a shape as well as a colour.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Tone {
    #[default]
    Neutral,
    Active,
    Good,
    /// Done, and waiting for a person.
    Ready,
    Warning,
    Bad,
}

impl Tone {
    pub fn name(self) -> &'static str {
        match self {
            Self::Neutral => "neutral",
            Self::Active => "active",
            Self::Good => "good",
            Self::Ready => "ready",
            Self::Warning => "warning",
            Self::Bad => "bad",
        }
    }
}

pub fn badge(tone: Tone, label: impl Into<String>) -> AnyView {
    view! { <span class="badge" data-tone=tone.name()>{label.into()}</span> }.into_any()
}

/// A message in a box. The children say more, or offer what to do about it.
#[component]
pub fn Notice(
    #[prop(optional)] tone: Tone,
    #[prop(into)] title: String,
    #[prop(optional)] children: Option<Children>,
) -> AnyView {
    let role = if tone == Tone::Bad { "alert" } else { "status" };
    view! {
        <div class="notice" data-tone=tone.name() role=role>
            <p class="notice-title">{title}</p>
            {children.map(|children| children())}
        </div>
    }
    .into_any()
}

/// An error in the reader's language.
pub fn refusal(error: &Error) -> AnyView {
    let (title, details) = words::error(error);
    let details: Vec<_> = details.into_iter().map(|text| super::message(&text)).collect();
    let sign_in = (*error == Error::Unauthenticated)
        .then(|| view! { <a href="/sign-in" rel="external">{t!(errors.sign_in)}</a> });
    view! { <Notice tone=Tone::Bad title>{details} {sign_in}</Notice> }.into_any()
}

/// Stands where a list or a page would be. The children are the next step.
#[component]
pub fn Empty(
    #[prop(into)] title: String,
    #[prop(optional, into)] text: Option<String>,
    #[prop(optional)] children: Option<Children>,
) -> AnyView {
    view! {
        <div class="empty">
            <svg viewBox="0 0 96 28" aria-hidden="true">
                <circle cx="14" cy="14" r="12"></circle>
                <path d="M48 2 61.5 26h-27zM70 2h24v24H70z"></path>
            </svg>
            <h2>{title}</h2>
            {text.map(super::hint)}
            {actions(children)}
        </div>
    }
    .into_any()
}

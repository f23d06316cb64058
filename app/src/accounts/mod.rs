//! Signing in, and the settings for people, tokens and the audit log.

mod audit;
mod details;
mod door;
mod people;
mod tokens;

use katachi_api::{Role, Timestamp};
use leptos::html::Input;
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::HtmlDocument;

pub use self::audit::AuditPage;
pub use self::door::{PasswordPage, SignInPage, WelcomePage, sign_out};
pub use self::people::PeoplePage;
pub use self::tokens::TokensPage;
use crate::ui::{self, Button, Notice, Tone};

/// A link or a token that was just made, and that the server cannot show again.
#[derive(Clone)]
struct Secret {
    title: String,
    advice: &'static str,
    text: String,
}

fn shown_once(secret: RwSignal<Option<Secret>>) -> AnyView {
    let show = |Secret { title, advice, text }| {
        let field = NodeRef::<Input>::new();
        // The field scrolls into view, and is ready for Ctrl-C.
        field.on_load(|field| {
            request_animation_frame(move || {
                _ = field.focus();
                field.select();
            });
        });
        let copied = RwSignal::new(false);
        let copy = move || {
            field.get().inspect(|field| field.select());
            // The Clipboard API is missing on plain HTTP.
            let done = document().unchecked_into::<HtmlDocument>().exec_command("copy");
            copied.set(done == Ok(true));
        };
        let label = title.clone();
        view! {
            <Notice tone=Tone::Good title>
                <div class="secret">
                    <input node_ref=field readonly aria-label=label value=text />
                    <Button label=t!(accounts.copy) on_click=copy />
                    {move || copied.get().then(|| ui::badge(Tone::Good, t!(accounts.copied)))}
                </div>
                {ui::hint(advice)}
            </Notice>
        }
        .into_any()
    };
    (move || secret.get().map(show)).into_any()
}

fn time_or(at: Option<Timestamp>, otherwise: &'static str) -> AnyView {
    at.map_or_else(|| ui::span("muted", otherwise), ui::time)
}

fn powers(role: Role) -> &'static str {
    match role {
        Role::Editor => t!(accounts.powers.editor),
        Role::Engineer => t!(accounts.powers.engineer),
        Role::Admin => t!(accounts.powers.admin),
    }
}

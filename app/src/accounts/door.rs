//! The pages whose forms begin or end a session. They post to the server as plain HTML, so they
//! work before the page has come alive.

use katachi_api::{Error, Role, Welcome};
use leptos::prelude::*;
use leptos::server_fn::codec::Json;

use super::powers;
use crate::CallError;
use crate::query::{Query, use_query};
use crate::settings::SettingsHeader;
use crate::ui::{self, Empty, Field, Look, Notice, Section, Tone, words};
use crate::visit::visit;

#[component]
pub fn SignInPage() -> AnyView {
    let query = use_query().get_untracked();
    let next = query.text("next");
    let fields = parts![
        problem(&query),
        hidden("next", next.clone()),
        view! { <Field label=t!(accounts.name) name="name" autocomplete="username" required=true /> },
        password(t!(accounts.password), "password"),
    ];
    let form = post("/session", fields, t!(accounts.sign_in));
    if !visit().demo {
        return door(t!(accounts.sign_in), vec![form, ui::hint(t!(accounts.no_account))]);
    }
    let roles = Role::ALL.iter().rev().map(|&role| demo_role(role));
    let roles = view! {
        <form class="demo-roles" method="post" action="/session/demo">
            {hidden("next", next)} {roles.collect_view()}
        </form>
    };
    let form = view! {
        <details class="fold" open=query.has("problem")>
            <summary>{t!(accounts.with_password)}</summary> {form}
        </details>
    };
    door(t!(accounts.try_demo), parts![ui::hint(t!(accounts.try_demo_text)), roles, form])
}

fn demo_role(role: Role) -> AnyView {
    let first = role == Role::Admin;
    view! {
        <button name="role" value=role.to_string() class:first=first autofocus=first>
            <strong>{t!(accounts.sign_in_as, role = words::role(role))}</strong>
            {first.then(|| ui::span("start", t!(accounts.start_here)))}
            <small>{powers(role)}</small>
        </button>
    }
    .into_any()
}

#[server(endpoint = "console/welcome", input = Json)]
async fn read_welcome(code: String) -> Result<Option<Welcome>, CallError> {
    match expect_context::<katachi_engine::Engine>().welcome(&code).await {
        Err(Error::LinkExpired) => Ok(None),
        welcome => Ok(Some(welcome?)),
    }
}

#[component]
pub fn WelcomePage() -> AnyView {
    let query = use_query();
    let welcome = Resource::new(move || query.read().text("code"), read_welcome);
    ui::loaded(welcome, move |welcome| {
        let Some(welcome) = welcome else {
            let sign_in = ui::link_button("/sign-in", t!(accounts.sign_in), Look::Plain);
            let content = vec![ui::refusal(&Error::LinkExpired), sign_in];
            return door(t!(accounts.welcome), content);
        };
        let query = query.get_untracked();
        let (title, lead, name) = match welcome {
            Welcome::SetUp => (t!(accounts.set_up), t!(accounts.set_up_text).into(), String::new()),
            Welcome::Person { name, role } => {
                (t!(accounts.welcome), t!(accounts.welcome_text, role = words::role(role)), name)
            }
        };
        let readonly = !name.is_empty();
        let name = view! {
            <Field label=t!(accounts.name) name="name" value=name autocomplete="username" required=true readonly />
        };
        let fields =
            parts![problem(&query), hidden("code", query.text("code")), name, new_password()];
        let form = post("/session/welcome", fields, t!(accounts.set_password));
        door(title, vec![ui::hint(lead), form])
    })
}

#[component]
pub fn PasswordPage() -> AnyView {
    if !visit().has_password() {
        return view! { <SettingsHeader /> <Empty title=t!(accounts.no_password) /> }.into_any();
    }
    let query = use_query().get_untracked();
    let changed = query
        .has("changed")
        .then(|| view! { <Notice tone=Tone::Good title=t!(accounts.password_changed) /> });
    let name = visit().viewer.map(|viewer| viewer.name);
    // It tells a password manager whose password this is.
    let name = view! { <input hidden autocomplete="username" value=name /> };
    let current = password(t!(accounts.current_password), "current");
    let fields = parts![changed, problem(&query), name, current, new_password()];
    view! {
        <SettingsHeader />
        <Section title=t!(accounts.change_password) note=t!(accounts.change_password_text)>
            {post("/session/password", fields, t!(accounts.change_password))}
        </Section>
    }
    .into_any()
}

pub fn sign_out() -> AnyView {
    view! {
        <form method="post" action="/session/end">
            <button class="button quiet">{t!(accounts.sign_out)}</button>
        </form>
    }
    .into_any()
}

fn door(title: &'static str, content: Vec<AnyView>) -> AnyView {
    ui::set_title(title);
    view! { <div class="stack door"><h1>{title}</h1> {content}</div> }.into_any()
}

fn post(action: &'static str, fields: Vec<AnyView>, submit: &'static str) -> AnyView {
    view! {
        <form class="stack credentials" method="post" action=action>
            {fields}
            <button class="button primary">{submit}</button>
        </form>
    }
    .into_any()
}

/// Why the form came back. Only a bare code is read, so a link cannot put its own words here.
fn problem(query: &Query) -> Option<AnyView> {
    let code = serde_json::json!({ "code": query.get("problem")? });
    serde_json::from_str::<Error>(&code.to_string()).ok().as_ref().map(ui::refusal)
}

fn hidden(name: &'static str, value: String) -> AnyView {
    view! { <input type="hidden" name=name value=value /> }.into_any()
}

fn password(label: &'static str, name: &'static str) -> AnyView {
    view! { <Field label name kind="password" autocomplete="current-password" required=true /> }
        .into_any()
}

fn new_password() -> AnyView {
    view! {
        <Field
            label=t!(accounts.new_password)
            name="password"
            kind="password"
            autocomplete="new-password"
            hint=t!(accounts.password_hint)
            required=true
        />
        <Field label=t!(accounts.again) name="again" kind="password" autocomplete="new-password" required=true />
    }
    .into_any()
}

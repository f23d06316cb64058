use katachi_api::{AddUser, ChangeUser, Invitation, Role, User, UserState};
use leptos::prelude::*;
use leptos::server_fn::codec::Json;

use super::{Secret, powers, shown_once, time_or};
use crate::CallError;
use crate::query::Query;
use crate::settings::SettingsHeader;
use crate::ui::{
    self, Button, Column, Command, Confirm, Field, Form, FormHandle, Load, Look, Section, Select,
    Tone, words,
};
use crate::visit::visit;

#[server(endpoint = "console/users", input = Json)]
async fn list_users() -> Result<Vec<User>, CallError> {
    let (engine, actor) = crate::call::caller().await?;
    Ok(engine.users(&actor).await?)
}

#[server(name = AddUserCall, endpoint = "console/add-user", input = Json)]
async fn add_user(user: AddUser) -> Result<Invitation, CallError> {
    let (engine, actor) = crate::call::caller().await?;
    Ok(engine.add_user(&actor, &user).await?)
}

#[server(name = ChangeUserCall, endpoint = "console/change-user", input = Json)]
async fn change_user(name: String, change: ChangeUser) -> Result<User, CallError> {
    let (engine, actor) = crate::call::caller().await?;
    Ok(engine.change_user(&actor, &name, &change).await?)
}

#[server(endpoint = "console/reset-user", input = Json)]
async fn reset_user(name: String) -> Result<Invitation, CallError> {
    let (engine, actor) = crate::call::caller().await?;
    Ok(engine.reset_user(&actor, &name).await?)
}

#[derive(Clone, Copy)]
struct People {
    users: Load<Vec<User>>,
    command: Command,
    link: RwSignal<Option<Secret>>,
    form: FormHandle,
}

#[component]
pub fn PeoplePage() -> AnyView {
    let people = People {
        users: Resource::new(|| (), |()| list_users()),
        command: Command::default(),
        link: RwSignal::new(None),
        form: FormHandle::default(),
    };
    let list = ui::loaded(people.users, move |users| {
        let columns = [
            Column::Main(t!(accounts.name)),
            Column::Text(t!(accounts.role)),
            Column::Text(t!(accounts.state)),
            Column::Text(t!(accounts.last_signed_in)),
            Column::Number(t!(common.actions)),
        ];
        let rows: Vec<_> = users.into_iter().map(|user| people.row(user)).collect();
        let roles = Role::ALL.iter().map(|&role| (words::role(role), powers(role).into_any()));
        view! {
            <Section title=t!(accounts.people) note=t!(accounts.people_text)>
                {people.invite_form()}
                {ui::table(t!(accounts.people), &columns, rows)}
            </Section>
            <Section title=t!(accounts.roles)>{ui::facts(roles.collect())}</Section>
        }
        .into_any()
    });
    let outcome = ui::group("outcome", vec![people.command.refusal(), shown_once(people.link)]);
    view! { <SettingsHeader /> {outcome} {list} }.into_any()
}

impl People {
    fn invite_form(self) -> AnyView {
        let invite = Callback::new(move |fields: Query| {
            self.command.run(async move {
                let role = fields.require("role", t!(accounts.role))?;
                let invitation = add_user(AddUser { name: fields.text("name"), role }).await?;
                self.form.clear();
                self.show(invitation);
                Ok(())
            });
        });
        view! {
            <Form class="filters create" on_submit=invite handle=self.form>
                <Field label=t!(accounts.name) name="name" required=true />
                {role_field(Role::Editor)}
                <Button label=t!(accounts.invite) look=Look::Primary disabled=self.command.busy />
            </Form>
        }
        .into_any()
    }

    fn row(self, user: User) -> Vec<AnyView> {
        let (tone, state) = match user.state {
            UserState::Invited => (Tone::Ready, t!(accounts.invited)),
            UserState::Active => (Tone::Good, t!(accounts.active)),
            UserState::Disabled => (Tone::Neutral, t!(accounts.disabled)),
        };
        let is_viewer = visit().viewer.is_some_and(|viewer| viewer.name == user.name);
        let you = is_viewer.then(|| ui::span("chip", t!(accounts.you)));
        let actions = match user.state {
            // Acting on oneself would pull this page from under the reader.
            _ if is_viewer => ().into_any(),
            UserState::Disabled => self.enable(user.name.clone()),
            _ => self.manage(&user),
        };
        parts![
            ui::group("cluster", parts![user.name, you]),
            words::role(user.role),
            ui::badge(tone, state),
            time_or(user.signed_in_at, t!(accounts.not_yet)),
            ui::group("row-actions", vec![actions]),
        ]
    }

    fn enable(self, name: String) -> AnyView {
        let enable = move || self.change(name.clone(), None, Some(false));
        view! { <Button label=t!(accounts.enable) look=Look::Quiet on_click=enable /> }.into_any()
    }

    fn manage(self, user: &User) -> AnyView {
        let (name, role) = (StoredValue::new(user.name.clone()), user.role);
        let set_role =
            move |fields: Query| self.change(name.get_value(), fields.parsed("role"), None);
        let disable = move |_| self.change(name.get_value(), None, Some(true));
        let reset = move |_| {
            let name = name.get_value();
            self.command.run(async move { reset_user(name).await.map(|link| self.show(link)) });
        };
        view! {
            <Confirm
                label=t!(accounts.change_role)
                question=t!(accounts.change_role_question, name = user.name)
                consequence=t!(accounts.change_role_text)
                look=Look::Quiet
                on_confirm=Callback::new(set_role)
            >
                {role_field(role)}
            </Confirm>
            <Confirm
                label=t!(accounts.reset)
                question=t!(accounts.reset_question, name = user.name)
                consequence=t!(accounts.reset_text)
                look=Look::Quiet
                on_confirm=Callback::new(reset)
            />
            <Confirm
                label=t!(accounts.disable)
                question=t!(accounts.disable_question, name = user.name)
                consequence=t!(accounts.disable_text)
                look=Look::Danger
                on_confirm=Callback::new(disable)
            />
        }
        .into_any()
    }

    fn change(self, name: String, role: Option<Role>, disabled: Option<bool>) {
        self.command.run(async move {
            change_user(name, ChangeUser { role, disabled }).await?;
            self.reload(None);
            Ok(())
        });
    }

    fn show(self, Invitation { user, path, .. }: Invitation) {
        self.reload(Some(Secret {
            title: t!(accounts.link_for, name = user.name),
            advice: t!(accounts.link_text),
            text: location().origin().unwrap_or_default() + path.as_str(),
        }));
    }

    fn reload(self, link: Option<Secret>) {
        let still_here = self.link.try_set(link).is_none();
        if still_here {
            self.users.refetch();
        }
    }
}

fn role_field(role: Role) -> AnyView {
    let options = ui::options(Role::ALL, words::role);
    view! { <Select label=t!(accounts.role) name="role" value=role.to_string() options /> }
        .into_any()
}

use katachi_api::{CreateToken, CreatedToken, Token, TokenId};
use leptos::prelude::*;
use leptos::server_fn::codec::Json;

use super::{Secret, shown_once, time_or};
use crate::CallError;
use crate::query::Query;
use crate::settings::SettingsHeader;
use crate::ui::{
    self, Button, Column, Command, Confirm, Empty, Field, Form, FormHandle, Load, Look, Section,
    Select,
};

#[server(endpoint = "console/tokens", input = Json)]
async fn list_tokens() -> Result<Vec<Token>, CallError> {
    let (engine, actor) = crate::call::caller().await?;
    Ok(engine.tokens(&actor).await?)
}

#[server(name = CreateTokenCall, endpoint = "console/create-token", input = Json)]
async fn create_token(token: CreateToken) -> Result<CreatedToken, CallError> {
    let (engine, actor) = crate::call::caller().await?;
    Ok(engine.create_token(&actor, &token).await?)
}

#[server(endpoint = "console/revoke-token", input = Json)]
async fn revoke_token(id: TokenId) -> Result<Token, CallError> {
    let (engine, actor) = crate::call::caller().await?;
    Ok(engine.revoke_token(&actor, id).await?)
}

#[derive(Clone, Copy)]
struct Tokens {
    tokens: Load<Vec<Token>>,
    command: Command,
    created: RwSignal<Option<Secret>>,
    form: FormHandle,
}

#[component]
pub fn TokensPage() -> AnyView {
    let page = Tokens {
        tokens: Resource::new(|| (), |()| list_tokens()),
        command: Command::default(),
        created: RwSignal::new(None),
        form: FormHandle::default(),
    };
    let list = ui::loaded(page.tokens, move |tokens| {
        let columns = [
            Column::Main(t!(accounts.label)),
            Column::Text(t!(accounts.owner)),
            Column::Text(t!(accounts.created)),
            Column::Text(t!(accounts.last_used)),
            Column::Text(t!(accounts.expires)),
            Column::Number(t!(common.actions)),
        ];
        let rows: Vec<_> = tokens.into_iter().map(|token| page.row(token)).collect();
        let list = match rows.is_empty() {
            true => view! { <Empty title=t!(accounts.no_tokens) /> }.into_any(),
            false => ui::table(t!(accounts.tokens), &columns, rows),
        };
        view! {
            <Section title=t!(accounts.tokens) note=t!(accounts.tokens_text)>
                {page.create_form()} {list}
                <p><a href="/api/docs" rel="external">{t!(accounts.api_reference)}</a></p>
            </Section>
        }
        .into_any()
    });
    let outcome = ui::group("outcome", vec![page.command.refusal(), shown_once(page.created)]);
    view! { <SettingsHeader /> {outcome} {list} }.into_any()
}

impl Tokens {
    fn create_form(self) -> AnyView {
        let create = Callback::new(move |fields: Query| {
            let token = CreateToken {
                user: None,
                label: fields.text("label"),
                days: fields.parsed("days"),
            };
            self.command.run(async move {
                let text = create_token(token).await?.token;
                self.form.clear();
                let title = t!(accounts.new_token).into();
                self.reload(Some(Secret { title, advice: t!(accounts.new_token_text), text }));
                Ok(())
            });
        });
        let lifetimes =
            [30, 90, 365].map(|days| (days.to_string(), t!(accounts.in_days, days = days)));
        let options = [&lifetimes[..], &[(String::new(), t!(accounts.never).into())]].concat();
        view! {
            <Form class="filters create" on_submit=create handle=self.form>
                <Field label=t!(accounts.label) name="label" placeholder=t!(accounts.label_example) required=true />
                <Select label=t!(accounts.expires) name="days" value="90" options />
                <Button label=t!(accounts.create_token) look=Look::Primary disabled=self.command.busy />
            </Form>
        }
        .into_any()
    }

    fn row(self, token: Token) -> Vec<AnyView> {
        let id = token.id;
        let revoke = Callback::new(move |_| {
            self.command.run(async move { revoke_token(id).await.map(|_| self.reload(None)) });
        });
        let revoke = view! {
            <Confirm
                label=t!(accounts.revoke)
                question=t!(accounts.revoke_question, id = id)
                consequence=t!(accounts.revoke_text)
                look=Look::Danger
                on_confirm=revoke
            />
        };
        parts![
            ui::group("cluster", parts![ui::span("muted", format!("#{id}")), token.label]),
            token.user,
            ui::time(token.created_at),
            time_or(token.used_at, t!(accounts.not_yet)),
            time_or(token.expires_at, t!(accounts.never)),
            ui::group("row-actions", parts![revoke]),
        ]
    }

    fn reload(self, created: Option<Secret>) {
        let still_here = self.created.try_set(created).is_none();
        if still_here {
            self.tokens.refetch();
        }
    }
}

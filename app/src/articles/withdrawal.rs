//! Withdrawing an article, and bringing it back.

use katachi_api::{ArticleView, Permission};
use leptos::prelude::*;
use leptos::server_fn::codec::Json;

use crate::CallError;
use crate::ui::{Button, Command, Confirm, Load, Look, Notice, Tone};
use crate::visit::may;

#[server(endpoint = "console/withdraw", input = Json)]
async fn set_withdrawn(id: String, withdrawn: bool) -> Result<(), CallError> {
    let (engine, actor) = crate::call::caller().await?;
    match withdrawn {
        true => Ok(engine.withdraw(&actor, &[id]).await.map(drop)?),
        false => Ok(engine.bring_back(&actor, &id).await.map(drop)?),
    }
}

#[derive(Clone, Copy)]
pub struct Withdrawal {
    article: Load<ArticleView>,
    command: Command,
}

impl Withdrawal {
    pub fn new(article: Load<ArticleView>) -> Self {
        Self { article, command: Command::default() }
    }

    pub fn button(self, shown: &ArticleView) -> AnyView {
        let id = shown.article.id.clone();
        let button = || {
            view! {
                <Confirm
                    label=t!(articles.withdraw)
                    question=t!(articles.withdraw_question)
                    consequence=t!(articles.withdraw_consequence)
                    look=Look::Danger
                    disabled=self.command.busy
                    on_confirm=Callback::new(move |_| self.set(&id, true))
                />
            }
        };
        (!shown.withdrawn && may(Permission::Import)).then(button).into_any()
    }

    pub fn notice(self, shown: &ArticleView) -> AnyView {
        let id = shown.article.id.clone();
        let back = may(Permission::Import).then(|| {
            let back = move || self.set(&id, false);
            view! { <Button label=t!(articles.bring_back) disabled=self.command.busy on_click=back /> }
        });
        let notice = shown.withdrawn.then(|| {
            view! { <Notice tone=Tone::Warning title=t!(articles.withdrawn)>{t!(articles.withdrawn_text)} {back}</Notice> }
        });
        parts![self.command.refusal(), notice].into_any()
    }

    fn set(self, id: &str, withdrawn: bool) {
        let set = set_withdrawn(id.to_owned(), withdrawn);
        self.command.run(async move { set.await.map(|()| self.article.refetch()) });
    }
}

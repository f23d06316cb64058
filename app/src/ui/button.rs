use leptos::html::Dialog;
use leptos::prelude::*;

use super::Form;
use crate::query::Query;
use crate::visit::hydrated;

#[derive(Clone, Copy, Default)]
pub enum Look {
    #[default]
    Plain,
    /// The one next step on a page.
    Primary,
    Danger,
    Quiet,
}

impl Look {
    fn class(self) -> &'static str {
        match self {
            Self::Plain => "button",
            Self::Primary => "button primary",
            Self::Danger => "button danger",
            Self::Quiet => "button quiet",
        }
    }
}

/// Without `on_click` it submits its form. It is disabled until the page can respond.
#[component]
pub fn Button(
    #[prop(into)] label: String,
    #[prop(optional)] look: Look,
    #[prop(optional, into)] disabled: Signal<bool>,
    #[prop(optional, into)] on_click: Option<Callback<()>>,
) -> AnyView {
    let hydrated = hydrated();
    view! {
        <button
            class=look.class()
            type=if on_click.is_some() { "button" } else { "submit" }
            disabled=move || !hydrated.get() || disabled.get()
            on:click=move |_| on_click.into_iter().for_each(|on_click| on_click.run(()))
        >
            {label}
        </button>
    }
    .into_any()
}

pub fn link_button(href: impl Into<String>, label: impl Into<String>, look: Look) -> AnyView {
    view! { <a class=look.class() href=href.into()>{label.into()}</a> }.into_any()
}

/// A button that asks first. The children are fields, whose values `on_confirm` receives.
#[component]
pub fn Confirm(
    #[prop(into)] label: String,
    #[prop(into)] question: String,
    #[prop(into)] consequence: String,
    #[prop(optional)] look: Look,
    #[prop(optional, into)] disabled: Signal<bool>,
    on_confirm: Callback<Query>,
    #[prop(optional)] children: Option<Children>,
) -> AnyView {
    let dialog = NodeRef::<Dialog>::new();
    let open = move || _ = dialog.get().map(|dialog| dialog.show_modal());
    let close = move || _ = dialog.get().map(|dialog| dialog.close());
    let confirm = Callback::new(move |fields| {
        close();
        on_confirm.run(fields);
    });
    let final_look = if matches!(look, Look::Danger) { look } else { Look::Primary };
    let (opener, name) = (label.clone(), question.clone());
    view! {
        <Button label=opener look disabled on_click=open />
        <dialog node_ref=dialog aria-label=name>
            <Form on_submit=confirm>
                <h2>{question}</h2>
                <p>{consequence}</p>
                {children.map(|children| children())}
                <div class="actions">
                    <Button label=t!(common.back) on_click=close />
                    <Button label look=final_look />
                </div>
            </Form>
        </dialog>
    }
    .into_any()
}

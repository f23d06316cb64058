//! What a run would do and cost, and the button that commits to it.

use katachi_api::{
    LeftOut, ModelOffer, Money, Permission, Plan, Recommendation, Route, RoutePlan, TokenEstimate,
    Unsendable,
};
use leptos::prelude::*;

use super::selection;
use crate::articles;
use crate::query::Query;
use crate::ui::{
    self, Button, Checkbox, Column, Command, Empty, Field, Look, Notice, QueryForm, Section, Tone,
    count, words,
};
use crate::visit::may;

/// The version and the route that the reader saw priced.
pub type Planned = (u32, Route);

/// An `outdated` plan is of an earlier selection, and cannot be launched.
pub fn view(
    plan: Plan,
    query: &Query,
    outdated: bool,
    command: Command,
    launch: Callback<Planned>,
) -> AnyView {
    let left_out = (plan.left_out > 0).then(|| left_out(plan.left_out, &plan.left_out_articles));
    if plan.items == 0 {
        return (nothing_due(), left_out).into_any();
    }
    let cost = |route| plan.routes.iter().find(|offer| offer.route == route)?.cost_usd;
    let chosen = query.parsed("route").filter(|&route| cost(route).is_some());
    let chosen = chosen.unwrap_or(plan.recommended);

    let routes = plan.routes.iter().map(|offer| route(offer, plan.recommended, chosen));
    let routes: Vec<_> = routes.collect();
    let reason = ui::hint(reason(plan.recommended, &plan.reason));
    let commit = may(Permission::Launch).then(|| {
        let launch = move || launch.run((plan.version, chosen));
        let disabled = Signal::derive(move || outdated || command.busy.get());
        let button =
            view! { <Button label=t!(launch.launch) look=Look::Primary disabled on_click=launch /> };
        commit(query, chosen, cost(chosen).unwrap_or_default(), button.into_any())
    });
    let title = t!(launch.heading, n = count(plan.items));
    let note =
        t!(launch.basis, version = plan.version, model = plan.model, date = plan.prices_as_of);
    let others = (!plan.other_models.is_empty()).then(|| other_models(plan.other_models));
    view! {
        <Section title note>
            <QueryForm class="stack" keeps=selection::NAMES>
                <div class="routes" role="radiogroup" aria-label=t!(runs.route)>{routes}</div>
                {reason}
                {commit}
            </QueryForm>
            {command.refusal()}
        </Section>
        {left_out}
        {tokens(plan.tokens)}
        {others}
    }
    .into_any()
}

pub fn nothing_due() -> AnyView {
    view! { <Empty title=t!(launch.nothing_due) text=t!(launch.nothing_due_text) /> }.into_any()
}

fn route(offer: &RoutePlan, recommended: Route, chosen: Route) -> AnyView {
    let price = offer.cost_usd.map_or(t!(launch.unavailable).into(), |cost| cost.to_string());
    let detail = match &offer.unavailable {
        Some(reason) => words::unavailable(reason),
        None => t!(launch.takes, duration = ui::duration(offer.seconds.unwrap_or_default())),
    };
    let mark = (offer.route == recommended).then(|| ui::badge(Tone::Good, t!(launch.recommended)));
    view! {
        <label class="route">
            <input
                type="radio"
                name="route"
                value=offer.route.to_string()
                checked=offer.route == chosen
                disabled=offer.unavailable.is_some()
            />
            {parts![ui::span("name", words::route(offer.route)), mark, ui::span("price", price), ui::span("hint", detail)]}
        </label>
    }
    .into_any()
}

fn reason(recommended: Route, reason: &Recommendation) -> String {
    let route = words::route(recommended);
    match *reason {
        Recommendation::Cheapest { next, saving_usd } => {
            t!(launch.cheapest, route = route, saving = saving_usd, next = words::route(next))
        }
        Recommendation::OnlyRoute => t!(launch.only_route, route = route),
    }
}

fn commit(query: &Query, route: Route, cost: Money, button: AnyView) -> AnyView {
    let keep = (route == Route::Batch).then(|| {
        view! { <Checkbox label=t!(launch.keep_files) name="keep" checked=query.has("keep") /> }
    });
    let cap = view! {
        <Field
            label=t!(runs.cap_in_dollars)
            name="cap"
            inputmode="decimal"
            value=query.text("cap")
            placeholder=t!(runs.no_cap)
            hint=t!(launch.cap_hint)
        />
    };
    let total = ui::span("muted", t!(launch.total, cost = cost, route = words::route(route)));
    let options = ui::group("stack tight", parts![cap, keep]);
    ui::group("commit", vec![options, ui::group("actions", vec![total, button])])
}

fn left_out(total: u64, listed: &[LeftOut]) -> AnyView {
    let columns = [Column::Main(t!(articles.article)), Column::Text(t!(runs.cause))];
    let rows = listed.iter().map(|LeftOut { id, title, reason }| {
        let reason = match reason {
            Unsendable::Empty => t!(launch.empty),
            Unsendable::TooLong => t!(runs.causes.too_long),
        };
        parts![ui::link(articles::href(id), articles::name(title, id)), reason]
    });
    let title = t!(launch.left_out, n = count(total));
    let table = ui::table(t!(common.articles), &columns, rows.collect());
    let more =
        (total > listed.len() as u64).then(|| ui::hint(t!(common.first_only, n = listed.len())));
    view! { <Notice tone=Tone::Warning title>{table} {more}</Notice> }.into_any()
}

fn tokens(tokens: TokenEstimate) -> AnyView {
    let note = match tokens.measured_from {
        0 => t!(launch.estimated).into(),
        replies => t!(launch.measured, n = count(replies)),
    };
    let stats = ui::stats(vec![
        ui::stat(t!(launch.prefix), count(tokens.prefix), t!(launch.prefix_note)),
        ui::stat(t!(launch.variable), count(tokens.variable), t!(launch.variable_note)),
        ui::stat(t!(runs.output), count(tokens.output), t!(launch.output_note)),
    ]);
    view! { <Section title=t!(launch.tokens) note>{stats}</Section> }.into_any()
}

fn other_models(offers: Vec<ModelOffer>) -> AnyView {
    let columns = [
        Column::Main(t!(runs.model)),
        Column::Text(t!(settings.native_output)),
        Column::Text(t!(runs.route)),
        Column::Number(t!(runs.cost)),
    ];
    let rows = offers.into_iter().map(|offer| {
        let native =
            if offer.native_output { t!(launch.supported) } else { t!(launch.unsupported) };
        parts![offer.name, native, words::route(offer.route), offer.cost_usd.to_string()]
    });
    let table = ui::table(t!(launch.other_models), &columns, rows.collect());
    view! { <Section title=t!(launch.other_models) note=t!(launch.other_models_note)>{table}</Section> }
        .into_any()
}

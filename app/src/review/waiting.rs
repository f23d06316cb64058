//! The Overview's answer to "what waits for me?".

use katachi_api::{Lane, LaneCount, RunQuality};
use leptos::prelude::*;
use leptos::server_fn::codec::Json;

use super::wording;
use crate::ui::{self, Section, count};
use crate::{CallError, runs};

#[server(endpoint = "console/waiting", input = Json)]
async fn read_waiting() -> Result<katachi_api::Waiting, CallError> {
    let (engine, actor) = crate::call::caller().await?;
    Ok(engine.waiting(&actor).await?)
}

#[derive(Clone, Copy)]
pub struct Waiting(ui::Load<katachi_api::Waiting>);

impl Waiting {
    pub fn load() -> Self {
        Self(Resource::new(|| (), |()| read_waiting()))
    }

    pub fn refetch(self) {
        self.0.refetch();
    }

    pub fn view(self) -> AnyView {
        ui::loaded(self.0, |waiting| {
            let lanes =
                waiting.lanes.into_iter().filter(|it| it.outputs > 0 && it.lane != Lane::Rest);
            let tiles: Vec<_> =
                lanes.map(lane).chain(waiting.to_sign_off.into_iter().map(run)).collect();
            let tiles = if tiles.is_empty() {
                ui::hint(t!(review.nothing_waits))
            } else {
                ui::group("tiles", tiles)
            };
            view! { <Section title=t!(review.waiting)>{tiles}</Section> }.into_any()
        })
    }
}

fn lane(LaneCount { lane, outputs }: LaneCount) -> AnyView {
    let (name, why) = wording::lane(lane);
    tile(
        format!("/review?lane={lane}"),
        ui::badge(wording::lane_tone(lane), name),
        count(outputs),
        why.into(),
    )
}

fn run(run: RunQuality) -> AnyView {
    let note = t!(
        review.sample_progress,
        task = run.task,
        read = count(run.sample_read),
        size = count(run.sample_size)
    );
    tile(
        runs::href(run.run),
        ui::badge(ui::Tone::Good, t!(review.to_sign_off)),
        t!(accounts.run, run = run.run),
        note,
    )
}

fn tile(href: String, heading: AnyView, figure: String, note: String) -> AnyView {
    view! { <a href=href>{heading} <b>{figure}</b> {ui::span("hint", note)}</a> }.into_any()
}

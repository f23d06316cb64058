//! The Overview's answer to "what waits for me?".

use katachi_api::{FailedRegeneration, Lane, LaneCount, RunQuality};
use leptos::prelude::*;
use leptos::server_fn::codec::Json;

use crate::review::{regenerations, wording};
use crate::ui::{self, Section, count};
use crate::{CallError, runs};

pub type Waiting = (katachi_api::Waiting, Vec<FailedRegeneration>);

#[server(endpoint = "console/waiting", input = Json)]
pub async fn read_waiting() -> Result<Waiting, CallError> {
    let (engine, actor) = crate::call::caller().await?;
    Ok((engine.waiting(&actor).await?, engine.failed_regenerations(&actor).await?))
}

pub fn view((waiting, failed): Waiting) -> AnyView {
    let lanes = waiting.lanes.into_iter().filter(|it| it.outputs > 0 && it.lane != Lane::Rest);
    let tiles: Vec<_> = lanes.map(lane).chain(waiting.to_sign_off.into_iter().map(run)).collect();
    let tiles = match tiles.is_empty() {
        true => failed.is_empty().then(|| ui::hint(t!(review.nothing_waits))),
        false => Some(ui::group("tiles", tiles)),
    };
    let failed = regenerations::failed(&failed);
    view! { <Section title=t!(review.waiting)>{tiles} {failed}</Section> }.into_any()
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
        t!(runs.numbered, run = run.run),
        note,
    )
}

fn tile(href: String, heading: AnyView, figure: String, note: String) -> AnyView {
    view! { <a href=href>{heading} <b>{figure}</b> {ui::span("hint", note)}</a> }.into_any()
}

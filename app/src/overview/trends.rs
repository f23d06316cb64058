//! The Overview's charts of quality and spend.

use katachi_api::{DaySpend, Money, RunQuality, Trends};
use leptos::prelude::*;
use leptos::server_fn::codec::Json;

use crate::CallError;
use crate::ui::{self, Section, Tone};

/// The plot within the picture, in the units of its `viewBox`.
const LEFT: f64 = 56.0;
const WIDTH: f64 = 452.0;
const TOP: f64 = 8.0;
const HEIGHT: f64 = 120.0;
const WIDEST_BAR: f64 = 26.0;

#[server(endpoint = "console/trends", input = Json)]
pub async fn read_trends() -> Result<Trends, CallError> {
    let (engine, actor) = crate::call::caller().await?;
    Ok(engine.trends(&actor).await?)
}

pub fn charts(Trends { quality, spend }: Trends) -> AnyView {
    if quality.is_empty() {
        return ().into_any();
    }
    let legend = kinds().map(|(tone, name)| ui::badge(tone, name));
    let quality =
        chart(t!(overview.quality), quality.iter().map(quality_bar).collect(), |percent| {
            format!("{percent}%")
        });
    let days = spend.iter().rev().enumerate().rev().map(|(ago, day)| spend_bar(day, ago % 7 == 1));
    let spend = chart(t!(overview.spend), days.collect(), |dollars| {
        Money::from_nanos((dollars * 1e9).round() as i64).to_string()
    });
    view! {
        <div class="charts">
            <Section title=t!(overview.quality) note=t!(overview.quality_note)>{quality} {ui::group("cluster", legend.into())}</Section>
            <Section title=t!(overview.spend) note=t!(overview.spend_note)>{spend}</Section>
        </div>
    }
    .into_any()
}

struct Bar {
    label: String,
    /// Its figures in words.
    title: String,
    /// From the bottom up.
    parts: Vec<(Tone, f64)>,
}

fn kinds() -> [(Tone, &'static str); 3] {
    [
        (Tone::Bad, t!(overview.failed)),
        (Tone::Active, t!(overview.defects)),
        (Tone::Warning, t!(overview.flagged)),
    ]
}

fn quality_bar(run: &RunQuality) -> Bar {
    let counts = kinds().into_iter().zip([run.failed, run.defects, run.flagged]);
    let figures: Vec<_> =
        counts.clone().map(|((_, name), n)| format!("{name} {}", ui::count(n))).collect();
    let items = run.usable + run.failed;
    Bar {
        label: format!("#{}", run.run),
        title: format!(
            "#{} {} v{}: {} / {}",
            run.run,
            run.task,
            run.version,
            figures.join(", "),
            ui::count(items)
        ),
        parts: counts.map(|((tone, _), n)| (tone, 100.0 * n as f64 / items as f64)).collect(),
    }
}

fn spend_bar(DaySpend { day, cost_usd }: &DaySpend, labelled: bool) -> Bar {
    let day = day.to_string();
    Bar {
        label: if labelled { day[5..10].into() } else { String::new() },
        title: format!("{}: {cost_usd}", &day[..10]),
        parts: vec![(Tone::Active, (*cost_usd).into())],
    }
}

/// Stacked columns over an axis from zero to a round number.
fn chart(name: &'static str, bars: Vec<Bar>, tick: fn(f64) -> String) -> AnyView {
    let total = |bar: &Bar| bar.parts.iter().map(|(_, size)| size).sum::<f64>();
    let top = round_up(bars.iter().map(total).fold(0.0, f64::max));
    let y = move |size: f64| TOP + HEIGHT * (1.0 - size / top);
    let rules = [0.0, top / 2.0, top].map(|size| {
        view! {
            <line x1=LEFT x2={LEFT + WIDTH} y1=y(size) y2=y(size) />
            <text x={LEFT - 8.0} y={y(size) + 4.0} text-anchor="end">{tick((size * 1e6).round() / 1e6)}</text>
        }
    });
    let in_words: Vec<_> =
        bars.iter().filter(|bar| total(bar) > 0.0).map(|bar| &*bar.title).collect();
    let label = format!("{name}. {}", in_words.join("; "));
    let step = WIDTH / bars.len() as f64;
    let width = (step * 0.7).min(WIDEST_BAR);
    let bars = bars.into_iter().enumerate().map(|(index, Bar { label, title, parts })| {
        let (middle, mut below) = (LEFT + step * (index as f64 + 0.5), 0.0);
        let parts = parts.into_iter().map(|(tone, size)| {
            below += size;
            view! { <rect data-tone=tone.name() x={middle - width / 2.0} y=y(below) width=width height={HEIGHT * size / top} /> }
        });
        let tooltip = leptos::svg::title().child(title);
        view! { <g>{tooltip} {parts.collect_view()} <text x=middle y={TOP + HEIGHT + 16.0} text-anchor="middle">{label}</text></g> }
    });
    view! { <svg class="chart" viewBox="0 0 520 150" role="img" aria-label=label>{rules} {bars.collect_view()}</svg> }.into_any()
}

/// The next 1, 2, 5 or 10 times a power of ten.
fn round_up(size: f64) -> f64 {
    let power = 10_f64.powf(size.log10().floor());
    [1.0, 2.0, 5.0, 10.0]
        .map(|first| first * power)
        .into_iter()
        .find(|round| *round >= size && size > 0.0)
        .unwrap_or(1.0)
}

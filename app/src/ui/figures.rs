//! Counts, durations, times and proportions.

use katachi_api::Timestamp;
use leptos::prelude::*;

use super::{Tone, badge};
use crate::visit::hydrated;

/// A whole number with its thousands set apart.
pub fn count(number: impl Into<u64>) -> String {
    let mut digits = number.into().to_string();
    for comma in (1..digits.len()).rev().skip(2).step_by(3) {
        digits.insert(comma, ',');
    }
    digits
}

pub fn duration(seconds: u64) -> String {
    let minutes = (seconds + 30) / 60;
    match (seconds, minutes) {
        (..60, _) => t!(common.seconds, seconds = seconds),
        (_, ..60) => t!(common.minutes, minutes = minutes),
        _ => t!(common.hours, hours = count(minutes / 60), minutes = minutes % 60),
    }
}

/// The day and the minute, in the reader's time zone.
pub fn time(at: Timestamp) -> AnyView {
    moment(at, |day, clock| format!("{day} {}", &clock[..5]))
}

/// The time of day to the second.
pub fn clock(at: Timestamp) -> AnyView {
    moment(at, |_, clock| clock[..8].to_owned())
}

pub fn date(at: Timestamp) -> AnyView {
    // A date that came without a time is midnight in UTC, and must not slip to the day before.
    match at.to_string().strip_suffix("T00:00:00Z") {
        Some(day) => day.to_owned().into_any(),
        None => moment(at, |day, _| day.to_owned()),
    }
}

/// The server knows no zone, so the first render is in UTC and the browser then corrects it.
fn moment(at: Timestamp, write: fn(day: &str, clock: &str) -> String) -> AnyView {
    let hydrated = hydrated();
    let text = move || {
        let minutes_behind = match hydrated.get() {
            true => js_sys::Date::new(&(at.millis() as f64).into()).get_timezone_offset() as i64,
            false => 0,
        };
        let local = Timestamp::from_millis(at.millis() - minutes_behind * 60_000).to_string();
        local.split_once('T').map(|(day, clock)| write(day, clock)).unwrap_or_default()
    };
    view! { <time datetime=at.to_string() title=at.to_string()>{text}</time> }.into_any()
}

/// A headline figure.
pub struct Stat {
    pub label: &'static str,
    pub value: String,
    pub note: String,
}

pub fn stat(label: &'static str, value: impl ToString, note: impl Into<String>) -> Stat {
    Stat { label, value: value.to_string(), note: note.into() }
}

pub fn stats(stats: Vec<Stat>) -> AnyView {
    let stats = stats.into_iter().map(|Stat { label, value, note }| {
        view! { <div><dt>{label}</dt> <dd>{value}</dd> <dd class="hint">{note}</dd></div> }
    });
    view! { <dl class="stats">{stats.collect_view()}</dl> }.into_any()
}

/// One part of a whole: its tone, name and size.
pub type Share = (Tone, &'static str, u64);

/// A bar divided between shares. It is SVG because the security policy forbids inline styles.
pub fn meter(shares: &[Share]) -> AnyView {
    let total = shares.iter().map(|&(_, _, size)| size).sum::<u64>().max(1);
    let position = |size: u64| (size * 10_000).div_ceil(total).to_string();
    let mut before = 0;
    let bars = shares.iter().map(|&(tone, _, size)| {
        let x = position(before);
        before += size;
        view! { <rect data-tone=tone.name() x=x width=position(size) height="1" /> }
    });
    let present = shares.iter().filter(|&&(_, _, size)| size > 0);
    let label: Vec<_> = present.map(|&(_, name, size)| format!("{name} {}", count(size))).collect();
    view! {
        <svg class="meter" viewBox="0 0 10000 1" preserveAspectRatio="none" role="img" aria-label=label.join(", ")>
            {bars.collect_view()}
        </svg>
    }
    .into_any()
}

pub fn legend(shares: &[Share]) -> AnyView {
    let entries = shares.iter().map(|&(tone, name, size)| {
        view! { <li class:none=size == 0>{badge(tone, name)} " " <b>{count(size)}</b></li> }
    });
    view! { <ul class="legend">{entries.collect_view()}</ul> }.into_any()
}

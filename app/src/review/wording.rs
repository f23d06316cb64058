//! Review's vocabulary in the reader's language.

use katachi_api::{Check, DecisionKind, Lane, OutputStatus, Politeness, Reason};
use leptos::prelude::AnyView;

use crate::text::language;
use crate::ui::{self, Tone};

pub fn check(check: Check) -> &'static str {
    check.about().title.get(language())
}

/// Its name, and why it is read.
pub fn lane(lane: Lane) -> (&'static str, &'static str) {
    match lane {
        Lane::New => (t!(review.lanes.new), t!(review.why.new)),
        Lane::Returned => (t!(review.lanes.returned), t!(review.why.returned)),
        Lane::Sample => (t!(review.lanes.sample), t!(review.why.sample)),
        Lane::Flagged => (t!(review.lanes.flagged), t!(review.why.flagged)),
        Lane::Rest => (t!(review.lanes.rest), t!(review.why.rest)),
    }
}

pub fn lane_tone(lane: Lane) -> Tone {
    match lane {
        Lane::New | Lane::Returned => Tone::Active,
        Lane::Sample => Tone::Ready,
        Lane::Flagged => Tone::Warning,
        Lane::Rest => Tone::Neutral,
    }
}

pub fn status(status: OutputStatus) -> &'static str {
    match status {
        OutputStatus::Unread => t!(review.statuses.unread),
        OutputStatus::Approved => t!(review.statuses.approved),
        OutputStatus::Corrected => t!(review.statuses.corrected),
        OutputStatus::Rejected => t!(review.statuses.rejected),
        OutputStatus::Undone => t!(review.statuses.undone),
    }
}

pub fn status_badge(which: OutputStatus) -> AnyView {
    let tone = match which {
        OutputStatus::Unread | OutputStatus::Undone => Tone::Neutral,
        OutputStatus::Approved => Tone::Good,
        OutputStatus::Corrected => Tone::Warning,
        OutputStatus::Rejected => Tone::Bad,
    };
    ui::badge(tone, status(which))
}

pub fn decided(kind: DecisionKind) -> &'static str {
    match kind {
        DecisionKind::Approve => t!(review.statuses.approved),
        DecisionKind::Edit => t!(review.statuses.corrected),
        DecisionKind::Reject => t!(review.statuses.rejected),
        DecisionKind::Regenerate => t!(review.sent_back),
    }
}

pub fn reason(reason: Reason) -> &'static str {
    match reason {
        Reason::Inaccurate => t!(review.reasons.inaccurate),
        Reason::Incomplete => t!(review.reasons.incomplete),
        Reason::Mistranslated => t!(review.reasons.mistranslated),
        Reason::Wording => t!(review.reasons.wording),
        Reason::Broken => t!(review.reasons.broken),
        Reason::Other => t!(review.reasons.other),
    }
}

pub fn politeness(politeness: Politeness) -> &'static str {
    match politeness {
        Politeness::Polite => t!(review.polite),
        Politeness::Plain => t!(review.plain),
        Politeness::Consistent => t!(review.consistent),
    }
}

/// A rate from 0 to 1. It is rounded up, so that a bound never reads better than it is.
pub fn percent(rate: f64) -> String {
    format!("{}%", (rate * 10_000.0 - 1e-6).ceil().max(0.0).abs() / 100.0)
}

//! Tells an editor that an output they sent back is not coming.

use katachi_api::FailedRegeneration;
use leptos::prelude::*;

use crate::ui::{self, Notice, Tone};
use crate::{articles, runs};

pub fn failed(failed: &[FailedRegeneration]) -> Option<AnyView> {
    let line = |FailedRegeneration { output, article, title, run, cause }: &FailedRegeneration| {
        let why = cause.map_or(t!(review.regeneration_stopped), runs::wording::cause);
        let details =
            parts![ui::span("", why), ui::link(runs::href(*run), t!(runs.numbered, run = run))];
        let open = ui::link(super::href(*output), articles::name(title, article));
        ui::group("cluster", vec![open, ui::group("meta", details)])
    };
    (!failed.is_empty()).then(|| {
        let title = t!(review.regeneration_failed, n = failed.len());
        let lines = ui::group("regenerations", failed.iter().map(line).collect());
        view! { <Notice tone=Tone::Warning title>{lines}</Notice> }.into_any()
    })
}

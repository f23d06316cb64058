//! The fields in which two outputs differ.

use katachi_api::{DiffPiece, FieldDiff};
use leptos::prelude::*;

use super::draft::other_half;
use crate::ui;

/// The two halves of a pair share a row, as they do when they are read.
pub fn view(fields: Vec<FieldDiff>) -> AnyView {
    let rows = fields.iter().filter_map(|diff| {
        let other =
            other_half(&diff.field).and_then(|other| fields.iter().find(|it| it.field == other));
        let (name, class, cells) = match (diff.field.strip_suffix("_ja"), other) {
            (None, Some(_)) => return None,
            (Some(stem), Some(english)) => (stem, "pair", vec![cell(diff), cell(english)]),
            (_, None) => (&*diff.field, "single", vec![cell(diff)]),
        };
        Some(view! { <div class=class><dt>{name.replace('_', " ")}</dt> {cells}</div> })
    });
    ui::group("output compared", parts![view! { <dl>{rows.collect_view()}</dl> }])
}

fn cell(FieldDiff { field, pieces }: &FieldDiff) -> AnyView {
    let language =
        ["ja", "en"].into_iter().find(|language| field.ends_with(&format!("_{language}")));
    let pieces = pieces.iter().cloned().map(|piece| match piece {
        DiffPiece::Same(text) => text.into_any(),
        DiffPiece::Removed(text) => view! { <del>{text}</del> }.into_any(),
        DiffPiece::Added(text) => view! { <ins>{text}</ins> }.into_any(),
    });
    view! { <dd class="verbatim" lang=language>{pieces.collect_view()}</dd> }.into_any()
}

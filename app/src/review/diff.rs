//! The fields in which two outputs differ.

use katachi_api::{DiffPiece, FieldDiff};
use leptos::prelude::*;

use crate::ui;

pub fn view(fields: &[FieldDiff]) -> AnyView {
    let names: Vec<_> = fields.iter().map(|diff| &*diff.field).collect();
    ui::group("output compared", vec![ui::paired(&names, &|index| text(&fields[index].pieces))])
}

fn text(pieces: &[DiffPiece]) -> AnyView {
    let pieces = pieces.iter().cloned().map(|piece| match piece {
        DiffPiece::Same(text) => text.into_any(),
        DiffPiece::Removed(text) => view! { <del>{text}</del> }.into_any(),
        DiffPiece::Added(text) => view! { <ins>{text}</ins> }.into_any(),
    });
    ui::group("verbatim", pieces.collect())
}

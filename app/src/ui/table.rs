use leptos::prelude::*;

use super::{Look, link_button};
use crate::query::Query;

/// Views of any types, as one list: the cells of a row, or the parts of a `group`.
macro_rules! parts {
    ($($part:expr),* $(,)?) => {
        vec![$(leptos::prelude::IntoAny::into_any($part)),*]
    };
}

/// A column's heading, by what its cells hold.
#[derive(Clone, Copy)]
pub enum Column {
    /// Takes the spare width, and wraps.
    Main(&'static str),
    Text(&'static str),
    Number(&'static str),
}

impl Column {
    fn class_and_heading(self) -> (&'static str, &'static str) {
        match self {
            Self::Main(heading) => ("main", heading),
            Self::Text(heading) => ("text", heading),
            Self::Number(heading) => ("number", heading),
        }
    }
}

pub fn table(label: &'static str, columns: &[Column], rows: Vec<Vec<AnyView>>) -> AnyView {
    let columns = || columns.iter().map(|column| column.class_and_heading());
    let head = columns().map(|(class, name)| view! { <th scope="col" class=class>{name}</th> });
    let rows = rows.into_iter().map(|cells| {
        let cells = columns().zip(cells);
        let cells = cells.map(|((class, _), cell)| view! { <td class=class>{cell}</td> });
        view! { <tr>{cells.collect_view()}</tr> }
    });
    view! {
        <div class="table">
            <table aria-label=label>
                <thead><tr>{head.collect_view()}</tr></thead>
                <tbody>{rows.collect_view()}</tbody>
            </table>
        </div>
    }
    .into_any()
}

/// Links to the next stretch of a list, and back to its start.
pub fn pager(query: &Query, next_cursor: Option<String>) -> AnyView {
    let first = query.has("cursor").then(|| (query.without("cursor"), t!(common.first_page)));
    let next = next_cursor.map(|cursor| (query.with("cursor", cursor), t!(common.next_page)));
    let links = first.into_iter().chain(next);
    let links = links.map(|(query, label)| link_button(query.href(), label, Look::Plain));
    view! { <nav class="pager" aria-label=t!(common.pages)>{links.collect_view()}</nav> }.into_any()
}

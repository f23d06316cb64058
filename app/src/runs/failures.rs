use katachi_api::FailureGroup;
use leptos::prelude::*;

use super::wording;
use crate::ui::{self, Column, Section, count};

pub fn view(groups: Vec<FailureGroup>) -> AnyView {
    let columns = [
        Column::Text(t!(runs.cause)),
        Column::Main(t!(runs.what_happened)),
        Column::Number(t!(runs.attempts)),
        Column::Number(t!(runs.failed_items)),
    ];
    let rows = groups.into_iter().map(|group| {
        parts![
            ui::link(format!("?cause={}#items", group.cause), wording::cause(group.cause)),
            (wording::meaning(group.cause), ui::group("hint", vec![ui::on_record(group.example)])),
            count(group.attempts),
            count(group.failed_items),
        ]
    });
    let table = ui::table(t!(runs.failures), &columns, rows.collect());
    view! { <Section title=t!(runs.failures) note=t!(runs.failures_note)>{table}</Section> }
        .into_any()
}

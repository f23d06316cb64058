//! How an import goes, and how it went.

use katachi_api::{ImportReport, Place, Position, Rejection, SkipKind};
use leptos::prelude::*;

use crate::text::localized;
use crate::ui::{self, Column, Look, Notice, Tone, count};

pub fn progress(sent: u64) -> AnyView {
    let shares =
        [(Tone::Active, t!(import.sent), sent), (Tone::Neutral, t!(import.unsent), 100 - sent)];
    view! { <Notice tone=Tone::Active title=t!(import.importing)>{ui::meter(&shares)}</Notice> }
        .into_any()
}

pub fn view(report: ImportReport) -> AnyView {
    let title = t!(
        import.imported,
        added = count(report.added),
        updated = count(report.updated),
        unchanged = count(report.unchanged),
        rejected = count(report.rejected),
    );
    let skipped = report.skipped.iter().map(|(&kind, &n)| format!("{} {}", skip(kind), count(n)));
    let skipped = (!report.skipped.is_empty())
        .then(|| ui::hint(t!(import.skipped, kinds = skipped.collect::<Vec<_>>().join(" · "))));
    let listed = report.rejections.len() as u64;
    let more = (report.rejected > listed).then(|| ui::hint(t!(common.first_only, n = listed)));
    let tone = if report.rejected > 0 { Tone::Warning } else { Tone::Good };
    let rejections = (listed > 0).then(|| rejections(report.rejections));
    let next = vec![
        ui::link_button("/", t!(errors.to_overview), Look::Primary),
        ui::link_button("/articles", t!(articles.show_all), Look::Plain),
    ];
    view! {
        <Notice tone title>{skipped} {rejections} {more}</Notice>
        {ui::group("actions", next)}
    }
    .into_any()
}

pub fn rejections(rejections: Vec<Rejection>) -> AnyView {
    let columns = [Column::Text(t!(import.place)), Column::Main(t!(import.why_rejected))];
    let rows =
        rejections.iter().map(|rejection| parts![place(&rejection.place), reason(rejection)]);
    ui::table(t!(import.rejected_records), &columns, rows.collect())
}

pub fn reason(rejection: &Rejection) -> AnyView {
    ui::message(&localized(&rejection.message()))
}

pub fn place(Place { file, position }: &Place) -> String {
    match position {
        None => file.clone(),
        Some(Position::Line(n)) => t!(import.line, file = file, n = n),
        Some(Position::Row(n)) => t!(import.row, file = file, n = n),
        Some(Position::Entry(n)) => t!(import.entry, file = file, n = n),
    }
}

fn skip(kind: SkipKind) -> &'static str {
    match kind {
        SkipKind::Draft => t!(import.skip.draft),
        SkipKind::Attachment => t!(import.skip.attachment),
        SkipKind::MenuItem => t!(import.skip.menu_item),
        SkipKind::OtherType => t!(import.skip.other_type),
        SkipKind::Empty => t!(import.skip.empty),
    }
}

//! How an import goes, and how it went.

use katachi_api::{ImportReport, Place, Position, Rejection, SkipKind};
use leptos::prelude::*;

use crate::ui::{self, Column, Look, Notice, Tone, count};

pub fn progress(sent: u64) -> AnyView {
    let shares =
        [(Tone::Active, t!(inout.sent), sent), (Tone::Neutral, t!(inout.unsent), 100 - sent)];
    view! { <Notice tone=Tone::Active title=t!(inout.importing)>{ui::meter(&shares)}</Notice> }
        .into_any()
}

pub fn view(report: ImportReport) -> AnyView {
    let title = t!(
        inout.imported,
        added = count(report.added),
        updated = count(report.updated),
        unchanged = count(report.unchanged),
        rejected = count(report.rejected),
    );
    let skipped = report.skipped.iter().map(|(&kind, &n)| format!("{} {}", skip(kind), count(n)));
    let skipped = (!report.skipped.is_empty())
        .then(|| ui::hint(t!(inout.skipped, kinds = skipped.collect::<Vec<_>>().join(" · "))));
    let listed = report.rejections.len() as u64;
    let more = (report.rejected > listed).then(|| ui::hint(t!(common.first_only, n = listed)));
    let tone = if report.rejected > 0 { Tone::Warning } else { Tone::Good };
    let rejections = (listed > 0).then(|| rejections(report.rejections));
    let next = ui::link_button("/articles", t!(articles.show_all), Look::Plain);
    view! {
        <Notice tone title>{skipped} {rejections} {more}</Notice>
        {ui::group("actions", vec![next])}
    }
    .into_any()
}

pub fn rejections(rejections: Vec<Rejection>) -> AnyView {
    let columns = [Column::Text(t!(inout.place)), Column::Main(t!(inout.why_rejected))];
    let rows =
        rejections.into_iter().map(|rejection| parts![place(rejection.place), rejection.reason]);
    ui::table(t!(inout.rejected_records), &columns, rows.collect())
}

fn place(Place { file, position }: Place) -> String {
    match position {
        None => file,
        Some(Position::Line(n)) => t!(inout.line, file = file, n = n),
        Some(Position::Row(n)) => t!(inout.row, file = file, n = n),
        Some(Position::Entry(n)) => t!(inout.entry, file = file, n = n),
    }
}

fn skip(kind: SkipKind) -> &'static str {
    match kind {
        SkipKind::Draft => t!(inout.skip.draft),
        SkipKind::Attachment => t!(inout.skip.attachment),
        SkipKind::MenuItem => t!(inout.skip.menu_item),
        SkipKind::OtherType => t!(inout.skip.other_type),
        SkipKind::Empty => t!(inout.skip.empty),
    }
}

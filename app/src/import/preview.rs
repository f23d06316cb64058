//! The first records of a file, under the choices that change how they are read.

use katachi_api::{
    Article, DateOrder, ImportFormat, ImportPreview, Markup, OutputPreview, UploadPreview,
};
use leptos::prelude::*;

use super::Part;
use super::report::{place, reason, rejections};
use crate::articles;
use crate::query::Query;
use crate::ui::{self, Column, Field, Fieldset, Notice, Select, Tone};

const TAGS_SHOWN: usize = 6;
const ENCODINGS: [&str; 5] = ["UTF-8", "Shift_JIS", "EUC-JP", "UTF-16LE", "windows-1252"];

pub fn view(preview: UploadPreview, part: Part, choices: &Query) -> AnyView {
    let UploadPreview { file, fields, outputs } = preview;
    let problem = file.problem.as_ref().map(|problem| {
        let (tone, title) = match part {
            Part::Whole => (Tone::Bad, t!(import.unreadable)),
            Part::Start => (Tone::Warning, t!(import.start_unreadable)),
        };
        let (place, reason) = (ui::hint(place(&problem.place)), reason(problem));
        view! { <Notice tone title>{reason} {place}</Notice> }
    });
    let columns = (!file.columns.is_empty()).then(|| {
        let selects: Vec<_> =
            fields.iter().map(|field| column_select(field, &file, choices)).collect();
        view! { <Fieldset legend=t!(import.columns)>{selects}</Fieldset> }
    });
    let options = options(&file, choices);
    let records = match (file.articles.is_empty(), outputs.is_empty()) {
        (false, _) => Some(article_table(file.articles)),
        (_, false) => Some(output_table(outputs)),
        _ => file.problem.is_none().then(|| ui::hint(t!(import.no_records))),
    };
    let rejected = (!file.rejections.is_empty()).then(|| {
        let table = rejections(file.rejections);
        view! { <Notice tone=Tone::Warning title=t!(import.would_reject)>{table}</Notice> }
    });
    let (reading, shown) = (parts![columns, options], parts![records, rejected]);
    let preview = vec![ui::group("", reading), ui::group("stack", shown)];
    parts![problem, ui::group("import-preview", preview)].into_any()
}

/// The column that an option of [`column_select`] names, or an empty name for none. An option's
/// own value cannot be empty, since that means no choice.
pub fn column_of(option: &str) -> &str {
    option.strip_prefix('=').unwrap_or(option)
}

fn column_select(field: &str, file: &ImportPreview, choices: &Query) -> AnyView {
    let name = format!("map.{field}");
    let found = file.mapping.get(field).filter(|_| !choices.has(&name));
    let columns = file.columns.iter().filter(|column| !column.is_empty());
    let options = [automatic(found), ("=".into(), t!(import.no_column).into())]
        .into_iter()
        .chain(columns.map(|column| (format!("={column}"), column.clone())))
        .map(|(value, label)| {
            let selected = value == choices.text(&name);
            view! { <option value=value selected=selected prop:selected=selected>{label}</option> }
        })
        .collect_view();
    view! {
        <div class="field">
            <label><span class="mono">{field.to_owned()}</span> <select name=name>{options}</select></label>
        </div>
    }
    .into_any()
}

fn automatic(found: Option<impl std::fmt::Display>) -> (String, String) {
    let label = found.map(|found| t!(import.automatic_as, found = found));
    (String::new(), label.unwrap_or_else(|| t!(import.automatic).into()))
}

fn options(file: &ImportPreview, choices: &Query) -> AnyView {
    let select = |label, name, found: Option<&str>, rest: Vec<(String, String)>| {
        let options = [automatic(found.filter(|_| !choices.has(name)))].into_iter().chain(rest);
        view! { <Select label name value=choices.text(name) options=options.collect() /> }
            .into_any()
    };
    let plain = |names: &[String]| names.iter().map(|name| (name.clone(), name.clone())).collect();
    let among = |label, name, names: &[String]| {
        (names.len() > 1 || choices.has(name)).then(|| select(label, name, None, plain(names)))
    };
    let zone = choices.text("time_zone");
    let fields = parts![
        select(t!(import.format), "format", file.format.map(format), ui::options(ImportFormat::ALL, format)),
        among(t!(import.sheet), "sheet", &file.sheets),
        among(t!(import.locale), "locale", &file.locales),
        among(t!(import.content_type), "content_type", &file.content_types),
        select(t!(import.encoding), "encoding", None, plain(&ENCODINGS.map(String::from))),
        (!choices.has("outputs")).then(|| parts![
            select(t!(import.markup), "markup", None, ui::options(Markup::ALL, markup)),
            select(t!(import.date_order), "date_order", None, ui::options(DateOrder::ALL, date_order)),
            view! { <Field label=t!(import.time_zone) name="time_zone" value=zone placeholder="UTC" /> },
        ]),
    ];
    view! { <Fieldset legend=t!(import.reading)>{fields}</Fieldset> }.into_any()
}

fn article_table(articles: Vec<Article>) -> AnyView {
    let row = |article: Article| {
        let mut details = vec![ui::span("mono", &article.id)];
        details.extend(article.lang.map(|lang| ui::span("", lang)));
        details.extend(
            article.tags.iter().take(TAGS_SHOWN).map(|tag| ui::span("", format!("#{tag}"))),
        );
        let title = ui::span("title", articles::name(&article.title, &article.id));
        let record = (title, ui::group("meta", details), ui::span("excerpt", article.body));
        parts![record, article.published_at.map(ui::date)]
    };
    let columns = [Column::Main(t!(import.first_articles)), Column::Number(t!(articles.date))];
    ui::table(t!(import.preview), &columns, articles.into_iter().map(row).collect())
}

fn output_table(outputs: Vec<OutputPreview>) -> AnyView {
    let row =
        |OutputPreview { id, output }| parts![ui::span("mono", id), articles::output(&output, &[])];
    let columns = [Column::Text(t!(articles.article)), Column::Main(t!(import.first_outputs))];
    ui::table(t!(import.preview), &columns, outputs.into_iter().map(row).collect())
}

fn format(format: ImportFormat) -> &'static str {
    match format {
        ImportFormat::Jsonl => "JSON Lines",
        ImportFormat::Json => "JSON",
        ImportFormat::Csv => "CSV / TSV",
        ImportFormat::Xlsx => "Excel",
        ImportFormat::Markdown => "Markdown",
        ImportFormat::Html => "HTML",
        ImportFormat::Wordpress => "WordPress",
        ImportFormat::Contentful => "Contentful",
        ImportFormat::Feed => "RSS / Atom",
    }
}

fn markup(markup: Markup) -> &'static str {
    match markup {
        Markup::Markdown => "Markdown",
        Markup::Html => "HTML",
    }
}

fn date_order(order: DateOrder) -> &'static str {
    match order {
        DateOrder::DayFirst => t!(import.day_first),
        DateOrder::MonthFirst => t!(import.month_first),
    }
}

use std::collections::HashSet;
use std::io::{self, BufWriter, Write, stdin, stdout};
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context as _, Result};
use indicatif::ProgressBar;
use katachi_api::{
    DateOrder, ImportFormat, ImportOptions, ImportReport, Markup, Rejection, repeated_id,
};
use katachi_engine::{Import, Source};
use katachi_formats::{
    Outcome, OutputColumns, Record, read_articles, read_outputs, write_json_line,
};
use serde_json::{Value, json};

use super::terminal::tell;
use super::{Context, exit_code, one_of};

#[derive(clap::Args)]
pub(super) struct Args {
    /// Files, folders or zips, or `-` for standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,

    /// Print what is read as JSON Lines, and store nothing
    #[arg(long)]
    dry_run: bool,

    /// Read existing outputs of this task instead of articles, and publish them
    #[arg(long, value_name = "TASK")]
    outputs: Option<String>,

    /// Name a field's column, as in `body=原稿`. Nothing after `=` leaves the field unmapped
    #[arg(long = "map", value_name = "FIELD=COLUMN", value_parser = mapping)]
    mapping: Vec<(String, String)>,

    /// [default: told from the name and the content]
    #[arg(long, value_parser = one_of(ImportFormat::ALL))]
    format: Option<ImportFormat>,

    /// The sheet of a workbook
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,

    /// A label such as shift_jis [default: told from the content]
    #[arg(long, value_name = "LABEL")]
    encoding: Option<String>,

    /// How to read a date such as 01/02/2026
    #[arg(long, value_parser = one_of(DateOrder::ALL))]
    date_order: Option<DateOrder>,

    /// For times without an offset, such as Asia/Tokyo or +09:00 [default: UTC]
    #[arg(long, value_name = "ZONE", allow_hyphen_values = true)]
    time_zone: Option<String>,

    /// What the bodies are written in [default: told from the content]
    #[arg(long, value_parser = one_of(Markup::ALL))]
    markup: Option<Markup>,

    /// The locale of a Contentful export
    #[arg(long)]
    locale: Option<String>,

    /// The content type of a Contentful export, or the post type of a WordPress export
    #[arg(long, value_name = "NAME")]
    content_type: Option<String>,
}

impl Args {
    /// A dry run of outputs does, for the task's schema.
    pub(super) fn needs_database(&self) -> bool {
        !self.dry_run || self.outputs.is_some()
    }

    /// Also finds a mistyped path before anything is imported.
    fn into_import(self) -> Result<Import> {
        let source = |path: PathBuf| match path == *"-" {
            true => Ok(Source::stream("standard input", stdin())),
            false => {
                path.metadata().context(path.display().to_string()).map(|_| Source::Path(path))
            }
        };
        let options = ImportOptions {
            mapping: self.mapping.into_iter().collect(),
            format: self.format,
            sheet: self.sheet,
            encoding: self.encoding,
            date_order: self.date_order,
            time_zone: self.time_zone,
            markup: self.markup,
            locale: self.locale,
            content_type: self.content_type,
        };
        let sources = self.paths.into_iter().map(source).collect::<Result<_>>()?;
        Ok(Import { sources, options, outputs: self.outputs })
    }
}

pub(super) async fn run(args: Args, cx: &Context) -> Result<ExitCode> {
    if let (true, Some(task)) = (args.dry_run, &args.outputs) {
        let columns = cx.engine.output_columns(&cx.actor, task).await?;
        return dry_run(args, Some(&columns));
    }
    let spinner = ProgressBar::new_spinner();
    let progress = |so_far: &ImportReport| spinner.set_message(counts(so_far));
    let report = cx.engine.import_watched(&cx.actor, args.into_import()?, &progress).await;
    spinner.finish_and_clear();

    let report = report?;
    tell_left_out(&report);
    cx.out.print(&report, counts)?;
    Ok(exit_code(report.rejected == 0))
}

/// With `columns`, the records are outputs.
pub(super) fn dry_run(args: Args, columns: Option<&OutputColumns>) -> Result<ExitCode> {
    let Import { sources, options, .. } = args.into_import()?;
    let (mut report, mut ids) = (ImportReport::default(), HashSet::new());
    let (mut out, mut written): (_, io::Result<()>) = (BufWriter::new(stdout().lock()), Ok(()));
    let mut print = |Record { place, outcome }: Record<Value>| {
        match outcome {
            Outcome::Read(record) if ids.insert(record["id"].to_string()) => {
                let mut line = Vec::new();
                write_json_line(&mut line, &record);
                written = out.write_all(&line);
            }
            Outcome::Read(record) => {
                let reason = repeated_id(record["id"].as_str().unwrap_or_default());
                report.reject(Rejection::new(place, reason));
            }
            Outcome::Rejected(reason) => report.reject(Rejection::new(place, reason)),
            Outcome::Skipped(kind) => report.skip(kind),
        }
        if written.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    };
    for source in sources {
        let read = match columns {
            None => {
                read_articles(source, &options, |record| print(record.map(|found| json!(found))))
            }
            Some(columns) => read_outputs(source, &options, columns, |record| {
                print(record.map(|found| json!({ "id": found.id, "output": found.output })))
            }),
        };
        if let Err(rejection) = read {
            _ = print(rejection.into());
        }
    }
    written.and_then(|()| out.flush())?;
    tell_left_out(&report);
    Ok(exit_code(report.rejected == 0))
}

fn counts(ImportReport { added, updated, unchanged, rejected, .. }: &ImportReport) -> String {
    format!("{added} added, {updated} updated, {unchanged} unchanged, {rejected} rejected")
}

fn tell_left_out(report: &ImportReport) {
    report.rejections.iter().for_each(|rejection| tell(rejection.to_string()));
    let unlisted = report.rejected - report.rejections.len() as u64;
    if unlisted > 0 {
        tell(format!("… and {unlisted} more"));
    }
    let skipped: Vec<_> = report.skipped.iter().map(|(kind, n)| format!("{n} {kind}")).collect();
    if !skipped.is_empty() {
        tell(format!("Skipped: {}", skipped.join(", ")));
    }
}

fn mapping(text: &str) -> Result<(String, String), &'static str> {
    let (field, column) = text.split_once('=').ok_or("expected FIELD=COLUMN")?;
    Ok((field.into(), column.into()))
}

use std::fs::File;
use std::io::{Read, Write, stdin, stdout};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context as _, Result, ensure};
use indicatif::ProgressBar;
use katachi_api::{ImportReport, Place, Rejection};
use katachi_formats::{JsonLine, read_json_lines, write_json_line};

use super::terminal::{progress_bar, tell};
use super::{Context, exit_code};

#[derive(clap::Args)]
pub(super) struct Args {
    /// JSON Lines files, plain or gzipped, or `-` for standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,

    /// Print the articles as JSON Lines, and store nothing
    #[arg(long)]
    pub(super) dry_run: bool,
}

pub(super) async fn run(args: Args, cx: &Context) -> Result<ExitCode> {
    let bar = progress_bar(total_bytes(&args.paths)?, "{decimal_bytes}/{decimal_total_bytes}");
    bar.set_prefix("Importing");
    let mut import = cx.engine.start_import(&cx.actor)?;
    for path in &args.paths {
        import.read(&name(path), open(path, &bar)?).await?;
    }
    bar.finish_and_clear();

    let report = import.finish();
    report.rejections.iter().for_each(|rejection| tell(rejection.to_string()));
    let unlisted = report.rejected - report.rejections.len() as u64;
    if unlisted > 0 {
        tell(format!("… and {unlisted} more"));
    }
    cx.out.print(&report, |ImportReport { added, updated, unchanged, rejected, .. }| {
        format!("{added} added, {updated} updated, {unchanged} unchanged, {rejected} rejected")
    })?;
    Ok(exit_code(report.rejected == 0))
}

pub(super) fn dry_run(args: &Args) -> Result<ExitCode> {
    let (mut line_out, mut all_well) = (Vec::new(), true);
    for path in &args.paths {
        let file = name(path);
        for record in read_json_lines(open(path, &ProgressBar::hidden())?).context(file.clone())? {
            let JsonLine { line, article } = record.context(file.clone())?;
            match article {
                Ok(article) => {
                    line_out.clear();
                    write_json_line(&mut line_out, &article);
                    stdout().write_all(&line_out)?;
                }
                Err(reason) => {
                    all_well = false;
                    tell(Rejection { place: Place::line(&file, line), reason }.to_string());
                }
            }
        }
    }
    Ok(exit_code(all_well))
}

/// Also finds a mistyped path before anything is imported.
fn total_bytes(paths: &[PathBuf]) -> Result<u64> {
    let size = |path: &PathBuf| {
        let metadata = path.metadata().with_context(|| name(path))?;
        ensure!(!metadata.is_dir(), "{} is a folder; name the files in it", name(path));
        Ok(metadata.len())
    };
    paths.iter().filter(|path| *path != "-").map(size).sum()
}

fn open(path: &Path, bar: &ProgressBar) -> Result<Box<dyn Read + Send>> {
    Ok(match path.to_str() {
        Some("-") => Box::new(bar.wrap_read(stdin())),
        _ => Box::new(bar.wrap_read(File::open(path).with_context(|| name(path))?)),
    })
}

fn name(path: &Path) -> String {
    if path == "-" { "standard input".into() } else { path.display().to_string() }
}

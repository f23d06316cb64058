use std::fs::File;
use std::io::{BufWriter, Read, Write, stdin, stdout};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context as _, Result};
use katachi_api::{Article, Judged};
use katachi_engine::Judge;
use katachi_formats::{read_json_objects, write_json_line};
use serde_json::Value;

use super::terminal::tell;
use super::{Context, exit_code};

#[derive(clap::Args)]
pub(super) struct Args {
    task: String,

    /// JSON Lines, each with an `output` and optionally an `article`, or `-` for standard input
    file: PathBuf,
}

/// A line that cannot be read is answered too, so that the answers stay in step with the lines.
pub(super) async fn run(Args { task, file }: Args, cx: &Context) -> Result<ExitCode> {
    let mut judge = cx.engine.judge(&cx.actor, &task, None).await?;
    let name = file.display().to_string();
    let input: Box<dyn Read> = match &*name {
        "-" => Box::new(stdin()),
        _ => Box::new(File::open(&file).context(name.clone())?),
    };
    let (mut out, mut answer, mut all_read) = (BufWriter::new(stdout().lock()), Vec::new(), true);
    for line in read_json_objects(input).context(name.clone())? {
        let (number, line) = line.with_context(|| name.clone())?;
        let judged = line.and_then(|line| judge_line(&mut judge, line)).unwrap_or_else(|reason| {
            all_read = false;
            tell(format!("{name}, line {number}: {reason}"));
            Judged { usable: false, reason: Some(reason), reason_ja: None, flags: Vec::new() }
        });
        answer.clear();
        write_json_line(&mut answer, &judged);
        out.write_all(&answer)?;
    }
    out.flush()?;
    Ok(exit_code(all_read))
}

fn judge_line(judge: &mut Judge, mut line: Value) -> Result<Judged, String> {
    let output = line.get_mut("output").ok_or("`output` is missing")?.take();
    let article = match line["article"].take() {
        Value::Null => None,
        Value::String(body) => Some(Article { body, ..Article::default() }),
        Value::Object(mut fields) => {
            let mut text = |name| match fields.remove(name).unwrap_or_default() {
                Value::Null => String::new(),
                Value::String(text) => text,
                other => other.to_string(),
            };
            let (id, title, body) = (text("id"), text("title"), text("body"));
            Some(Article { id, title, body, fields, ..Article::default() })
        }
        _ => return Err("`article` should be an object with a `title` and a `body`".into()),
    };
    Ok(judge.judge_next(&output, article.as_ref()))
}

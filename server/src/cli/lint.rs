use std::io::{IsTerminal, Write, stdout};
use std::path::PathBuf;
use std::process::ExitCode;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use anyhow::{Context, Result};
use katachi_schema::{Finding, Report, Severity, Target, fix, lint};
use serde_json::{Value, json};

use super::exit_code;
use super::terminal::{Output, printable, tell};

#[derive(clap::Args)]
pub(super) struct Args {
    /// A JSON Schema
    file: PathBuf,

    /// Apply the safe fixes to the file
    #[arg(long)]
    fix: bool,

    /// With --fix, also apply those that change which replies are valid
    #[arg(long, requires = "fix")]
    unsafe_fixes: bool,

    /// Check it as the schema of a strict tool
    #[arg(long)]
    tool: bool,
}

pub(super) fn run(args: Args, out: Output) -> Result<ExitCode> {
    let path = args.file.display().to_string();
    let target = if args.tool { Target::Tool } else { Target::OutputFormat };
    let mut source = katachi_formats::read_text(&args.file).context(path.clone())?;
    if args.fix {
        let fixed = fix(&source, target, args.unsafe_fixes);
        if fixed != source {
            std::fs::write(&args.file, &fixed).context(path.clone())?;
            tell(format!("Fixed {path}"));
            source = fixed;
        }
    }

    let report = lint(&source, target);
    if out.json {
        out.print(&as_json(&report, &source), Value::to_string)?;
    } else {
        let renderer = if stdout().is_terminal() { Renderer::styled() } else { Renderer::plain() };
        for finding in &report.findings {
            writeln!(stdout(), "{}\n", renderer.render(&[diagnostic(finding, &source, &path)]))?;
        }
        writeln!(stdout(), "{}", verdict(&report))?;
    }
    Ok(exit_code(report.lowered.is_some()))
}

fn diagnostic<'a>(finding: &'a Finding, source: &'a str, path: &'a str) -> Group<'a> {
    let level = match finding.severity {
        Severity::Error => Level::ERROR,
        Severity::Lowered => Level::INFO.with_name("lowered"),
        Severity::Warning => Level::WARNING,
    };
    let place =
        AnnotationKind::Primary.span(finding.range.clone()).label(printable(&finding.pointer));
    let help = finding.fix.as_ref().map(|fix| {
        let flags = if fix.safe { "--fix" } else { "--fix --unsafe-fixes" };
        Level::HELP.message(printable(&format!("{} ({flags})", fix.title.en)))
    });
    level
        .primary_title(&finding.message.en)
        .id(&finding.rule)
        .element(Snippet::source(source).path(path).annotation(place))
        .elements(help)
}

fn verdict(report: &Report) -> &'static str {
    match (report.accepted, report.lowered.is_some()) {
        (true, _) => "Bedrock should accept this schema as it is written.",
        (false, true) => {
            "Bedrock would refuse this schema as it is written. Katachi sends a lowered one instead."
        }
        (false, false) => "No schema that Bedrock accepts can be derived from this one.",
    }
}

fn as_json(report: &Report, source: &str) -> Value {
    let finding = |finding: &Finding| {
        let before = &source[..finding.range.start];
        json!({
            "rule": finding.rule,
            "severity": finding.severity,
            "pointer": finding.pointer,
            "message": finding.message.en,
            "line": before.split('\n').count(),
            "column": before.chars().rev().take_while(|&c| c != '\n').count() + 1,
            "range": finding.range,
            "fix": finding.fix.as_ref().map(|fix| json!({ "title": fix.title.en, "safe": fix.safe, "edits": fix.edits })),
        })
    };
    json!({
        "accepted": report.accepted,
        "findings": report.findings.iter().map(finding).collect::<Vec<_>>(),
        "lowered": report.lowered,
        "budgets": report.budgets,
        "checked_afterwards": report.checked_afterwards,
    })
}

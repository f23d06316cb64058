//! Talking to the person: results go to standard output, and all else to standard error.

use std::io::{IsTerminal, Write, stdin, stdout};
use std::process::ExitCode;

use anyhow::{Result, bail};
use comfy_table::{Table, presets};
use indicatif::{ProgressBar, ProgressStyle};
use katachi_api::Timestamp;
use serde::Serialize;

#[derive(Clone, Copy)]
pub(super) struct Output {
    pub(super) json: bool,
}

impl Output {
    /// Prints a command's result, as JSON or in words.
    pub(super) fn print<T: Serialize>(
        self,
        value: &T,
        in_words: impl FnOnce(&T) -> String,
    ) -> Result<ExitCode> {
        let text = if self.json {
            serde_json::to_string_pretty(value)?
        } else {
            printable(&in_words(value))
        };
        writeln!(stdout(), "{text}")?;
        Ok(ExitCode::SUCCESS)
    }
}

/// Tells the person something that is not the result.
pub(super) fn tell(message: impl AsRef<str>) {
    eprintln!("{}", printable(message.as_ref()));
}

/// Keeps articles' and models' text from steering the terminal.
pub fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() && !matches!(c, '\n' | '\t'), "\u{fffd}")
}

/// Asks before something that costs money or changes what is published.
pub(super) fn confirm(question: &str, yes: bool) -> Result<()> {
    if yes {
        return Ok(());
    }
    if !stdin().is_terminal() {
        bail!("there is no terminal to ask on; add --yes to go ahead");
    }
    eprint!("{question} [y/N] ");
    let answer = stdin().lines().next().transpose()?.unwrap_or_default();
    if !matches!(answer.trim().to_lowercase().as_str(), "y" | "yes") {
        bail!("nothing was done");
    }
    Ok(())
}

pub(super) fn table<const N: usize>(
    header: [&str; N],
    rows: impl IntoIterator<Item = [String; N]>,
) -> String {
    Table::new().load_style(presets::NOTHING).set_header(header).add_rows(rows).trim_fmt()
}

/// A bar that shows only on a terminal, and clears itself when dropped.
pub(super) fn progress_bar(length: u64, figures: &str) -> ProgressBar {
    let template = format!("{{prefix}} {{bar:28.cyan/dim}} {figures} {{wide_msg}}");
    let style = ProgressStyle::with_template(&template)
        .expect("the template is ours")
        .progress_chars("━╸─");
    ProgressBar::new(length).with_style(style)
}

pub(super) fn day(time: Option<Timestamp>) -> String {
    time.map_or("never".into(), |time| time.to_string().chars().take_while(|&c| c != 'T').collect())
}

use std::io::{Write, stdout};
use std::process::ExitCode;

use anyhow::Result;
use clap::CommandFactory;
use clap_complete::Shell;

use super::Cli;

pub(super) fn run(shell: Shell) -> Result<ExitCode> {
    // Given standard output itself, the generator would panic on a closed pipe.
    let mut script = Vec::<u8>::new();
    clap_complete::generate(shell, &mut Cli::command(), "katachi", &mut script);
    stdout().write_all(&script)?;
    Ok(ExitCode::SUCCESS)
}

//! The `katachi` binary: the command line, and the server that one of its commands starts.

mod cli;
mod demo;
mod http;
mod settings;

use std::ffi::c_long;
use std::process::ExitCode;

use clap::Parser;

/// Rows are allocated on one thread and freed on another, which the system's allocator is slow at.
/// That one also keeps a password hash's 19 MB for every thread that has ever made one.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    // Before the first thread starts, since each reads these once.
    return_memory_early();
    run()
}

/// By default each thread keeps what it freed for a second or more, which is many pages of articles.
fn return_memory_early() {
    use mimalloc::sys::{
        mi_option_generic_collect, mi_option_page_full_retain, mi_option_purge_delay,
    };
    const PURGE_MILLISECONDS: c_long = 10;
    const ALLOCATIONS_BETWEEN_COLLECTIONS: c_long = 1000;
    mimalloc::option_set(mi_option_purge_delay, PURGE_MILLISECONDS);
    mimalloc::option_set(mi_option_generic_collect, ALLOCATIONS_BETWEEN_COLLECTIONS);
    mimalloc::option_set(mi_option_page_full_retain, 0);
}

#[tokio::main]
async fn run() -> ExitCode {
    // Unheard, a limit on file size would kill the process instead of failing the write.
    #[cfg(unix)]
    let _heard = tokio::signal::unix::signal(libc::SIGXFSZ.into());
    match cli::Cli::parse().run().await {
        Ok(code) => code,
        // Whoever read our output has seen enough, as `head` does.
        Err(error) if is_broken_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {}", cli::printable(&format!("{error:#}")));
            ExitCode::FAILURE
        }
    }
}

fn is_broken_pipe(error: &anyhow::Error) -> bool {
    error
        .downcast_ref::<std::io::Error>()
        .is_some_and(|io| io.kind() == std::io::ErrorKind::BrokenPipe)
}

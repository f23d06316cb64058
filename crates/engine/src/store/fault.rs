//! What a caller learns when storage fails. The cause itself goes only to the log.

use std::fmt::Display;
use std::io::{self, ErrorKind};

use katachi_api::Error;

/// Logs a fault of ours, and gives the caller an error that leaks nothing.
pub(crate) fn internal(cause: impl Display) -> Error {
    logged(cause, Error::Internal)
}

pub(super) fn database_fault(cause: sqlx::Error) -> Error {
    let error = match &cause {
        sqlx::Error::Io(_) | sqlx::Error::Tls(_) | sqlx::Error::PoolTimedOut => {
            Error::DatabaseUnavailable
        }
        sqlx::Error::Database(refusal) => match refusal.code().as_deref().unwrap_or_default() {
            // SQLite's FULL, and its failures to write, sync and grow, which are how a quota or a
            // limit on file size shows. Then PostgreSQL's disk_full.
            "13" | "778" | "1034" | "4874" | "53100" => Error::StorageFull,
            // SQLite's BUSY. Then a PostgreSQL that is stopping, starting, a standby, out of
            // connections or tired of waiting for us.
            "5" | "57P01" | "57P02" | "57P03" | "25006" | "53300" | "25P03" => {
                Error::DatabaseUnavailable
            }
            _ => Error::Internal,
        },
        _ => Error::Internal,
    };
    logged(cause, error)
}

pub(crate) fn temporary_file_fault(cause: impl Into<io::Error>) -> Error {
    let cause = cause.into();
    let error = match cause.kind() {
        ErrorKind::StorageFull | ErrorKind::QuotaExceeded | ErrorKind::FileTooLarge => {
            Error::StorageFull
        }
        _ => Error::Internal,
    };
    logged(format!("cannot write a file in {}: {cause}", std::env::temp_dir().display()), error)
}

fn logged(cause: impl Display, error: Error) -> Error {
    tracing::error!("{cause}");
    error
}

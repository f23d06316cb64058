//! Why a file cannot be read, in both languages, whichever reader or library found out.

use std::{fmt, io};

use katachi_api::{Message, message};

/// A library's own words, which come only in English.
pub(crate) fn from_library(error: impl fmt::Display) -> Message {
    message!("{error}", "読み取れません（{error}）")
}

/// Carries a reason of ours through a reader, for [`from_io`] to take out again.
pub(crate) fn refuse(reason: impl Into<Message>) -> io::Error {
    io::Error::other(reason.into())
}

pub(crate) fn from_io(error: &io::Error) -> Message {
    let ours = error.get_ref().and_then(|inner| inner.downcast_ref::<Message>());
    ours.cloned().unwrap_or_else(|| from_library(error))
}

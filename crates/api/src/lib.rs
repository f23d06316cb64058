//! The views, commands and errors that every interface of Katachi shares.

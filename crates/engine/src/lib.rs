//! Katachi's store, runs, publishing and accounts.

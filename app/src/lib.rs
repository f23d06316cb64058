//! Katachi's pages and components.

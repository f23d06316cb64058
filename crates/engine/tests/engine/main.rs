//! The engine against a real database and the sandbox. The database is SQLite, or PostgreSQL when
//! `KATACHI_TEST_POSTGRES_URL` names a server on which the tests may create databases.

mod accounts;
mod articles;
mod automatic;
mod batch;
mod calls;
mod caps;
mod contention;
mod counts;
mod crashes;
mod drafts;
mod experiments;
mod feed;
mod imported_outputs;
mod keeping;
mod plans;
mod publishing;
mod review;
mod search;
mod sign_off;
mod steering;
mod tasks;
mod try_outs;
mod world;

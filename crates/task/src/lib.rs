//! Templates, request dialects, judging and prices. Nothing here does I/O.
//!
//! A [`Task`] is compiled once per version. It then renders an article into a [`Prompt`], builds
//! the [`Request`] for it, and gives its [`Judgement`] of the reply, the same way on every route.

#[macro_use(message)]
extern crate katachi_schema;

mod checks;
pub mod compare;
mod dialect;
mod judge;
mod models;
mod outline;
mod planner;
mod price;
mod problem;
mod request;
mod sampling;
mod schema;
mod sentence;
mod settings;
mod starters;
mod stream;
mod task;
mod template;
mod tokens;

pub use self::checks::{Checker, duplicate_flag, fingerprint};
pub use self::judge::{Judgement, Usable};
pub use self::models::{default_models, local_model, validate_model};
pub use self::planner::{Workload, plan_routes, recommend};
pub use self::price::PricedModel;
pub use self::request::{Adjustment, EditorsNote, Request};
pub use self::sampling::{defect_bound, sample_size};
pub use self::starters::{starter_checks, starters};
pub use self::stream::StreamedReply;
pub use self::task::Task;
pub use self::template::{Prompt, variables};
pub use self::tokens::estimate_tokens;

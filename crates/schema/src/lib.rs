//! Lints, fixes and lowers a JSON Schema for Bedrock's structured outputs.
//!
//! Text is parsed into a tree that keeps its positions and survives mistakes (`json`). The nodes
//! that are schemas are listed and their references resolved (`outline`, `graph`). Lowering then
//! derives what Bedrock receives and notes what stood in its way (`lower`), and the rules turn
//! all of that into findings (`rules`). The crate does no I/O, so the browser runs the same code.

mod budget;
mod checked;
mod edit;
pub mod fields;
mod finding;
mod fix;
mod graph;
mod json;
mod keyword;
mod lint;
mod lower;
mod message;
mod outline;
mod pattern;
mod rules;
mod upgrade;
mod utf16;

pub use budget::{Budget, Budgets};
pub use checked::{CheckedSchema, parse};
pub use edit::{Edit, apply};
pub use finding::{Finding, Fix, Severity};
pub use fix::{compatible_edits, fix};
pub use lint::{Report, Target, lint, lint_for_prompt};
pub use lower::Constraint;
pub use message::{Language, Message, Text};
pub use rules::{Basis, Rule, rules};
pub use utf16::Utf16Offsets;

/// The longest schema text that is read, and about the largest that lowering writes.
pub const MAX_BYTES: usize = 1 << 20;
/// How deeply objects and arrays may nest.
pub const MAX_DEPTH: usize = 64;
/// How long the keys on the way to any value may be in all, since its pointer repeats them.
pub const MAX_PATH_BYTES: usize = 1024;
/// How many schemas there may be when each `$ref` counts as a copy of its target.
pub const MAX_EXPANDED_NODES: usize = 50_000;
/// How deeply schemas may nest when references are followed.
pub const MAX_EXPANDED_DEPTH: usize = 200;
/// How many findings one rule reports.
pub const MAX_FINDINGS_PER_RULE: usize = 500;

//! What the Studio's page and its linter say to each other. The linter is a Wasm module of its own,
//! and words everything in the reader's language.

use katachi_schema::fields::Field;
use katachi_schema::{Basis, Budgets, Constraint, Severity};
use serde::{Deserialize, Serialize};

/// A schema's findings in brief. They hold no positions, so most keystrokes leave them as they are.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Findings {
    pub budgets: Budgets,
    /// The gravest first.
    pub groups: Vec<FindingGroup>,
}

/// The findings of one rule at one severity.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct FindingGroup {
    pub rule: String,
    pub title: String,
    pub severity: Severity,
    pub count: usize,
    pub fixable: usize,
    /// The first few.
    pub examples: Vec<Example>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Example {
    pub pointer: String,
    pub message: String,
    /// What its fix does, if it has one.
    pub fix: Option<String>,
    /// Whether the fix changes which replies are valid.
    pub changes_meaning: bool,
}

/// An edit to the schema's text that the linter works out.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum SchemaChange {
    /// Of one finding in a group, or of them all.
    Fix {
        group: usize,
        example: Option<usize>,
    },
    AddField {
        name: String,
        description: String,
    },
    RemoveField {
        name: String,
    },
    RenameField {
        name: String,
        to: String,
    },
    Describe {
        name: String,
        description: String,
    },
    SetLength {
        name: String,
        min: Option<u64>,
        max: Option<u64>,
    },
}

/// What is read from a schema only when typing pauses.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SchemaParts {
    /// The top-level fields, or why they cannot be listed.
    pub fields: Result<Vec<Field>, String>,
    /// What Bedrock receives, indented.
    pub lowered: Option<String>,
    pub checked_afterwards: Vec<Constraint>,
}

/// One entry of the rule reference.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct RuleEntry {
    pub name: String,
    pub severity: Severity,
    pub basis: Basis,
    pub title: String,
    pub explanation: String,
    pub before: String,
    pub after: String,
}

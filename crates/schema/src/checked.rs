use serde::Serialize;
use serde_json::Value;

use crate::lint::Analysis;
use crate::upgrade::upgrade;
use crate::{Finding, Target};

/// A schema that has been linted without errors. It cannot be deserialised, since having one is
/// the proof.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct CheckedSchema {
    authored: Value,
    lowered: Value,
}

impl CheckedSchema {
    /// Fails with the findings that are errors.
    pub fn new(source: &str, target: Target) -> Result<Self, Vec<Finding>> {
        check(source, Some(target))
    }

    /// What replies are validated against: every constraint that the author wrote, spelt as in
    /// draft 2020-12 whichever draft it came in, with each `$ref` a pointer from the root.
    pub fn authored(&self) -> &Value {
        &self.authored
    }

    /// What Bedrock receives.
    pub fn lowered(&self) -> &Value {
        &self.lowered
    }
}

/// Reads a schema that goes into the prompt, where Bedrock's subset does not apply.
///
/// The value is in the same form as [`CheckedSchema::authored`].
pub fn parse(source: &str) -> Result<Value, Vec<Finding>> {
    check(source, None).map(|schema| schema.authored)
}

fn check(source: &str, target: Option<Target>) -> Result<CheckedSchema, Vec<Finding>> {
    let (document, report) = Analysis::of(source, target).into_report();
    match report.lowered {
        Some(lowered) => Ok(CheckedSchema { authored: upgrade(&document.root), lowered }),
        None => Err(report.findings.into_iter().filter(Finding::is_error).collect()),
    }
}

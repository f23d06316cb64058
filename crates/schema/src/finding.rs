use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::edit::in_order;
use crate::{Edit, Message};

/// One thing that a rule has to say about one place in a schema.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Finding {
    pub rule: String,
    pub severity: Severity,
    /// A JSON pointer to the schema node, not to its keyword. The root also stands for the whole.
    pub pointer: String,
    /// The bytes to underline.
    pub range: Range<usize>,
    pub message: Message,
    pub fix: Option<Fix>,
}

impl Finding {
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

/// Ordered with the gravest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// Refused, and lowering cannot mend it.
    Error,
    /// Refused as written, but lowering mends it.
    Lowered,
    /// Accepted, but risky.
    Warning,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fix {
    pub title: Message,
    /// False when the fix changes which replies are valid, and so needs the author's consent.
    pub safe: bool,
    /// In order of position, and never overlapping.
    pub edits: Vec<Edit>,
}

impl Fix {
    pub(crate) fn safe(title: Message, edits: impl IntoIterator<Item = Edit>) -> Self {
        Self { title, safe: true, edits: in_order(edits) }
    }

    pub(crate) fn needing_consent(title: Message, edits: impl IntoIterator<Item = Edit>) -> Self {
        Self { safe: false, ..Self::safe(title, edits) }
    }
}

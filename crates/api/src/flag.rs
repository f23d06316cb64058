use katachi_schema::{Language, Message};
use serde::{Deserialize, Serialize};

use crate::{Check, words};

/// A doubt about an output, or the record of a repair to it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Flag {
    /// The name of the check, such as `wrong-language`.
    pub check: String,
    /// The field's path, such as `summary_ja` or `scores.0.reason`. Empty for the whole output.
    pub field: String,
    /// In English.
    pub message: String,
    pub message_ja: String,
    /// The part of the field's text that is in doubt.
    pub span: Option<Span>,
    pub gravity: Gravity,
}

impl Flag {
    pub fn new(check: Check, field: impl Into<String>, Message { en, ja }: Message) -> Self {
        Self {
            check: check.to_string(),
            field: field.into(),
            message: en,
            message_ja: ja,
            span: None,
            gravity: check.about().gravity,
        }
    }

    pub fn message_in(&self, language: Language) -> &str {
        match language {
            Language::En => &self.message,
            Language::Ja => &self.message_ja,
        }
    }

    /// A repair is made once, to a reply, so checking the output again cannot find it.
    pub fn is_repair(&self) -> bool {
        self.check.parse().is_ok_and(Check::is_repair)
    }
}

/// Counted in characters (Unicode scalar values) from 0. `end` is not included.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

words! {
    /// Orders the review queue. The gravest compares greatest.
    pub enum Gravity {
        /// The content is probably right.
        Low,
        /// A fact may be wrong or missing.
        Medium,
        /// Any reader would see that the output is broken.
        High,
    }
}

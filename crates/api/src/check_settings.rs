//! A task's settings for its checks.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::{Check, words};

/// The `[checks]` table of `task.toml`. It belongs to the task, not to a version.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Checks {
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub off: BTreeSet<Check>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub references: Vec<ReferenceColumn>,
    #[serde(skip_serializing_if = "HouseStyle::is_off")]
    pub style: HouseStyle,
}

impl Checks {
    pub fn is_default(&self) -> bool {
        *self == Self::default()
    }
}

/// Holds a field's values to one column of a reference file, ignoring case and width.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct ReferenceColumn {
    /// A path without list positions, such as `tags` or `topics.name`.
    pub field: String,
    /// A table in `references/`, such as `tags.csv`.
    pub file: String,
    pub column: String,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default, deny_unknown_fields)]
pub struct HouseStyle {
    /// The style that every Japanese sentence must end in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub politeness: Option<Politeness>,
    /// The most characters in a Japanese sentence.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_sentence_characters: Option<u32>,
    /// The most words in an English sentence.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_sentence_words: Option<u32>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub no_half_width_kana: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub glossary: Vec<GlossaryTerm>,
}

impl HouseStyle {
    pub fn is_off(&self) -> bool {
        *self == Self::default()
    }
}

words! {
    pub enum Politeness {
        /// です・ます
        Polite,
        /// だ・である
        Plain,
        /// Either, as long as one output keeps to it.
        Consistent,
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct GlossaryTerm {
    /// The house spelling.
    pub term: String,
    /// Spellings to flag, matched exactly.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub avoid: Vec<String>,
    /// Where an English field has this, its Japanese field must have `term`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub english: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ChecksSaved {
    pub changed: bool,
    /// How many stored outputs were judged again.
    pub judged: u64,
}

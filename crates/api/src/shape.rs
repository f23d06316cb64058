//! Judging and editing an output by hand.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Flag;

/// What a schema asks for at one place, in the terms of a form.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Shape {
    Text {
        may_be_empty: bool,
        max_characters: Option<u64>,
    },
    /// A text from a reference column.
    Listed {
        values: Vec<String>,
    },
    Choice {
        values: Vec<Value>,
    },
    Number {
        whole: bool,
        min: Option<f64>,
        max: Option<f64>,
    },
    List {
        entry: Box<Shape>,
        max_entries: Option<u64>,
    },
    Group {
        fields: Vec<ShapeField>,
    },
    Nullable {
        shape: Box<Shape>,
    },
    /// Anything else, such as a union. It is edited as JSON.
    Json,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ShapeField {
    pub name: String,
    pub required: bool,
    pub shape: Shape,
}

/// The verdict on an output that is not stored.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Judged {
    pub usable: bool,
    /// Why it is not usable.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason_ja: Option<String>,
    pub flags: Vec<Flag>,
}

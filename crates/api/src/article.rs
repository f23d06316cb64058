use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{OutputView, Timestamp};

/// A source text, as it is imported and as templates see it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Article {
    pub id: String,
    pub title: String,
    /// Markdown or plain text.
    pub body: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lang: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tags: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub published_at: Option<Timestamp>,
    /// Any other fields.
    #[serde(flatten)]
    #[cfg_attr(feature = "openapi", schema(value_type = std::collections::HashMap<String, Value>))]
    pub fields: Map<String, Value>,
}

/// The fields that every article has, if only as absent.
pub const ARTICLE_FIELDS: [&str; 7] =
    ["id", "title", "body", "url", "lang", "tags", "published_at"];

/// An article as a list shows it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ArticleRow {
    pub id: String,
    pub title: String,
    pub lang: Option<String>,
    pub tags: Vec<String>,
    pub published_at: Option<Timestamp>,
    /// The length of the body.
    pub characters: u64,
    pub revision: u32,
    /// The tasks that have a current output for it.
    pub current_tasks: Vec<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "openapi", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
#[serde(default)]
pub struct ArticleFilter {
    /// Words that must each be in the id, the title, the body or an output. Quotes keep a phrase whole.
    pub q: Option<String>,
    pub lang: Option<String>,
    pub tag: Option<String>,
}

/// One article with all its outputs.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ArticleView {
    pub article: Article,
    /// The body rendered from Markdown and sanitised: the only text that a page may use as markup.
    pub body_html: String,
    pub revision: u32,
    pub imported_at: Timestamp,
    /// Nothing lists, selects or publishes it until it is upserted again.
    pub withdrawn: bool,
    /// Newest first, over all tasks.
    pub outputs: Vec<OutputView>,
}

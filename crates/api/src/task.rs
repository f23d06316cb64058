use std::collections::BTreeMap;
use std::fmt;

use katachi_schema::Message;
use serde::{Deserialize, Serialize};

use crate::{Timestamp, words};

/// All that an author writes for one version of a task: the files of its folder.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct TaskSource {
    /// `task.toml`
    pub settings: TaskSettings,
    /// `system.md`, a template
    pub system: String,
    /// `user.md`, a template
    pub user: String,
    /// `schema.json`, as text so that it keeps its order and layout
    pub schema: String,
    /// `references/`, by file name
    #[serde(default)]
    pub references: BTreeMap<String, String>,
}

impl TaskSource {
    /// Every file but `task.toml`, by its path in the task's folder.
    pub fn texts(&self) -> impl Iterator<Item = (String, &String)> {
        let fixed =
            [("system.md", &self.system), ("user.md", &self.user), ("schema.json", &self.schema)];
        let references = self.references.iter();
        (fixed.into_iter().map(|(file, text)| (file.to_owned(), text)))
            .chain(references.map(|(name, text)| (format!("references/{name}"), text)))
    }

    /// One of the [`texts`](Self::texts), to change it.
    pub fn text_mut(&mut self, file: &str) -> Option<&mut String> {
        match file {
            "system.md" => Some(&mut self.system),
            "user.md" => Some(&mut self.user),
            "schema.json" => Some(&mut self.schema),
            _ => self.references.get_mut(file.strip_prefix("references/")?),
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct TaskSettings {
    /// A Bedrock model id, inference profile id or ARN, or `local/NAME`.
    pub model: String,
    /// By default `native` where the model has it, and otherwise `prompt`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub output_mode: Option<OutputMode>,
    /// The most that a reply may spend, thinking included. By default 4,096.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max_tokens: Option<u32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub effort: Option<Effort>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub temperature: Option<f64>,
    /// By default the model thinks as little as it can.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub thinking: Option<bool>,
}

words! {
    /// How the schema reaches the model.
    pub enum OutputMode {
        Native,
        Tool,
        Prompt,
    }
}

words! {
    pub enum Effort {
        Low,
        Medium,
        High,
        Xhigh,
        Max,
    }
}

/// Something that keeps a task from being saved or run.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct TaskProblem {
    /// The file of the task's folder, such as `user.md`.
    pub file: String,
    pub line: Option<u32>,
    /// In English (`en`) and Japanese (`ja`).
    #[cfg_attr(feature = "openapi", schema(value_type = BTreeMap<String, String>))]
    pub message: Message,
}

impl fmt::Display for TaskProblem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(f, "{}, line {line}: {}", self.file, self.message.en),
            None => write!(f, "{}: {}", self.file, self.message.en),
        }
    }
}

/// A version without its files.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct VersionRow {
    pub task: String,
    pub number: u32,
    pub model: String,
    pub note: String,
    pub author: String,
    pub saved_at: Timestamp,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct VersionView {
    #[serde(flatten)]
    pub version: VersionRow,
    pub source: TaskSource,
}

/// Saves the next version of a task, or the first of a new one.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct SaveVersion {
    pub source: TaskSource,
    #[serde(default)]
    pub note: String,
    /// The version that the author started from, or 0 for a new task. If given, a later version
    /// by someone else is a conflict.
    #[serde(default)]
    pub based_on: Option<u32>,
    /// Leaves existing outputs current, for a change too small to pay for again.
    #[serde(default)]
    pub keep_outputs_current: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Saved {
    #[serde(flatten)]
    pub version: VersionRow,
    /// False when the source equals the latest version, which then stays the latest.
    pub changed: bool,
}

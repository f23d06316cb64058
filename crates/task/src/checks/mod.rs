//! Raises flags on outputs that are usable but doubtful.

mod evidence;
mod fingerprint;
mod flags;
mod numbers;
mod role;
mod rules;
mod script;
mod shape;
mod subject;
mod text;

use katachi_api::{Article, Checks, Flag, HouseStyle, OutputMode, TaskProblem, TaskSource};
use serde_json::Value;

pub use self::fingerprint::{duplicate_flag, fingerprint};
use self::flags::Flags;
use self::rules::{Column, Glossary, RULES, Rule};
use self::subject::Subject;
pub(crate) use self::text::{folded, normalised};
use crate::outline::Outline;
use crate::problem::Problems;
use crate::schema::Schema;

/// The file that holds the settings of checks.
const FILE: &str = "task.toml";

/// A task's checks, ready for any number of its outputs.
#[derive(Debug)]
pub struct Checker {
    rules: Vec<Rule>,
    outline: Outline,
    columns: Vec<Column>,
    glossary: Option<Glossary>,
    style: HouseStyle,
}

impl Checker {
    pub fn new(checks: &Checks, source: &TaskSource) -> Result<Self, Vec<TaskProblem>> {
        let mut problems = Problems::default();
        refuse_settings(checks, &mut problems);
        let glossary = Glossary::new(&checks.style.glossary, &mut problems);
        let schema = Schema::compile(&source.schema, OutputMode::Prompt, &mut problems);
        let checker = schema.map(|Schema { outline, .. }| Self {
            rules: RULES.into_iter().filter(|(check, _)| !checks.off.contains(check)).collect(),
            columns: Column::load_all(&checks.references, source, &outline, &mut problems),
            outline,
            glossary,
            style: checks.style.clone(),
        });
        problems.or(checker)
    }

    /// The flags, gravest first. Without an article, the checks that need one are left out.
    pub fn check(&self, output: &Value, article: Option<&Article>) -> Vec<Flag> {
        let subject = Subject::new(self, output, article);
        let mut all = Vec::new();
        for &(check, find) in &self.rules {
            find(&subject, &mut Flags::new(check, &mut all));
        }
        all
    }

    /// The reference column that a field's values must come from, in the file's order.
    /// The path may hold list positions: `tags` and `tags.0` give the same.
    pub fn allowed_values(&self, field: &str) -> Option<&[String]> {
        self.columns.iter().find(|column| column.governs(field)).map(Column::values)
    }
}

fn refuse_settings(Checks { off, style, .. }: &Checks, problems: &mut Problems) {
    for repair in off.iter().filter(|check| check.is_repair()) {
        let message = message!(
            "`{repair}` records a repair, so it cannot be switched off",
            "`{repair}` は修復の記録なので、無効にできません",
        );
        problems.add(FILE, None, message);
    }
    if [style.max_sentence_characters, style.max_sentence_words].contains(&Some(0)) {
        let message = message!(
            "a limit on sentence length must be at least 1; remove it to have none",
            "文の長さの上限は 1 以上にしてください。制限しない場合は設定を削除します",
        );
        problems.add(FILE, None, message);
    }
}

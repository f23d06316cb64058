//! The linter as the browser sees it. It is a module of its own so that it can be built for speed,
//! and so that no other page downloads its rules.
//!
//! Offsets are bytes on this side and UTF-16 code units on the other. Structures cross as JSON.

#![cfg(target_arch = "wasm32")]

use std::collections::BTreeMap;

use katachi_api::{Example, FindingGroup, Findings, RuleEntry, SchemaChange, SchemaParts};
use katachi_schema::{
    Finding, Language, Report, Severity, Target, Utf16Offsets, compatible_edits, fields, lint,
    lint_for_prompt, rules,
};
use serde_json::{Value, json};
use wasm_bindgen::prelude::*;

const EXAMPLES_PER_GROUP: usize = 3;

/// One text of a schema, and all that was found in it.
#[wasm_bindgen]
pub struct Linted {
    source: String,
    language: Language,
    offsets: Utf16Offsets,
    report: Report,
}

#[wasm_bindgen]
impl Linted {
    /// `mode` is an output mode.
    #[wasm_bindgen(constructor)]
    pub fn new(source: String, mode: &str, language: &str) -> Self {
        let report = match mode {
            "prompt" => lint_for_prompt(&source),
            "tool" => lint(&source, Target::Tool),
            _ => lint(&source, Target::OutputFormat),
        };
        let language = if language == "ja" { Language::Ja } else { Language::En };
        Self { offsets: Utf16Offsets::new(&source), source, language, report }
    }

    /// The start, end and severity of each finding, one after another.
    pub fn marks(&self) -> Vec<usize> {
        let mark = |finding: &Finding| {
            let range = self.offsets.range(&finding.range);
            [range.start, range.end, finding.severity as usize]
        };
        self.report.findings.iter().flat_map(mark).collect()
    }

    /// [`Findings`]
    pub fn findings(&self) -> String {
        let group = |members: Vec<&Finding>| {
            let rule = rules().iter().find(|rule| rule.name == members[0].rule);
            let examples = members.iter().take(EXAMPLES_PER_GROUP);
            FindingGroup {
                rule: members[0].rule.clone(),
                title: rule.map_or("", |rule| rule.title.get(self.language)).into(),
                severity: members[0].severity,
                count: members.len(),
                fixable: members.iter().filter(|finding| finding.fix.is_some()).count(),
                examples: examples.map(|finding| self.example(finding)).collect(),
            }
        };
        to_json(&Findings {
            budgets: self.report.budgets,
            groups: self.groups().map(group).collect(),
        })
    }

    /// The message of one of the `marks`, with its fix. Only a tooltip asks.
    pub fn explain(&self, mark: usize) -> String {
        let finding = &self.report.findings[mark];
        let Example { message, fix, .. } = self.example(finding);
        let changes = finding.fix.as_ref().map(|fix| self.to_changes(&fix.edits));
        json!({ "rule": finding.rule, "message": message, "fix": fix, "changes": changes })
            .to_string()
    }

    /// Where an example of the `findings` starts and ends.
    pub fn locate(&self, group: usize, example: usize) -> Vec<usize> {
        let found = self.members(group, Some(example));
        let ranges = found.iter().map(|finding| self.offsets.range(&finding.range));
        ranges.flat_map(|range| [range.start, range.end]).collect()
    }

    /// Turns a [`SchemaChange`] into the editor's changes, or throws the reason why not.
    pub fn changes(&self, change: &str) -> Result<String, String> {
        let source = &self.source;
        let edits = match serde_json::from_str(change).map_err(|error| error.to_string())? {
            SchemaChange::Fix { group, example } => {
                Ok(compatible_edits(self.members(group, example), true))
            }
            SchemaChange::AddField { name, description } => {
                fields::add(source, &name, &description)
            }
            SchemaChange::RemoveField { name } => fields::remove(source, &name),
            SchemaChange::RenameField { name, to } => fields::rename(source, &name, &to),
            SchemaChange::Describe { name, description } => {
                fields::describe(source, &name, &description)
            }
            SchemaChange::SetLength { name, min, max } => {
                fields::set_length(source, &name, min, max)
            }
        };
        Ok(self.to_changes(&edits.map_err(|error| self.word(error))?).to_string())
    }

    /// [`SchemaParts`]
    pub fn parts(&self) -> String {
        to_json(&SchemaParts {
            fields: fields::read(&self.source).map_err(|error| self.word(error)),
            lowered: self.report.lowered.as_ref().map(|lowered| format!("{lowered:#}")),
            checked_afterwards: self.report.checked_afterwards.clone(),
        })
    }

    /// A list of [`RuleEntry`].
    pub fn rules(&self) -> String {
        to_json(&Vec::from_iter(rules().iter().map(|rule| RuleEntry {
            name: rule.name.into(),
            severity: rule.severity,
            basis: rule.basis,
            title: rule.title.get(self.language).into(),
            explanation: rule.explanation.get(self.language).into(),
            before: rule.before.into(),
            after: rule.after.into(),
        })))
    }
}

impl Linted {
    fn groups(&self) -> impl Iterator<Item = Vec<&Finding>> {
        let mut groups = BTreeMap::<(Severity, &str), Vec<_>>::new();
        for finding in &self.report.findings {
            groups.entry((finding.severity, &finding.rule)).or_default().push(finding);
        }
        groups.into_values()
    }

    /// One finding of a group, or all of them.
    fn members(&self, group: usize, example: Option<usize>) -> Vec<&Finding> {
        let members = self.groups().nth(group).unwrap_or_default();
        example.map_or(members.clone(), |example| Vec::from_iter(members.get(example).copied()))
    }

    fn example(&self, finding: &Finding) -> Example {
        Example {
            pointer: finding.pointer.clone(),
            message: finding.message.get(self.language).into(),
            fix: finding.fix.as_ref().map(|fix| fix.title.get(self.language).into()),
            changes_meaning: finding.fix.as_ref().is_some_and(|fix| !fix.safe),
        }
    }

    fn to_changes(&self, edits: &[katachi_schema::Edit]) -> Value {
        Value::from_iter(edits.iter().map(|edit| {
            let range = self.offsets.range(&edit.range);
            json!({ "from": range.start, "to": range.end, "insert": edit.text })
        }))
    }

    fn word(&self, error: fields::FieldError) -> String {
        error.message().get(self.language).into()
    }
}

fn to_json(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).expect("our types have only string keys")
}

//! An output taken apart once, for all the checks to look at.

use std::collections::HashMap;

use katachi_api::Article;
use katachi_schema::Language;
use serde_json::Value;

use super::Checker;
use super::evidence::Evidence;
use super::role::{Role, described_language, split_language};
use super::text::Text;
use crate::outline::{entry, property, required};
use crate::problem::abridged;

pub(super) struct Subject<'a> {
    pub checker: &'a Checker,
    pub evidence: Option<Evidence<'a>>,
    /// Every string that is not blank.
    pub all_texts: Vec<Text<'a>>,
    /// The paths of the lists that are required and empty, without the author's leave.
    pub empty_lists: Vec<String>,
    /// By the path that a pair shares: the text that came first.
    unpaired: HashMap<String, usize>,
}

/// Where a value is in the output.
#[derive(Clone, Default)]
pub(super) struct Place<'a> {
    pub path: String,
    /// The path without the language, the same for both texts of a pair.
    shared_path: String,
    /// The nearest field's name, without the language.
    pub name: &'a str,
    pub language: Option<Language>,
    pub schemas: Vec<&'a Value>,
    pub in_list: bool,
    required: bool,
}

impl<'a> Subject<'a> {
    pub fn new(checker: &'a Checker, output: &'a Value, article: Option<&'a Article>) -> Self {
        let mut subject = Self {
            checker,
            evidence: article.map(Evidence::new),
            all_texts: Vec::new(),
            empty_lists: Vec::new(),
            unpaired: HashMap::new(),
        };
        let schemas = vec![checker.outline.root()];
        subject.visit(output, Place { schemas, required: true, ..Place::default() });
        subject
    }

    /// The texts whose wording is the model's own.
    pub fn texts(&self) -> impl Iterator<Item = &Text<'a>> {
        self.all_texts.iter().filter(|text| text.role != Role::Verbatim)
    }

    pub fn prose(&self) -> impl Iterator<Item = &Text<'a>> {
        self.all_texts.iter().filter(|text| text.role == Role::Prose)
    }

    /// The texts that should keep to the article. A list of tags need not.
    pub fn statements(&self) -> impl Iterator<Item = &Text<'a>> {
        self.texts().filter(|text| text.is_statement())
    }

    /// The Japanese and the English that should say the same.
    pub fn pairs(&self) -> impl Iterator<Item = (&Text<'a>, &Text<'a>)> {
        let japanese = self.statements().filter(|text| text.language == Some(Language::Ja));
        japanese.filter_map(|ja| Some((ja, self.partner(ja)?)))
    }

    pub fn partner(&self, text: &Text) -> Option<&Text<'a>> {
        text.partner.map(|index| &self.all_texts[index])
    }

    fn visit(&mut self, value: &'a Value, mut place: Place<'a>) {
        place.schemas = self.checker.outline.applicable(place.schemas, value);
        match value {
            Value::String(written) if !written.trim().is_empty() => self.add(written, place),
            Value::Array(items) if items.is_empty() => {
                let may_be_empty = place.schemas.iter().any(|schema| schema["minItems"] == 0);
                self.empty_lists.extend((place.required && !may_be_empty).then_some(place.path));
            }
            Value::Array(items) => {
                for (index, item) in items.iter().enumerate() {
                    self.visit(item, place.entry(index));
                }
            }
            Value::Object(fields) => {
                for (name, field) in fields {
                    self.visit(field, place.field(name));
                }
            }
            _ => {}
        }
    }

    fn add(&mut self, written: &'a str, mut place: Place<'a>) {
        let index = self.all_texts.len();
        let mut partner = None;
        if place.language.is_some() {
            let first =
                *self.unpaired.entry(std::mem::take(&mut place.shared_path)).or_insert(index);
            if let Some(other) = self.all_texts.get_mut(first)
                && other.language != place.language
            {
                other.partner = Some(index);
                partner = Some(first);
            }
        }
        let language = place.language.or_else(|| described_language(&place.schemas));
        self.all_texts.push(Text::new(written, place, language, partner));
    }
}

impl<'a> Place<'a> {
    fn field(&self, name: &'a str) -> Self {
        let (stem, language) = split_language(name).unzip();
        let stem = stem.unwrap_or(name);
        Self {
            path: joined(&self.path, name),
            shared_path: joined(&self.shared_path, stem),
            name: if stem.is_empty() { self.name } else { stem },
            language: language.or(self.language),
            schemas: self.schemas.iter().filter_map(|schema| property(schema, name)).collect(),
            in_list: false,
            required: self.schemas.iter().any(|schema| required(schema).any(|n| n == name)),
        }
    }

    fn entry(&self, index: usize) -> Self {
        let position = index.to_string();
        Self {
            path: joined(&self.path, &position),
            shared_path: joined(&self.shared_path, &position),
            schemas: self.schemas.iter().filter_map(|schema| entry(schema, index)).collect(),
            in_list: true,
            required: false,
            ..*self
        }
    }
}

/// A huge key is cut short, or every value below it would carry a copy.
fn joined(path: &str, name: &str) -> String {
    let name = abridged(name, 200);
    if path.is_empty() { name } else { [path, &name].join(".") }
}

//! What a field is for, as far as its name and its schema tell.

use katachi_schema::Language;
use serde_json::Value;

use crate::outline::fixed_values;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Role {
    /// Sentences.
    Prose,
    /// A title, a name or a tag. It needs no full stop, and may be the same in both languages.
    Label,
    /// Code, an address or a value that the schema fixes. Its wording is not checked.
    Verbatim,
}

impl Role {
    /// `None` leaves it to the text itself.
    pub fn declared(name: &str, schemas: &[&Value]) -> Option<Self> {
        let is_constrained =
            |schema: &&Value| fixed_values(schema).is_some() || schema.get("format").is_some();
        if schemas.iter().any(is_constrained) {
            return Some(Self::Verbatim);
        }
        match last_word(name).to_ascii_lowercase().trim_end_matches('s') {
            "code" | "snippet" | "command" | "sql" | "query" | "json" | "html" | "regex"
            | "url" | "link" | "path" | "slug" | "id" | "quote" => Some(Self::Verbatim),
            "title" | "subtitle" | "headline" | "heading" | "name" | "label" | "tag"
            | "keyword" | "category" | "categorie" | "topic" | "term" | "author" | "product"
            | "version" | "genre" | "type" | "level" | "audience" => Some(Self::Label),
            _ => None,
        }
    }
}

/// Reads `summary_ja`, `summary-ja`, `summaryJa` or plain `ja` as a stem and a language.
pub(super) fn split_language(name: &str) -> Option<(&str, Language)> {
    let suffix = last_word(name);
    let language = match suffix {
        "ja" | "Ja" | "jp" | "Jp" | "japanese" => Language::Ja,
        "en" | "En" | "english" => Language::En,
        _ => return None,
    };
    Some((name[..name.len() - suffix.len()].trim_end_matches(['_', '-']), language))
}

/// The language that a description asks for, if it names only one.
pub(super) fn described_language(schemas: &[&Value]) -> Option<Language> {
    let says = |phrases: &[&str]| describes(schemas, phrases);
    match (says(&["Japanese", "日本語"]), says(&["English", "英語"])) {
        (true, false) if says(&["in Japanese", "日本語で"]) => Some(Language::Ja),
        (false, true) if says(&["in English", "英語で"]) => Some(Language::En),
        _ => None,
    }
}

pub(super) fn asks_for_markdown(name: &str, schemas: &[&Value]) -> bool {
    const REQUESTS: [&str; 7] = [
        "in Markdown",
        "as Markdown",
        "Markdown で",
        "Markdownで",
        "Markdown 形式",
        "bullet",
        "箇条書きで",
    ];
    matches!(last_word(name), "markdown" | "Markdown" | "md")
        || schemas.iter().any(|schema| schema["contentMediaType"] == "text/markdown")
        || describes(schemas, &REQUESTS)
}

fn describes(schemas: &[&Value], phrases: &[&str]) -> bool {
    let mut descriptions = schemas.iter().filter_map(|schema| schema["description"].as_str());
    descriptions.any(|description| phrases.iter().any(|phrase| description.contains(phrase)))
}

fn last_word(name: &str) -> &str {
    let start = name.rfind(|c: char| c == '_' || c == '-' || c.is_ascii_uppercase());
    name[start.unwrap_or(0)..].trim_start_matches(['_', '-'])
}

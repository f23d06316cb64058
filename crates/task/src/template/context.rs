//! The values that a template sees.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::{Arc, LazyLock};

use katachi_api::{ARTICLE_FIELDS, Article};
use minijinja::value::{Enumerator, Object, ObjectRepr};
use minijinja::{Environment, Value};
use serde_json::{Map, Value as Json};

use super::ALL_FIELDS;

/// An undefined value that prints as nothing instead of failing, and still gives way to `default`.
/// MiniJinja makes one only for an `if` without an `else`.
static ABSENT: LazyLock<Value> = LazyLock::new(|| {
    let environment = Environment::empty();
    let expression = environment.compile_expression("0 if false");
    expression.and_then(|expression| expression.eval(())).expect("a constant evaluates")
});

/// Holds only the fields in `reads`, so that an output cannot depend on any other.
pub(super) fn of_article(
    article: &Article,
    reads: &BTreeSet<String>,
    outputs: &Map<String, Json>,
) -> Value {
    let outputs = outputs.iter().map(|(task, output)| (task.as_str(), from_json(output)));
    context(fields(article, reads), outputs)
}

/// A context to try a template on, and whether any of it had to be guessed.
pub(super) fn sample(reads: &BTreeSet<String>, tasks: &BTreeSet<String>) -> (Value, bool) {
    let article = Article {
        id: "sample".into(),
        title: "Rust 1.85 の新機能".into(),
        body: "# 概要\n\nRust 1.85 が公開されました。\n\nIt brings the 2024 edition.\n".into(),
        url: Some("https://example.com/articles/sample".into()),
        lang: Some("ja".into()),
        tags: vec!["Rust".into(), "Release Notes".into()],
        published_at: "2025-02-20".parse().ok(),
        fields: Map::new(),
    };
    let is_other = |name: &&String| !ARTICLE_FIELDS.contains(&name.as_str());
    let guessed = reads.iter().any(|name| is_other(&name)) || !tasks.is_empty();
    let others = reads.iter().filter(is_other).map(|name| anything(name));
    (
        context(fields(&article, reads).chain(others), tasks.iter().map(|name| anything(name))),
        guessed,
    )
}

fn context<'a>(
    article: impl Iterator<Item = (&'a str, Value)>,
    outputs: impl Iterator<Item = (&'a str, Value)>,
) -> Value {
    Value::from_pairs([
        ("article", Value::from_pairs(article)),
        ("outputs", Value::from_pairs(outputs)),
    ])
}

fn fields<'a>(
    article: &'a Article,
    reads: &'a BTreeSet<String>,
) -> impl Iterator<Item = (&'a str, Value)> {
    let names = ARTICLE_FIELDS.into_iter().chain(article.fields.keys().map(String::as_str));
    let read = names.filter(|&name| reads.contains(name) || reads.contains(ALL_FIELDS));
    read.map(|name| {
        let value = match name {
            "id" => Some(article.id.as_str().into()),
            "title" => Some(article.title.as_str().into()),
            "body" => Some(article.body.as_str().into()),
            "url" => article.url.as_deref().map(Value::from),
            "lang" => article.lang.as_deref().map(Value::from),
            "tags" => Some(article.tags.iter().map(String::as_str).collect()),
            "published_at" => article.published_at.map(|time| time.to_string().into()),
            other => article.fields.get(other).map(from_json),
        };
        (name, value.unwrap_or_else(|| ABSENT.clone()))
    })
}

/// A null becomes absent, so that no prompt ever says `none`.
pub(super) fn from_json(json: &Json) -> Value {
    match json {
        Json::Null => ABSENT.clone(),
        Json::Bool(truth) => Value::from(*truth),
        Json::Number(number) => {
            number.as_i128().map_or_else(|| number.as_f64().into(), Value::from)
        }
        Json::String(text) => text.as_str().into(),
        Json::Array(items) => items.iter().map(from_json).collect(),
        Json::Object(members) => Value::from_pairs(
            members.iter().map(|(name, member)| (name.as_str(), from_json(member))),
        ),
    }
}

fn anything(name: &str) -> (&str, Value) {
    (name, Value::from_object(Anything))
}

/// Stands in for a value of unknown shape: it prints, has every member, and lists one item.
#[derive(Debug)]
struct Anything;

impl Object for Anything {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Plain
    }

    fn get_value(self: &Arc<Self>, _key: &Value) -> Option<Value> {
        Some(Value::from_object(Self))
    }

    fn enumerate(self: &Arc<Self>) -> Enumerator {
        Enumerator::Values(vec![Value::from_object(Self)])
    }

    fn render(self: &Arc<Self>, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("sample")
    }
}

//! Finding the same output for different articles, which takes the store's help.

use katachi_api::{Check, Flag};
use serde_json::Value;

use super::script::Script;
use crate::problem::abridged;

/// Equal for outputs with the same sentences, whatever their order and the other values.
/// An output with no sentence, such as tags or scores alone, may fairly coincide and has none.
pub fn fingerprint(output: &Value) -> Option<[u8; 32]> {
    let mut texts = Vec::new();
    collect_sentences(output, &mut texts);
    texts.sort_unstable();
    (!texts.is_empty()).then(|| blake3::hash(texts.join("\0").as_bytes()).into())
}

/// For an output whose [`fingerprint`] is that of another article's.
pub fn duplicate_flag(other_article_id: &str) -> Flag {
    let id = abridged(other_article_id, 200);
    let message =
        message!("The article “{id}” has the same output.", "記事「{id}」と同じ出力です。");
    Flag::new(Check::Duplicate, "", message)
}

fn collect_sentences<'a>(value: &'a Value, texts: &mut Vec<&'a str>) {
    match value {
        Value::String(text) if is_sentence(text) => texts.push(text.trim()),
        Value::Array(items) => items.iter().for_each(|item| collect_sentences(item, texts)),
        Value::Object(fields) => fields.values().for_each(|field| collect_sentences(field, texts)),
        _ => {}
    }
}

fn is_sentence(text: &str) -> bool {
    let has_stop = text.trim_end().ends_with(['.', '。', '．', '!', '！']);
    let (words, letters) = if has_stop { (4, 8) } else { (8, 24) };
    text.split_whitespace().nth(words - 1).is_some()
        || text.chars().filter(|&c| Script::of(c).is_japanese()).nth(letters - 1).is_some()
}

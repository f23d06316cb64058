//! What a schema node asks for, in keywords or in words.

use serde_json::Value;

use super::article::Language;

/// A bound, given as a keyword or as a hint that ends the description: `(maxLength: 200)`.
pub fn bound(node: &Value, keyword: &str) -> Option<f64> {
    node[keyword].as_f64().or_else(|| {
        let hints = node["description"].as_str()?.trim_end().strip_suffix(')')?;
        let (_, rest) = hints.rsplit_once(keyword)?;
        rest.strip_prefix(": ")?
            .split([',', ')'])
            .next()?
            .parse()
            .ok()
            .filter(|bound: &f64| bound.is_finite())
    })
}

pub fn count(node: &Value, keyword: &str) -> Option<usize> {
    bound(node, keyword).map(|count| count as usize)
}

/// The language that a field asks for: by its name, else in its description, else by being
/// described in that language.
pub fn language(field: &str, node: &Value) -> Option<Language> {
    match field.rsplit(['_', '-']).next() {
        Some("ja" | "jp" | "japanese") => return Some(Language::Japanese),
        Some("en" | "english") => return Some(Language::English),
        _ => {}
    }
    let description =
        node["description"].as_str().filter(|description| !description.starts_with('('))?;
    let names = [
        ("in Japanese", Language::Japanese),
        ("in English", Language::English),
        ("日本語で", Language::Japanese),
        ("英語で", Language::English),
        ("Japanese", Language::Japanese),
        ("English", Language::English),
        ("英語", Language::English),
    ];
    let named = names
        .into_iter()
        .find(|(name, _)| description.contains(name))
        .map(|(_, language)| language);
    let wording = description.split(" (").next().unwrap_or(description);
    Some(named.unwrap_or_else(|| Language::of(wording)))
}

//! Tests of the checks: on written cases, and on a corpus with defects seeded into it.

mod articles;
mod cases;
mod corpus;
mod defects;
mod pairs;
mod settings;

use std::sync::LazyLock;

use katachi_api::{Article, Check, Checks, Flag, TaskSource};
use katachi_task::{Checker, starters};
use serde_json::{Value, json};

/// The default checks of the `summary` starter.
static SUMMARY: LazyLock<Checker> =
    LazyLock::new(|| Checker::new(&Checks::default(), &starter("summary")).unwrap());

fn starter(name: &str) -> TaskSource {
    starters().into_iter().find(|(starter, _)| *starter == name).unwrap().1
}

fn pair(ja: &str, en: &str) -> Value {
    json!({"detail_ja": ja, "detail_en": en})
}

fn article(title: &str, body: &str) -> Article {
    Article { title: title.into(), body: body.into(), ..Article::default() }
}

fn raises(flags: &[Flag], check: Check) -> bool {
    flags.iter().any(|flag| flag.check == check.to_string())
}

/// Each flag as `check field: the text of its span`.
fn marks(checker: &Checker, output: &Value, article: Option<&Article>) -> Vec<String> {
    let mark = |Flag { check, field, span, .. }: Flag| {
        let Some(span) = span else { return format!("{check} {field}") };
        let text = output.pointer(&format!("/{}", field.replace('.', "/"))).unwrap();
        let text: Vec<char> = text.as_str().unwrap().chars().collect();
        format!(
            "{check} {field}: {}",
            String::from_iter(&text[span.start as usize..span.end as usize])
        )
    };
    checker.check(output, article).into_iter().map(mark).collect()
}

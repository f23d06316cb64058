//! What an audit entry says beyond its subject, in the reader's language.

use katachi_api::{AuditAction, Check, Money};
use serde_json::Value;

use crate::review::wording;
use crate::ui::words;

/// Each field that says something, after its name.
pub fn describe(action: AuditAction, detail: &Value) -> Vec<String> {
    let mut described = Vec::new();
    for (key, value) in detail.as_object().into_iter().flatten() {
        let text = in_words(action, key, value);
        if !text.is_empty() {
            described.push(t!(accounts.detail.pair, name = name(action, key), value = text));
        }
    }
    described
}

fn in_words(action: AuditAction, key: &str, value: &Value) -> String {
    match value {
        Value::Null if key == "max_cost_usd" => t!(runs.no_cap).into(),
        Value::Null => String::new(),
        Value::Bool(true) => t!(common.yes).into(),
        Value::Bool(false) => t!(common.no).into(),
        Value::Number(number) => match (key, number.as_f64()) {
            ("sample_target", Some(rate)) => wording::percent(rate),
            (_, Some(dollars)) if key.ends_with("_usd") => {
                Money::try_from(dollars).unwrap_or_default().to_string()
            }
            _ => number.to_string(),
        },
        Value::String(text) => word(key, text).map_or_else(|| text.clone(), String::from),
        Value::Array(entries) => {
            let entries: Vec<_> = entries.iter().map(|it| in_words(action, key, it)).collect();
            entries.join(", ")
        }
        Value::Object(_) => format!("({})", describe(action, value).join(", ")),
    }
}

/// The key decides, since a task or a note may be spelled like one of these words.
fn word(key: &str, text: &str) -> Option<&'static str> {
    match (key, text) {
        ("action", "pause") => Some(t!(runs.pause)),
        ("action", "resume") => Some(t!(runs.resume)),
        ("action", "cancel") => Some(t!(runs.cancel)),
        ("action", "retry-failed") => Some(t!(runs.retry_failed)),
        ("action", "set-cap") => Some(t!(runs.set_cap)),
        ("check" | "off", _) => text.parse().ok().map(wording::check),
        ("kind", _) => text.parse().ok().map(wording::decided),
        ("politeness", _) => text.parse().ok().map(wording::politeness),
        ("role" | "from" | "to", _) => text.parse().ok().map(words::role),
        ("route", _) => text.parse().ok().map(words::route),
        _ => None,
    }
}

/// A key that is not listed is shown as the API gives it.
fn name(action: AuditAction, key: &str) -> &str {
    match key {
        // Articles and upkeep
        "added" => t!(accounts.detail.added),
        "updated" => t!(accounts.detail.updated),
        "outputs" => t!(review.outputs),
        "replies" => t!(accounts.detail.replies),
        "bytes" => t!(accounts.detail.bytes),
        // Tasks and their checks
        "task" => t!(runs.task),
        "version" => t!(studio.version),
        "author" => t!(studio.author),
        "note" => t!(studio.note),
        "off" => t!(accounts.detail.off),
        "references" => t!(review.references),
        "field" => t!(review.field),
        "file" => t!(review.file),
        "column" => t!(review.column),
        "style" => t!(review.house_style),
        "politeness" => wording::check(Check::Politeness),
        "max_sentence_characters" => t!(review.sentence_characters),
        "max_sentence_words" => t!(review.sentence_words),
        "no_half_width_kana" => t!(review.no_half_width_kana),
        "glossary" => wording::check(Check::Glossary),
        "term" => t!(review.term),
        "avoid" => t!(accounts.detail.avoid),
        "english" => t!(review.english),
        "sample_target" => t!(accounts.detail.sample_target),
        // Runs and experiments
        "route" => t!(runs.route),
        "items" => t!(runs.item_list),
        "articles" => t!(common.articles),
        "max_cost_usd" => t!(runs.cap_in_dollars),
        "action" => t!(accounts.action),
        "baseline" => t!(experiments.arms.baseline),
        "candidate" => t!(experiments.arms.candidate),
        "output_mode" => t!(experiments.output_mode),
        // Review and publishing
        "kind" => t!(accounts.detail.decision),
        "article" => t!(articles.article),
        "check" => t!(review.check),
        "dismissed" => t!(accounts.detail.dismissed),
        "published" => t!(overview.published),
        "reverted" => t!(review.statuses.undone),
        "sample" => t!(review.lanes.sample),
        "size" => t!(accounts.detail.size),
        "read" => t!(accounts.detail.read),
        "defects" => t!(review.defects),
        // Settings
        "runs" => t!(accounts.detail.runs),
        "publishes" => t!(accounts.detail.publishes),
        "live_version" => t!(automation.live_version),
        "daily_cap_usd" => t!(automation.daily_cap),
        "daily_usd" => t!(studio.budget.amount),
        "prices" => t!(accounts.detail.prices),
        "input" => t!(settings.form.input),
        "output" => t!(settings.form.output),
        "batch_input" => t!(settings.form.batch_input),
        "batch_output" => t!(settings.form.batch_output),
        "cache_read" => t!(settings.form.cache_read),
        "cache_write" => t!(settings.form.cache_write),
        "regional_surcharge_percent" => t!(settings.form.surcharge),
        "long_prompt" => t!(accounts.detail.long_prompt),
        "over_tokens" => t!(accounts.detail.over_tokens),
        "multiplier" => t!(accounts.detail.multiplier),
        // Access
        "role" => t!(accounts.role),
        "from" if action == AuditAction::SignIn => t!(accounts.detail.address),
        "from" => t!(accounts.detail.before),
        "to" => t!(accounts.detail.after),
        "token" => t!(accounts.detail.token),
        "label" => t!(accounts.label),
        other => other,
    }
}

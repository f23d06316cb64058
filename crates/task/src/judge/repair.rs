//! The few faults that are mended rather than paid for again. Each repair leaves a flag.

use jsonschema::error::ValidationErrorKind as Kind;
use jsonschema::{ValidationError, Validator};
use katachi_api::{Check, Flag};
use katachi_schema::Message;
use serde_json::Value;

use super::{Usable, field_path};
use crate::sentence::whole_sentences;

/// Reads the JSON inside a Markdown code fence, if there is a fence.
pub(super) fn unfence(text: &str) -> Option<serde_json::Result<Usable>> {
    let (before, opened) = text.split_once("```")?;
    let (fenced, after) = opened.rsplit_once("```")?;
    // A fence inside one of the answer's own strings is not around the answer.
    if before.starts_with(['{', '[']) {
        return None;
    }
    let json = fenced.trim_start_matches(|c: char| c.is_ascii_alphabetic());
    let message = match before.is_empty() && after.is_empty() {
        true => message!(
            "Removed a code fence from around the answer.",
            "回答を囲んでいたコードフェンスを取り除きました。",
        ),
        false => message!(
            "Removed a code fence and other text from around the answer.",
            "回答を囲んでいたコードフェンスと、その前後の文章を取り除きました。",
        ),
    };
    let flag = Flag::new(Check::RepairedCodeFence, "", message);
    Some(serde_json::from_str(json).map(|output| Usable { output, flags: vec![flag] }))
}

/// Makes every repair that applies. The answer may still be invalid afterwards.
pub(super) fn mend(validator: &Validator, answer: &mut Usable) {
    let errors = validator.iter_errors(&answer.output);
    let repairs: Vec<_> = errors.filter_map(|error| repairs_for(&error)).flatten().collect();
    for Repair { pointer, text, flag } in repairs {
        // Where two limits apply to one text, the shorter cut stands.
        if let Some(Value::String(current)) = answer.output.pointer_mut(&pointer)
            && *current != text
            && current.chars().count() >= text.chars().count()
        {
            *current = text;
            answer.flags.push(flag);
        }
    }
}

struct Repair {
    pointer: String,
    text: String,
    flag: Flag,
}

fn repairs_for(error: &ValidationError) -> Option<Vec<Repair>> {
    let text = error.instance().as_str();
    let (check, (text, message)) = match error.kind() {
        Kind::MaxLength { limit } => (Check::RepairedLength, shorten(text?, *limit as usize)?),
        Kind::Enum { options } => (Check::RepairedEnumCase, recase(text?, options.as_array()?)?),
        Kind::Constant { expected_value } => {
            (Check::RepairedEnumCase, recase(text?, std::slice::from_ref(expected_value))?)
        }
        // Of the branches that repairs alone would satisfy, take the one that needs fewest.
        Kind::AnyOf { context } | Kind::OneOfNotValid { context } => {
            let mendable = context.iter().filter_map(|errors| {
                let repairs: Option<Vec<_>> = errors.iter().map(repairs_for).collect();
                Some(Vec::from_iter(repairs?.into_iter().flatten()))
            });
            return mendable.min_by_key(Vec::len);
        }
        _ => return None,
    };
    let flag = Flag::new(check, field_path(error), message);
    Some(vec![Repair { pointer: error.instance_path().to_string(), text, flag }])
}

/// A cut that leaves under half of the room has lost too much to stand for the text.
fn shorten(text: &str, limit: usize) -> Option<(String, Message)> {
    let kept = whole_sentences(text, limit.div_ceil(2), limit)?;
    let (from, to) = (text.chars().count(), kept.chars().count());
    let message = message!(
        "Cut from {from} to {to} characters at a sentence end, to fit the limit of {limit}.",
        "上限の {limit} 文字に収まるよう、文の切れ目で {from} 文字から {to} 文字に縮めました。",
    );
    Some((kept.into(), message))
}

fn recase(text: &str, allowed: &[Value]) -> Option<(String, Message)> {
    let lowered = text.to_lowercase();
    let mut alike =
        allowed.iter().filter_map(Value::as_str).filter(|a| a.to_lowercase() == lowered);
    let only = alike.next().filter(|_| alike.next().is_none())?;
    let message = message!(
        "Changed \"{text}\" to \"{only}\", as the schema spells it.",
        "スキーマの表記に合わせて「{text}」を「{only}」に直しました。",
    );
    Some((only.into(), message))
}

//! Decides whether a reply is usable, and if not, why.

mod hollow;
mod repair;
mod violation;

use katachi_api::{Cause, Failure, Flag, Message, OutputMode, Usage};
use serde_json::Value;

use crate::dialect::{Reply, codec};
use crate::problem::abridged;
use crate::schema::Schema;
use crate::settings::Settings;

#[derive(Debug, Clone, PartialEq)]
pub struct Judgement {
    /// Absent when the reply does not say, or cannot be read.
    pub usage: Option<Usage>,
    pub verdict: Result<Usable, Failure>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Usable {
    pub output: Value,
    /// One for each repair.
    pub flags: Vec<Flag>,
}

pub(crate) fn judge(settings: &Settings, schema: &Schema, body: &[u8]) -> Judgement {
    match (codec(settings.dialect).read)(body) {
        Ok(reply) => Judgement {
            usage: reply.usage,
            verdict: check_stop(&reply)
                .and_then(|()| answer(&reply, settings.output_mode))
                .and_then(|answer| check_output(schema, answer)),
        },
        Err(error) => {
            let reason = abridged(&error.to_string(), 200);
            let message = message!(
                "The provider's reply cannot be read: {reason}.",
                "プロバイダーの応答を読み取れません（{reason}）。"
            );
            Judgement { usage: None, verdict: Err(Failure::worded(Cause::Transient, message)) }
        }
    }
}

/// A reply that was cut off or refused arrives like any other, and may even hold valid JSON.
fn check_stop(reply: &Reply) -> Result<(), Failure> {
    let Some(stop) = reply.stop.as_deref() else {
        let message = message!(
            "The reply ended before the model finished.",
            "モデルが書き終える前に応答が終わりました。"
        );
        return Err(Failure::worded(Cause::Transient, message));
    };
    let (cause, en, ja) = match stop {
        "end_turn" | "tool_use" | "stop" | "tool_calls" => return Ok(()),
        "max_tokens" | "length" => (
            Cause::Truncated,
            "The reply was cut off at max_tokens",
            "応答が max_tokens で途切れました",
        ),
        "stop_sequence" => (
            Cause::Truncated,
            "The reply was cut off at a stop sequence",
            "応答が停止シーケンスで途切れました",
        ),
        "model_context_window_exceeded" => (
            Cause::TooLong,
            "The model's context is full",
            "モデルのコンテキストが上限に達しました",
        ),
        "refusal" => (Cause::Refused, "The model declined", "モデルが回答を断りました"),
        "content_filtered" | "content_filter" => {
            (Cause::Refused, "A filter stopped the reply", "フィルターが応答を止めました")
        }
        "guardrail_intervened" => {
            (Cause::Refused, "A guardrail stopped the reply", "ガードレールが応答を止めました")
        }
        "malformed_model_output" | "malformed_tool_use" | "schema_enforcement_failed" => (
            Cause::Invalid,
            "The reply did not follow the schema",
            "応答がスキーマに従っていません",
        ),
        _ => (
            Cause::Transient,
            "The model stopped for an unexpected reason",
            "モデルが想定外の理由で停止しました",
        ),
    };
    let detail = reply.stop_detail.as_ref().map(|detail| format!(": {detail}"));
    let reason = abridged(&format!("{stop}{}", detail.unwrap_or_default()), 300);
    Err(Failure::worded(cause, message!("{en} ({reason}).", "{ja}（{reason}）。")))
}

fn answer(reply: &Reply, mode: OutputMode) -> Result<Usable, Failure> {
    let invalid = |message| Failure::worded(Cause::Invalid, message);
    let json = match (mode, &reply.tool_inputs[..]) {
        (OutputMode::Tool, [input]) => input.as_str(),
        (OutputMode::Tool, inputs) => {
            let calls = inputs.len();
            return Err(invalid(message!(
                "The tool was called {calls} times, not once.",
                "ツールの呼び出しが1回ではなく{calls}回でした。"
            )));
        }
        _ => reply.text.trim(),
    };
    if json.is_empty() {
        return Err(invalid(message!(
            "The reply holds no answer.",
            "応答に回答が含まれていません。"
        )));
    }
    match serde_json::from_str(json) {
        Ok(output) => Ok(Usable { output, flags: Vec::new() }),
        Err(error) => (mode == OutputMode::Prompt)
            .then(|| repair::unfence(json))
            .flatten()
            .unwrap_or(Err(error))
            .map_err(|error| {
                invalid(message!(
                    "The answer is not JSON: {error}.",
                    "回答が JSON ではありません（{error}）。"
                ))
            }),
    }
}

fn check_output(schema: &Schema, mut answer: Usable) -> Result<Usable, Failure> {
    if judge_output(schema, &answer.output).is_err() {
        repair::mend(&schema.validator, &mut answer);
        judge_output(schema, &answer.output)?;
    }
    Ok(answer)
}

pub(crate) fn judge_output(schema: &Schema, output: &Value) -> Result<(), Failure> {
    // A blank text is hollow even where it also breaks a `minLength`.
    let hollow = hollow::fields(&schema.outline, output);
    if !hollow.is_empty() {
        let complaint = |field: &String| {
            let Message { en, ja } = named(field);
            message!("{en} is blank or a placeholder", "{ja} が空か、仮の値です")
        };
        return Err(Failure::worded(Cause::Hollow, summarise(hollow.iter().map(complaint))));
    }
    if !schema.validator.is_valid(output) {
        let errors = schema.validator.iter_errors(output);
        let complaints = errors.flat_map(|error| violation::describe(&error));
        return Err(Failure::worded(Cause::Invalid, summarise(complaints)));
    }
    Ok(())
}

/// The first few complaints. They are stored with the attempt and quoted to the model on a retry.
fn summarise(mut complaints: impl Iterator<Item = Message>) -> Message {
    const SHOWN: usize = 8;
    let shown = complaints.by_ref().take(SHOWN);
    let (en, ja): (Vec<_>, Vec<_>) =
        shown.map(|Message { en, ja }| (abridged(&en, 240), abridged(&ja, 240))).unzip();
    let (en, ja) = (en.join("; "), ja.join("。"));
    match complaints.count() {
        0 => message!("{en}.", "{ja}。"),
        more => message!("{en}; and {more} more.", "{ja}。ほかに{more}件あります。"),
    }
}

/// A path such as `scores.0.reason`, as a message names it.
fn named(field: &str) -> Message {
    match abridged(field, 80).escape_debug().to_string().as_str() {
        "" => message!("the answer", "回答"),
        field => message!("`{field}`", "`{field}`"),
    }
}

fn field_path(error: &jsonschema::ValidationError) -> String {
    let segments: Vec<_> = error.instance_path().segments().map(|s| s.to_string()).collect();
    segments.join(".")
}

//! Decides whether a reply is usable, and if not, why.

mod hollow;
mod repair;
mod violation;

use katachi_api::{Cause, Failure, Flag, OutputMode, Usage};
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
            let message = format!("The provider's reply cannot be read: {reason}.");
            Judgement { usage: None, verdict: Err(Failure::new(Cause::Transient, message)) }
        }
    }
}

/// A reply that was cut off or refused arrives like any other, and may even hold valid JSON.
fn check_stop(reply: &Reply) -> Result<(), Failure> {
    let Some(stop) = reply.stop.as_deref() else {
        return Err(Failure::new(Cause::Transient, "The reply ended before the model finished."));
    };
    let (cause, what) = match stop {
        "end_turn" | "tool_use" | "stop" | "tool_calls" => return Ok(()),
        "max_tokens" | "length" => (Cause::Truncated, "The reply was cut off at max_tokens"),
        "stop_sequence" => (Cause::Truncated, "The reply was cut off at a stop sequence"),
        "model_context_window_exceeded" => (Cause::TooLong, "The model's context is full"),
        "refusal" => (Cause::Refused, "The model declined"),
        "content_filtered" | "content_filter" => (Cause::Refused, "A filter stopped the reply"),
        "guardrail_intervened" => (Cause::Refused, "A guardrail stopped the reply"),
        "malformed_model_output" | "malformed_tool_use" | "schema_enforcement_failed" => {
            (Cause::Invalid, "The reply did not follow the schema")
        }
        _ => (Cause::Transient, "The model stopped for an unexpected reason"),
    };
    let detail = reply.stop_detail.as_ref().map(|detail| format!(": {detail}"));
    let reason = abridged(&format!("{stop}{}", detail.unwrap_or_default()), 300);
    Err(Failure::new(cause, format!("{what} ({reason}).")))
}

fn answer(reply: &Reply, mode: OutputMode) -> Result<Usable, Failure> {
    let invalid = |message: String| Failure::new(Cause::Invalid, message);
    let json = match (mode, &reply.tool_inputs[..]) {
        (OutputMode::Tool, [input]) => input.as_str(),
        (OutputMode::Tool, inputs) => {
            return Err(invalid(format!("The tool was called {} times, not once.", inputs.len())));
        }
        _ => reply.text.trim(),
    };
    if json.is_empty() {
        return Err(invalid("The reply holds no answer.".into()));
    }
    match serde_json::from_str(json) {
        Ok(output) => Ok(Usable { output, flags: Vec::new() }),
        Err(error) => (mode == OutputMode::Prompt)
            .then(|| repair::unfence(json))
            .flatten()
            .unwrap_or(Err(error))
            .map_err(|error| invalid(format!("The answer is not JSON: {error}."))),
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
        let complaint = |field: &String| format!("{} is blank or a placeholder", named(field));
        return Err(Failure::new(Cause::Hollow, summarise(hollow.iter().map(complaint))));
    }
    if !schema.validator.is_valid(output) {
        let errors = schema.validator.iter_errors(output);
        let complaints = errors.flat_map(|error| violation::describe(&error));
        return Err(Failure::new(Cause::Invalid, summarise(complaints)));
    }
    Ok(())
}

/// The first few complaints. They are stored with the attempt and quoted to the model on a retry.
fn summarise(mut complaints: impl Iterator<Item = String>) -> String {
    const SHOWN: usize = 8;
    let shown = complaints.by_ref().take(SHOWN).map(|complaint| abridged(&complaint, 240));
    let shown = shown.collect::<Vec<_>>().join("; ");
    match complaints.count() {
        0 => format!("{shown}."),
        more => format!("{shown}; and {more} more."),
    }
}

/// A path such as `scores.0.reason`, as a message names it.
fn named(field: &str) -> String {
    match field {
        "" => "the answer".into(),
        _ => format!("`{}`", abridged(field, 80).escape_debug()),
    }
}

fn field_path(error: &jsonschema::ValidationError) -> String {
    let segments: Vec<_> = error.instance_path().segments().map(|s| s.to_string()).collect();
    segments.join(".")
}

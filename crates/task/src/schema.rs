//! `schema.json`: what the model is sent, and what its reply is held to.

use jsonschema::error::ValidationErrorKind;
use jsonschema::{PatternOptions, ValidationError, Validator};
use katachi_api::OutputMode;
use katachi_schema::{CheckedSchema, Finding, Message, Target};
use serde_json::Value;

use crate::outline::Outline;
use crate::problem::{Problems, abridged, line_at};

const FILE: &str = "schema.json";
const MAX_COMPILED_PATTERN_BYTES: usize = 4 << 20;

#[derive(Debug)]
pub(crate) struct Schema {
    /// The lowered schema, or in prompt mode the authored one.
    pub sent: Value,
    /// For the authored schema, like the outline.
    pub validator: Validator,
    pub outline: Outline,
}

impl Schema {
    pub fn compile(source: &str, mode: OutputMode, problems: &mut Problems) -> Option<Self> {
        let report = |finding: Finding| {
            problems.add(FILE, Some(line_at(source, finding.range.start)), finding.message);
        };
        let (authored, sent) =
            read(source, mode).map_err(|findings| findings.into_iter().for_each(report)).ok()?;
        Self::new(authored, sent).map_err(|message| problems.add(FILE, None, message)).ok()
    }

    fn new(authored: Value, sent: Value) -> Result<Self, Message> {
        if !authored.is_object() {
            return Err(message!(
                "the schema must be a JSON object",
                "スキーマは JSON のオブジェクトにしてください",
            ));
        }
        let outline = Outline::new(authored);
        let validator = jsonschema::options()
            .should_validate_formats(true)
            .with_pattern_options(PatternOptions::regex().size_limit(MAX_COMPILED_PATTERN_BYTES))
            .build(outline.root())
            .map_err(|error| refusal(&error))?;
        Ok(Self { sent, validator, outline })
    }
}

/// The authored schema and the one to send.
fn read(source: &str, mode: OutputMode) -> Result<(Value, Value), Vec<Finding>> {
    let target = match mode {
        OutputMode::Native => Target::OutputFormat,
        OutputMode::Tool => Target::Tool,
        OutputMode::Prompt => return katachi_schema::parse(source).map(|all| (all.clone(), all)),
    };
    let checked = CheckedSchema::new(source, target)?;
    Ok((checked.authored().clone(), checked.lowered().clone()))
}

fn refusal(error: &ValidationError) -> Message {
    let pointer = format!("#{}", error.instance_path());
    if matches!(error.kind(), ValidationErrorKind::Format { format } if format == "regex") {
        return message!(
            "the pattern at `{pointer}` is invalid or cannot be matched in linear time; avoid lookaround, backreferences and huge repeats",
            "`{pointer}` のパターンは正しくないか、線形時間で照合できません。先読み・後読み、後方参照、極端に多い繰り返しは使えません",
        );
    }
    let reason = abridged(&error.to_string(), 200);
    message!(
        "replies cannot be validated against this schema, because of `{pointer}`: {reason}",
        "`{pointer}` に問題があり、このスキーマでは応答を検証できません（{reason}）",
    )
}

//! Runs a job's records and writes their lines and the manifest.

use std::io::{self, Write};
use std::sync::Arc;

use serde_json::{Value, json};

use super::input::{Input, Record};
use super::job::Job;
use crate::dialect::{Dialect, parse_body, spell_out_unions};
use crate::error::ApiError;
use crate::faults::FaultKind;
use crate::ledger::{Call, Outcome, Route, Usage};
use crate::models::Model;
use crate::reply::Question;
use crate::rules;
use crate::s3::Draft;
use crate::world::World;

/// Faults that take the place of a record's reply.
const ERRORS: &[FaultKind] = &[
    FaultKind::GrammarTimeout,
    FaultKind::Filtered,
    FaultKind::MissingRecord,
    FaultKind::Throttle,
    FaultKind::ServerError,
    FaultKind::Unavailable,
    FaultKind::Overloaded,
    FaultKind::ModelTimeout,
];

pub struct Output {
    model: &'static Model,
    dialect: Dialect,
    /// What the ledger entries of all the records have in common.
    blank_call: Call,
    /// One for each input file, under that file's name.
    files: Vec<(String, Draft)>,
    usage: Usage,
    pub counts: Counts,
}

#[derive(Clone, Copy, Default)]
pub struct Counts {
    successes: usize,
    errors: usize,
}

impl Counts {
    pub fn processed(self) -> usize {
        self.successes + self.errors
    }

    pub fn write_into(self, object: &mut Value, total: usize) {
        object["totalRecordCount"] = total.into();
        object["processedRecordCount"] = self.processed().into();
        object["successRecordCount"] = self.successes.into();
        object["errorRecordCount"] = self.errors.into();
    }
}

impl Output {
    pub fn new(world: &World, job: &Job, input: &Input) -> io::Result<Self> {
        let mut blank_call = Call::new(Route::Batch, job.spec.model.as_str().into());
        blank_call.job = Some(Arc::from(job.spec.name.as_str()));
        Ok(Self {
            model: job.model,
            dialect: if job.spec.converse { Dialect::Converse } else { job.model.dialect },
            blank_call,
            files: input
                .names
                .iter()
                .map(|name| Ok((name.clone(), world.store.draft()?)))
                .collect::<io::Result<_>>()?,
            usage: Usage::default(),
            counts: Counts::default(),
        })
    }

    pub fn process(&mut self, world: &World, record: Record) -> io::Result<()> {
        let mut call = Call { record_id: Some(record.id.to_owned()), ..self.blank_call.clone() };
        let result = self.run(world, &record, &mut call);
        self.usage += call.usage;
        *(if result.is_ok() { &mut self.counts.successes } else { &mut self.counts.errors }) += 1;
        match (result, call.fault) {
            (_, Some(FaultKind::MissingRecord)) => call.outcome = Outcome::Unanswered,
            (Ok(_), Some(FaultKind::GarbledLine)) => {
                (call.outcome, call.clean) = (Outcome::Unanswered, false);
                let start = &record.model_input[..record.model_input.len() / 2];
                self.write(record.file, &[b"{\"modelInput\":", start, b"\n"])?;
            }
            (Ok(reply), fault) => {
                for _ in 0..=usize::from(fault == Some(FaultKind::DuplicateLine)) {
                    self.write_line(&record, "modelOutput", &reply)?;
                }
            }
            (Err(error), _) => {
                let as_text = world.strikes(FaultKind::StringErrorCode);
                let code = if as_text {
                    error.status.to_string().into()
                } else {
                    Value::from(error.status)
                };
                self.write_line(
                    &record,
                    "error",
                    &json!({ "errorCode": code, "errorMessage": error.message }),
                )?;
            }
        }
        world.record(call);
        Ok(())
    }

    fn run(&self, world: &World, record: &Record, call: &mut Call) -> Result<Value, ApiError> {
        let body = parse_body(record.model_input)?;
        let question = Question::read(self.model, self.dialect, &body, call)?;
        if question.prompt.markers().next().is_some() {
            return Err(ApiError::validation(rules::caching_not_allowed().message));
        }
        if self.dialect == Dialect::Converse && body.get("toolConfig").is_some() {
            return Err(ApiError::validation("toolConfig is not supported in batch inference."));
        }
        if let Some(fault) = world.strike(ERRORS) {
            return Err(call.fail(fault));
        }
        call.fault = world.strike(&[FaultKind::GarbledLine, FaultKind::DuplicateLine]);
        let reply = question.answer(world, call.fault.is_none());
        reply.bill(call);
        (call.outcome, call.clean) = (Outcome::Replied, reply.is_clean());
        let mut body = self.dialect.body(&reply);
        if self.dialect == Dialect::Converse {
            spell_out_unions(&mut body);
        }
        Ok(body)
    }

    /// Writes the line of a record that time ran out for.
    pub fn expire(&mut self, record: Record) -> io::Result<()> {
        let message = "The job timed out before this record was processed.";
        self.write_line(
            &record,
            "error",
            &json!({ "errorCode": 408, "errorMessage": message, "expired": true }),
        )
    }

    fn write_line(&mut self, record: &Record, key: &str, value: &Value) -> io::Result<()> {
        let rest = format!(",\"{key}\":{value},\"recordId\":{}}}\n", Value::from(record.id));
        self.write(record.file, &[b"{\"modelInput\":", record.model_input, rest.as_bytes()])
    }

    fn write(&mut self, file: usize, pieces: &[&[u8]]) -> io::Result<()> {
        pieces.iter().try_for_each(|piece| self.files[file].1.write_all(piece))
    }

    pub fn publish(mut self, world: &World, job: &Job, total: usize) -> io::Result<()> {
        let mut manifest = json!({});
        self.counts.write_into(&mut manifest, total);
        manifest["inputTokenCount"] = self.usage.input_tokens.into();
        manifest["outputTokenCount"] = self.usage.output_tokens.into();
        let mut draft = world.store.draft()?;
        write!(draft, "{manifest}")?;
        self.files.push(("manifest.json".to_owned(), draft));

        let folder = format!("{}/{}", job.spec.output.trim_end_matches('/'), job.id);
        for (name, draft) in self.files {
            world.store.put(format!("{folder}/{name}.out"), draft.finish(world.clock.now())?);
        }
        Ok(())
    }
}

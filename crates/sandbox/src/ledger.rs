//! The sandbox's own account of what it was asked, what it billed and what it delivered.

use std::ops::AddAssign;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::faults::FaultKind;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Ledger {
    /// On-demand calls as they arrived and batch records as they were processed.
    pub calls: Vec<Call>,
    pub jobs: Vec<JobEntry>,
    pub totals: Totals,
}

/// One on-demand call or batch record.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Call {
    pub sequence: usize,
    pub route: Route,
    /// The model as the caller named it.
    pub model: Arc<str>,
    /// A hash of the article in the last user message, without any correction after it.
    /// It has 53 bits, so JavaScript reads it exactly. Zero if the body could not be read.
    pub article: u64,
    pub title: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub record_id: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub job: Option<Arc<str>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max_tokens: Option<u64>,
    pub outcome: Outcome,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fault: Option<FaultKind>,
    /// Zero unless billed.
    pub usage: Usage,
    pub billed: bool,
    /// A complete reply, unspoilt by any fault, was delivered.
    pub clean: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Route {
    Invoke,
    InvokeStream,
    Converse,
    ConverseStream,
    Batch,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    /// A reply was delivered, good or bad.
    Replied,
    /// The request itself was wrong.
    Rejected,
    Throttled,
    /// An error took the place of the reply.
    Failed,
    /// Nothing readable reached the caller: it is still waiting, it left, or the reply was lost.
    Unanswered,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Usage {
    /// Without the tokens read from or written to the cache.
    pub input_tokens: u64,
    /// With thinking.
    pub output_tokens: u64,
    #[serde(skip_serializing_if = "is_zero")]
    pub cache_read_tokens: u64,
    #[serde(skip_serializing_if = "is_zero")]
    pub cache_write_tokens: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct JobEntry {
    pub name: String,
    pub arn: String,
    pub token: Option<String>,
    pub model: String,
    /// Zero until the input has been validated.
    pub records: usize,
    pub status: JobStatus,
    /// Create calls that named this job, by token or by name.
    pub create_calls: usize,
    pub fault: Option<FaultKind>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum JobStatus {
    Submitted,
    Validating,
    Scheduled,
    InProgress,
    Stopping,
    Completed,
    PartiallyCompleted,
    Expired,
    Stopped,
    Failed,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Totals {
    pub on_demand_calls: usize,
    pub batch_records: usize,
    pub billed: usize,
    pub clean: usize,
    pub on_demand_usage: Usage,
    pub batch_usage: Usage,
}

impl Ledger {
    pub(crate) fn new(calls: Vec<Call>, jobs: Vec<JobEntry>) -> Self {
        let mut totals = Totals::default();
        for call in &calls {
            let (count, usage) = match call.route {
                Route::Batch => (&mut totals.batch_records, &mut totals.batch_usage),
                _ => (&mut totals.on_demand_calls, &mut totals.on_demand_usage),
            };
            *count += 1;
            *usage += call.usage;
            totals.billed += usize::from(call.billed);
            totals.clean += usize::from(call.clean);
        }
        Self { calls, jobs, totals }
    }
}

impl Call {
    /// A call that counts as rejected until it gets further.
    pub(crate) fn new(route: Route, model: Arc<str>) -> Self {
        Self {
            sequence: 0,
            route,
            model,
            article: 0,
            title: String::new(),
            record_id: None,
            job: None,
            max_tokens: None,
            outcome: Outcome::Rejected,
            fault: None,
            usage: Usage::default(),
            billed: false,
            clean: false,
        }
    }

    /// Notes a fault that struck before the model ran, and returns its error.
    pub(crate) fn fail(&mut self, fault: FaultKind) -> crate::error::ApiError {
        let error = fault.error();
        self.fault = Some(fault);
        self.outcome = if error.status == 429 { Outcome::Throttled } else { Outcome::Failed };
        error
    }
}

impl JobStatus {
    pub fn is_terminal(self) -> bool {
        matches!(
            self,
            Self::Completed
                | Self::PartiallyCompleted
                | Self::Expired
                | Self::Stopped
                | Self::Failed
        )
    }
}

impl Usage {
    pub fn total(self) -> u64 {
        self.input_tokens + self.output_tokens + self.cache_read_tokens + self.cache_write_tokens
    }
}

impl AddAssign for Usage {
    fn add_assign(&mut self, other: Self) {
        self.input_tokens += other.input_tokens;
        self.output_tokens += other.output_tokens;
        self.cache_read_tokens += other.cache_read_tokens;
        self.cache_write_tokens += other.cache_write_tokens;
    }
}

fn is_zero(tokens: &u64) -> bool {
    *tokens == 0
}

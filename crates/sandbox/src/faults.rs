//! Named misbehaviour, and the seeded decision of when it strikes.

use std::fmt;
use std::str::FromStr;

use jiff::{SignedDuration, Timestamp};
use rand::RngExt;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantArray};

use crate::dice::{Dice, dice};
use crate::error::ApiError;

/// A fault and how often it strikes: `throttle` (always), `throttle=0.1` or `throttle=3`.
/// The name `all` stands for every passing fault.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fault {
    /// `None` is `all`.
    kind: Option<FaultKind>,
    frequency: Frequency,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Frequency {
    Always,
    Rate(f64),
    Count(u64),
}

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    PartialOrd,
    Ord,
    Display,
    EnumString,
    VariantArray,
    Serialize,
    Deserialize,
)]
#[strum(serialize_all = "kebab-case")]
#[serde(rename_all = "kebab-case")]
pub enum FaultKind {
    Throttle,
    DailyQuota,
    ServerError,
    Unavailable,
    Overloaded,
    ModelTimeout,
    DroppedConnection,
    StreamError,
    Truncated,
    Refused,
    InvalidJson,
    SchemaViolation,
    Hollow,
    Overlong,
    EnumCase,
    CodeFence,
    UnknownStopReason,
    GrammarTimeout,
    Filtered,
    MissingRecord,
    StringErrorCode,
    DuplicateLine,
    GarbledLine,
    JobFailed,
    JobExpired,
    JobPartial,
    JobStopped,
    CreateLostReply,
    JobQuota,
    S3Error,
    S3CutDownload,
    AccessDenied,
    PassRoleDenied,
    RoleCannotRead,
    BucketDenied,
    ExpiredToken,
}

#[derive(Debug, thiserror::Error)]
pub enum ParseFaultError {
    #[error("unknown fault `{0}`; the faults are all, {names}", names = FaultKind::names())]
    Name(String),
    #[error("`{0}` is neither a rate from 0.0 to 1.0 nor a whole count")]
    Frequency(String),
}

impl FromStr for Fault {
    type Err = ParseFaultError;

    fn from_str(spec: &str) -> Result<Self, Self::Err> {
        let (name, amount) =
            spec.split_once('=').map_or((spec, None), |(name, amount)| (name, Some(amount.trim())));
        let kind = match name.trim() {
            "all" => None,
            name => Some(name.parse().map_err(|_| ParseFaultError::Name(name.to_owned()))?),
        };
        let frequency = match amount {
            None => Some(Frequency::Always),
            Some(rate) if rate.contains('.') => {
                rate.parse().ok().filter(|rate| (0.0..=1.0).contains(rate)).map(Frequency::Rate)
            }
            Some(count) => count.parse().ok().map(Frequency::Count),
        };
        let frequency = frequency
            .ok_or_else(|| ParseFaultError::Frequency(amount.unwrap_or_default().to_owned()))?;
        Ok(Self { kind, frequency })
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.kind {
            Some(kind) => write!(f, "{kind}")?,
            None => f.write_str("all")?,
        }
        match self.frequency {
            Frequency::Always => Ok(()),
            Frequency::Rate(rate) if rate.fract() == 0.0 => write!(f, "={rate:.1}"),
            Frequency::Rate(rate) => write!(f, "={rate}"),
            Frequency::Count(count) => write!(f, "={count}"),
        }
    }
}

impl Fault {
    /// How often this strikes as `kind`, if it covers that kind.
    fn frequency_of(self, kind: FaultKind) -> Option<Frequency> {
        match (self.kind, self.frequency) {
            (Some(own), frequency) => (own == kind).then_some(frequency),
            (None, _) if !kind.passes() => None,
            (None, Frequency::Rate(rate)) if rate > 0.0 && kind.has_few_chances() => {
                Some(Frequency::Rate((rate * 10.0).clamp(0.1, 0.2)))
            }
            (None, frequency) => Some(frequency),
        }
    }
}

impl FaultKind {
    fn names() -> String {
        Self::VARIANTS.iter().map(Self::to_string).collect::<Vec<_>>().join(", ")
    }

    /// Whether trying again is enough to get past it.
    fn passes(self) -> bool {
        use FaultKind::*;
        !matches!(
            self,
            DailyQuota
                | AccessDenied
                | PassRoleDenied
                | RoleCannotRead
                | BucketDenied
                | ExpiredToken
        )
    }

    /// A run has thousands of records but only dozens of jobs, files and error lines.
    fn has_few_chances(self) -> bool {
        use FaultKind::*;
        matches!(
            self,
            JobFailed
                | JobExpired
                | JobPartial
                | JobStopped
                | CreateLostReply
                | JobQuota
                | S3Error
                | S3CutDownload
                | StringErrorCode
        )
    }

    /// The error that takes the place of a call's or a record's reply.
    pub(crate) fn error(self) -> ApiError {
        match self {
            Self::Throttle => {
                ApiError::throttled("Too many requests, please wait before trying again.")
            }
            Self::DailyQuota => {
                ApiError::throttled("Too many tokens per day, please wait before trying again.")
            }
            Self::Unavailable => ApiError::new(
                503,
                "ServiceUnavailableException",
                "Bedrock is unable to process your request.",
            ),
            Self::Overloaded => ApiError::overloaded(),
            Self::ModelTimeout => ApiError::new(
                408,
                "ModelTimeoutException",
                "Model has timed out in processing the request.",
            ),
            Self::GrammarTimeout => ApiError::validation("Grammar compilation timed out."),
            Self::Filtered => ApiError::validation("Output blocked by content filtering policy"),
            Self::AccessDenied => crate::caller::denied("bedrock:InvokeModel"),
            _ => ApiError::new(
                500,
                "InternalServerException",
                "The system encountered an unexpected error during processing. Try your request again.",
            ),
        }
    }
}

/// The faults in force, with what is left of their counts.
pub struct Armed {
    since: Timestamp,
    /// Indexed by kind.
    triggers: Vec<Option<(Frequency, Dice)>>,
}

impl Armed {
    /// A fault given by name overrides `all`, and a later one an earlier one.
    pub fn new(faults: &[Fault], seed: u64, now: Timestamp) -> Self {
        let trigger = |&kind: &FaultKind| {
            let fault = faults
                .iter()
                .filter(|f| f.frequency_of(kind).is_some())
                .max_by_key(|f| f.kind.is_some())?;
            Some((fault.frequency_of(kind)?, dice(seed, &[kind.to_string().as_bytes()])))
        };
        Self { since: now, triggers: FaultKind::VARIANTS.iter().map(trigger).collect() }
    }

    pub fn strike(&mut self, candidates: &[FaultKind], now: Timestamp) -> Option<FaultKind> {
        candidates.iter().copied().find(|&kind| match &mut self.triggers[kind as usize] {
            None | Some((Frequency::Count(0), _)) => false,
            _ if kind == FaultKind::DailyQuota
                && now >= self.since + SignedDuration::from_hours(24) =>
            {
                false
            }
            Some((Frequency::Always, _)) => true,
            Some((Frequency::Rate(rate), dice)) => dice.random_bool(*rate),
            Some((Frequency::Count(left), _)) => {
                *left -= 1;
                true
            }
        })
    }
}

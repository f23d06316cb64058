//! Gives every failure its cause: of a call, an event in a stream, or a record of a batch job.

use std::error::Error;
use std::iter::successors;
use std::time::Duration;

use aws_credential_types::provider::error::CredentialsError;
use aws_smithy_runtime_api::client::orchestrator::HttpResponse;
use aws_smithy_runtime_api::client::result::{ConnectorError, SdkError};
use aws_smithy_types::error::metadata::ProvideErrorMetadata;
use katachi_api::{Cause, Failure};
use serde_json::Value;

/// A call that gave no reply.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[error("{failure}")]
pub struct CallError {
    pub failure: Failure,
    /// How long the provider asked us to wait.
    pub retry_after: Option<Duration>,
}

impl From<Failure> for CallError {
    fn from(failure: Failure) -> Self {
        Self { failure, retry_after: None }
    }
}

/// Phrases that say more than the status they come with, in lower case.
const BY_PHRASE: &[(Cause, &[&str])] = &[
    (Cause::Transient, &["grammar compilation timed out"]),
    // The SDK learns the clock's error from this refusal, and counts on a retry to use it.
    (Cause::Transient, &["signature expired", "signature not yet current"]),
    (Cause::DailyQuota, &["tokens per day", "requests per day"]),
    (Cause::Refused, &["content filtering policy"]),
    (
        Cause::TooLong,
        &[
            "prompt is too long",
            "input is too long",
            "too many input tokens",
            "maximum context length",
            "exceed context limit",
            "exceeds the context",
            "exceeds the available context",
            "exceeds model's maximum context",
        ],
    ),
    (
        Cause::Denied,
        &[
            "could not validate listbucket",
            "could not validate getobject",
            "could not validate putobject",
            "doesn't have permissions",
            "data retention mode",
            "marked by provider as legacy",
        ],
    ),
];

/// Error names in lower case and without `Exception`. They decide where the status misleads,
/// or where there is none, as in a stream.
const BY_NAME: &[(Cause, &[&str])] = &[
    (Cause::Throttled, &["throttling", "modelnotready", "servicequotaexceeded", "slowdown"]),
    (Cause::Denied, &["accessdenied", "resourcenotfound", "expiredtoken", "invalidtoken"]),
    (Cause::Transient, &["requesttimeout", "baddigest", "incompletebody", "nosuchupload"]),
    (Cause::Transient, &["preconditionfailed", "operationaborted"]),
    (Cause::Configuration, &["validation", "invalid_request_error"]),
];

/// These read like complaints about the schema, but would be said of any schema.
const FEATURE_LACKING: &[&str] = &[
    "doesn't support the outputconfig",
    "doesn't support the strict",
    "output_config: extra inputs",
    "output_config.format: extra inputs",
    "response_format: extra inputs",
    "strict: extra inputs",
];

const MAX_MESSAGE_BYTES: usize = 2_000;
const MAX_RETRY_AFTER: Duration = Duration::from_secs(3_600);

/// An error that a provider answered with.
pub(crate) struct Complaint<'a> {
    pub status: Option<u16>,
    pub name: Option<&'a str>,
    pub message: &'a str,
}

impl<'a> Complaint<'a> {
    /// Reads an error that is bare text, or an object in any provider's spelling.
    pub fn from_json(error: &'a Value) -> Self {
        let field = |keys: &[&str]| keys.iter().find_map(|key| error.get(key));
        let code = field(&["errorCode", "code"]).unwrap_or(&Value::Null);
        let status = code.as_u64().or_else(|| code.as_str()?.parse().ok());
        let name = code.as_str().filter(|_| status.is_none());
        Self {
            status: status.and_then(|status| status.try_into().ok()),
            name: name.or_else(|| error.get("type")?.as_str()),
            message: field(&["errorMessage", "message", "Message", "detail"])
                .unwrap_or(error)
                .as_str()
                .unwrap_or_default(),
        }
    }

    pub fn failure(&self) -> Failure {
        let (words, lower_case) = (self.words(), self.message.to_lowercase());
        if FEATURE_LACKING.iter().any(|phrase| lower_case.contains(phrase)) {
            let message = format!(
                "this model lacks structured outputs in this Region, whatever the schema; choose \
                 another model or the `prompt` output mode ({words})"
            );
            return Failure::new(Cause::Configuration, message);
        }
        let name = self.name.unwrap_or_default().to_lowercase();
        let cause = look_up(BY_PHRASE, |phrase| lower_case.contains(phrase))
            .or_else(|| look_up(BY_NAME, |known| known == name.trim_end_matches("exception")))
            .unwrap_or(match self.status {
                Some(401 | 403 | 404) => Cause::Denied,
                Some(408 | 424) => Cause::Transient,
                Some(413) => Cause::TooLong,
                Some(429) => Cause::Throttled,
                Some(300..500) => Cause::Configuration,
                _ => Cause::Transient,
            });
        Failure::new(cause, words)
    }

    fn words(&self) -> String {
        // A complaint about a signature goes on to quote the request, session token and all.
        let message = self.message.split("The Canonical String").next().unwrap_or_default().trim();
        match (message, self.name, self.status) {
            ("", Some(name), _) => name.into(),
            ("", None, Some(status)) => format!("HTTP status {status}"),
            ("", None, None) => "an error without a message".into(),
            _ => message[..message.floor_char_boundary(MAX_MESSAGE_BYTES)].replace('\0', " "),
        }
    }
}

fn look_up(table: &[(Cause, &[&str])], matches: impl Fn(&str) -> bool) -> Option<Cause> {
    let row = table.iter().find(|(_, entries)| entries.iter().any(|entry| matches(entry)));
    row.map(|(cause, _)| *cause)
}

pub(crate) fn sdk_failure<E>(error: SdkError<E, HttpResponse>) -> Failure
where
    E: ProvideErrorMetadata + Error + 'static,
{
    match &error {
        SdkError::ServiceError(answer) => Complaint {
            status: Some(answer.raw().status().as_u16()),
            name: error.code(),
            message: error.message().unwrap_or_default(),
        }
        .failure(),
        SdkError::ConstructionFailure(_) => Failure::new(Cause::Configuration, explain(&error)),
        SdkError::DispatchFailure(dispatch) => {
            let reason = explain(error.source().and_then(Error::source).unwrap_or(&error));
            // It comes first because fetching credentials has HTTP errors of its own.
            if let Some(credentials) = find::<CredentialsError>(&error) {
                return credentials_failure(is_passing(credentials), &reason);
            }
            match find::<hyper_util::client::legacy::Error>(&error) {
                Some(http) => transport_failure(http.is_connect(), reason),
                // The SDK gave up before the HTTP client had the request, for want of an identity.
                // Its caches report a timeout in words alone, and each in its own.
                None if dispatch.is_other() => {
                    credentials_failure(reason.contains("timed out"), &reason)
                }
                None => transport_failure(false, reason),
            }
        }
        _ => transport_failure(false, explain(&error)),
    }
}

/// Either way nothing was sent, so nothing was spent.
fn credentials_failure(passing: bool, reason: &str) -> Failure {
    if passing {
        let message = format!("the source of AWS credentials did not answer ({reason})");
        return Failure::new(Cause::Unreachable, message);
    }
    let message = format!(
        "no usable AWS credentials: set AWS_PROFILE, or AWS_ACCESS_KEY_ID and \
         AWS_SECRET_ACCESS_KEY, or sign in again ({reason})"
    );
    Failure::new(Cause::Denied, message)
}

/// Whether a source of credentials exists, and only the network kept it from answering.
fn is_passing(error: &CredentialsError) -> bool {
    match error {
        CredentialsError::ProviderTimedOut(_) => true,
        CredentialsError::ProviderError(_) | CredentialsError::Unhandled(_) => {
            find::<hyper_util::client::legacy::Error>(error).is_some()
                || find::<ConnectorError>(error).is_some_and(ConnectorError::is_timeout)
        }
        _ => false,
    }
}

pub(crate) fn reqwest_failure(error: reqwest::Error) -> Failure {
    transport_failure(error.is_connect(), explain(&error.without_url()))
}

/// A request is free only when no connection was made. Past that, it may have been served.
fn transport_failure(never_connected: bool, reason: String) -> Failure {
    Failure::new(if never_connected { Cause::Unreachable } else { Cause::Unanswered }, reason)
}

pub(crate) fn connection_lost(error: impl Error + 'static) -> Failure {
    Failure::new(Cause::Unanswered, format!("the reply broke off: {}", explain(&error)))
}

/// Gives up on an answer after `limit`.
pub(crate) async fn within<T, E: From<Failure>>(
    limit: Duration,
    answer: impl Future<Output = Result<T, E>>,
) -> Result<T, E> {
    let timed_out = |_| Failure::new(Cause::Unanswered, format!("no answer within {limit:?}"));
    tokio::time::timeout(limit, answer).await.map_err(timed_out)?
}

pub(crate) fn retry_after<'a>(header: impl Fn(&str) -> Option<&'a str>) -> Option<Duration> {
    let number = |name| header(name)?.trim().parse::<f64>().ok();
    let seconds = number("retry-after").or_else(|| Some(number("x-amz-retry-after")? / 1e3))?;
    Some(Duration::try_from_secs_f64(seconds).ok()?.min(MAX_RETRY_AFTER))
}

fn sources<'a>(
    error: &'a (dyn Error + 'static),
) -> impl Iterator<Item = &'a (dyn Error + 'static)> {
    successors(Some(error), |&error| error.source())
}

fn find<'a, T: Error + 'static>(error: &'a (dyn Error + 'static)) -> Option<&'a T> {
    sources(error).find_map(|source| source.downcast_ref())
}

/// An error with its sources, which is where the reason usually is.
fn explain(error: &(dyn Error + 'static)) -> String {
    let mut reasons: Vec<_> = sources(error).map(ToString::to_string).collect();
    reasons.dedup();
    reasons.join(": ")
}

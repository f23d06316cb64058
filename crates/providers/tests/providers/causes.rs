//! Every failure gets the one cause that decides what it cost and whether to try again.

use std::time::Duration;

use futures::TryStreamExt;
use katachi_api::{Cause, Error, Failure};
use katachi_providers::{Providers, Settings};
use serde_json::json;

use crate::files::bucket_with_output;
use crate::scripted::{Answer, Scripted, closed_port};
use crate::{CLAUDE, JOB_ARN, LOCAL, MODELS, all_records, job, settings};

#[rustfmt::skip]
const CASES: &[(Cause, u16, &str, &str)] = &[
    (Cause::Transient, 500, "InternalServerException", "Something broke"),
    (Cause::Transient, 503, "ServiceUnavailableException", "No capacity"),
    (Cause::Transient, 408, "ModelTimeoutException", "The model took too long"),
    (Cause::Transient, 424, "ModelErrorException", "The model failed"),
    (Cause::Transient, 529, "overloaded_error", "Overloaded"),
    (Cause::Transient, 400, "ValidationException", "Grammar compilation timed out."),
    (Cause::Transient, 403, "InvalidSignatureException", "Signature expired: 20270102T180000Z is now earlier than 20270102T181000Z"),
    (Cause::Throttled, 429, "ThrottlingException", "Too many tokens, please wait"),
    (Cause::Throttled, 429, "ModelNotReadyException", "The model is not ready"),
    (Cause::DailyQuota, 429, "ThrottlingException", "Too many tokens per day, please wait"),
    (Cause::Refused, 400, "ValidationException", "Output blocked by content filtering policy"),
    (Cause::TooLong, 400, "ValidationException", "Input is too long for requested model."),
    (Cause::TooLong, 400, "ValidationException", "prompt is too long: 210000 tokens > 200000"),
    (Cause::TooLong, 400, "ValidationException", "the request exceeds the available context size"),
    (Cause::Denied, 403, "AccessDeniedException", "not authorized to perform: bedrock:InvokeModel"),
    (Cause::Denied, 403, "ExpiredTokenException", "The security token is expired"),
    (Cause::Denied, 404, "ResourceNotFoundException", "Use case details have not been submitted"),
    (Cause::Denied, 400, "ValidationException", "data retention mode 'default' is not available for this model"),
    (Cause::Denied, 400, "ValidationException", "This Model is marked by provider as Legacy"),
    (Cause::Configuration, 400, "ValidationException", "anthropic_version: Field required"),
    (Cause::Configuration, 400, "ValidationException", "Schema is too complex."),
    (Cause::Configuration, 400, "ValidationException", "The maximum tokens you requested exceeds the model limit of 64000"),
];

/// Calls every kind of model, whole and streamed.
async fn failures(providers: &Providers) -> Vec<Failure> {
    let mut failures = Vec::new();
    for (model, dialect) in MODELS.into_iter().chain([LOCAL]) {
        failures.push(providers.invoke(model, dialect, "{}".into()).await.unwrap_err().failure);
        failures.push(match providers.invoke_stream(model, dialect, "{}".into()).await {
            Ok(events) => events.try_collect::<Vec<_>>().await.unwrap_err(),
            Err(error) => error.failure,
        });
    }
    failures
}

async fn assert_all(providers: &Providers, cause: Cause) {
    let failures = failures(providers).await;
    assert!(failures.iter().all(|failure| failure.cause == cause), "{cause}: {failures:#?}");
}

#[tokio::test]
async fn an_error_keeps_its_words_and_the_call_is_sent_only_once() {
    for &(cause, status, name, message) in CASES {
        let server = Scripted::always(Answer::bedrock_error(status, name, message)).await;
        let failures = failures(&server.providers()).await;
        assert_eq!(failures, vec![Failure::new(cause, message); 8]);
        assert_eq!(server.requests().len(), 8, "{name}");
    }
}

#[tokio::test]
async fn a_record_error_has_the_same_cause_as_a_call() {
    let lines = CASES.iter().flat_map(|&(_, status, _, message)| {
        [json!(status), json!(status.to_string())].map(|code| {
            let error = json!({ "errorCode": code, "errorMessage": message });
            format!("{}\n", json!({ "recordId": "r", "error": error }))
        })
    });
    let server = bucket_with_output(&[("records.jsonl.out", lines.collect())], usize::MAX).await;
    let records = all_records(&server.providers(), "job", JOB_ARN).await;
    let found: Vec<_> = records.into_iter().map(|record| record.result.unwrap_err()).collect();
    let twice =
        CASES.iter().flat_map(|&(cause, .., message)| vec![Failure::new(cause, message); 2]);
    assert_eq!(found, twice.collect::<Vec<_>>());
}

#[tokio::test]
async fn a_request_that_never_left_is_unreachable() {
    let (url, _socket) = closed_port();
    let providers = Providers::new(settings(&url));
    assert_all(&providers, Cause::Unreachable).await;
    let failure = providers.create_job(&job("job", MODELS[0])).await.unwrap_err();
    assert_eq!(failure.cause, Cause::Unreachable);
    for model in [CLAUDE, LOCAL.0] {
        let Err(Error::Unreachable { endpoint, reason }) = providers.ping(model).await else {
            panic!("{model} answered")
        };
        assert_eq!(endpoint, url);
        assert!(reason.contains("refused"), "{reason}");
    }
}

#[tokio::test]
async fn a_connection_lost_after_sending_is_unanswered() {
    for answer in [Answer::nothing(), Answer::new(200, r#"{"content":[]}"#).cut_at(5)] {
        let server = Scripted::always(answer).await;
        assert_all(&server.providers(), Cause::Unanswered).await;
        assert_eq!(server.requests().len(), 8);
    }
}

#[tokio::test]
async fn silence_is_unanswered() {
    for answer in [Answer::nothing(), Answer::new(200, r#"{"content":[]}"#).cut_at(5)] {
        let server = Scripted::always(answer.then_hang()).await;
        let call_timeout = Duration::from_millis(100);
        let providers = Providers::new(Settings { call_timeout, ..settings(&server.url) });
        assert_all(&providers, Cause::Unanswered).await;
    }
}

#[tokio::test]
async fn a_gateways_error_page_goes_by_its_status() {
    for (status, cause) in [(502, Cause::Transient), (403, Cause::Denied), (413, Cause::TooLong)] {
        let server = Scripted::always(Answer::new(status, "<html>No</html>")).await;
        assert_all(&server.providers(), cause).await;
    }
}

#[tokio::test]
async fn a_missing_feature_is_blamed_on_the_model() {
    for message in [
        "output_config.format: Extra inputs are not permitted",
        "This model doesn't support the outputConfig field.",
    ] {
        let server =
            Scripted::always(Answer::bedrock_error(400, "ValidationException", message)).await;
        for failure in failures(&server.providers()).await {
            assert_eq!(failure.cause, Cause::Configuration);
            assert!(failure.message.starts_with("this model lacks structured outputs"));
            assert!(failure.message.contains(message));
        }
    }
}

#[tokio::test]
async fn a_quoted_session_token_is_left_out() {
    let message = "Bad signature.\n\nThe Canonical String for this request should have been\n\
        'POST\nx-amz-security-token:hush'";
    let answer = Answer::bedrock_error(403, "InvalidSignatureException", message);
    let failures = failures(&Scripted::always(answer).await.providers()).await;
    assert_eq!(failures, vec![Failure::new(Cause::Denied, "Bad signature."); 8]);
}

#[tokio::test]
async fn the_providers_own_delay_is_passed_on() {
    for (header, value, millis) in [
        ("retry-after", "7", Some(7_000)),
        ("x-amz-retry-after", "250", Some(250)),
        ("retry-after", "-1", None),
    ] {
        let answer = Answer::bedrock_error(429, "ThrottlingException", "Wait");
        let providers = Scripted::always(answer.header(header, value)).await.providers();
        for (model, dialect) in [MODELS[0], LOCAL] {
            let error = providers.invoke(model, dialect, "{}".into()).await.unwrap_err();
            assert_eq!(error.retry_after, millis.map(Duration::from_millis));
        }
    }
}

#[tokio::test]
async fn even_a_denial_answers_a_ping() {
    let server = Scripted::always(Answer::bedrock_error(403, "AccessDeniedException", "No")).await;
    assert_eq!(server.providers().ping(CLAUDE).await, Ok(()));
    assert_eq!(server.providers().ping(LOCAL.0).await, Ok(()));
    let requests = server.requests();
    assert!(requests[0].target.ends_with("/count-tokens"));
    assert_eq!(requests[1].target, "/v1/models");
}

#[tokio::test]
async fn creating_a_job_is_unanswered_whenever_one_may_exist() {
    let error = Answer::bedrock_error;
    let name_taken = "The provided job name is currently in use.";
    for (cause, answer) in [
        (Cause::Unanswered, Answer::nothing()),
        (Cause::Unanswered, Answer::new(200, "{}")),
        (Cause::Unanswered, error(500, "InternalServerException", "Broke")),
        (Cause::Unanswered, error(400, "ConflictException", "Conflict")),
        (Cause::Unanswered, error(400, "ValidationException", name_taken)),
        (Cause::Throttled, error(400, "ServiceQuotaExceededException", "Too many jobs")),
        (Cause::Throttled, error(429, "ThrottlingException", "Wait")),
        (Cause::Denied, error(403, "AccessDeniedException", "iam:PassRole")),
        (Cause::Denied, error(400, "ValidationException", "Could not validate ListBucket")),
        (Cause::Configuration, error(400, "ValidationException", "Batch is not supported")),
    ] {
        let server = Scripted::always(answer).await;
        let failure = server.providers().create_job(&job("job", MODELS[0])).await.unwrap_err();
        assert_eq!(failure.cause, cause, "{failure}");
        assert_eq!(server.requests().len(), 1);
    }
}

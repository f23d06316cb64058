//! On-demand calls and profiles, against the sandbox.

use futures::{StreamExt, TryStreamExt};
use katachi_api::{Cause, Connection, Dialect};
use serde_json::Value;

use crate::{CLAUDE, MODELS, ROLE, finished_normally, inject, request, sandbox};

const ARTICLE: &str = "形は内容を保証しない。検査はそのためにある。";

#[tokio::test]
async fn every_dialect_replies_whole_and_streamed() {
    let (sandbox, providers) = sandbox().await;
    for (model, dialect) in MODELS {
        let reply = providers.invoke(model, dialect, request(dialect, ARTICLE)).await.unwrap();
        assert!(finished_normally(dialect, &reply));

        let events = providers.invoke_stream(model, dialect, request(dialect, ARTICLE)).await;
        let parse = |event: bytes::Bytes| serde_json::from_slice::<Value>(&event).unwrap();
        let events: Vec<_> = events.unwrap().map_ok(parse).try_collect().await.unwrap();
        let (text, usage) = match dialect {
            Dialect::Claude => ("/delta/text", "/usage/output_tokens"),
            Dialect::Openai => ("/choices/0/delta/content", "/amazon-bedrock-invocationMetrics"),
            Dialect::Converse => ("/contentBlockDelta/delta/text", "/metadata/usage/outputTokens"),
        };
        for pointer in [text, usage] {
            assert!(events.iter().any(|event| event.pointer(pointer).is_some()), "{events:#?}");
        }
    }
    assert_eq!(sandbox.ledger().totals.clean, 6);
}

#[tokio::test]
async fn only_an_unanswered_failure_was_billed() {
    let (sandbox, providers) = sandbox().await;
    for (fault, cause) in [
        ("throttle", Cause::Throttled),
        ("daily-quota", Cause::DailyQuota),
        ("server-error", Cause::Transient),
        ("unavailable", Cause::Transient),
        ("overloaded", Cause::Transient),
        ("model-timeout", Cause::Transient),
        ("access-denied", Cause::Denied),
        ("dropped-connection", Cause::Unanswered),
    ] {
        inject(&sandbox, &[fault]);
        for (model, dialect) in MODELS {
            let error = providers.invoke(model, dialect, request(dialect, ARTICLE)).await;
            assert_eq!(error.unwrap_err().failure.cause, cause, "{fault}");
            let billed = sandbox.ledger().calls.last().unwrap().billed;
            assert_eq!(billed, cause == Cause::Unanswered, "{fault}");
        }
    }
    assert_eq!(sandbox.ledger().calls.len(), 24);
}

#[tokio::test]
async fn a_wrong_request_is_told_from_a_long_one() {
    let (_sandbox, providers) = sandbox().await;
    let long = "word ".repeat(400_000);
    for (model, body, cause) in [
        (CLAUDE, request(Dialect::Claude, &long), Cause::TooLong),
        (MODELS[1].0, request(Dialect::Openai, &long), Cause::TooLong),
        (CLAUDE, request(Dialect::Openai, ARTICLE), Cause::Configuration),
        ("no.such-model", request(Dialect::Claude, ARTICLE), Cause::Configuration),
        ("", request(Dialect::Claude, ARTICLE), Cause::Configuration),
    ] {
        let failure = providers.invoke(model, Dialect::Claude, body).await.unwrap_err().failure;
        assert_eq!(failure.cause, cause, "{failure}");
    }
}

#[tokio::test]
async fn a_broken_stream_ends_in_one_failure() {
    let (sandbox, providers) = sandbox().await;
    inject(&sandbox, &["stream-error"]);
    for (model, dialect) in MODELS {
        let events = providers.invoke_stream(model, dialect, request(dialect, ARTICLE)).await;
        let mut events: Vec<_> = events.unwrap().collect().await;
        assert_eq!(events.pop().unwrap().unwrap_err().cause, Cause::Transient);
        assert!(events.iter().all(Result::is_ok));
    }
}

#[tokio::test]
async fn a_ping_is_no_call() {
    let (sandbox, providers) = sandbox().await;
    assert_eq!(providers.ping(CLAUDE).await, Ok(()));
    assert!(sandbox.ledger().calls.is_empty());
    let expected = Connection {
        region: Some("us-east-1".into()),
        endpoint: Some(sandbox.endpoint()),
        s3_uri: Some("s3://katachi-test/batches".into()),
        role_arn: Some(ROLE.into()),
        local_model_url: Some(sandbox.endpoint()),
    };
    assert_eq!(providers.connection().await, expected);
}

#[tokio::test]
async fn profiles_are_discovered_and_lead_to_their_models() {
    let (_sandbox, providers) = sandbox().await;
    let profiles = providers.profiles().await.unwrap();
    let named = |part: &str| profiles.iter().find(|profile| profile.id.contains(part)).unwrap();
    assert_eq!(named(CLAUDE).model, CLAUDE.trim_start_matches("global."));
    assert!(named(CLAUDE).global && !named("us.anthropic").global);

    let application = named(":application-inference-profile/");
    assert_eq!(providers.profile(&application.id).await.as_ref(), Ok(application));
    let reply =
        providers.invoke(&application.id, Dialect::Claude, request(Dialect::Claude, ARTICLE));
    assert!(finished_normally(Dialect::Claude, &reply.await.unwrap()));
    assert_eq!(providers.profile("global.no.such-model").await.unwrap_err().cause, Cause::Denied);
}

//! Bodies pass through untouched, whole or as events.

use aws_smithy_eventstream::frame::write_message_to;
use aws_smithy_types::event_stream::{Header, HeaderValue, Message};
use futures::StreamExt;
use katachi_api::{Cause, Failure};
use serde_json::json;

use crate::MODELS;
use crate::scripted::{Answer, Scripted};

fn frame(kind: &'static str, name: &'static str, payload: String) -> Vec<u8> {
    let message = Message::new(payload)
        .add_header(Header::new(":message-type", HeaderValue::String(kind.into())))
        .add_header(Header::new(format!(":{kind}-type"), HeaderValue::String(name.into())));
    let mut bytes = Vec::new();
    write_message_to(&message, &mut bytes).unwrap();
    bytes
}

fn chunk(event: &str) -> Vec<u8> {
    frame("event", "chunk", json!({ "bytes": aws_smithy_types::base64::encode(event) }).to_string())
}

async fn events(model: usize, body: Vec<u8>) -> Vec<Result<String, Failure>> {
    let (model, dialect) = MODELS[model];
    let providers = Scripted::always(Answer::new(200, body)).await.providers();
    let events = providers.invoke_stream(model, dialect, "{}".into()).await.unwrap();
    events.map(|event| Ok(String::from_utf8(event?.into()).unwrap())).collect().await
}

#[tokio::test]
async fn requests_and_replies_are_byte_for_byte() {
    let request = r#"{"z":1.50,"a":"日本語","newerThanTheSdk":{"y":1,"b":2}}"#;
    let reply =
        r#"{"output":{"message":{"content":[{"text":"形","toolUse":null}]}},"usage":"odd"}"#;
    let server = Scripted::always(Answer::new(200, reply)).await;
    for (model, dialect) in MODELS {
        assert_eq!(server.providers().invoke(model, dialect, request.into()).await.unwrap(), reply);
    }
    let requests = server.requests();
    assert!(requests.iter().all(|sent| sent.body == request.as_bytes()));
    assert_eq!(
        requests.iter().map(|sent| &sent.target).collect::<Vec<_>>(),
        [
            "/model/global.anthropic.claude-haiku-4-5-20251001-v1%3A0/invoke",
            "/model/openai.gpt-oss-120b-1%3A0/invoke",
            "/model/global.amazon.nova-2-lite-v1%3A0/converse",
        ]
    );
}

#[tokio::test]
async fn converse_events_are_wrapped_in_their_names() {
    let delta = frame("event", "contentBlockDelta", r#"{"delta":{"text":"形"}}"#.into());
    let expected = r#"{"contentBlockDelta":{"delta":{"text":"形"}}}"#;
    assert_eq!(events(2, delta.repeat(2)).await, [Ok(expected.into()), Ok(expected.into())]);
}

#[tokio::test]
async fn a_failure_in_mid_stream_ends_it_with_its_cause() {
    let exception = |name| frame("exception", name, r#"{"message":"No"}"#.into());
    let mut damaged = chunk("{}");
    damaged[20] ^= 1;
    for (cause, ending) in [
        (Cause::Throttled, exception("throttlingException")),
        (Cause::Transient, exception("modelStreamErrorException")),
        (Cause::Configuration, exception("validationException")),
        (Cause::Transient, chunk(r#"{"error":{"type":"overloaded_error","message":"No"}}"#)),
        (Cause::Unanswered, chunk("{}")[..12].to_vec()),
        (Cause::Unanswered, damaged),
    ] {
        let events = events(0, [chunk(r#"{"n":1}"#), ending].concat()).await;
        let [Ok(first), Err(failure)] = &events[..] else { panic!("{events:?}") };
        assert_eq!((first.as_str(), failure.cause), (r#"{"n":1}"#, cause));
    }
}

//! Models on an OpenAI-compatible server.

use futures::{StreamExt, TryStreamExt};
use katachi_api::{Cause, Dialect, Error, Failure};
use katachi_providers::{Providers, Settings};
use serde_json::{Value, json};

use crate::scripted::{Answer, Scripted};
use crate::settings;

const MODEL: &str = "local/org/tiny:1b";

fn at(url: &str, server: &Scripted) -> Providers {
    Providers::new(Settings {
        local_model_url: Some(url.parse().unwrap()),
        ..settings(&server.url)
    })
}

#[tokio::test]
async fn the_url_works_however_it_ends() {
    let server = Scripted::always(Answer::new(200, r#"{"choices":[]}"#)).await;
    for ending in ["", "/", "/v1", "/v1/", "/v1/chat/completions"] {
        let providers = at(&format!("{}/llm{ending}", server.url), &server);
        let reply = providers.invoke(MODEL, Dialect::Openai, r#"{"z":1,"a":"形"}"#.into()).await;
        assert_eq!(reply.unwrap(), r#"{"choices":[]}"#);
        assert_eq!(providers.endpoint(MODEL).await, Ok(format!("{}/llm", server.url)));
        let sent = server.requests().pop().unwrap();
        assert_eq!(sent.target, "/llm/v1/chat/completions");
        assert_eq!(sent.body, r#"{"z":1,"a":"形","model":"org/tiny:1b"}"#.as_bytes());
    }
}

#[tokio::test]
async fn a_password_in_the_url_is_sent_and_never_shown() {
    let server = Scripted::always(Answer::nothing()).await;
    let providers = at(&(server.url.replace("//", "//me:hush@") + "?key=hush"), &server);
    let error = providers.invoke(MODEL, Dialect::Openai, "{}".into()).await.unwrap_err();
    let shown = (error, providers.connection().await, providers.endpoint(MODEL).await);
    assert!(!format!("{shown:?}").contains("hush"), "{shown:?}");
    assert_eq!(server.requests()[0].headers["authorization"], "Basic bWU6aHVzaA==");
}

#[tokio::test]
async fn a_stream_asks_for_usage_and_gives_one_event_per_item() {
    let body = ": hello\r\n\r\ndata: {\"n\":1}\r\n\r\nevent: x\ndata:{\"n\":2}\n\ndata: [DONE]\n\n";
    let server = Scripted::always(Answer::new(200, body)).await;
    let events = server.providers().invoke_stream(MODEL, Dialect::Openai, "{}".into()).await;
    let events: Vec<_> = events.unwrap().try_collect().await.unwrap();
    assert_eq!(events, [r#"{"n":1}"#, r#"{"n":2}"#]);
    assert_eq!(
        serde_json::from_slice::<Value>(&server.requests()[0].body).unwrap(),
        json!({ "model": "org/tiny:1b", "stream": true, "stream_options": { "include_usage": true } })
    );
}

#[tokio::test]
async fn errors_are_read_in_each_servers_spelling() {
    let too_long = "request (9000 tokens) exceeds the available context size";
    for (status, body, cause, message) in [
        (400, json!({ "error": { "code": 400, "message": too_long } }), Cause::TooLong, too_long),
        (404, json!({ "error": "model not found" }), Cause::Denied, "model not found"),
        (422, json!({ "detail": "bad field" }), Cause::Configuration, "bad field"),
        (503, json!({}), Cause::Transient, "HTTP status 503"),
    ] {
        let providers = Scripted::always(Answer::new(status, body.to_string())).await.providers();
        let error = providers.invoke(MODEL, Dialect::Openai, "{}".into()).await.unwrap_err();
        assert_eq!(error.failure, Failure::new(cause, message));
    }
    let body = "data: {\"error\":{\"code\":500,\"message\":\"Out of memory\"}}\n\ndata: {}\n\n";
    let providers = Scripted::always(Answer::new(200, body)).await.providers();
    let events = providers.invoke_stream(MODEL, Dialect::Openai, "{}".into()).await.unwrap();
    let events: Vec<_> = events.collect().await;
    assert_eq!(events, [Err(Failure::new(Cause::Transient, "Out of memory"))]);
}

#[tokio::test]
async fn without_a_usable_url_the_setting_is_named() {
    for local_model_url in [None, Some("localhost:8080".parse().unwrap())] {
        let providers = Providers::new(Settings { local_model_url, ..Settings::default() });
        let Err(Error::NoProvider { reason }) = providers.ping(MODEL).await else { panic!() };
        assert!(reason.contains("KATACHI_LOCAL_MODEL_URL"));
    }
}

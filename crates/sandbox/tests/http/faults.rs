use katachi_sandbox::Outcome;
use serde_json::{Value, json};

use crate::client::*;

#[tokio::test]
async fn errors_strike_as_often_as_counted_and_are_not_billed() {
    let client = Client::start().await;
    for (fault, status, text) in [
        ("throttle=2", 429, "Too many requests"),
        ("daily-quota=2", 429, "Too many tokens per day"),
        ("server-error=2", 500, "unexpected error"),
        ("unavailable=2", 503, "unable to process"),
        ("overloaded=2", 529, "Overloaded"),
        ("model-timeout=2", 408, "timed out"),
        ("access-denied=2", 403, "not authorized to perform: bedrock:InvokeModel"),
    ] {
        client.set_faults(&[fault, "grammar-timeout", "filtered", "missing-record"]);
        for _ in 0..2 {
            assert_error(client.call(HAIKU, "invoke", &summary("題")).await, status, text);
        }
        client.reply(HAIKU, "invoke", &summary("題")).await;
    }
    assert!(client.sandbox.ledger().calls.iter().all(|call| call.billed == call.fault.is_none()));
}

#[tokio::test]
async fn spoilt_replies_are_billed_but_not_clean() {
    let client = Client::start().await;
    let body = with(
        plain(&article("題")),
        json!({ "system": format!("<schema>{}</schema>", summary_schema()) }),
    );
    let spoilt = async |fault| {
        client.set_faults(&[fault]);
        client.reply(HAIKU, "invoke", &body).await
    };
    let text = async |fault| spoilt(fault).await["content"][0]["text"].take();

    assert_eq!(spoilt("truncated").await["stop_reason"], "max_tokens");
    assert_eq!(spoilt("refused").await["stop_reason"], "refusal");
    assert_eq!(spoilt("unknown-stop-reason").await["stop_reason"], "interrupted_by_sandbox");
    assert!(text("invalid-json").await.as_str().unwrap().parse::<Value>().is_err());
    assert!(text("code-fence").await.as_str().unwrap().starts_with("```json\n{"));
    assert!(!jsonschema::is_valid(&summary_schema(), &parse(&text("schema-violation").await)));
    let hollow = parse(&text("hollow").await);
    assert!(hollow["detail_en"] == "" && jsonschema::is_valid(&summary_schema(), &hollow));
    assert!(parse(&text("overlong").await)["summary_ja"].as_str().unwrap().chars().count() > 120);
    assert!(
        ["BEGINNER", "EXPERT"]
            .contains(&parse(&text("enum-case").await)["level"].as_str().unwrap())
    );
    assert!(
        client
            .sandbox
            .ledger()
            .calls
            .iter()
            .all(|call| call.billed && !call.clean && call.fault.is_some())
    );
}

#[tokio::test]
async fn a_fault_waits_for_a_call_that_it_can_spoil() {
    let client = Client::start().await;
    client.set_faults(&["enum-case=1", "code-fence", "stream-error"]);
    client.output(&native("題", &object(json!({ "a": { "type": "string" } })))).await;
    client.output(&summary("題")).await;
    client.output(&summary("題")).await;
    assert_eq!(
        client.sandbox.ledger().calls.iter().map(|call| call.clean).collect::<Vec<_>>(),
        [true, false, true]
    );
}

#[tokio::test]
async fn a_dropped_connection_is_billed() {
    let client = Client::start().await;
    client.set_faults(&["dropped-connection"]);
    assert!(client.model(HAIKU, "invoke", &summary("題")).send().await.is_err());
    let stream = client.model(HAIKU, "converse-stream", &converse("題")).send().await.unwrap();
    assert!(stream.bytes().await.is_err());
    assert!(
        client
            .sandbox
            .ledger()
            .calls
            .iter()
            .all(|call| call.billed && call.outcome == Outcome::Unanswered)
    );
}

#[tokio::test]
async fn a_rate_is_drawn_from_the_seed_for_each_call() {
    let statuses = async || {
        let client = Client::start().await;
        client.set_faults(&["throttle=0.5"]);
        let mut statuses = Vec::new();
        for _ in 0..40 {
            statuses.push(client.call(HAIKU, "invoke", &plain("題")).await.0);
        }
        statuses
    };
    let first = statuses().await;
    assert!((10..=30).contains(&first.iter().filter(|status| **status == 429).count()));
    assert_eq!(statuses().await, first);
}

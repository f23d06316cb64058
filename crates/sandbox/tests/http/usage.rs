use std::time::Duration;

use katachi_sandbox::{Options, Outcome};
use serde_json::{Value, json};

use crate::client::*;

const MINUTE: Duration = Duration::from_secs(60);

fn cached(prefix_characters: usize, ttl: &str) -> Value {
    let control = json!({ "type": "ephemeral", "ttl": ttl });
    with(
        plain("題"),
        json!({ "system": [{ "type": "text", "text": "規".repeat(prefix_characters), "cache_control": control }] }),
    )
}

/// Cache reads and writes.
async fn cache_usage(client: &Client, body: &Value) -> (u64, u64) {
    let usage = &client.reply(HAIKU, "invoke", body).await["usage"];
    (
        usage["cache_read_input_tokens"].as_u64().unwrap(),
        usage["cache_creation_input_tokens"].as_u64().unwrap(),
    )
}

#[tokio::test]
async fn tokens_follow_the_script() {
    let client = Client::start().await;
    let tokens = async |text: String| {
        client.reply(HAIKU, "invoke", &plain(&text)).await["usage"]["input_tokens"].take()
    };
    assert_eq!(tokens("あ".repeat(1_000)).await, 1_008);
    assert_eq!(tokens("a".repeat(3_700)).await, 1_008);
}

#[tokio::test]
async fn a_prefix_is_cached_until_it_goes_unused_for_its_ttl() {
    let client = Client::start().await;
    assert_eq!(cache_usage(&client, &cached(4_095, "5m")).await, (0, 0));
    let (short, long) = (cached(5_000, "5m"), cached(6_000, "1h"));
    assert_eq!(cache_usage(&client, &short).await, (0, 5_000));
    assert_eq!(cache_usage(&client, &long).await, (0, 6_000));
    for _ in 0..2 {
        client.sandbox.advance(4 * MINUTE);
        assert_eq!(cache_usage(&client, &short).await, (5_000, 0));
    }
    client.sandbox.advance(6 * MINUTE);
    assert_eq!(cache_usage(&client, &short).await, (0, 5_000));
    assert_eq!(cache_usage(&client, &long).await, (6_000, 0));
    assert_eq!(client.sandbox.ledger().calls.last().unwrap().usage.input_tokens, 9);
}

#[tokio::test]
async fn nova_caches_a_bounded_prefix_and_no_tools() {
    let client = Client::start().await;
    let point = json!({ "cachePoint": { "type": "default" } });
    let body = json!({
        "system": [{ "text": "規".repeat(25_000) }, point],
        "messages": [{ "role": "user", "content": [{ "text": "題" }] }],
    });
    let usage = client.reply(NOVA, "converse", &body).await["usage"].take();
    assert_eq!(usage["cacheWriteInputTokens"], 20_000);
    assert_eq!(usage["inputTokens"], 5_009);

    let tool = json!({ "toolSpec": { "name": "t", "inputSchema": { "json": summary_schema() } } });
    let body = with(body, json!({ "toolConfig": { "tools": [tool, point] } }));
    assert_error(client.call(NOVA, "converse", &body).await, 400, "no cachePoint");
}

/// Starts a call that the sandbox will sit on, and waits until it has been admitted.
async fn leave_waiting(client: &Client, body: &Value) {
    let before = client.sandbox.ledger().calls.len();
    tokio::spawn(client.model(HAIKU, "invoke", body).send());
    while client.sandbox.ledger().calls.len() == before {
        tokio::time::sleep(Duration::from_millis(1)).await;
    }
}

#[tokio::test]
async fn overlapping_calls_each_pay_for_the_write() {
    let client = Client::with(Options { latency: HOUR, ..Options::default() }).await;
    for _ in 0..2 {
        leave_waiting(&client, &cached(5_000, "5m")).await;
    }
    let ledger = client.sandbox.ledger();
    assert_eq!(ledger.totals.on_demand_usage.cache_write_tokens, 10_000);
    assert!(
        ledger
            .calls
            .iter()
            .all(|call| call.billed && !call.clean && call.outcome == Outcome::Unanswered)
    );
}

#[tokio::test]
async fn the_quota_reserves_max_tokens_and_refills() {
    let client = Client::with(Options {
        tokens_per_minute: Some(100_000),
        latency: HOUR,
        ..Options::default()
    })
    .await;
    let greedy = with(plain("題"), json!({ "max_tokens": 64_000 }));
    leave_waiting(&client, &greedy).await;
    assert_error(client.call(HAIKU, "invoke", &greedy).await, 429, "Too many tokens, please wait");
    client.sandbox.advance(MINUTE / 2);
    leave_waiting(&client, &greedy).await;
    assert_eq!(client.sandbox.ledger().totals.billed, 2);
}

#[tokio::test]
async fn a_finished_call_is_settled_with_burndown() {
    let client =
        Client::with(Options { tokens_per_minute: Some(6_000), ..Options::default() }).await;
    let mut admitted = 0;
    while client.call(HAIKU, "invoke", &summary("題")).await.0 == 200 {
        admitted += 1;
    }
    let usage = client.sandbox.ledger().calls[0].usage;
    let headroom = 6_000 - 4_000 - usage.input_tokens;
    assert_eq!(admitted, 1 + headroom / (usage.input_tokens + 5 * usage.output_tokens));
}

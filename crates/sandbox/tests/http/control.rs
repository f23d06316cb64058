use katachi_sandbox::{Fault, Ledger, Options, Sandbox};
use serde_json::{Value, json};

use crate::client::*;

#[tokio::test]
async fn only_loopback_is_served() {
    let error =
        Sandbox::start(Options { listen: "0.0.0.0:0".parse().unwrap(), ..Options::default() })
            .await
            .err();
    assert!(error.unwrap().to_string().contains("loopback only"));
}

#[test]
fn faults_read_back_as_written() {
    for spec in
        ["throttle", "throttle=0.25", "hollow=1.0", "hollow=1", "s3-cut-download=2", "all=0.01"]
    {
        assert_eq!(spec.parse::<Fault>().unwrap().to_string(), spec);
    }
    assert!("throtle".parse::<Fault>().unwrap_err().to_string().contains("throttle, daily-quota"));
    for spec in ["throttle=1.5", "throttle=-1", "throttle=", "throttle=often"] {
        assert!(
            spec.parse::<Fault>().unwrap_err().to_string().contains("neither a rate"),
            "{spec}"
        );
    }
}

#[tokio::test]
async fn faults_clock_and_ledger_are_reachable_over_http() {
    let client = Client::start().await;
    let put_faults =
        |specs: Value| client.http.put(client.url("/_sandbox/faults")).json(&specs).send();
    assert_eq!(put_faults(json!(["daily-quota"])).await.unwrap().status(), 204);
    assert_eq!(put_faults(json!(["nonsense"])).await.unwrap().status(), 400);
    assert_error(
        client.call(HAIKU, "invoke", &summary("題")).await,
        429,
        "Too many tokens per day",
    );

    assert_eq!(client.post("/_sandbox/clock", &json!({ "seconds": -1 })).await.0, 400);
    assert_eq!(client.post("/_sandbox/clock", &json!({ "seconds": 86_400 })).await.0, 200);
    client.reply(HAIKU, "invoke", &summary("題")).await;

    let ledger: Ledger = serde_json::from_value(client.get("/_sandbox/ledger").await.1).unwrap();
    assert_eq!(
        (ledger.totals.on_demand_calls, ledger.totals.billed, ledger.totals.clean),
        (2, 1, 1)
    );
    assert_eq!((ledger.calls[1].sequence, ledger.calls[1].title.as_str()), (1, "題"));
    assert_eq!(ledger.totals.on_demand_usage, ledger.calls[1].usage);
}

#[tokio::test]
async fn an_application_profile_can_be_resolved_and_invoked() {
    let client = Client::start().await;
    let (_, listing) = client.get("/inference-profiles?type=APPLICATION").await;
    let arn = listing["inferenceProfileSummaries"][0]["inferenceProfileArn"].as_str().unwrap();
    let (_, profile) = client.get(&format!("/inference-profiles/{}", label(arn))).await;
    assert!(
        profile["models"][0]["modelArn"]
            .as_str()
            .unwrap()
            .contains("foundation-model/anthropic.claude-haiku-4-5")
    );
    client.reply(arn, "invoke", &summary("題")).await;
    assert_error(client.get("/inference-profiles/us.nobody.nothing").await, 404, "not found");
}

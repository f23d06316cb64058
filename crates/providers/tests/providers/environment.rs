//! The SDK's standard chain, which each case tries in a process with an environment of its own.

use katachi_api::Dialect;
use katachi_providers::{Providers, Settings};
use tokio::process::Command;

use crate::scripted::{Answer, Scripted};
use crate::{CLAUDE, JOB_ARN, file_of, settings};

const REGION: (&str, &str) = ("AWS_REGION", "eu-west-1");
const KEY_ID: (&str, &str) = ("AWS_ACCESS_KEY_ID", "key-from-env");
const SECRET: (&str, &str) = ("AWS_SECRET_ACCESS_KEY", "secret-from-env");
const API_KEY: (&str, &str) = ("AWS_BEARER_TOKEN_BEDROCK", "api-key");

/// Runs [`make_calls`] with only these variables, and returns what it printed.
async fn calls_with(server: &Scripted, variables: &[(&str, &str)]) -> String {
    let home = tempfile::tempdir().unwrap();
    let output = Command::new(std::env::current_exe().unwrap())
        .args(["--exact", "environment::make_calls", "--ignored", "--nocapture"])
        .env_clear()
        .env("HOME", home.path())
        .envs([("MAKE_CALLS", "standard"), ("AWS_EC2_METADATA_DISABLED", "true")])
        .env("AWS_ENDPOINT_URL", &server.url)
        .envs(variables.iter().copied())
        .output();
    let output = output.await.unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

#[tokio::test]
#[ignore = "the other tests in this file run it"]
async fn make_calls() {
    let Ok(how) = std::env::var("MAKE_CALLS") else { return };
    let providers = Providers::new(match how.as_str() {
        "standard" | "invoke" | "poll" => {
            Settings { s3_uri: "s3://bucket".parse().ok(), ..Settings::default() }
        }
        endpoint => settings(endpoint),
    });
    if how == "poll" {
        println!("poll: {:?}", providers.job(JOB_ARN).await.map_err(|failure| failure.cause));
        return;
    }
    let reply = providers.invoke(CLAUDE, Dialect::Claude, "{}".into()).await;
    println!("invoke: {:?}", reply.map_err(|error| error.failure.cause));
    if how == "invoke" {
        return;
    }
    println!("endpoint: {:?}", providers.endpoint(CLAUDE).await);
    println!("ping: {:?}", providers.ping(CLAUDE).await);
    println!("stop: {:?}", providers.stop_job(JOB_ARN).await);
    println!("upload: {:?}", providers.upload("job", file_of(b"{}")).await);
}

async fn server() -> Scripted {
    Scripted::always(Answer::new(200, "")).await
}

fn signers(server: &Scripted) -> Vec<String> {
    let signer = |authorization: &str| authorization.split('/').next().unwrap().to_owned();
    server.requests().iter().map(|request| signer(&request.headers["authorization"])).collect()
}

#[tokio::test]
async fn a_stray_api_key_does_not_change_the_caller() {
    let server = server().await;
    calls_with(&server, &[REGION, KEY_ID, SECRET, API_KEY]).await;
    assert_eq!(signers(&server), ["AWS4-HMAC-SHA256 Credential=key-from-env"; 4]);
}

#[tokio::test]
async fn an_api_key_alone_reaches_bedrock() {
    let server = server().await;
    calls_with(&server, &[REGION, API_KEY]).await;
    assert_eq!(signers(&server), ["Bearer api-key"; 3]);
}

#[tokio::test]
async fn without_credentials_or_a_region_nothing_is_sent() {
    let server = server().await;
    let printed = calls_with(&server, &[REGION]).await;
    assert!(printed.contains("ping: Err(NoProvider { reason: \"no usable AWS credentials"));
    assert!(printed.contains("invoke: Err(Denied)"), "{printed}");
    let printed = calls_with(&server, &[KEY_ID, SECRET]).await;
    assert!(printed.contains("endpoint: Err(NoProvider { reason: \"no AWS Region is set"));
    assert!(server.requests().is_empty());
}

#[tokio::test]
async fn a_source_of_credentials_that_hangs_up_costs_nothing() {
    let (server, source) = (server().await, Scripted::always(Answer::nothing()).await);
    let container = ("AWS_CONTAINER_CREDENTIALS_FULL_URI", &*source.url);
    let printed = calls_with(&server, &[REGION, container, ("MAKE_CALLS", "invoke")]).await;
    assert!(printed.contains("invoke: Err(Unreachable)"), "{printed}");
    assert!(server.requests().is_empty() && !source.requests().is_empty());
}

/// A model call runs into the timeout of the SDK's cache, and a poll into the source's own.
#[tokio::test]
async fn a_source_of_credentials_that_stays_silent_is_no_denial() {
    let (server, source) = (server().await, Scripted::always(Answer::nothing().then_hang()).await);
    let container = ("AWS_CONTAINER_CREDENTIALS_FULL_URI", &*source.url);
    let [invoke, poll] = ["invoke", "poll"].map(|how| [REGION, container, ("MAKE_CALLS", how)]);
    let (invoked, polled) = tokio::join!(calls_with(&server, &invoke), calls_with(&server, &poll));
    assert!(invoked.contains("invoke: Err(Unreachable)"), "{invoked}");
    assert!(polled.contains("poll: Err(Unreachable)"), "{polled}");
    assert!(server.requests().is_empty());
}

#[tokio::test]
async fn each_service_can_have_its_own_endpoint() {
    let (shared, runtime, s3) = (server().await, server().await, server().await);
    // By name, because the SDK would address a bucket on an IP address by path anyway.
    let s3_url = s3.url.replace("127.0.0.1", "localhost");
    let own =
        [("AWS_ENDPOINT_URL_BEDROCK_RUNTIME", &*runtime.url), ("AWS_ENDPOINT_URL_S3", &s3_url)];
    let printed = calls_with(&shared, &[REGION, KEY_ID, SECRET, own[0], own[1]]).await;
    assert!(printed.contains(&format!("endpoint: Ok({:?})", runtime.url)), "{printed}");
    assert_eq!((shared.requests().len(), runtime.requests().len()), (1, 2));
    assert!(s3.requests()[0].target.starts_with("/bucket/job/input/records.jsonl"));
}

#[tokio::test]
async fn a_failed_handshake_is_unreachable() {
    let server = server().await;
    let over_tls = ("AWS_ENDPOINT_URL_BEDROCK_RUNTIME", &*server.url.replace("http", "https"));
    let printed = calls_with(&server, &[REGION, KEY_ID, SECRET, over_tls]).await;
    assert!(printed.contains("invoke: Err(Unreachable)"), "{printed}");
}

#[tokio::test]
async fn an_override_ignores_variables_and_proxies() {
    let (other, fixed) = (server().await, server().await);
    let own = [("MAKE_CALLS", &*fixed.url), ("HTTP_PROXY", &other.url), ("AWS_PROFILE", "none")];
    calls_with(&other, &[&[REGION, KEY_ID, SECRET, API_KEY][..], &own].concat()).await;
    assert_eq!(signers(&fixed), ["AWS4-HMAC-SHA256 Credential=test-access-key"; 4]);
    assert!(other.requests().is_empty());
}

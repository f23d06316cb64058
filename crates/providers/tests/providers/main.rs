//! The providers, through the real SDK, against the sandbox and against servers that misbehave.

mod batch;
mod calls;
mod causes;
mod doctor;
mod environment;
mod files;
mod local;
mod other_s3;
mod scripted;
mod settings;
mod streams;

use std::fs::File;
use std::io::Write;
use std::time::Duration;

use bytes::Bytes;
use katachi_api::Dialect;
use katachi_providers::{AwsOverride, JobRequest, Providers, Record, Settings};
use katachi_sandbox::{Options, Sandbox};
use serde_json::{Value, json};

const BUCKET: &str = "katachi-test";
const ROLE: &str = "arn:aws:iam::123456789012:role/katachi-batch";
const CLAUDE: &str = "global.anthropic.claude-haiku-4-5-20251001-v1:0";
const JOB_ARN: &str = "arn:aws:bedrock:us-east-1:123456789012:model-invocation-job/abcdef123456";
const JOB_DURATION: Duration = Duration::from_secs(3_600);

/// A model for each dialect on Bedrock.
const MODELS: [(&str, Dialect); 3] = [
    (CLAUDE, Dialect::Claude),
    ("openai.gpt-oss-120b-1:0", Dialect::Openai),
    ("global.amazon.nova-2-lite-v1:0", Dialect::Converse),
];
const LOCAL: (&str, Dialect) = ("local/tiny", Dialect::Openai);

/// Sends everything, local models included, to `endpoint`.
fn settings(endpoint: &str) -> Settings {
    Settings {
        s3_uri: Some(format!("s3://{BUCKET}/batches").parse().unwrap()),
        role_arn: Some(ROLE.into()),
        local_model_url: Some(endpoint.parse().unwrap()),
        aws: Some(AwsOverride {
            endpoint: endpoint.into(),
            region: "us-east-1".into(),
            access_key: "test-access-key".into(),
            secret_key: "test-secret-key".into(),
        }),
        ..Settings::default()
    }
}

/// Its jobs stand still until the test moves the clock.
async fn sandbox() -> (Sandbox, Providers) {
    let buckets = Some(vec![BUCKET.into()]);
    let options = Options { job_duration: JOB_DURATION, buckets, ..Options::default() };
    let sandbox = Sandbox::start(options).await.unwrap();
    let providers = Providers::new(settings(&sandbox.endpoint()));
    (sandbox, providers)
}

fn inject(sandbox: &Sandbox, faults: &[&str]) {
    sandbox.set_faults(faults.iter().map(|fault| fault.parse().unwrap()).collect());
}

fn request(dialect: Dialect, text: &str) -> Bytes {
    let messages = json!([{ "role": "user", "content": text }]);
    let body = match dialect {
        Dialect::Claude => json!({
            "anthropic_version": "bedrock-2023-05-31", "max_tokens": 2_000, "messages": messages,
        }),
        Dialect::Openai => json!({ "max_tokens": 2_000, "messages": messages }),
        Dialect::Converse => {
            json!({ "messages": [{ "role": "user", "content": [{ "text": text }] }] })
        }
    };
    body.to_string().into()
}

fn finished_normally(dialect: Dialect, reply: &[u8]) -> bool {
    let reply: Value = serde_json::from_slice(reply).unwrap();
    match dialect {
        Dialect::Claude => reply["stop_reason"] == "end_turn",
        Dialect::Openai => reply["choices"][0]["finish_reason"] == "stop",
        Dialect::Converse => reply["stopReason"] == "end_turn",
    }
}

fn job(name: &str, (model, dialect): (&str, Dialect)) -> JobRequest {
    JobRequest { name: name.into(), token: format!("{name}-token"), model: model.into(), dialect }
}

/// Its position is at the end, as a writer leaves it.
fn file_of(bytes: &[u8]) -> File {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(bytes).unwrap();
    file
}

async fn all_records(providers: &Providers, name: &str, arn: &str) -> Vec<Record> {
    let mut reader = providers.read_output(name, arn).await.unwrap();
    let mut all = Vec::new();
    while let Some(records) = reader.next_records().await.unwrap() {
        assert!((1..=500).contains(&records.len()));
        all.extend(records);
    }
    all
}

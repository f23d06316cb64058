//! The providers, through the real SDK, against the sandbox and against servers that misbehave.

mod causes;
mod environment;
mod files;
mod local;
mod other_s3;
mod scripted;
mod settings;
mod streams;

use std::fs::File;
use std::io::Write;

use katachi_api::Dialect;
use katachi_providers::{AwsOverride, JobRequest, Providers, Record, Settings};

const BUCKET: &str = "katachi-test";
const ROLE: &str = "arn:aws:iam::123456789012:role/katachi-batch";
const CLAUDE: &str = "global.anthropic.claude-haiku-4-5-20251001-v1:0";
const JOB_ARN: &str = "arn:aws:bedrock:us-east-1:123456789012:model-invocation-job/abcdef123456";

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

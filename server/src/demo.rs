//! The demo: a sandbox in this process, a database of its own, and sample articles.

use std::time::Duration;

use anyhow::Result;
use katachi_api::Actor;
use katachi_engine::{DatabaseUrl, Engine, Settings, Source};
use katachi_providers::AwsOverride;
use katachi_sandbox::{Options, Sandbox};
use tempfile::TempDir;

const ARTICLES: &[u8] = include_bytes!("../demo/articles.jsonl");

/// Dropping it stops the sandbox and deletes the database.
pub struct Demo {
    pub engine: Engine,
    _sandbox: Sandbox,
    _folder: TempDir,
}

impl Demo {
    /// Reads none of the user's settings, so simulated outputs can never reach a real database.
    pub async fn start() -> Result<Self> {
        let sandbox = Sandbox::start(Options {
            latency: Duration::from_millis(400),
            job_duration: Duration::from_secs(8),
            // A few failures, to show how they are retried.
            faults: vec!["grammar-timeout=3".parse()?],
            ..Options::default()
        })
        .await?;
        let providers = katachi_providers::Settings {
            s3_uri: Some("s3://demo/katachi".parse()?),
            role_arn: Some("arn:aws:iam::123456789012:role/demo".into()),
            aws: Some(AwsOverride {
                endpoint: sandbox.endpoint(),
                region: "us-east-1".into(),
                access_key: "demo".into(),
                secret_key: "demo".into(),
            }),
            ..Default::default()
        };
        let folder = TempDir::with_prefix("katachi-demo-")?;
        let database = DatabaseUrl::Sqlite(folder.path().join("demo.db"));
        let engine = Engine::open(Settings::new(database, providers)).await?;
        engine.import(&Actor::command_line(), Source::stream("samples.jsonl", ARTICLES)).await?;
        engine.add_demo_accounts().await?;
        Ok(Self { engine, _sandbox: sandbox, _folder: folder })
    }
}

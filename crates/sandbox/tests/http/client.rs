//! A bare HTTP client, and the requests that the tests share.

use std::path::PathBuf;
use std::time::Duration;

use katachi_sandbox::{Fault, Options, Sandbox};
use reqwest::{Method, RequestBuilder, Response};
use serde_json::{Value, json};

pub const HAIKU: &str = "global.anthropic.claude-haiku-4-5-20251001-v1:0";
pub const OPUS_5: &str = "global.anthropic.claude-opus-5";
pub const GPT_OSS: &str = "openai.gpt-oss-120b-1:0";
pub const NOVA: &str = "us.amazon.nova-2-lite-v1:0";
pub const HOUR: Duration = Duration::from_secs(3_600);

pub struct Client {
    pub sandbox: Sandbox,
    pub http: reqwest::Client,
}

impl Client {
    pub async fn start() -> Self {
        Self::with(Options::default()).await
    }

    /// Jobs take an hour, so that only the test moves them.
    pub async fn with(options: Options) -> Self {
        let sandbox = Sandbox::start(Options { job_duration: HOUR, ..options }).await.unwrap();
        Self { sandbox, http: reqwest::Client::builder().no_proxy().build().unwrap() }
    }

    pub fn set_faults(&self, specs: &[&str]) {
        self.sandbox.set_faults(specs.iter().map(|spec| spec.parse::<Fault>().unwrap()).collect());
    }

    pub fn url(&self, path: &str) -> String {
        format!("{}{path}", self.sandbox.endpoint())
    }

    pub fn signed(&self, service: &str, method: Method, path: &str) -> RequestBuilder {
        let authorization =
            format!("AWS4-HMAC-SHA256 Credential=test/20270101/us-east-1/{service}/aws4_request");
        self.http.request(method, self.url(path)).header("authorization", authorization)
    }

    pub fn s3(&self, method: Method, path: &str) -> RequestBuilder {
        self.signed("s3", method, path)
    }

    pub async fn get(&self, path: &str) -> (u16, Value) {
        read(self.signed("bedrock", Method::GET, path).send().await.unwrap()).await
    }

    pub async fn post(&self, path: &str, body: &Value) -> (u16, Value) {
        read(self.signed("bedrock", Method::POST, path).json(body).send().await.unwrap()).await
    }

    pub fn model(&self, model: &str, operation: &str, body: &Value) -> RequestBuilder {
        self.signed("bedrock", Method::POST, &format!("/model/{}/{operation}", label(model)))
            .json(body)
    }

    pub async fn call(&self, model: &str, operation: &str, body: &Value) -> (u16, Value) {
        read(self.model(model, operation, body).send().await.unwrap()).await
    }

    pub async fn reply(&self, model: &str, operation: &str, body: &Value) -> Value {
        let (status, reply) = self.call(model, operation, body).await;
        assert_eq!(status, 200, "{reply}");
        reply
    }

    /// The JSON that Haiku answers with.
    pub async fn output(&self, body: &Value) -> Value {
        parse(&self.reply(HAIKU, "invoke", body).await["content"][0]["text"])
    }
}

async fn read(response: Response) -> (u16, Value) {
    (response.status().as_u16(), response.json().await.unwrap())
}

pub fn parse(text: &Value) -> Value {
    text.as_str().unwrap().parse().unwrap()
}

pub fn label(identifier: &str) -> String {
    identifier.replace(':', "%3A").replace('/', "%2F")
}

#[track_caller]
pub fn assert_error((status, body): (u16, Value), expected: u16, text: &str) {
    assert!(
        status == expected && body["message"].as_str().is_some_and(|m| m.contains(text)),
        "{text}: {status} {body}"
    );
}

pub fn article(title: &str) -> String {
    format!(
        "<title>{title}</title>\n<body>\n## はじめに\n\n社内の検索基盤を [PostgreSQL](https://example.com) に**移行**しました。\
         移行の前後で応答時間を測り、索引の設計を見直しています。\n\n```sql\nSELECT 'これはコードの中にある長い長い文です。';\n```\n\n\
         運用を始めてから見つかった問題も合わせて紹介します。監視には Grafana を使い、遅い問い合わせを毎朝確認しています。\n</body>"
    )
}

pub fn object(properties: Value) -> Value {
    let required: Vec<_> = properties.as_object().unwrap().keys().collect();
    json!({ "type": "object", "properties": properties, "required": required, "additionalProperties": false })
}

pub fn summary_schema() -> Value {
    object(json!({
        "summary_ja": { "type": "string", "description": "要約 (maxLength: 120)" },
        "summary_en": { "type": "string" },
        "detail_ja": { "type": "string" },
        "detail_en": { "type": "string" },
        "level": { "type": "string", "enum": ["beginner", "expert"] },
    }))
}

/// A Claude body without a schema.
pub fn plain(message: &str) -> Value {
    json!({
        "anthropic_version": "bedrock-2023-05-31",
        "max_tokens": 4_000,
        "messages": [{ "role": "user", "content": message }],
    })
}

pub fn native(title: &str, schema: &Value) -> Value {
    with(
        plain(&article(title)),
        json!({ "output_config": { "format": { "type": "json_schema", "schema": schema } } }),
    )
}

pub fn summary(title: &str) -> Value {
    native(title, &summary_schema())
}

pub fn converse(title: &str) -> Value {
    let structure =
        json!({ "jsonSchema": { "name": "result", "schema": summary_schema().to_string() } });
    json!({
        "messages": [{ "role": "user", "content": [{ "text": article(title) }] }],
        "outputConfig": { "textFormat": { "type": "json_schema", "structure": structure } },
    })
}

pub fn with(mut body: Value, members: Value) -> Value {
    body.as_object_mut().unwrap().extend(members.as_object().unwrap().clone());
    body
}

/// The lines of a test file that is kept outside the repository, or none where it is absent.
pub fn shared_lines(name: &str) -> Vec<Value> {
    let path = PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../../../shared").join(name);
    let Ok(text) = std::fs::read_to_string(&path) else {
        println!("skipped: {} is absent", path.display());
        return Vec::new();
    };
    text.lines().map(|line| line.parse().unwrap()).collect()
}

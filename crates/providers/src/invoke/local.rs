//! An OpenAI-compatible server, such as llama.cpp, Ollama or vLLM.

use futures::{StreamExt, TryStreamExt};
use katachi_api::{Cause, Failure};
use reqwest::{Client, RequestBuilder, Response};
use serde_json::{Map, Value, json};
use url::{Host, Url};

use super::{Chunks, Delivery, PING_TIMEOUT};
use crate::CallError;
use crate::aws::CONNECT_TIMEOUT;
use crate::classify::{Complaint, reqwest_failure, retry_after, within};
use crate::settings::without_secrets;

pub(crate) struct LocalServer {
    /// The same however the URL was spelled, and without credentials.
    pub endpoint: String,
    /// Ends in `/v1`.
    base: Url,
    client: Client,
}

impl LocalServer {
    pub fn new(url: Option<&Url>) -> Result<Self, Failure> {
        let Some(url) = url.filter(|url| matches!(url.scheme(), "http" | "https")) else {
            return Err(Failure::new(
                Cause::Configuration,
                "`local/` models need KATACHI_LOCAL_MODEL_URL set to the http:// or https:// URL \
                 of an OpenAI-compatible server, such as http://127.0.0.1:8080",
            ));
        };
        let mut base = url.clone();
        let path = url.path().trim_end_matches('/').trim_end_matches("/chat/completions");
        base.set_path(path.trim_end_matches("/v1"));
        let endpoint = without_secrets(&base);
        base = join(&base, "v1");

        let mut client = Client::builder()
            .connect_timeout(CONNECT_TIMEOUT)
            .redirect(reqwest::redirect::Policy::none());
        if is_loopback(url) {
            client = client.no_proxy();
        }
        if url.scheme() == "http" {
            // Otherwise a machine without root certificates could not make the client at all.
            client = client.tls_certs_only([]);
        }
        let client = client.build().map_err(|error| Failure::new(Cause::Configuration, error))?;
        Ok(Self { endpoint, base, client })
    }

    pub(super) async fn send(
        &self,
        name: &str,
        body: &[u8],
        delivery: Delivery,
    ) -> Result<Chunks, CallError> {
        let mut body: Map<String, Value> = serde_json::from_slice(body).map_err(|error| {
            Failure::new(Cause::Configuration, format!("the request is not a JSON object: {error}"))
        })?;
        body.insert("model".into(), name.into());
        if delivery == Delivery::Streamed {
            body.insert("stream".into(), true.into());
            body.insert("stream_options".into(), json!({ "include_usage": true }));
        }
        let request = self.client.post(join(&self.base, "chat/completions")).json(&body);
        Ok(success(request).await?.bytes_stream().map_err(reqwest_failure).boxed())
    }

    pub async fn ping(&self) -> Result<(), Failure> {
        let request = self.client.get(join(&self.base, "models"));
        within(PING_TIMEOUT, async { request.send().await.map(drop).map_err(reqwest_failure) })
            .await
    }
}

async fn success(request: RequestBuilder) -> Result<Response, CallError> {
    let response = request.send().await.map_err(reqwest_failure)?;
    if response.status().is_success() {
        return Ok(response);
    }
    let status = Some(response.status().as_u16());
    let retry_after = retry_after(|name| response.headers().get(name)?.to_str().ok());
    let text = response.text().await.unwrap_or_default();
    let body = serde_json::from_str(&text).unwrap_or(Value::String(text));
    let error = body.get("error").unwrap_or(&body);
    // Servers name nearly every error `invalid_request_error`, so only the status tells them apart.
    let complaint = Complaint { status, name: None, ..Complaint::from_json(error) };
    Err(CallError { failure: complaint.failure(), retry_after })
}

fn join(base: &Url, path: &str) -> Url {
    let mut url = base.clone();
    url.set_path(&format!("{}/{path}", base.path().trim_end_matches('/')));
    url
}

fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        host => host == Some(Host::Domain("localhost")),
    }
}

//! The SDK's clients, with the timeouts and retries that each kind of call needs.

use std::time::Duration;

use aws_config::retry::RetryConfig;
use aws_config::timeout::TimeoutConfig;
use aws_config::{BehaviorVersion, Region, SdkConfig};
use aws_credential_types::Credentials;
use aws_credential_types::provider::error::CredentialsError;
use aws_credential_types::provider::{ProvideCredentials, SharedCredentialsProvider};
use aws_sdk_bedrockruntime::config::endpoint::{DefaultResolver, Params, ResolveEndpoint};
use aws_sdk_s3::config::{
    RequestChecksumCalculation, ResponseChecksumValidation, StalledStreamProtectionConfig,
};
use aws_smithy_runtime_api::client::auth::AuthSchemeId;
use aws_smithy_runtime_api::client::auth::http::HTTP_BEARER_AUTH_SCHEME_ID;
use aws_types::service_config::ServiceConfigKey;
use katachi_api::{Cause, Failure};
use url::Url;

use crate::AwsOverride;
use crate::settings::without_secrets;

pub(crate) const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
/// For one try at a call that carries little data.
pub(crate) const ANSWER_TIMEOUT: Duration = Duration::from_secs(30);
/// Tries at a call that is safe to repeat.
pub(crate) const TRIES: u32 = 5;

const NO_REGION: &str = "no AWS Region is set: set AWS_REGION, or AWS_PROFILE to a profile that \
    has one; without AWS, set KATACHI_LOCAL_MODEL_URL and name the model `local/NAME`";

pub(crate) struct Aws {
    pub region: String,
    /// Where inference goes, without credentials.
    pub endpoint: String,
    /// There are no credentials but a Bedrock API key, which cannot reach S3 or STS.
    pub api_key_only: bool,
    /// It never retries, and leaves the wait for a reply to its caller.
    pub runtime: aws_sdk_bedrockruntime::Client,
    pub control: aws_sdk_bedrock::Client,
    pub s3: aws_sdk_s3::Client,
    pub sts: aws_sdk_sts::Client,
}

impl Aws {
    pub async fn load(fixed: Option<&AwsOverride>) -> Result<Self, Failure> {
        let config = match fixed {
            Some(fixed) => fixed_config(fixed),
            None => aws_config::load_defaults(BehaviorVersion::latest()).await,
        };
        let region = config.region().map(Region::to_string).filter(|region| !region.is_empty());
        let region = region.ok_or_else(|| Failure::new(Cause::Configuration, NO_REGION))?;
        let endpoint = runtime_endpoint(&config, &region).await?;

        // Left alone, the SDK prefers an API key to real credentials, and so changes who calls.
        let api_key_only = has_only_an_api_key(&config).await;
        let auth =
            [if api_key_only { HTTP_BEARER_AUTH_SCHEME_ID } else { AuthSchemeId::new("sigv4") }];
        let config = config
            .into_builder()
            .retry_config(RetryConfig::standard().with_max_attempts(TRIES))
            .timeout_config(timeouts(Some(ANSWER_TIMEOUT)))
            .stalled_stream_protection(StalledStreamProtectionConfig::disabled())
            .build();

        let runtime = aws_sdk_bedrockruntime::config::Builder::from(&config)
            .auth_scheme_preference(&auth)
            .retry_config(RetryConfig::disabled())
            .timeout_config(timeouts(None));
        let control = aws_sdk_bedrock::config::Builder::from(&config).auth_scheme_preference(&auth);
        let s3 = aws_sdk_s3::config::Builder::from(&config)
            .force_path_style(endpoint_override(&config, "S3").is_some())
            .request_checksum_calculation(RequestChecksumCalculation::WhenRequired)
            .response_checksum_validation(ResponseChecksumValidation::WhenRequired);
        Ok(Self {
            region,
            endpoint,
            api_key_only,
            runtime: aws_sdk_bedrockruntime::Client::from_conf(runtime.build()),
            control: aws_sdk_bedrock::Client::from_conf(control.build()),
            s3: aws_sdk_s3::Client::from_conf(s3.build()),
            sts: aws_sdk_sts::Client::new(&config),
        })
    }
}

/// Replaces all of the SDK's own timeouts, whose read timeout is shorter than a slow reply.
pub(crate) fn timeouts(attempt: Option<Duration>) -> TimeoutConfig {
    let base = TimeoutConfig::disabled().into_builder().connect_timeout(CONNECT_TIMEOUT);
    match attempt {
        Some(attempt) => base.operation_attempt_timeout(attempt).build(),
        None => base.build(),
    }
}

fn fixed_config(fixed: &AwsOverride) -> SdkConfig {
    let credentials = Credentials::new(&fixed.access_key, &fixed.secret_key, None, None, "katachi");
    SdkConfig::builder()
        .behavior_version(BehaviorVersion::latest())
        .region(Region::new(fixed.region.clone()))
        .endpoint_url(&fixed.endpoint)
        .credentials_provider(SharedCredentialsProvider::new(credentials))
        // The default client would follow HTTP_PROXY off this machine.
        .http_client(aws_smithy_http_client::Builder::new().build_http())
        .build()
}

async fn runtime_endpoint(config: &SdkConfig, region: &str) -> Result<String, Failure> {
    let invalid = |reason: &dyn std::fmt::Display| {
        Failure::new(
            Cause::Configuration,
            format!("check AWS_REGION and AWS_ENDPOINT_URL: {reason}"),
        )
    };
    let params = Params::builder()
        .region(region)
        .set_use_fips(config.use_fips())
        .set_use_dual_stack(config.use_dual_stack())
        .set_endpoint(endpoint_override(config, "Bedrock Runtime"))
        .build()
        .map_err(|error| invalid(&error))?;
    let resolver = DefaultResolver::new();
    let endpoint = resolver.resolve_endpoint(&params).await.map_err(|error| invalid(&error))?;
    match Url::parse(endpoint.url()) {
        Ok(url) if matches!(url.scheme(), "http" | "https") => Ok(without_secrets(&url)),
        _ => Err(invalid(&"they do not give an http:// or https:// URL")),
    }
}

fn endpoint_override(config: &SdkConfig, service: &str) -> Option<String> {
    service_setting(config, service, "AWS_ENDPOINT_URL", "endpoint_url")
        .or_else(|| config.endpoint_url().map(String::from))
}

/// Credentials that exist but fail, such as an expired sign-in, are an error and not an absence.
async fn has_only_an_api_key(config: &SdkConfig) -> bool {
    let api_key = service_setting(config, "bedrock", "AWS_BEARER_TOKEN", "");
    if api_key.is_none_or(|key| key.is_empty()) {
        return false;
    }
    let Some(provider) = config.credentials_provider() else { return true };
    matches!(provider.provide_credentials().await, Err(CredentialsError::CredentialsNotLoaded(_)))
}

fn service_setting(config: &SdkConfig, service: &str, env: &str, profile: &str) -> Option<String> {
    let key = ServiceConfigKey::builder().service_id(service).env(env).profile(profile);
    config.service_config()?.load_config(key.build().ok()?)
}

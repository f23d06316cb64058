//! Calls to Bedrock, S3 and local models.
//!
//! Requests and replies are opaque bytes here. What this crate adds is an exact
//! [`Cause`](katachi_api::Cause) for every failure, because that decides what counts as spent.

mod aws;
mod batch;
mod classify;
mod doctor;
mod invoke;
mod profiles;
mod settings;

use std::sync::Arc;

use katachi_api::{Cause, Connection, Error, Failure, ModelRef};
use tokio::sync::OnceCell;

use self::aws::Aws;
pub use self::batch::{JobRequest, JobState, OutputReader, Record, line_len, write_line};
pub use self::classify::CallError;
use self::classify::sdk_failure;
pub use self::doctor::Probe;
use self::invoke::LocalServer;
pub use self::settings::{AwsOverride, BadS3Uri, S3Uri, Settings};

/// The way to every model and to the bucket. Clones share their connections.
#[derive(Clone)]
pub struct Providers {
    settings: Arc<Settings>,
    aws: Arc<OnceCell<Result<Aws, Failure>>>,
    local: Arc<OnceCell<Result<LocalServer, Failure>>>,
}

impl Providers {
    /// Does no I/O: clients are made on first use.
    pub fn new(settings: Settings) -> Self {
        Self { settings: Arc::new(settings), aws: Arc::default(), local: Arc::default() }
    }

    pub async fn connection(&self) -> Connection {
        let aws = self.aws().await.ok();
        Connection {
            region: aws.map(|aws| aws.region.clone()),
            endpoint: aws.map(|aws| aws.endpoint.clone()),
            s3_uri: self.settings.s3_uri.as_ref().map(S3Uri::to_string),
            role_arn: self.settings.role_arn.clone(),
            local_model_url: self.settings.local_model_url.as_ref().map(settings::without_secrets),
        }
    }

    /// Whether the batch route is set up, which takes both a bucket and a role.
    pub fn has_bucket(&self) -> bool {
        self.settings.s3_uri.is_some() && self.settings.role_arn.is_some()
    }

    /// The URL that calls for this model go to, without credentials.
    pub async fn endpoint(&self, model: &str) -> Result<String, Error> {
        let endpoint = match local_name(model) {
            Some(_) => self.local().await.map(|server| server.endpoint.clone()),
            None => self.aws().await.map(|aws| aws.endpoint.clone()),
        };
        endpoint.map_err(|failure| Error::NoProvider { reason: failure.message })
    }

    /// Checks that the model's endpoint answers at all, even with a denial. It spends nothing.
    pub async fn ping(&self, model: &str) -> Result<(), Error> {
        let endpoint = self.endpoint(model).await?;
        let answered = async {
            match local_name(model) {
                Some(_) => self.local().await?.ping().await,
                None => self.aws().await?.ping(model).await,
            }
        };
        answered.await.map_err(|Failure { cause, message: reason, .. }| match cause {
            Cause::Denied => Error::NoProvider { reason },
            _ => Error::Unreachable { endpoint, reason },
        })
    }

    /// Whether the credentials are missing or have expired. Asking takes no permission.
    pub async fn is_signed_out(&self) -> bool {
        let identity =
            async { self.aws().await?.sts.get_caller_identity().send().await.map_err(sdk_failure) };
        identity.await.is_err_and(|failure| failure.cause == Cause::Denied)
    }

    async fn aws(&self) -> Result<&Aws, Failure> {
        let load = || Box::pin(Aws::load(self.settings.aws.as_ref()));
        self.aws.get_or_init(load).await.as_ref().map_err(Failure::clone)
    }

    async fn local(&self) -> Result<&LocalServer, Failure> {
        let make = || async { LocalServer::new(self.settings.local_model_url.as_ref()) };
        self.local.get_or_init(make).await.as_ref().map_err(Failure::clone)
    }
}

/// The name by which the local server knows this model, if it is one of its models.
fn local_name(model: &str) -> Option<&str> {
    model.strip_prefix(ModelRef::LOCAL)
}

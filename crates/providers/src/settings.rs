use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use url::Url;

#[derive(Clone)]
pub struct Settings {
    /// Where batch files go.
    pub s3_uri: Option<S3Uri>,
    /// The role that Bedrock assumes for a batch job.
    pub role_arn: Option<String>,
    /// An OpenAI-compatible server, for models named `local/NAME`.
    pub local_model_url: Option<Url>,
    /// The longest wait for a whole reply, or for the next event of a streamed one.
    pub call_timeout: Duration,
    /// Without it, the SDK's standard chain of variables, files and roles applies.
    pub aws: Option<AwsOverride>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            s3_uri: None,
            role_arn: None,
            local_model_url: None,
            // A schema can take minutes to compile, and NAT gateways drop a connection at 350 s.
            call_timeout: Duration::from_secs(330),
            aws: None,
        }
    }
}

impl fmt::Debug for Settings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Settings")
            .field("s3_uri", &self.s3_uri)
            .field("role_arn", &self.role_arn)
            .field("local_model_url", &self.local_model_url.as_ref().map(without_secrets))
            .field("call_timeout", &self.call_timeout)
            .field("aws", &self.aws)
            .finish()
    }
}

/// Sends every AWS call to one plain-HTTP endpoint. No variable, file or proxy has any say.
#[derive(Clone)]
pub struct AwsOverride {
    pub endpoint: String,
    pub region: String,
    pub access_key: String,
    pub secret_key: String,
}

impl fmt::Debug for AwsOverride {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("AwsOverride")
            .field("endpoint", &self.endpoint)
            .field("region", &self.region)
            .finish_non_exhaustive()
    }
}

/// A URL as it may be shown and stored.
pub(crate) fn without_secrets(url: &Url) -> String {
    let place = &url[url::Position::BeforeHost..url::Position::AfterPath];
    format!("{}://{}", url.scheme(), place.trim_end_matches('/'))
}

/// A bucket, and a folder in it, that Bedrock accepts for batch files.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct S3Uri {
    bucket: String,
    /// Empty, or ending in a slash.
    prefix: String,
}

/// Bedrock takes URIs of 1,024 characters, and a job's name and files need some of those.
const MAX_URI_LEN: usize = 900;

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum BadS3Uri {
    #[error("expected an S3 URI such as s3://my-bucket/katachi")]
    Scheme,
    #[error("a bucket's name has 3 to 63 lower-case letters, digits, dots and inner hyphens")]
    Bucket,
    #[error("Bedrock refuses {0:?} in an S3 path; use ASCII letters, digits and - _ . ! * ' ( )")]
    Character(char),
    #[error("Bedrock refuses an S3 path that holds `//`, or a folder named `.` or `..`")]
    Folder,
    #[error("the S3 URI is longer than {MAX_URI_LEN} characters")]
    TooLong,
}

impl S3Uri {
    pub(crate) fn bucket(&self) -> &str {
        &self.bucket
    }

    /// The key of `path` within this folder.
    pub(crate) fn key(&self, path: &str) -> String {
        format!("{}{path}", self.prefix)
    }
}

impl FromStr for S3Uri {
    type Err = BadS3Uri;

    fn from_str(text: &str) -> Result<Self, BadS3Uri> {
        let place = text.trim().strip_prefix("s3://").ok_or(BadS3Uri::Scheme)?;
        let (bucket, path) = place.split_once('/').unwrap_or((place, ""));
        if !is_bucket_name(bucket) {
            return Err(BadS3Uri::Bucket);
        }
        let is_allowed = |c: char| c.is_ascii_alphanumeric() || "/-_.!*'()".contains(c);
        if let Some(refused) = path.chars().find(|&c| !is_allowed(c)) {
            return Err(BadS3Uri::Character(refused));
        }
        let folders = path.split_terminator('/');
        if folders.clone().any(|folder| matches!(folder, "" | "." | "..")) {
            return Err(BadS3Uri::Folder);
        }
        if text.trim().len() > MAX_URI_LEN {
            return Err(BadS3Uri::TooLong);
        }
        let prefix = folders.flat_map(|folder| [folder, "/"]).collect();
        Ok(Self { bucket: bucket.into(), prefix })
    }
}

fn is_bucket_name(name: &str) -> bool {
    const INNER: [char; 2] = ['-', '.'];
    (3..=63).contains(&name.len())
        && name.trim_matches(INNER) == name
        && name.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || INNER.contains(&c))
}

/// Never ends in a slash.
impl fmt::Display for S3Uri {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(format!("s3://{}/{}", self.bucket, self.prefix).trim_end_matches('/'))
    }
}

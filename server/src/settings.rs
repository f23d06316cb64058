//! Settings. A flag wins over the environment, which wins over `katachi.toml`.

use std::fmt::Display;
use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use clap::Args;
use clap::builder::BoolishValueParser;
use etcetera::BaseStrategy;
use katachi_engine::DatabaseUrl;
use serde::Deserialize;
use url::Url;

use crate::http;

/// The values stay text until they are used, so that clap never echoes a password in an error.
#[derive(Args, Default, Deserialize)]
#[command(next_help_heading = "Settings")]
#[serde(deny_unknown_fields)]
pub struct Settings {
    /// A file of these settings [default: katachi.toml, if there is one]
    #[arg(long, global = true, env = "KATACHI_CONFIG", value_name = "FILE")]
    #[serde(skip)]
    config: Option<PathBuf>,

    /// sqlite://PATH or postgres://… [default: a SQLite file in your data folder]
    #[arg(
        long,
        global = true,
        env = "KATACHI_DATABASE_URL",
        hide_env_values = true,
        value_name = "URL"
    )]
    database_url: Option<String>,

    /// Where batch files go, as s3://BUCKET/PREFIX
    #[arg(long, global = true, env = "KATACHI_S3_URI", value_name = "URI")]
    s3_uri: Option<String>,

    /// The role that Bedrock assumes to read and write them
    #[arg(long, global = true, env = "KATACHI_ROLE_ARN", value_name = "ARN")]
    role_arn: Option<String>,

    /// An OpenAI-compatible server, for models named local/NAME
    #[arg(
        long,
        global = true,
        env = "KATACHI_LOCAL_MODEL_URL",
        hide_env_values = true,
        value_name = "URL"
    )]
    local_model_url: Option<String>,

    /// The address that people open, when a reverse proxy stands in front
    #[arg(long, global = true, env = "KATACHI_PUBLIC_URL", value_name = "URL")]
    public_url: Option<String>,

    /// Believe the last client address in X-Forwarded-For
    #[arg(long, global = true, env = "KATACHI_TRUSTED_PROXY", value_parser = BoolishValueParser::new())]
    #[serde(default)]
    trusted_proxy: bool,

    /// How long a silent worker keeps its claims [default: 20]
    #[arg(long, global = true, env = "KATACHI_LEASE_SECONDS", value_name = "N")]
    lease_seconds: Option<std::num::NonZeroU16>,
}

impl Settings {
    /// Fills in from the settings file what no flag or variable gave.
    pub fn with_file(self) -> Result<Self> {
        let nearby = || Some(PathBuf::from("katachi.toml")).filter(|path| path.exists());
        let Some(path) = self.config.clone().or_else(nearby) else { return Ok(self) };
        let name = || path.display().to_string();
        let text = katachi_formats::read_text(&path).with_context(name)?;
        // The whole error would quote the line, which may hold a password.
        let file: Self = toml::from_str(&text).map_err(|error| {
            let line = error.span().map_or(1, |span| text[..span.start].split('\n').count());
            anyhow!("{}, line {line}: {}", name(), error.message())
        })?;
        let given = |value: Option<String>| value.filter(|text| !text.trim().is_empty());
        Ok(Self {
            config: self.config,
            database_url: given(self.database_url).or(file.database_url),
            s3_uri: given(self.s3_uri).or(file.s3_uri),
            role_arn: given(self.role_arn).or(file.role_arn),
            local_model_url: given(self.local_model_url).or(file.local_model_url),
            public_url: given(self.public_url).or(file.public_url),
            trusted_proxy: self.trusted_proxy || file.trusted_proxy,
            lease_seconds: self.lease_seconds.or(file.lease_seconds),
        })
    }

    pub fn for_http(&self) -> Result<http::Options> {
        let public_url: Option<Url> = parse("KATACHI_PUBLIC_URL", &self.public_url)?;
        let is_origin = |url: &Url| {
            matches!(url.scheme(), "http" | "https")
                && url.as_str() == url.origin().ascii_serialization() + "/"
        };
        ensure!(
            public_url.as_ref().is_none_or(is_origin),
            "KATACHI_PUBLIC_URL: expected https://HOST or http://HOST:PORT, with no path"
        );
        Ok(http::Options { demo: false, public_url, trusted_proxy: self.trusted_proxy })
    }

    pub fn for_engine(&self) -> Result<katachi_engine::Settings> {
        let database = match parse("KATACHI_DATABASE_URL", &self.database_url)? {
            Some(url) => url,
            None => DatabaseUrl::Sqlite(
                etcetera::choose_base_strategy()?.data_dir().join("katachi/katachi.db"),
            ),
        };
        let providers = katachi_providers::Settings {
            s3_uri: parse("KATACHI_S3_URI", &self.s3_uri)?,
            role_arn: parse("KATACHI_ROLE_ARN", &self.role_arn)?,
            local_model_url: parse("KATACHI_LOCAL_MODEL_URL", &self.local_model_url)?,
            ..Default::default()
        };
        let mut settings = katachi_engine::Settings::new(database, providers);
        if let Some(seconds) = self.lease_seconds {
            settings.lease = Duration::from_secs(seconds.get().into());
        }
        Ok(settings)
    }
}

/// A blank value, as `NAME=` in an environment file gives, is no value.
fn parse<T: FromStr<Err: Display>>(name: &str, value: &Option<String>) -> Result<Option<T>> {
    let given = value.as_deref().map(str::trim).filter(|text| !text.is_empty());
    given.map(|text| text.parse().map_err(|reason| anyhow!("{name}: {reason}"))).transpose()
}

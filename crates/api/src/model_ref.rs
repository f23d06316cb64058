//! The ways in which a task can name a model.

const PROFILE_PREFIXES: [&str; 9] =
    ["global", "us", "eu", "jp", "au", "ca", "in", "apac", "us-gov"];

/// What the `model` of a task refers to.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ModelRef<'a> {
    /// The `NAME` of `local/NAME`.
    Local(&'a str),
    /// A foundation model, named directly or through a system profile.
    Foundation { base: &'a str, global: bool },
    /// Only Bedrock can say which model is behind it.
    ApplicationProfile,
}

impl<'a> ModelRef<'a> {
    pub const LOCAL: &'static str = "local/";

    /// Anything unrecognised is taken for a foundation model's id, which no list will then hold.
    pub fn parse(id: &'a str) -> Self {
        if let Some(name) = id.strip_prefix(Self::LOCAL) {
            return Self::Local(name);
        }
        match arn_resource(id) {
            Some(("application-inference-profile", _)) => Self::ApplicationProfile,
            Some(("foundation-model", base)) => Self::Foundation { base, global: false },
            _ => match system_profile(id) {
                Some((prefix, base)) => Self::Foundation { base, global: prefix == "global" },
                None => Self::Foundation { base: id, global: false },
            },
        }
    }
}

/// The prefix and the foundation model of a system profile's id or ARN.
pub fn system_profile(id: &str) -> Option<(&str, &str)> {
    let profile = match arn_resource(id) {
        Some(("inference-profile", profile)) => profile,
        _ => id,
    };
    profile.split_once('.').filter(|(prefix, _)| PROFILE_PREFIXES.contains(prefix))
}

/// The kind and name in `arn:PARTITION:bedrock:REGION:ACCOUNT:KIND/NAME`.
fn arn_resource(id: &str) -> Option<(&str, &str)> {
    id.strip_prefix("arn:")?.splitn(5, ':').nth(4)?.split_once('/')
}

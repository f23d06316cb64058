//! The state of the connection to AWS.

use katachi_schema::Message;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::words;

/// How this installation reaches models. It holds no secret.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Connection {
    pub region: Option<String>,
    /// Where calls to Bedrock go. Absent when no Region is set.
    pub endpoint: Option<String>,
    pub s3_uri: Option<String>,
    pub role_arn: Option<String>,
    pub local_model_url: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Diagnosis {
    pub checks: Vec<DoctorCheck>,
    /// Least-privilege IAM policies for this set-up.
    pub policies: Vec<IamPolicy>,
}

impl Diagnosis {
    pub fn is_healthy(&self) -> bool {
        self.checks.iter().all(|check| check.outcome != Outcome::Failed)
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct DoctorCheck {
    pub topic: Topic,
    /// What was checked: an identity, a Region, a model, a bucket or a role.
    pub subject: String,
    pub outcome: Outcome,
    /// In English (`en`) and Japanese (`ja`). A failure says which identity lacks what.
    #[cfg_attr(feature = "openapi", schema(value_type = std::collections::BTreeMap<String, String>))]
    pub message: Message,
    /// The service's own words.
    pub detail: Option<String>,
}

words! {
    pub enum Topic {
        Credentials,
        Region,
        Model,
        Bucket,
        Role,
    }
}

words! {
    pub enum Outcome {
        Passed,
        Failed,
        Skipped,
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct IamPolicy {
    pub purpose: PolicyPurpose,
    pub document: Value,
}

words! {
    pub enum PolicyPurpose {
        /// For the identity that Katachi runs as.
        Caller,
        /// For the role that Bedrock assumes.
        BatchRole,
        /// That role's trust policy.
        BatchRoleTrust,
    }
}

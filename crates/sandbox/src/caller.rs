//! Who is calling, and from which Region.

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::http::{HeaderMap, header};

use crate::error::ApiError;
use crate::models::Model;

pub const ACCOUNT: &str = "123456789012";
pub const USER_ARN: &str = "arn:aws:iam::123456789012:user/sandbox";

/// What the `Authorization` header claims. The signature itself is not checked.
pub struct Caller {
    pub region: String,
    pub service: String,
}

impl Caller {
    pub fn of(headers: &HeaderMap) -> Option<Self> {
        let authorization = headers.get(header::AUTHORIZATION)?.to_str().ok()?;
        if authorization.starts_with("Bearer ") {
            return Some(Self { region: "us-east-1".to_owned(), service: "bedrock".to_owned() });
        }
        let (credential, _) = authorization.split_once("/aws4_request")?;
        let mut scope = credential.rsplit('/');
        let (service, region) = (scope.next()?.to_owned(), scope.next()?.to_owned());
        Some(Self { region, service })
    }

    pub fn arn(&self, resource: &str) -> String {
        format!("arn:aws:bedrock:{}:{ACCOUNT}:{resource}", self.region)
    }

    pub fn model_arn(&self, model: &Model) -> String {
        format!("arn:aws:bedrock:{}::foundation-model/{}", self.region, model.id)
    }

    pub fn is_served_by(&self, prefix: &str) -> bool {
        let region = self.region.as_str();
        match prefix {
            "global" => true,
            "jp" => matches!(region, "ap-northeast-1" | "ap-northeast-3"),
            "au" => matches!(region, "ap-southeast-2" | "ap-southeast-4"),
            "in" => matches!(region, "ap-south-1" | "ap-south-2"),
            "apac" => region.starts_with("ap-"),
            geography => region.starts_with(geography),
        }
    }
}

impl<S: Sync> FromRequestParts<S> for Caller {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, ApiError> {
        Self::of(&parts.headers).ok_or_else(|| {
            ApiError::new(
                403,
                "MissingAuthenticationTokenException",
                "Missing Authentication Token",
            )
        })
    }
}

pub fn denied(action: &str) -> ApiError {
    let message = format!(
        "User: {USER_ARN} is not authorized to perform: {action} because no identity-based policy allows the {action} action"
    );
    ApiError::new(403, "AccessDeniedException", message)
}

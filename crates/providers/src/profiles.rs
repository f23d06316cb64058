//! Inference profiles are discovered, never constructed: they differ by model and Region.

use aws_sdk_bedrock::operation::get_inference_profile::GetInferenceProfileOutput;
use aws_sdk_bedrock::types::{InferenceProfileModel, InferenceProfileType};
use katachi_api::{Cause, Failure, InferenceProfile};

use crate::Providers;
use crate::aws::Aws;
use crate::classify::sdk_failure;

impl Providers {
    /// The system's profiles, then the account's own.
    pub async fn profiles(&self) -> Result<Vec<InferenceProfile>, Failure> {
        let control = &self.aws().await?.control;
        let mut profiles = Vec::new();
        for kind in [InferenceProfileType::SystemDefined, InferenceProfileType::Application] {
            let request = control.list_inference_profiles().type_equals(kind);
            let listed = request.into_paginator().items().send().try_collect().await;
            profiles.extend(listed.map_err(sdk_failure)?.iter().filter_map(|profile| {
                describe(
                    profile.inference_profile_arn(),
                    profile.inference_profile_name(),
                    profile.models(),
                )
            }));
        }
        Ok(profiles)
    }

    /// Looks up a profile by its id or ARN.
    pub async fn profile(&self, id: &str) -> Result<InferenceProfile, Failure> {
        let profile = self.aws().await?.get_profile(id).await?;
        describe(
            profile.inference_profile_arn(),
            profile.inference_profile_name(),
            profile.models(),
        )
        .ok_or_else(|| {
            Failure::new(Cause::Configuration, format!("`{id}` leads to no foundation model"))
        })
    }
}

impl Aws {
    pub(crate) async fn get_profile(&self, id: &str) -> Result<GetInferenceProfileOutput, Failure> {
        let request = self.control.get_inference_profile().inference_profile_identifier(id);
        request.send().await.map_err(sdk_failure)
    }
}

fn describe(arn: &str, name: &str, models: &[InferenceProfileModel]) -> Option<InferenceProfile> {
    let mut model_arns = models.iter().filter_map(InferenceProfileModel::model_arn);
    let (_, model) = model_arns.clone().find_map(|arn| arn.split_once("foundation-model/"))?;
    let id = arn.split_once(":inference-profile/").map_or(arn, |(_, system_id)| system_id);
    Some(InferenceProfile {
        id: id.into(),
        name: name.into(),
        model: model.into(),
        // A copy of a global profile gives itself away by a model that has no Region.
        global: id.starts_with("global.") || model_arns.any(|arn| arn.contains(":bedrock:::")),
    })
}

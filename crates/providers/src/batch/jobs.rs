//! Creates, finds, polls and stops jobs.

use aws_config::retry::RetryConfig;
use aws_sdk_bedrock::error::{BuildError, ProvideErrorMetadata};
use aws_sdk_bedrock::types::{
    ModelInvocationJobInputDataConfig as Input, ModelInvocationJobOutputDataConfig as Output,
    ModelInvocationJobS3InputDataConfig as S3Input,
    ModelInvocationJobS3OutputDataConfig as S3Output, ModelInvocationJobStatus as Status,
    ModelInvocationType, S3InputFormat,
};
use katachi_api::{Cause, Dialect, Failure};

use super::{Folder, INPUT_FILE, OUTPUT_FOLDER};
use crate::Providers;
use crate::aws::Aws;
use crate::classify::sdk_failure;

#[derive(Debug, Clone, PartialEq)]
pub struct JobRequest {
    /// Unique in the account: up to 63 letters, digits and inner hyphens.
    pub name: String,
    /// Sending the same token again starts no second job.
    pub token: String,
    pub model: String,
    pub dialect: Dialect,
}

#[derive(Debug, Clone, PartialEq)]
pub struct JobState {
    /// In Bedrock's spelling, such as `InProgress`.
    pub status: String,
    /// Whatever the status, a job that has ended may have left paid output.
    pub ended: bool,
    /// The status is `Failed`.
    pub failed: bool,
    pub message: Option<String>,
    /// Both counts are absent where Bedrock gives none, or gives ones that cannot be final.
    pub processed: Option<u64>,
    pub succeeded: Option<u64>,
}

impl Providers {
    /// Submits the uploaded input, once, and returns the job's ARN.
    ///
    /// After `Unanswered` a job may exist, so [`Self::find_job`] comes next.
    pub async fn create_job(&self, job: &JobRequest) -> Result<String, Failure> {
        let unset = || Failure::new(Cause::Configuration, "KATACHI_ROLE_ARN is not set");
        let role_arn = self.settings.role_arn.as_ref().ok_or_else(unset)?;
        let (input, output) = locations(&self.folder(&job.name).await?)
            .map_err(|error| Failure::new(Cause::Configuration, error))?;
        let aws = self.aws().await?;
        let request = aws
            .control
            .create_model_invocation_job()
            .job_name(&job.name)
            .client_request_token(&job.token)
            .role_arn(role_arn)
            .model_id(aws.batch_model_id(&job.model).await?)
            .model_invocation_type(match job.dialect {
                Dialect::Converse => ModelInvocationType::Converse,
                _ => ModelInvocationType::InvokeModel,
            })
            .input_data_config(input)
            .output_data_config(output);
        let once = aws_sdk_bedrock::Config::builder().retry_config(RetryConfig::disabled());
        match request.customize().config_override(once).send().await {
            Ok(created) if !created.job_arn.is_empty() => Ok(created.job_arn),
            Ok(_) => Err(Failure::new(Cause::Unanswered, "the answer named no job")),
            Err(error) => {
                let conflict = error.code() == Some("ConflictException");
                let mut failure = sdk_failure(error);
                let name_taken = failure.message.to_lowercase().contains("currently in use");
                if conflict || name_taken || failure.cause == Cause::Transient {
                    failure.cause = Cause::Unanswered;
                }
                Err(failure)
            }
        }
    }

    /// The ARN of the job with exactly this name, if there is one.
    pub async fn find_job(&self, job: &JobRequest) -> Result<Option<String>, Failure> {
        let request = self.aws().await?.control.list_model_invocation_jobs();
        let mut listed = request.name_contains(&job.name).into_paginator().items().send();
        while let Some(found) = listed.try_next().await.map_err(sdk_failure)? {
            if found.job_name != job.name {
                continue;
            }
            // Its output would be joined to the wrong articles.
            if found.client_request_token().is_some_and(|token| token != job.token) {
                let message = format!("the name `{}` belongs to someone else's job", job.name);
                return Err(Failure::new(Cause::Configuration, message));
            }
            return Ok(Some(found.job_arn));
        }
        Ok(None)
    }

    pub async fn job(&self, arn: &str) -> Result<JobState, Failure> {
        let request = self.aws().await?.control.get_model_invocation_job().job_identifier(arn);
        let job = request.send().await.map_err(sdk_failure)?;
        let status = job.status.unwrap_or(Status::Submitted);
        let ended = match status {
            Status::Completed
            | Status::PartiallyCompleted
            | Status::Expired
            | Status::Stopped
            | Status::Failed => true,
            // A status newer than the SDK would otherwise be polled for ever.
            _ => job.end_time.is_some() && !Status::values().contains(&status.as_str()),
        };
        // The counts can trail the status by a minute, and would then pass paid work off as not done.
        let counts_trail = status == Status::Completed
            && job.processed_record_count < job.total_record_count.max(Some(1));
        let count = |count: Option<i64>| count.filter(|_| !counts_trail)?.try_into().ok();
        Ok(JobState {
            status: status.as_str().into(),
            ended,
            failed: status == Status::Failed,
            message: job.message.filter(|message| !message.is_empty()),
            processed: count(job.processed_record_count),
            succeeded: count(job.success_record_count),
        })
    }

    /// Succeeds also when the job is stopping already, or has ended.
    pub async fn stop_job(&self, arn: &str) -> Result<(), Failure> {
        let request = self.aws().await?.control.stop_model_invocation_job().job_identifier(arn);
        let Err(failure) = request.send().await.map_err(sdk_failure) else { return Ok(()) };
        match self.job(arn).await {
            Ok(job) if job.ended || job.status == Status::Stopping.as_str() => Ok(()),
            _ => Err(failure),
        }
    }
}

impl Aws {
    /// A job's model id may hold only two dots, so `us.openai.gpt-5.6-sol` has to go by its ARN.
    async fn batch_model_id(&self, model: &str) -> Result<String, Failure> {
        if model.starts_with("arn:") || model.matches('.').count() <= 2 {
            return Ok(model.into());
        }
        Ok(self.get_profile(model).await?.inference_profile_arn)
    }
}

fn locations(folder: &Folder) -> Result<(Input, Output), BuildError> {
    let input = S3Input::builder().s3_uri(folder.uri(INPUT_FILE));
    Ok((
        Input::S3InputDataConfig(input.s3_input_format(S3InputFormat::Jsonl).build()?),
        Output::S3OutputDataConfig(S3Output::builder().s3_uri(folder.uri(OUTPUT_FOLDER)).build()?),
    ))
}

//! `katachi doctor`: finds out what would keep a run from working, for at most a token per model.

mod arn;
mod bucket;
mod models;
mod policies;
mod role;

use futures::future::join_all;
use katachi_api::{Cause, Diagnosis, Dialect, DoctorCheck, Failure, Outcome, Topic};
use katachi_schema::{Message, message};

use self::arn::Arn;
use self::policies::Setup;
use crate::aws::Aws;
use crate::classify::sdk_failure;
use crate::{Providers, local_name};

/// How to call a model for one token.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Probe {
    pub dialect: Dialect,
}

/// A model's id as it is invoked, and its probe if it is in the list of models.
type ModelInUse = (String, Option<Probe>);

impl Providers {
    pub async fn diagnose(&self, models: &[(String, Option<Probe>)]) -> Diagnosis {
        let (local, bedrock): (Vec<_>, Vec<_>) =
            models.iter().partition(|(model, _)| local_name(model).is_some());
        let mut diagnosis = if bedrock.is_empty() && !local.is_empty() {
            let why = message!(
                "Only local models are in use, so AWS is not needed.",
                "ローカルモデルだけを使っているため、AWS は必要ありません。",
            );
            let topics = [Topic::Region, Topic::Credentials, Topic::Bucket, Topic::Role];
            Diagnosis { checks: skip(&topics, &why), policies: Vec::new() }
        } else {
            Box::pin(self.diagnose_aws(&bedrock)).await
        };
        for (model, _) in local {
            diagnosis.checks.push(self.check_local_model(model).await);
        }
        diagnosis.checks.sort_by_key(|check| check.topic);
        diagnosis
    }

    async fn diagnose_aws(&self, models: &[&ModelInUse]) -> Diagnosis {
        let mut setup = Setup::new(&self.settings, models);
        let mut checks = Vec::new();
        if let Err(unchecked) = self.check_aws(models, &mut setup, &mut checks).await {
            let why = message!(
                "Not checked, because it needs a Region and working credentials.",
                "リージョンと有効な認証情報が必要なため、確認していません。",
            );
            checks.extend(skip(unchecked, &why));
        }
        Diagnosis { checks, policies: setup.policies() }
    }

    /// Fails with the topics that it could not get to.
    async fn check_aws(
        &self,
        models: &[&ModelInUse],
        setup: &mut Setup,
        checks: &mut Vec<DoctorCheck>,
    ) -> Result<(), &'static [Topic]> {
        let aws = self.aws().await;
        checks.push(check_region(aws.as_ref().copied()));
        let aws =
            aws.or(Err(&[Topic::Credentials, Topic::Model, Topic::Bucket, Topic::Role][..]))?;
        setup.region = aws.region.clone();

        let (check, caller) = check_credentials(aws).await;
        checks.push(check);
        let caller = caller.ok_or(&[Topic::Model, Topic::Bucket, Topic::Role][..])?;
        setup.belongs_to(&caller);

        let doctor = Doctor { providers: self, aws, caller };
        for (check, profile) in join_all(models.iter().map(|model| doctor.model(model))).await {
            setup.routes.extend(profile.map(|arns| (check.subject.clone(), arns)));
            checks.push(check);
        }
        let (bucket, kms_key) = doctor.bucket().await;
        checks.push(bucket);
        setup.kms_key = kms_key;
        checks.push(doctor.role(models).await);
        Ok(())
    }
}

/// The checks that can be made once there is a caller.
struct Doctor<'a> {
    providers: &'a Providers,
    aws: &'a Aws,
    /// Its ARN, where that can be known.
    caller: String,
}

/// The outcome of a check, before it is given its topic and subject.
struct Finding {
    outcome: Outcome,
    message: Message,
    detail: Option<String>,
}

impl Finding {
    fn new(outcome: Outcome, message: Message) -> Self {
        Self { outcome, message, detail: None }
    }

    fn failed(message: Message, failure: Failure) -> Self {
        Self { outcome: Outcome::Failed, message, detail: Some(failure.message) }
    }

    fn about(self, topic: Topic, subject: impl ToString) -> DoctorCheck {
        let Self { outcome, message, detail } = self;
        DoctorCheck { topic, subject: subject.to_string(), outcome, message, detail }
    }
}

impl Doctor<'_> {
    /// Explains why the caller could not do `action` on `resource`.
    fn could_not(&self, action: &str, resource: &str, failure: Failure) -> Finding {
        let caller = &self.caller;
        let message = match failure.cause {
            Cause::Denied => {
                let action = denied_action(&failure.message).unwrap_or(action);
                message!(
                    "{caller} lacks {action} on {resource}.",
                    "{caller} には、{resource} に対する {action} の権限がありません。",
                )
            }
            Cause::Unreachable | Cause::Unanswered => message!(
                "AWS did not answer {action}. Check the network and the endpoint.",
                "{action} に AWS からの応答がありません。ネットワークとエンドポイントを確認してください。",
            ),
            _ => message!(
                "{action} failed on {resource}.",
                "{resource} に対する {action} が失敗しました。",
            ),
        };
        Finding::failed(message, failure)
    }
}

/// The action that IAM names in a denial, which may be one that the call depends on.
fn denied_action(message: &str) -> Option<&str> {
    let (_, rest) = message.split_once("not authorized to perform: ")?;
    Some(rest.split_whitespace().next()?.trim_end_matches(['.', ',']))
}

fn check_region(aws: Result<&Aws, &Failure>) -> DoctorCheck {
    match aws {
        Ok(Aws { region, endpoint, .. }) => {
            let message = message!("Calls go to {endpoint}.", "呼び出し先は {endpoint} です。");
            Finding::new(Outcome::Passed, message).about(Topic::Region, region)
        }
        Err(failure) => {
            let message = message!(
                "There is no usable Region. Set AWS_REGION, for example to ap-northeast-1.",
                "使えるリージョンがありません。AWS_REGION に ap-northeast-1 などを設定してください。",
            );
            Finding::failed(message, failure.clone()).about(Topic::Region, "AWS_REGION")
        }
    }
}

/// Also says who the caller is, unless nothing else can work.
async fn check_credentials(aws: &Aws) -> (DoctorCheck, Option<String>) {
    let (finding, caller) = if aws.api_key_only {
        let message = message!(
            "A Bedrock API key is in use. It can invoke models, but batch needs IAM credentials.",
            "Bedrock の API キーを使っています。モデルは呼び出せますが、バッチには IAM の認証情報が必要です。",
        );
        (Finding::new(Outcome::Passed, message), Some("AWS_BEARER_TOKEN_BEDROCK".to_owned()))
    } else {
        match aws.sts.get_caller_identity().send().await.map_err(sdk_failure) {
            Ok(identity) => {
                let arn = identity.arn.unwrap_or_default();
                let message =
                    message!("Katachi acts as {arn}.", "Katachi は {arn} として動作します。");
                (Finding::new(Outcome::Passed, message), Some(arn))
            }
            Err(failure) if failure.cause == Cause::Denied => {
                let message = message!(
                    "AWS credentials are missing, expired or wrong. Set AWS_PROFILE, or sign in again.",
                    "AWS の認証情報がないか、期限切れ、または誤っています。AWS_PROFILE を設定するか、サインインし直してください。",
                );
                (Finding::failed(message, failure), None)
            }
            Err(failure) => {
                let message = message!(
                    "AWS STS did not say who the caller is. Check the network and the endpoint.",
                    "AWS STS で呼び出し元を確認できませんでした。ネットワークとエンドポイントを確認してください。",
                );
                (Finding::failed(message, failure), None)
            }
        }
    };
    (finding.about(Topic::Credentials, caller.as_deref().unwrap_or("AWS")), caller)
}

fn skip(topics: &[Topic], why: &Message) -> Vec<DoctorCheck> {
    let skipped = |&topic| Finding::new(Outcome::Skipped, why.clone()).about(topic, "AWS");
    topics.iter().map(skipped).collect()
}

/// A name for a probe's file or job that no run, and no other probe, has.
fn probe_name() -> String {
    let now = std::time::UNIX_EPOCH.elapsed().unwrap_or_default();
    format!("katachi-doctor-{}", now.as_nanos())
}

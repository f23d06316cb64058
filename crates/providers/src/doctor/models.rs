//! Whether each model in use can be invoked.

use std::iter::once;
use std::time::Duration;

use katachi_api::{Cause, Dialect, DoctorCheck, Failure, Outcome, Topic, system_profile};
use katachi_schema::message;
use serde_json::json;

use super::{Doctor, Finding, ModelInUse, Probe, denied_action};
use crate::Providers;
use crate::classify::within;

/// Long enough for a local server to load its model.
const PROBE_TIMEOUT: Duration = Duration::from_secs(60);

impl Doctor<'_> {
    /// For a profile, also returns its ARN and those of the models that it routes to.
    pub async fn model(&self, (model, probe): &ModelInUse) -> (DoctorCheck, Option<Vec<String>>) {
        let (finding, arns) = match self.profile_arns(model).await {
            Ok(arns) => (self.access(model, *probe).await, arns),
            Err(finding) => (finding, None),
        };
        (finding.about(Topic::Model, model), arns)
    }

    async fn profile_arns(&self, model: &str) -> Result<Option<Vec<String>>, Finding> {
        if system_profile(model).is_none() && !model.contains("inference-profile/") {
            return Ok(None);
        }
        let region = &self.aws.region;
        match self.aws.get_profile(model).await {
            Ok(profile) => {
                let models = profile.models.into_iter().filter_map(|model| model.model_arn);
                Ok(Some(once(profile.inference_profile_arn).chain(models).collect()))
            }
            Err(failure) if is_about_the_model(&failure) => {
                let message = message!(
                    "{region} offers this account no inference profile of this name.",
                    "{region} では、このアカウントで使える同名の推論プロファイルが見つかりません。",
                );
                Err(Finding::failed(message, failure))
            }
            Err(failure) => Err(self.could_not("bedrock:GetInferenceProfile", model, failure)),
        }
    }

    async fn access(&self, model: &str, probe: Option<Probe>) -> Finding {
        let Some(Probe { dialect }) = probe else {
            let message = message!(
                "This model is not in the list of models, so it cannot be run. An admin can add it.",
                "このモデルはモデル一覧にないため、実行できません。管理者が一覧に追加できます。",
            );
            return Finding::new(Outcome::Failed, message);
        };
        let (caller, region) = (&self.caller, &self.aws.region);
        match self.providers.invoke_for_one_token(model, dialect).await {
            Ok(()) => Finding::new(
                Outcome::Passed,
                message!(
                    "It answered a call for one token.",
                    "1 トークンの呼び出しに応答しました。"
                ),
            ),
            Err(failure) if is_past_authorisation(&failure) => Finding {
                outcome: Outcome::Passed,
                message: message!("The caller may invoke it.", "呼び出す権限があります。"),
                detail: Some(failure.message),
            },
            Err(failure) if failure.cause == Cause::DailyQuota => {
                let message = message!(
                    "The daily quota of tokens is spent, or is zero. See Service Quotas.",
                    "1 日あたりのトークンクォータを使い切っているか、クォータが 0 です。Service Quotas を確認してください。",
                );
                Finding::failed(message, failure)
            }
            Err(failure) if is_about_the_model(&failure) => {
                let message = message!(
                    "{caller} cannot use it in {region} (bedrock:InvokeModel). Check the id, and the \
                     account's access to the model: its use-case form and Marketplace subscription.",
                    "{caller} は {region} でこのモデルを使えません（bedrock:InvokeModel）。モデル ID と、\
                     アカウントのモデルアクセス（ユースケースの申請、Marketplace のサブスクリプション）を確認してください。",
                );
                Finding::failed(message, failure)
            }
            Err(failure) => self.could_not("bedrock:InvokeModel", model, failure),
        }
    }
}

impl Providers {
    pub(super) async fn check_local_model(&self, model: &str) -> DoctorCheck {
        let finding = match self.invoke_for_one_token(model, Dialect::Openai).await {
            Ok(()) => Finding::new(
                Outcome::Passed,
                message!("The local server answered.", "ローカルサーバーが応答しました。"),
            ),
            Err(failure) => {
                let message = message!(
                    "The local server gave no reply. Check KATACHI_LOCAL_MODEL_URL, that the server \
                     is running, and the model's name.",
                    "ローカルサーバーから応答を得られませんでした。KATACHI_LOCAL_MODEL_URL、\
                     サーバーの起動状態、モデル名を確認してください。",
                );
                Finding::failed(message, failure)
            }
        };
        finding.about(Topic::Model, model)
    }

    async fn invoke_for_one_token(&self, model: &str, dialect: Dialect) -> Result<(), Failure> {
        let messages = json!([{ "role": "user", "content": "Hi" }]);
        let body = match dialect {
            Dialect::Claude => json!({
                "anthropic_version": "bedrock-2023-05-31", "max_tokens": 1, "messages": messages,
            }),
            Dialect::Openai => json!({ "max_tokens": 1, "messages": messages }),
            Dialect::Converse => json!({
                "messages": [{ "role": "user", "content": [{ "text": "Hi" }] }],
                "inferenceConfig": { "maxTokens": 1 },
            }),
        };
        let reply = within(PROBE_TIMEOUT, self.invoke(model, dialect, body.to_string().into()));
        reply.await.map(drop).map_err(|error| error.failure)
    }
}

/// Bedrock throttles, and a model objects to so few tokens, only once the caller is let in.
fn is_past_authorisation(failure: &Failure) -> bool {
    let message = failure.message.to_lowercase();
    let wants_more = ["max_tokens", "max_completion_tokens", "max_output_tokens", "maxtokens"];
    match failure.cause {
        Cause::Throttled => true,
        Cause::Configuration => wants_more.iter().any(|field| message.contains(field)),
        _ => false,
    }
}

/// A refusal in which IAM names no action, so that no policy of the caller's would cure it.
pub(super) fn is_about_the_model(failure: &Failure) -> bool {
    matches!(failure.cause, Cause::Denied | Cause::Configuration)
        && denied_action(&failure.message).is_none()
}

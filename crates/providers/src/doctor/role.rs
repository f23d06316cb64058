//! Whether jobs can be run under the role.
//!
//! Only creating a job shows that. The probe's job has no input file, so it can cost nothing.

use katachi_api::{Cause, DoctorCheck, Failure, Outcome, Topic};
use katachi_schema::message;

use super::models::is_about_the_model;
use super::{Arn, Doctor, Finding, ModelInUse, denied_action, probe_name};
use crate::JobRequest;

impl Doctor<'_> {
    pub async fn role(&self, models: &[&ModelInUse]) -> DoctorCheck {
        let Some(role) = &self.providers.settings.role_arn else {
            return self.unset("KATACHI_ROLE_ARN").about(Topic::Role, "KATACHI_ROLE_ARN");
        };
        let finding = match self.wrong_arn(role) {
            Some(finding) => finding,
            None => self.try_role(role, models).await,
        };
        finding.about(Topic::Role, role)
    }

    fn wrong_arn(&self, role: &str) -> Option<Finding> {
        let message = match Arn::parse(role).filter(Arn::is_role) {
            None => message!(
                "This is not a role's ARN, which looks like arn:aws:iam::123456789012:role/NAME.",
                "ロールの ARN ではありません。arn:aws:iam::123456789012:role/NAME の形式で指定してください。",
            ),
            Some(Arn { account: theirs, .. }) => {
                let ours =
                    Some(Arn::parse(&self.caller)?.account).filter(|&ours| ours != theirs)?;
                message!(
                    "The role is in account {theirs} and the caller in {ours}. iam:PassRole cannot \
                     cross accounts.",
                    "ロールはアカウント {theirs}、呼び出し元はアカウント {ours} にあります。\
                     iam:PassRole はアカウントをまたげません。",
                )
            }
        };
        Some(Finding::new(Outcome::Failed, message))
    }

    /// Tries each model until Bedrock takes a job, since many have no batch inference.
    async fn try_role(&self, role: &str, models: &[&ModelInUse]) -> Finding {
        let (mut detail, mut refusal) = (None, None);
        let probes = models.iter().filter_map(|(model, probe)| Some((model, (*probe)?.dialect)));
        for (model, dialect) in probes.filter(|_| self.can_submit()) {
            let name = probe_name();
            let job = JobRequest { token: name.clone(), name, model: model.clone(), dialect };
            match self.providers.create_job(&job).await {
                Ok(arn) => return self.manage_job(&job, &arn).await.err().unwrap_or_else(passed),
                Err(failure)
                    if matches!(failure.cause, Cause::Configuration | Cause::Throttled) =>
                {
                    detail = Some(failure.message);
                }
                Err(failure) if is_about_the_model(&failure) && role_lacks(&failure).is_none() => {
                    let message = message!(
                        "Bedrock refused this account a job for {model}, so iam:PassRole is unproven.",
                        "Bedrock がこのアカウントでの {model} のジョブを拒否したため、iam:PassRole を確認できませんでした。",
                    );
                    refusal = Some(Finding::failed(message, failure));
                }
                Err(failure) => return self.refused_job(role, model, failure),
            }
        }
        let message = message!(
            "The ARN looks right. iam:PassRole was not checked, because no model in use took a job.",
            "ARN の形式は正しいようです。ジョブを作成できるモデルがなかったため、iam:PassRole は確認していません。",
        );
        refusal.unwrap_or(Finding { outcome: Outcome::Skipped, message, detail })
    }

    fn can_submit(&self) -> bool {
        self.providers.has_bucket() && !self.aws.api_key_only
    }

    async fn manage_job(&self, job: &JobRequest, arn: &str) -> Result<(), Finding> {
        let attempts = [
            ("bedrock:GetModelInvocationJob", self.providers.job(arn).await.map(drop)),
            ("bedrock:ListModelInvocationJobs", self.providers.find_job(job).await.map(drop)),
            ("bedrock:StopModelInvocationJob", self.providers.stop_job(arn).await),
        ];
        attempts.into_iter().try_for_each(|(action, outcome)| {
            outcome.map_err(|failure| self.could_not(action, arn, failure))
        })
    }

    fn refused_job(&self, role: &str, model: &str, failure: Failure) -> Finding {
        if let Some(action) = role_lacks(&failure) {
            let message = message!(
                "Bedrock reports that {role} lacks {action}.",
                "Bedrock によると、{role} には {action} の権限がありません。",
            );
            return Finding::failed(message, failure);
        }
        let passing = denied_action(&failure.message) == Some("iam:PassRole");
        self.could_not(
            "bedrock:CreateModelInvocationJob",
            if passing { role } else { model },
            failure,
        )
    }
}

/// The action that Bedrock found the role itself to lack.
fn role_lacks(failure: &Failure) -> Option<&'static str> {
    const ACTIONS: [(&str, &str); 4] = [
        ("validate listbucket", "s3:ListBucket"),
        ("validate getobject", "s3:GetObject"),
        ("validate putobject", "s3:PutObject"),
        ("permissions to invokemodel", "bedrock:InvokeModel"),
    ];
    let words = failure.message.to_lowercase();
    ACTIONS.into_iter().find(|(phrase, _)| words.contains(phrase)).map(|(_, action)| action)
}

fn passed() -> Finding {
    let message = message!(
        "The caller may pass this role to Bedrock, and create, read and stop jobs. The role's own \
         permissions show only when a real job runs.",
        "このロールを Bedrock に渡し、ジョブを作成、参照、停止できます。\
         ロール自体の権限は、実際のジョブを実行したときに初めて確認されます。",
    );
    Finding::new(Outcome::Passed, message)
}

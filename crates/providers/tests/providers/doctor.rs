//! `katachi doctor` says which identity lacks what.

use katachi_api::{Diagnosis, DoctorCheck, Outcome, Topic};
use katachi_providers::{Probe, Providers, Settings};
use serde_json::{Value, json};

use crate::scripted::{Answer, Scripted, closed_port};
use crate::{CLAUDE, JOB_ARN, LOCAL, MODELS, ROLE, inject, sandbox, settings};

const CALLER: &str = "arn:aws:iam::123456789012:user/sandbox";

async fn diagnose(providers: &Providers, models: &[(&str, katachi_api::Dialect)]) -> Diagnosis {
    let probe = |&(model, dialect): &(&str, _)| (model.to_owned(), Some(Probe { dialect }));
    providers.diagnose(&models.iter().map(probe).collect::<Vec<_>>()).await
}

fn topics(diagnosis: &Diagnosis, outcome: Outcome) -> Vec<Topic> {
    let checks = diagnosis.checks.iter().filter(|check| check.outcome == outcome);
    checks.map(|check| check.topic).collect()
}

#[track_caller]
fn assert_failure(diagnosis: &Diagnosis, topic: Topic, names: &[&str]) -> DoctorCheck {
    let check = diagnosis.checks.iter().find(|check| check.topic == topic).unwrap();
    assert_eq!(check.outcome, Outcome::Failed, "{check:#?}");
    assert!(!check.message.ja.is_ascii());
    for name in names {
        assert!(check.message.en.contains(name) && check.message.ja.contains(name), "{check:#?}");
    }
    check.clone()
}

fn resources<'a>(policy: &'a Value, name: &str) -> &'a Value {
    let statements = policy["Statement"].as_array().unwrap();
    &statements.iter().find(|statement| statement["Sid"] == name).unwrap()["Resource"]
}

#[tokio::test]
async fn a_healthy_set_up_passes_for_a_token_per_model_and_leaves_no_file() {
    let (sandbox, providers) = sandbox().await;
    let diagnosis = diagnose(&providers, &MODELS).await;
    assert_eq!(topics(&diagnosis, Outcome::Passed).len(), 7, "{:#?}", diagnosis.checks);
    assert_eq!(diagnosis.checks[0].subject, CALLER);
    sandbox.advance(crate::JOB_DURATION);
    let totals = sandbox.ledger().totals;
    assert_eq!((totals.on_demand_usage.output_tokens, totals.batch_records), (3, 0));
    assert_eq!(sandbox.object_keys(), [""; 0]);
}

#[tokio::test]
async fn each_denial_names_the_identity_and_the_action() {
    let (sandbox, providers) = sandbox().await;
    for (fault, topic, action, resource) in [
        ("access-denied", Topic::Model, "bedrock:InvokeModel", CLAUDE),
        ("access-denied", Topic::Role, "bedrock:CreateModelInvocationJob", CLAUDE),
        ("pass-role-denied", Topic::Role, "iam:PassRole", ROLE),
        ("bucket-denied", Topic::Bucket, "s3:PutObject", "s3://katachi-test/batches"),
    ] {
        inject(&sandbox, &[fault]);
        let diagnosis = diagnose(&providers, &MODELS[..1]).await;
        assert!(assert_failure(&diagnosis, topic, &[CALLER, action, resource]).detail.is_some());
    }
}

#[tokio::test]
async fn the_roles_own_permissions_are_not_claimed_to_be_checked() {
    let (sandbox, providers) = sandbox().await;
    inject(&sandbox, &["role-cannot-read"]);
    let role = diagnose(&providers, &MODELS[..1]).await.checks.pop().unwrap();
    assert!(role.message.en.contains("show only when a real job runs"), "{role:#?}");
}

#[tokio::test]
async fn mistaken_settings_are_named() {
    let (sandbox, _) = sandbox().await;
    let good = || settings(&sandbox.endpoint());
    let with_role = |role: &str| Settings { role_arn: Some(role.into()), ..good() };
    for (settings, topic, name) in [
        (with_role("katachi-batch"), Topic::Role, "role/NAME"),
        (with_role(CALLER), Topic::Role, "role/NAME"),
        (with_role("arn:aws:iam::999999999999:role/other"), Topic::Role, "999999999999"),
        (Settings { role_arn: None, ..good() }, Topic::Role, "KATACHI_ROLE_ARN"),
        (Settings { s3_uri: None, ..good() }, Topic::Bucket, "KATACHI_S3_URI"),
        (Settings { s3_uri: "s3://typo".parse().ok(), ..good() }, Topic::Bucket, "typo"),
    ] {
        let diagnosis = diagnose(&Providers::new(settings), &MODELS[..1]).await;
        assert_eq!(topics(&diagnosis, Outcome::Failed), [topic]);
        assert_failure(&diagnosis, topic, &[name]);
    }
}

#[tokio::test]
async fn a_model_that_cannot_be_run_fails() {
    let (_sandbox, providers) = sandbox().await;
    for model in ["global.no.such-model", CLAUDE.trim_start_matches("global.")] {
        let diagnosis = diagnose(&providers, &[(model, MODELS[0].1)]).await;
        assert_failure(&diagnosis, Topic::Model, &["us-east-1"]);
    }
    assert_failure(&providers.diagnose(&[(CLAUDE.into(), None)]).await, Topic::Model, &[]);
}

fn caller_identity() -> Answer {
    let result = format!("<GetCallerIdentityResult><Arn>{CALLER}</Arn></GetCallerIdentityResult>");
    Answer::new(200, format!("<GetCallerIdentityResponse>{result}</GetCallerIdentityResponse>"))
}

#[tokio::test]
async fn an_encrypted_bucket_adds_its_key_to_both_policies() {
    const KEY: &str = "arn:aws:kms:us-east-1:123456789012:key/1234";
    let server = Scripted::start(|request| match request.method.as_str() {
        "POST" => caller_identity(),
        _ => Answer::new(200, "").header("x-amz-server-side-encryption-aws-kms-key-id", KEY),
    })
    .await;
    for policy in &diagnose(&server.providers(), &[]).await.policies[..2] {
        assert_eq!(resources(&policy.document, "Key"), &json!([KEY]));
    }
}

#[tokio::test]
async fn a_model_that_is_closed_to_jobs_is_not_blamed_on_iam() {
    const LEGACY: &str = "This Model is marked by provider as Legacy";
    let server = Scripted::start(|request| match request.target.as_str() {
        "/" => caller_identity(),
        "/model-invocation-job" if String::from_utf8_lossy(&request.body).contains(CLAUDE) => {
            Answer::bedrock_error(400, "ValidationException", LEGACY)
        }
        "/model-invocation-job" => Answer::new(200, json!({ "jobArn": JOB_ARN }).to_string()),
        _ => Answer::new(200, ""),
    })
    .await;
    let alone = diagnose(&server.providers(), &MODELS[..1]).await;
    let role = assert_failure(&alone, Topic::Role, &[CLAUDE]);
    assert!(!role.message.en.contains("lacks"), "{role:#?}");
    assert_eq!(role.detail.as_deref(), Some(LEGACY));

    let with_another = diagnose(&server.providers(), &MODELS[..2]).await;
    assert!(topics(&with_another, Outcome::Passed).contains(&Topic::Role));
}

#[tokio::test]
async fn a_bucket_in_another_region_fails() {
    let server = Scripted::start(|request| match request.method.as_str() {
        "HEAD" => Answer::new(403, "").header("x-amz-bucket-region", "eu-west-1"),
        _ => caller_identity(),
    })
    .await;
    let diagnosis = diagnose(&server.providers(), &[]).await;
    assert_failure(&diagnosis, Topic::Bucket, &["eu-west-1", "us-east-1"]);
}

#[tokio::test]
async fn without_working_credentials_the_rest_is_skipped_and_policies_still_come() {
    let refusal = "<ErrorResponse><Error><Code>InvalidClientTokenId</Code></Error></ErrorResponse>";
    let server = Scripted::always(Answer::new(403, refusal)).await;
    let diagnosis = diagnose(&server.providers(), &MODELS[..1]).await;
    assert_failure(&diagnosis, Topic::Credentials, &["AWS_PROFILE"]);
    assert_eq!(topics(&diagnosis, Outcome::Skipped), [Topic::Model, Topic::Bucket, Topic::Role]);
    assert_eq!(
        resources(&diagnosis.policies[1].document, "Invoke")[0],
        "arn:aws:bedrock:*::foundation-model/anthropic.claude-haiku-4-5-20251001-v1:0"
    );
}

#[tokio::test]
async fn doing_without_batch_is_no_failure() {
    let (sandbox, _) = sandbox().await;
    let settings = Settings { s3_uri: None, role_arn: None, ..settings(&sandbox.endpoint()) };
    let diagnosis = diagnose(&Providers::new(settings), &MODELS[..1]).await;
    assert!(diagnosis.is_healthy());
    assert_eq!(topics(&diagnosis, Outcome::Skipped), [Topic::Bucket, Topic::Role]);
}

#[tokio::test]
async fn with_only_local_models_aws_is_left_alone() {
    let server = Scripted::always(Answer::new(200, "{}")).await;
    let diagnosis = diagnose(&server.providers(), &[LOCAL]).await;
    assert_eq!(topics(&diagnosis, Outcome::Passed), [Topic::Model]);
    assert_eq!((topics(&diagnosis, Outcome::Skipped).len(), server.requests().len()), (4, 1));

    let (url, _socket) = closed_port();
    let diagnosis = diagnose(&Providers::new(settings(&url)), &[LOCAL]).await;
    assert_failure(&diagnosis, Topic::Model, &["KATACHI_LOCAL_MODEL_URL"]);
}

#[tokio::test]
async fn the_policies_name_this_set_up_and_no_more() {
    let (_sandbox, providers) = sandbox().await;
    let policies = diagnose(&providers, &MODELS[..2]).await.policies;
    let [caller, role, trust] = [0, 1, 2].map(|n| &policies[n].document);
    for policy in [caller, role] {
        assert_eq!(
            resources(policy, "Invoke"),
            &json!([
                format!("arn:aws:bedrock:us-east-1:123456789012:inference-profile/{CLAUDE}"),
                "arn:aws:bedrock:us-east-1:123456789012:project/*",
                "arn:aws:bedrock:us-east-1::foundation-model/anthropic.claude-haiku-4-5-20251001-v1:0",
                "arn:aws:bedrock:us-east-1::foundation-model/openai.gpt-oss-120b-1:0",
            ])
        );
        assert!(!policy.to_string().contains("kms:"));
        assert_eq!(resources(policy, "Files"), &json!(["arn:aws:s3:::katachi-test/batches/*"]));
    }
    assert_eq!(resources(caller, "PassRole"), &json!([ROLE]));
    assert_eq!(
        trust["Statement"][0]["Condition"],
        json!({
            "StringEquals": { "aws:SourceAccount": "123456789012" },
            "ArnLike": { "aws:SourceArn": "arn:aws:bedrock:us-east-1:123456789012:model-invocation-job/*" },
        })
    );
}

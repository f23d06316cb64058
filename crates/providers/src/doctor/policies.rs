//! The least that IAM must allow for the calls that this crate makes.

use std::collections::{BTreeMap, BTreeSet};

use katachi_api::{IamPolicy, PolicyPurpose, system_profile};
use serde_json::{Value, json};

use super::{Arn, ModelInUse};
use crate::Settings;

/// What the policies name. Whatever is not known yet stands as a placeholder in capitals.
pub(super) struct Setup {
    pub region: String,
    /// For each profile that could be looked up, its ARN and those of its models.
    pub routes: BTreeMap<String, Vec<String>>,
    /// The key that the bucket encrypts with, where that is one in KMS.
    pub kms_key: Option<String>,
    partition: String,
    account: String,
    bucket: String,
    /// The pattern of our keys.
    keys: String,
    role: Option<String>,
    models: Vec<String>,
}

impl Setup {
    pub fn new(settings: &Settings, models: &[&ModelInUse]) -> Self {
        let uri = settings.s3_uri.as_ref();
        let is_role = |role: &String| Arn::parse(role).is_some_and(|arn| arn.is_role());
        let mut setup = Self {
            region: "REGION".into(),
            routes: BTreeMap::new(),
            kms_key: None,
            partition: "aws".into(),
            account: "ACCOUNT".into(),
            bucket: uri.map_or("BUCKET", |uri| uri.bucket()).into(),
            // A star in the folder's name must not act as a wildcard.
            keys: uri.map(|uri| uri.key("").replace('*', "${*}")).unwrap_or_default() + "*",
            role: settings.role_arn.clone().filter(is_role),
            models: models.iter().map(|(model, _)| model.clone()).collect(),
        };
        if let Some(role) = &settings.role_arn {
            setup.belongs_to(role);
        }
        if setup.models.is_empty() {
            setup.models.push("MODEL".into());
        }
        setup
    }

    /// Takes the partition and the account from an identity's ARN.
    pub fn belongs_to(&mut self, identity: &str) {
        if let Some(arn) = Arn::parse(identity) {
            self.partition = arn.partition.into();
            self.account = arn.account.into();
        }
    }

    pub fn policies(&self) -> Vec<IamPolicy> {
        let policy = |purpose, statements| IamPolicy {
            purpose,
            document: json!({ "Version": "2012-10-17", "Statement": statements }),
        };
        vec![
            policy(PolicyPurpose::Caller, self.with_key(self.caller())),
            policy(PolicyPurpose::BatchRole, self.with_key(self.batch_role())),
            policy(PolicyPurpose::BatchRoleTrust, self.trust()),
        ]
    }

    fn caller(&self) -> Vec<Value> {
        let Self { partition, account, .. } = self;
        let jobs = self.bedrock_arn("model-invocation-job/*");
        let any_role = || format!("arn:{partition}:iam::{account}:role/ROLE");
        vec![
            allow(
                "Invoke",
                &[
                    "bedrock:InvokeModel",
                    "bedrock:InvokeModelWithResponseStream",
                    "bedrock:CountTokens",
                ],
                self.invoked(),
            ),
            allow(
                "ReadProfiles",
                &["bedrock:GetInferenceProfile"],
                ["inference-profile/*", "application-inference-profile/*"]
                    .map(|profiles| self.bedrock_arn(profiles)),
            ),
            // These two actions cannot be confined to a resource.
            allow(
                "List",
                &["bedrock:ListInferenceProfiles", "bedrock:ListModelInvocationJobs"],
                ["*".into()],
            ),
            allow(
                "CreateJobs",
                &["bedrock:CreateModelInvocationJob"],
                self.invoked().into_iter().chain([jobs.clone()]),
            ),
            allow(
                "FollowJobs",
                &["bedrock:GetModelInvocationJob", "bedrock:StopModelInvocationJob"],
                [jobs],
            ),
            only_if(
                allow("PassRole", &["iam:PassRole"], [self.role.clone().unwrap_or_else(any_role)]),
                json!({ "StringEquals": { "iam:PassedToService": "bedrock.amazonaws.com" } }),
            ),
            allow(
                "Files",
                &["s3:PutObject", "s3:GetObject", "s3:DeleteObject", "s3:AbortMultipartUpload"],
                [self.files_arn()],
            ),
            only_if(
                allow("ListFiles", &["s3:ListBucket"], [self.bucket_arn()]),
                json!({ "StringLike": { "s3:prefix": self.keys } }),
            ),
            allow("ListUploads", &["s3:ListBucketMultipartUploads"], [self.bucket_arn()]),
        ]
    }

    fn batch_role(&self) -> Vec<Value> {
        vec![
            allow("Invoke", &["bedrock:InvokeModel"], self.invoked()),
            allow("Files", &["s3:GetObject", "s3:PutObject"], [self.files_arn()]),
            // Bedrock does not say with which prefix it validates this one.
            allow("ListFiles", &["s3:ListBucket"], [self.bucket_arn()]),
        ]
    }

    /// Without the key, a job fails minutes later with a complaint about S3.
    fn with_key(&self, mut statements: Vec<Value>) -> Vec<Value> {
        let through_s3 = format!("s3.{}.amazonaws.com", self.region);
        statements.extend(self.kms_key.clone().map(|key| {
            only_if(
                allow("Key", &["kms:Decrypt", "kms:GenerateDataKey"], [key]),
                json!({ "StringEquals": { "kms:ViaService": through_s3 } }),
            )
        }));
        statements
    }

    fn trust(&self) -> Vec<Value> {
        vec![json!({
            "Effect": "Allow",
            "Principal": { "Service": "bedrock.amazonaws.com" },
            "Action": "sts:AssumeRole",
            "Condition": {
                "StringEquals": { "aws:SourceAccount": self.account },
                "ArnLike": { "aws:SourceArn": self.bedrock_arn("model-invocation-job/*") },
            },
        })]
    }

    /// An invocation is authorised against its profile, the model in whichever Region serves it,
    /// and the account's project.
    fn invoked(&self) -> BTreeSet<String> {
        let models = self.models.iter().flat_map(|model| self.arns_of(model));
        models.chain([self.bedrock_arn("project/*")]).collect()
    }

    fn arns_of(&self, model: &str) -> Vec<String> {
        let partition = &self.partition;
        let foundation =
            |region, id| format!("arn:{partition}:bedrock:{region}::foundation-model/{id}");
        if let Some(arns) = self.routes.get(model) {
            return arns.clone();
        }
        match system_profile(model) {
            Some((prefix, base)) => {
                let profile = self.bedrock_arn(&format!("inference-profile/{prefix}.{base}"));
                vec![profile, foundation("*", base)]
            }
            None if model.contains("inference-profile/") => {
                vec![model.into(), foundation("*", "MODEL")]
            }
            None if model.starts_with("arn:") => vec![model.into()],
            None => vec![foundation(&self.region, model)],
        }
    }

    fn bedrock_arn(&self, resource: &str) -> String {
        format!("arn:{}:bedrock:{}:{}:{resource}", self.partition, self.region, self.account)
    }

    fn bucket_arn(&self) -> String {
        format!("arn:{}:s3:::{}", self.partition, self.bucket)
    }

    fn files_arn(&self) -> String {
        format!("{}/{}", self.bucket_arn(), self.keys)
    }
}

fn allow(name: &str, actions: &[&str], resources: impl IntoIterator<Item = String>) -> Value {
    let resources = Vec::from_iter(resources);
    json!({ "Sid": name, "Effect": "Allow", "Action": actions, "Resource": resources })
}

fn only_if(mut statement: Value, condition: Value) -> Value {
    statement["Condition"] = condition;
    statement
}

//! Whether the bucket can hold batch files.

use aws_sdk_s3::error::SdkError;
use bytes::Bytes;
use katachi_api::{DoctorCheck, Outcome, Topic};
use katachi_schema::message;

use super::{Doctor, Finding, probe_name};
use crate::batch::Folder;
use crate::classify::sdk_failure;

impl Doctor<'_> {
    /// Also returns the KMS key that new files are encrypted with, if there is one.
    pub async fn bucket(&self) -> (DoctorCheck, Option<String>) {
        let settings = &self.providers.settings;
        let (Some(uri), Ok(folder)) =
            (&settings.s3_uri, self.providers.folder(&probe_name()).await)
        else {
            return (self.unset("KATACHI_S3_URI").about(Topic::Bucket, "KATACHI_S3_URI"), None);
        };
        let mut kms_key = None;
        let checked = async {
            self.find_bucket(&folder).await?;
            self.use_bucket(&folder, &uri.to_string(), &mut kms_key).await
        };
        let finding = checked.await.err().unwrap_or_else(|| {
            let message = message!(
                "The caller can write, read, list and delete files here.",
                "ファイルの書き込み、読み取り、一覧取得、削除ができます。",
            );
            Finding::new(Outcome::Passed, message)
        });
        (finding.about(Topic::Bucket, uri), kms_key)
    }

    /// Doing without batch is a choice. Setting up half of it is a mistake.
    pub fn unset(&self, setting: &str) -> Finding {
        let settings = &self.providers.settings;
        let half_set = settings.s3_uri.is_some() || settings.role_arn.is_some();
        let message = message!(
            "{setting} is not set, so the batch route is unavailable. The other routes do not need it.",
            "{setting} が未設定のため、バッチは使えません。ほかのルートには必要ありません。",
        );
        Finding::new(if half_set { Outcome::Failed } else { Outcome::Skipped }, message)
    }

    async fn find_bucket(&self, folder: &Folder) -> Result<(), Finding> {
        if self.aws.api_key_only {
            let message = message!(
                "A Bedrock API key cannot reach S3. Batch needs IAM credentials.",
                "Bedrock の API キーでは S3 にアクセスできません。バッチには IAM の認証情報が必要です。",
            );
            return Err(Finding::new(Outcome::Failed, message));
        }
        let (bucket, region) = (&folder.bucket, &self.aws.region);
        let head = folder.s3.head_bucket().bucket(bucket).send().await;
        // S3 names the Region even when it denies the call, as it does under a policy for one folder.
        let refusal = head.as_ref().err().and_then(SdkError::raw_response);
        let actual = match &head {
            Ok(found) => found.bucket_region(),
            Err(_) => refusal.and_then(|refusal| refusal.headers().get("x-amz-bucket-region")),
        };
        let message = if refusal.is_some_and(|refusal| refusal.status().as_u16() == 404) {
            message!("There is no bucket named {bucket}.", "バケット {bucket} は存在しません。")
        } else if let Some(actual) = actual.filter(|actual| actual != region) {
            message!(
                "The bucket is in {actual}, but batch jobs in {region} need one in their own Region.",
                "バケットは {actual} にあります。{region} のバッチジョブには、同じリージョンのバケットが必要です。",
            )
        } else {
            return Ok(());
        };
        Err(Finding::new(Outcome::Failed, message))
    }

    async fn use_bucket(
        &self,
        folder: &Folder,
        uri: &str,
        kms_key: &mut Option<String>,
    ) -> Result<(), Finding> {
        let key = folder.key("probe");
        let put = folder.put(&key, Bytes::from_static(b"katachi doctor\n")).await;
        put.map_err(|failure| self.could_not("s3:PutObject", uri, failure))?;

        // The file is removed whichever of these fails.
        let get = folder.s3.get_object().bucket(&folder.bucket).key(&key).send().await;
        let attempts = [
            (
                "s3:GetObject",
                get.map(|object| *kms_key = object.ssekms_key_id).map_err(sdk_failure),
            ),
            ("s3:ListBucket", folder.list("").await.map(drop)),
            ("s3:DeleteObject", folder.delete(&key).await),
        ];
        attempts.into_iter().try_for_each(|(action, outcome)| {
            outcome.map_err(|failure| self.could_not(action, uri, failure))
        })
    }
}

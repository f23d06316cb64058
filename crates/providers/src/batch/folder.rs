//! One job's place in the bucket.

use aws_sdk_s3::Client;
use aws_sdk_s3::types::Object;
use katachi_api::{Cause, Failure};

use crate::Providers;
use crate::classify::sdk_failure;

pub(crate) struct Folder {
    pub s3: Client,
    pub bucket: String,
    /// Ends in a slash, so that it never matches a job with a longer name.
    prefix: String,
}

impl Providers {
    /// Removes the job's files and no others, and its unfinished uploads where that is permitted.
    pub async fn remove_files(&self, name: &str) -> Result<(), Failure> {
        let folder = self.folder(name).await?;
        for object in folder.list("").await? {
            folder.delete(object.key().unwrap_or_default()).await?;
        }
        match folder.abort_uploads().await {
            Err(failure) if failure.cause == Cause::Denied => Ok(()),
            outcome => outcome,
        }
    }

    pub(crate) async fn folder(&self, name: &str) -> Result<Folder, Failure> {
        let unset = || Failure::new(Cause::Configuration, "KATACHI_S3_URI is not set");
        let uri = self.settings.s3_uri.as_ref().ok_or_else(unset)?;
        Ok(Folder {
            s3: self.aws().await?.s3.clone(),
            bucket: uri.bucket().into(),
            prefix: uri.key(&format!("{name}/")),
        })
    }
}

impl Folder {
    pub fn key(&self, path: &str) -> String {
        format!("{}{path}", self.prefix)
    }

    pub fn uri(&self, path: &str) -> String {
        format!("s3://{}/{}", self.bucket, self.key(path))
    }

    /// Every object whose path within this folder starts with `path`.
    pub async fn list(&self, path: &str) -> Result<Vec<Object>, Failure> {
        let request = self.s3.list_objects_v2().bucket(&self.bucket).prefix(self.key(path));
        let pages = request.into_paginator().send().try_collect().await.map_err(sdk_failure)?;
        Ok(pages.into_iter().filter_map(|page| page.contents).flatten().collect())
    }

    pub async fn delete(&self, key: &str) -> Result<(), Failure> {
        let request = self.s3.delete_object().bucket(&self.bucket).key(key);
        request.send().await.map(drop).map_err(sdk_failure)
    }

    pub async fn abort_upload(&self, key: &str, upload_id: &str) -> Result<(), Failure> {
        let request = self.s3.abort_multipart_upload().bucket(&self.bucket).key(key);
        request.upload_id(upload_id).send().await.map(drop).map_err(sdk_failure)
    }

    /// A process that is killed in mid-upload leaves parts that are billed but never listed.
    async fn abort_uploads(&self) -> Result<(), Failure> {
        let request = self.s3.list_multipart_uploads().bucket(&self.bucket).prefix(&self.prefix);
        for upload in request.send().await.map_err(sdk_failure)?.uploads() {
            if let Some((key, id)) = upload.key().zip(upload.upload_id())
                && key.starts_with(&self.prefix)
            {
                self.abort_upload(key, id).await?;
            }
        }
        Ok(())
    }
}

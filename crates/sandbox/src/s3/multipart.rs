//! Multipart uploads.

use std::collections::BTreeMap;
use std::sync::Arc;

use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use jiff::Timestamp;
use serde::Deserialize;
use serde_json::{Value, json};

use super::store::Object;
use super::{Operation, invalid_argument, xml};
use crate::clock::iso;
use crate::error::ApiError;
use crate::world::{blocking, lock};

const MIN_PART_BYTES: u64 = 5 << 20;

#[derive(Default)]
pub struct Uploads {
    started: u64,
    open: BTreeMap<String, Upload>,
}

struct Upload {
    bucket: String,
    key: String,
    initiated: Timestamp,
    parts: BTreeMap<u16, Arc<Object>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Completion {
    part: Vec<Part>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Part {
    part_number: u16,
    e_tag: String,
}

impl Operation {
    pub(super) fn create_upload(&self) -> Response {
        let mut uploads = lock(&self.world.store.uploads);
        uploads.started += 1;
        let id = format!("upload{:010}", uploads.started);
        let (bucket, key) = (self.bucket.clone(), self.key.clone());
        uploads.open.insert(
            id.clone(),
            Upload { bucket, key, initiated: self.world.clock.now(), parts: BTreeMap::new() },
        );
        xml(
            "InitiateMultipartUploadResult",
            &json!({ "Bucket": self.bucket, "Key": self.key, "UploadId": id }),
        )
    }

    pub(super) async fn upload_part(&mut self) -> Result<Response, ApiError> {
        let number = self
            .parameter("partNumber")
            .parse()
            .ok()
            .filter(|number| (1..=10_000).contains(number));
        let number = number.ok_or_else(|| invalid_argument("partNumber"))?;
        let part = self.receive().await?;
        self.with_upload(|upload| upload.parts.insert(number, part.clone()))?;
        Ok([(header::ETAG, &part.etag)].into_response())
    }

    pub(super) async fn complete_upload(&mut self) -> Result<Response, ApiError> {
        let Completion { part: listed } = self.read_xml().await?;
        if !listed.is_sorted_by(|earlier, later| earlier.part_number < later.part_number) {
            return Err(ApiError::new(
                400,
                "InvalidPartOrder",
                "The list of parts was not in ascending order.",
            ));
        }
        let parts: Option<Vec<Arc<Object>>> = self.with_upload(|upload| {
            let stored = |listed: &Part| {
                let part = upload.parts.get(&listed.part_number)?;
                (part.etag.trim_matches('"') == listed.e_tag.trim_matches('"'))
                    .then(|| part.clone())
            };
            listed.iter().map(stored).collect()
        })?;
        let parts = parts.ok_or_else(|| {
            ApiError::new(400, "InvalidPart", "One or more of the parts could not be found.")
        })?;
        if parts.iter().rev().skip(1).any(|part| part.size < MIN_PART_BYTES) {
            return Err(ApiError::new(
                400,
                "EntityTooSmall",
                "Your proposed upload is smaller than the minimum allowed size",
            ));
        }
        let (mut draft, now) = (self.world.store.draft()?, self.world.clock.now());
        let object = blocking(move || {
            for part in parts {
                draft.append(part.open()?)?;
            }
            draft.finish(now)
        })
        .await??;
        self.close_upload()?;
        self.world.store.put(self.path(), object.clone());
        Ok(xml(
            "CompleteMultipartUploadResult",
            &json!({ "Bucket": self.bucket, "Key": self.key, "ETag": object.etag }),
        ))
    }

    pub(super) fn abort_upload(&self) -> Result<Response, ApiError> {
        self.close_upload().map(|()| StatusCode::NO_CONTENT.into_response())
    }

    pub(super) fn list_uploads(&self) -> Response {
        let listed: Value = (lock(&self.world.store.uploads).open.iter())
            .filter(|(_, upload)| upload.bucket == self.bucket && upload.key.starts_with(self.parameter("prefix")))
            .map(|(id, upload)| json!({ "Key": upload.key, "UploadId": id, "Initiated": iso(upload.initiated) }))
            .collect();
        xml(
            "ListMultipartUploadsResult",
            &json!({ "Bucket": self.bucket, "IsTruncated": false, "Upload": listed }),
        )
    }

    fn close_upload(&self) -> Result<(), ApiError> {
        self.with_upload(|_| ())?;
        lock(&self.world.store.uploads).open.remove(self.parameter("uploadId"));
        Ok(())
    }

    fn with_upload<T>(&self, action: impl FnOnce(&mut Upload) -> T) -> Result<T, ApiError> {
        let mut uploads = lock(&self.world.store.uploads);
        let upload = uploads.open.get_mut(self.parameter("uploadId"));
        let upload = upload.filter(|upload| upload.bucket == self.bucket && upload.key == self.key);
        upload.map(action).ok_or_else(|| {
            ApiError::new(404, "NoSuchUpload", "The specified upload does not exist.")
        })
    }
}

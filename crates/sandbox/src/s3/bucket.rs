//! Operations on a whole bucket.

use axum::response::Response;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Operation, invalid_argument, xml};
use crate::clock::iso;
use crate::error::ApiError;

const MAX_KEYS: usize = 1_000;

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Delete {
    object: Vec<Named>,
    #[serde(default)]
    quiet: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Named {
    key: String,
}

impl Operation {
    pub(super) fn list_objects(&self) -> Result<Response, ApiError> {
        let (prefix, delimiter) = (self.parameter("prefix"), self.parameter("delimiter"));
        let after = self.parameter("continuation-token").max(self.parameter("start-after"));
        let limit = self.query.get("max-keys").map_or(Ok(MAX_KEYS), |limit| limit.parse());
        let limit = limit.map_err(|_| invalid_argument("max-keys"))?.min(MAX_KEYS);

        let objects = self.world.store.under(&format!("{}/{prefix}", self.bucket));
        // An entry without an object is a common prefix.
        let mut entries: Vec<_> = (objects.iter())
            .map(|(path, object)| {
                let key = &path[self.bucket.len() + 1..];
                match key[prefix.len()..].find(delimiter).filter(|_| !delimiter.is_empty()) {
                    Some(at) => (&key[..prefix.len() + at + delimiter.len()], None),
                    None => (key, Some(object)),
                }
            })
            .filter(|(name, _)| *name > after)
            .collect();
        entries.dedup_by_key(|(name, _)| *name);
        let is_truncated = entries.len() > limit;
        entries.truncate(limit);

        let contents = entries.iter().filter_map(|(key, object)| {
            object.map(|object| {
                json!({ "Key": key, "LastModified": iso(object.modified), "ETag": object.etag, "Size": object.size })
            })
        });
        let folders = entries
            .iter()
            .filter(|(_, object)| object.is_none())
            .map(|(name, _)| json!({ "Prefix": name }));
        let mut result = json!({
            "Name": self.bucket,
            "Prefix": prefix,
            "KeyCount": entries.len(),
            "MaxKeys": limit,
            "IsTruncated": is_truncated,
            "Contents": contents.collect::<Value>(),
            "CommonPrefixes": folders.collect::<Value>(),
        });
        if let Some((last, _)) = entries.last().filter(|_| is_truncated) {
            result["NextContinuationToken"] = (*last).into();
        }
        Ok(xml("ListBucketResult", &result))
    }

    pub(super) async fn delete_objects(&mut self) -> Result<Response, ApiError> {
        let request: Delete = self.read_xml().await?;
        if request.object.len() > MAX_KEYS {
            return Err(ApiError::new(
                400,
                "MalformedXML",
                format!("At most {MAX_KEYS} keys can be deleted at once"),
            ));
        }
        for Named { key } in &request.object {
            self.world.store.delete(&format!("{}/{key}", self.bucket));
        }
        let deleted = request
            .object
            .iter()
            .filter(|_| !request.quiet)
            .map(|named| json!({ "Key": named.key }));
        Ok(xml("DeleteResult", &json!({ "Deleted": deleted.collect::<Value>() })))
    }
}

/// Every bucket is in the caller's Region. S3 writes its first Region as nothing.
pub fn location(region: &str) -> Response {
    xml("LocationConstraint", &if region == "us-east-1" { "" } else { region }.into())
}

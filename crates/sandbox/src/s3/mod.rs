//! S3 with path-style addresses.

mod bucket;
mod multipart;
mod object;
mod store;

use std::collections::HashMap;
use std::io;
use std::sync::Arc;

use axum::body::Body;
use axum::extract::{Query, Request};
use axum::http::{HeaderMap, Method, header};
use axum::response::{IntoResponse, Response};
use futures::StreamExt;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

pub use self::store::{Draft, Store};
use crate::caller::Caller;
use crate::error::ApiError;
use crate::faults::FaultKind;
use crate::world::World;

const MAX_XML_BYTES: usize = 4 << 20;

/// One request, taken apart.
struct Operation {
    world: Arc<World>,
    bucket: String,
    key: String,
    query: HashMap<String, String>,
    headers: HeaderMap,
    body: Body,
}

pub async fn serve(world: Arc<World>, caller: Option<Caller>, request: Request) -> Response {
    let (parts, body) = request.into_parts();
    let path = percent_encoding::percent_decode_str(parts.uri.path().trim_start_matches('/'))
        .decode_utf8_lossy();
    let (bucket, key) = path.split_once('/').unwrap_or((&path, ""));
    let query = Query::try_from_uri(&parts.uri).map(|Query(query)| query).unwrap_or_default();
    let mut operation = Operation {
        world,
        bucket: bucket.to_owned(),
        key: key.to_owned(),
        query,
        headers: parts.headers,
        body,
    };
    match operation.perform(&parts.method, caller).await {
        Ok(response) => response,
        Err(error) => {
            // A client that is still sending would see a reset connection instead of the error.
            let mut rest = operation.body.into_data_stream();
            while let Some(Ok(_)) = rest.next().await {}
            let code = if error.status == 500 { "InternalError" } else { error.name };
            (error.status_code(), xml("Error", &json!({ "Code": code, "Message": error.message })))
                .into_response()
        }
    }
}

impl Operation {
    async fn perform(
        &mut self,
        method: &Method,
        caller: Option<Caller>,
    ) -> Result<Response, ApiError> {
        let caller = caller.filter(|_| !self.world.strikes(FaultKind::BucketDenied));
        let caller = caller.ok_or_else(|| ApiError::new(403, "AccessDenied", "Access Denied"))?;
        if self.world.strikes(FaultKind::S3Error) {
            return Err(ApiError::new(
                500,
                "InternalError",
                "We encountered an internal error. Please try again.",
            ));
        }
        if method == Method::PUT && self.key.is_empty() && self.query.is_empty() {
            self.world.store.create_bucket(&self.bucket);
            return Ok(().into_response());
        }
        if !self.world.store.has_bucket(&self.bucket) {
            return Err(ApiError::new(404, "NoSuchBucket", "The specified bucket does not exist"));
        }
        let subresources = ["uploads", "uploadId", "delete", "location", "list-type"];
        let subresource = subresources.into_iter().find(|name| self.query.contains_key(*name));
        let is_plain = self.query.keys().all(|name| name == "x-id")
            && !self.headers.contains_key("x-amz-copy-source");
        match (method.as_str(), self.key.is_empty(), subresource) {
            ("HEAD", true, None) => Ok([("x-amz-bucket-region", caller.region)].into_response()),
            ("GET", true, Some("location")) => Ok(bucket::location(&caller.region)),
            ("GET", true, Some("list-type")) => self.list_objects(),
            ("GET", true, Some("uploads")) => Ok(self.list_uploads()),
            ("POST", true, Some("delete")) => self.delete_objects().await,
            ("POST", false, Some("uploads")) => Ok(self.create_upload()),
            ("PUT", false, Some("uploadId")) => self.upload_part().await,
            ("POST", false, Some("uploadId")) => self.complete_upload().await,
            ("DELETE", false, Some("uploadId")) => self.abort_upload(),
            ("PUT", false, None) if is_plain => self.put_object().await,
            ("GET" | "HEAD", false, None) if is_plain => self.get_object(method).await,
            ("DELETE", false, None) if is_plain => Ok(self.delete_object()),
            _ => Err(ApiError::new(
                501,
                "NotImplemented",
                "The sandbox does not simulate this S3 operation",
            )),
        }
    }

    fn path(&self) -> String {
        format!("{}/{}", self.bucket, self.key)
    }

    fn parameter(&self, name: &str) -> &str {
        self.query.get(name).map_or("", String::as_str)
    }

    fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    async fn read_xml<T: DeserializeOwned>(&mut self) -> Result<T, ApiError> {
        let bytes = axum::body::to_bytes(std::mem::take(&mut self.body), MAX_XML_BYTES)
            .await
            .map_err(io::Error::other)?;
        quick_xml::de::from_reader(&bytes[..])
            .map_err(|error| ApiError::new(400, "MalformedXML", error.to_string()))
    }
}

/// Members become elements, and arrays repeat theirs.
fn xml(root: &str, content: &Value) -> Response {
    match quick_xml::se::to_string_with_root(root, content) {
        Ok(body) => {
            let body = format!("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n{body}");
            ([(header::CONTENT_TYPE, "application/xml")], body).into_response()
        }
        Err(error) => ApiError::from(io::Error::other(error)).into_response(),
    }
}

fn invalid_argument(name: &str) -> ApiError {
    ApiError::new(400, "InvalidArgument", format!("The value of {name} is not valid"))
}

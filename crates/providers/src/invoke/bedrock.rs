//! Bedrock's runtime.

use std::error::Error;
use std::sync::{Arc, Mutex};

use aws_sdk_bedrockruntime::config::interceptors::{
    BeforeDeserializationInterceptorContextMut, BeforeTransmitInterceptorContextMut,
};
use aws_sdk_bedrockruntime::config::{ConfigBag, Intercept, RuntimeComponents};
use aws_sdk_bedrockruntime::error::{BoxError, ProvideErrorMetadata, SdkError};
use aws_sdk_bedrockruntime::types::{ConverseTokensRequest, CountTokensInput};
use aws_smithy_types::body::SdkBody;
use aws_smithy_types::byte_stream::ByteStream;
use bytes::Bytes;
use futures::{StreamExt, stream};
use katachi_api::{Dialect, Failure};

use super::{Chunks, Delivery, PING_TIMEOUT};
use crate::CallError;
use crate::aws::Aws;
use crate::classify::{connection_lost, retry_after, sdk_failure, within};

impl Aws {
    pub(super) async fn send(
        &self,
        model: &str,
        dialect: Dialect,
        body: Bytes,
        delivery: Delivery,
    ) -> Result<Chunks, CallError> {
        let verbatim = Verbatim { request: body, reply: Arc::default() };
        // The four operations have the same methods but share no trait.
        macro_rules! send {
            ($operation:ident) => {{
                let call = self.runtime.$operation().model_id(model).customize();
                verbatim.reply(call.interceptor(verbatim.clone()).send().await.err())
            }};
        }
        match (dialect, delivery) {
            (Dialect::Converse, Delivery::Whole) => send!(converse),
            (Dialect::Converse, Delivery::Streamed) => send!(converse_stream),
            (_, Delivery::Whole) => send!(invoke_model),
            (_, Delivery::Streamed) => send!(invoke_model_with_response_stream),
        }
    }

    /// Counting tokens is the runtime's one free call.
    pub(crate) async fn ping(&self, model: &str) -> Result<(), Failure> {
        let nothing = CountTokensInput::Converse(ConverseTokensRequest::builder().build());
        within(PING_TIMEOUT, async {
            match self.runtime.count_tokens().model_id(model).input(nothing).send().await {
                Err(error) if error.raw_response().is_none() => Err(sdk_failure(error)),
                _ => Ok(()),
            }
        })
        .await
    }
}

/// Leaves routing, signing and errors to the SDK, and keeps both bodies out of its types, which
/// would lose the order of a schema's keys and any field newer than the SDK.
#[derive(Clone)]
struct Verbatim {
    request: Bytes,
    reply: Arc<Mutex<Option<SdkBody>>>,
}

impl Verbatim {
    /// Once we hold a reply, what the SDK made of the empty one left to it does not matter.
    fn reply<E>(&self, error: Option<SdkError<E>>) -> Result<Chunks, CallError>
    where
        E: ProvideErrorMetadata + Error + 'static,
    {
        if let Some(body) = self.reply.lock().expect("never poisoned").take() {
            let chunks = stream::try_unfold(ByteStream::new(body), |mut body| async {
                Ok(body.try_next().await.map_err(connection_lost)?.map(|chunk| (chunk, body)))
            });
            return Ok(chunks.boxed());
        }
        let error = error.expect("every success leaves a reply");
        let retry_after = retry_after(|name| error.raw_response()?.headers().get(name));
        Err(CallError { failure: sdk_failure(error), retry_after })
    }
}

impl Intercept for Verbatim {
    fn name(&self) -> &'static str {
        "Verbatim"
    }

    fn modify_before_signing(
        &self,
        context: &mut BeforeTransmitInterceptorContextMut<'_>,
        _: &RuntimeComponents,
        _: &mut ConfigBag,
    ) -> Result<(), BoxError> {
        let request = context.request_mut();
        request.headers_mut().insert("content-type", "application/json");
        request.headers_mut().insert("content-length", self.request.len().to_string());
        *request.body_mut() = self.request.clone().into();
        Ok(())
    }

    fn modify_before_deserialization(
        &self,
        context: &mut BeforeDeserializationInterceptorContextMut<'_>,
        _: &RuntimeComponents,
        _: &mut ConfigBag,
    ) -> Result<(), BoxError> {
        let response = context.response_mut();
        if response.status().is_success() {
            let body = std::mem::replace(response.body_mut(), SdkBody::empty());
            *self.reply.lock().expect("never poisoned") = Some(body);
        }
        Ok(())
    }
}

/// The SDK logs its interceptors, and an article has no place in a log.
impl std::fmt::Debug for Verbatim {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.name())
    }
}

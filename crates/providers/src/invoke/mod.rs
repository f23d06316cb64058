//! On-demand calls.

mod bedrock;
mod events;
mod local;

use std::time::Duration;

use bytes::{Bytes, BytesMut};
use futures::stream::{self, BoxStream};
use futures::{StreamExt, TryStreamExt};
use katachi_api::{Dialect, Failure};

use self::events::{Frames, ServerSentEvents};
pub(crate) use self::local::LocalServer;
use crate::classify::within;
use crate::{CallError, Providers, local_name};

const PING_TIMEOUT: Duration = Duration::from_secs(10);

/// The body of a successful response, as it arrives.
type Chunks = BoxStream<'static, Result<Bytes, Failure>>;

#[derive(Clone, Copy, PartialEq)]
enum Delivery {
    Whole,
    Streamed,
}

impl Providers {
    /// Sends `body` once, and returns the reply exactly as it came.
    pub async fn invoke(
        &self,
        model: &str,
        dialect: Dialect,
        body: Bytes,
    ) -> Result<Bytes, CallError> {
        within(self.settings.call_timeout, async {
            Ok(collect(self.send(model, dialect, body, Delivery::Whole).await?).await?)
        })
        .await
    }

    /// Sends `body` once, and returns the reply as JSON events. A failure ends the stream.
    ///
    /// Converse's events are wrapped in their names, as in `{"contentBlockDelta":{…}}`.
    pub async fn invoke_stream(
        &self,
        model: &str,
        dialect: Dialect,
        body: Bytes,
    ) -> Result<BoxStream<'static, Result<Bytes, Failure>>, CallError> {
        let limit = self.settings.call_timeout;
        let chunks = within(limit, self.send(model, dialect, body, Delivery::Streamed)).await?;
        let chunks = stream::try_unfold(chunks, move |mut chunks| async move {
            Ok(within(limit, chunks.try_next()).await?.map(|chunk| (chunk, chunks)))
        });
        Ok(match local_name(model) {
            Some(_) => events::decode(chunks.boxed(), ServerSentEvents::default()),
            None => events::decode(chunks.boxed(), Frames::default()),
        })
    }

    async fn send(
        &self,
        model: &str,
        dialect: Dialect,
        body: Bytes,
        delivery: Delivery,
    ) -> Result<Chunks, CallError> {
        match local_name(model) {
            Some(name) => self.local().await?.send(name, &body, delivery).await,
            // The SDK's futures are large enough to matter when hundreds are in flight.
            None => Box::pin(self.aws().await?.send(model, dialect, body, delivery)).await,
        }
    }
}

async fn collect(mut chunks: Chunks) -> Result<Bytes, Failure> {
    let mut whole = BytesMut::new();
    while let Some(chunk) = chunks.try_next().await? {
        whole.extend_from_slice(&chunk);
    }
    Ok(whole.freeze())
}

//! Uploads a job's input.
//!
//! Each request carries a CRC32 instead of a signed SHA-256: S3 still refuses damaged bytes, and
//! it takes a small fraction of the CPU time.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::time::Duration;

use aws_sdk_s3::types::{ChecksumAlgorithm, CompletedMultipartUpload, CompletedPart};
use bytes::Bytes;
use futures::{Stream, StreamExt, TryStreamExt, stream};
use katachi_api::{Cause, Failure};

use super::{Folder, INPUT_FILE};
use crate::Providers;
use crate::aws::timeouts;
use crate::classify::sdk_failure;

/// The least that S3 takes, since each part in flight is held in memory.
const PART_BYTES: u64 = 5 << 20;
const PARTS_IN_FLIGHT: usize = 2;
/// Enough for a line of one megabit a second.
const PART_TIMEOUT: Duration = Duration::from_secs(300);

impl Providers {
    /// Makes all of `file` the input of the job called `name`, replacing any earlier upload.
    pub async fn upload(&self, name: &str, mut file: File) -> Result<(), Failure> {
        let folder = self.folder(name).await?;
        let key = folder.key(INPUT_FILE);
        file.rewind().map_err(unreadable)?;
        if file.metadata().map_err(unreadable)?.len() <= PART_BYTES {
            let (whole, _) = read_part(file).await?;
            Box::pin(folder.put(&key, whole)).await
        } else {
            Box::pin(folder.put_in_parts(&key, file)).await
        }
    }
}

impl Folder {
    pub async fn put(&self, key: &str, bytes: Bytes) -> Result<(), Failure> {
        let request = self.s3.put_object().bucket(&self.bucket).key(key).body(bytes.into());
        let request = request.checksum_algorithm(ChecksumAlgorithm::Crc32).customize();
        let sent = request.disable_payload_signing().config_override(patient()).send().await;
        sent.map(drop).map_err(sdk_failure)
    }

    async fn put_in_parts(&self, key: &str, file: File) -> Result<(), Failure> {
        let request = self.s3.create_multipart_upload().bucket(&self.bucket).key(key);
        let created = request.checksum_algorithm(ChecksumAlgorithm::Crc32).send().await;
        let upload_id = created.map_err(sdk_failure)?.upload_id.unwrap_or_default();
        let outcome = self.send_parts(key, &upload_id, file).await;
        if outcome.is_err()
            && let Err(failure) = self.abort_upload(key, &upload_id).await
        {
            tracing::warn!(key, %failure, "could not abort a failed upload");
        }
        outcome
    }

    async fn send_parts(&self, key: &str, upload_id: &str, file: File) -> Result<(), Failure> {
        let sent = parts(file)
            .zip(stream::iter(1..))
            .map(|(bytes, number)| self.send_part(key, upload_id, number, bytes))
            .buffered(PARTS_IN_FLIGHT);
        let parts = CompletedMultipartUpload::builder().set_parts(Some(sent.try_collect().await?));
        let request = self.s3.complete_multipart_upload().bucket(&self.bucket).key(key);
        let request = request.upload_id(upload_id).multipart_upload(parts.build());
        request.customize().config_override(patient()).send().await.map(drop).map_err(sdk_failure)
    }

    async fn send_part(
        &self,
        key: &str,
        upload_id: &str,
        number: i32,
        bytes: Result<Bytes, Failure>,
    ) -> Result<CompletedPart, Failure> {
        let request = self.s3.upload_part().bucket(&self.bucket).key(key).upload_id(upload_id);
        let request = request.part_number(number).body(bytes?.into());
        let request = request.checksum_algorithm(ChecksumAlgorithm::Crc32).customize();
        let sent = request.disable_payload_signing().config_override(patient()).send().await;
        let receipt = sent.map_err(sdk_failure)?;
        let part = CompletedPart::builder().part_number(number).set_e_tag(receipt.e_tag);
        Ok(part.set_checksum_crc32(receipt.checksum_crc32).build())
    }
}

fn patient() -> aws_sdk_s3::config::Builder {
    aws_sdk_s3::Config::builder().timeout_config(timeouts(Some(PART_TIMEOUT)))
}

fn parts(file: File) -> impl Stream<Item = Result<Bytes, Failure>> {
    stream::try_unfold(file, |file| async {
        Ok(Some(read_part(file).await?).filter(|(part, _)| !part.is_empty()))
    })
}

async fn read_part(file: File) -> Result<(Bytes, File), Failure> {
    let read = tokio::task::spawn_blocking(move || {
        let mut part = Vec::with_capacity(PART_BYTES as usize);
        (&file).take(PART_BYTES).read_to_end(&mut part).map_err(unreadable)?;
        Ok((part.into(), file))
    });
    read.await.map_err(|error| unreadable(error.into()))?
}

fn unreadable(error: io::Error) -> Failure {
    Failure::new(Cause::Transient, format!("cannot read the batch file: {error}"))
}

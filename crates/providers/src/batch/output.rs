//! Streams a job's output back.

use std::collections::VecDeque;
use std::time::Duration;

use aws_sdk_s3::primitives::ByteStream;
use aws_sdk_s3::types::Object;
use bytes::{Bytes, BytesMut};
use katachi_api::{Cause, Failure};
use memchr::memchr_iter;

use super::lines::read_line;
use super::{Folder, OUTPUT_FOLDER, Record};
use crate::Providers;
use crate::aws::{ANSWER_TIMEOUT, TRIES};
use crate::classify::{connection_lost, sdk_failure, within};

const LINES_AT_ONCE: usize = 500;
const BYTES_AT_ONCE: usize = 1 << 20;
/// Well above the largest request that Bedrock takes, together with its reply.
const MAX_LINE_BYTES: usize = 64 << 20;
const RESUME_DELAY: Duration = Duration::from_millis(100);

/// Reads every output file of a job, in bounded memory.
pub struct OutputReader {
    folder: Folder,
    files: VecDeque<Download>,
    /// Bytes that have arrived and are not yet parsed.
    buffer: BytesMut,
    /// Where each whole line in the buffer ends.
    line_ends: Vec<usize>,
}

impl Providers {
    /// A job that left no output gives a reader without records.
    pub async fn read_output(&self, name: &str, arn: &str) -> Result<OutputReader, Failure> {
        let folder = self.folder(name).await?;
        let job_id = arn.rsplit('/').next().unwrap_or(arn);
        let objects = folder.list(&format!("{OUTPUT_FOLDER}{job_id}/")).await?;
        let files = objects.into_iter().filter_map(Download::of_records).collect();
        Ok(OutputReader { folder, files, buffer: BytesMut::new(), line_ends: Vec::new() })
    }
}

impl OutputReader {
    /// The next few hundred records, or `None` at the end. After a failure, it can be called
    /// again and carries on where it was.
    pub async fn next_records(&mut self) -> Result<Option<Vec<Record>>, Failure> {
        loop {
            self.fill().await?;
            let Some((text, ends)) = self.take_lines() else { return Ok(None) };
            let parsed = tokio::task::spawn_blocking(move || {
                let starts = [0].into_iter().chain(ends.iter().copied());
                starts.zip(&ends).filter_map(|(start, &end)| read_line(&text[start..end])).collect()
            });
            let records: Vec<_> =
                parsed.await.map_err(|error| Failure::new(Cause::Crashed, error))?;
            if !records.is_empty() {
                return Ok(Some(records));
            }
        }
    }

    async fn fill(&mut self) -> Result<(), Failure> {
        while !self.has_enough()
            && let Some(file) = self.files.front_mut()
        {
            let chunk = file.next_chunk(&self.folder).await?.unwrap_or_else(|| {
                self.files.pop_front();
                // A file's last line need not end in a line break.
                Bytes::from_static(b"\n")
            });
            if self.line_ends.is_empty() && self.buffer.len() > MAX_LINE_BYTES {
                // What remains of the line is then skipped as garbled.
                self.buffer.clear();
            }
            let offset = self.buffer.len();
            self.line_ends.extend(memchr_iter(b'\n', &chunk).map(|at| offset + at + 1));
            self.buffer.extend_from_slice(&chunk);
        }
        Ok(())
    }

    fn has_enough(&self) -> bool {
        self.line_ends.len() >= LINES_AT_ONCE
            || (!self.line_ends.is_empty() && self.buffer.len() >= BYTES_AT_ONCE)
    }

    /// Whole lines from the front of the buffer, and where each ends.
    fn take_lines(&mut self) -> Option<(BytesMut, Vec<usize>)> {
        let count = self.line_ends.len().min(LINES_AT_ONCE);
        let ends: Vec<_> = self.line_ends.drain(..count).collect();
        let taken = *ends.last()?;
        self.line_ends.iter_mut().for_each(|end| *end -= taken);
        Some((self.buffer.split_to(taken), ends))
    }
}

/// One object, read to its end over as many connections as it takes.
struct Download {
    key: String,
    /// Keeps a resumed download from splicing two versions of the object.
    e_tag: Option<String>,
    size: u64,
    received: u64,
    body: Option<ByteStream>,
}

impl Download {
    fn of_records(object: Object) -> Option<Self> {
        Some(Self {
            key: object.key.filter(|key| key.ends_with(".jsonl.out"))?,
            e_tag: object.e_tag,
            size: object.size?.try_into().ok()?,
            received: 0,
            body: None,
        })
    }

    async fn next_chunk(&mut self, folder: &Folder) -> Result<Option<Bytes>, Failure> {
        let mut cuts = 0;
        while self.received < self.size {
            let mut body = match self.body.take() {
                Some(body) => body,
                None => Box::pin(self.open(folder)).await?,
            };
            let next = within(ANSWER_TIMEOUT, async {
                let ended_early = || Failure::new(Cause::Unanswered, "the download ended early");
                body.try_next().await.map_err(connection_lost)?.ok_or_else(ended_early)
            });
            match next.await {
                Ok(chunk) => {
                    self.received += chunk.len() as u64;
                    self.body = Some(body);
                    return Ok(Some(chunk));
                }
                Err(failure) if cuts == TRIES => return Err(failure),
                Err(failure) => tracing::debug!(self.key, self.received, %failure, "resuming"),
            }
            tokio::time::sleep(RESUME_DELAY * cuts).await;
            cuts += 1;
        }
        Ok(None)
    }

    fn open(&self, folder: &Folder) -> impl Future<Output = Result<ByteStream, Failure>> + use<> {
        let range = (self.received > 0).then(|| format!("bytes={}-", self.received));
        let resumes = range.is_some();
        let request = folder.s3.get_object().bucket(&folder.bucket).key(&self.key);
        let request = request.set_if_match(self.e_tag.clone()).set_range(range);
        async move {
            let object = request.send().await.map_err(sdk_failure)?;
            if resumes && object.content_range.is_none() {
                return Err(Failure::new(Cause::Transient, "the server cannot resume a download"));
            }
            Ok(object.body)
        }
    }
}

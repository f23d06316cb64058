//! A job's input files: validated in one pass, then read record by record in shuffled order.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::ops::Range;

use rand::seq::SliceRandom;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::job::Job;
use crate::dice::dice;
use crate::world::World;

const MAX_RECORDS: usize = 100_000;
const MAX_FILE_BYTES: u64 = 1_000_000_000;
const MAX_JOB_BYTES: u64 = 5_000_000_000;

pub struct Input {
    /// Each file's name below the input folder.
    pub names: Vec<String>,
    files: Vec<File>,
    index: Vec<Entry>,
    buffer: Vec<u8>,
}

struct Entry {
    id: String,
    file: usize,
    /// Where the `modelInput` lies.
    bytes: Range<u64>,
}

pub struct Record<'a> {
    pub id: &'a str,
    pub file: usize,
    pub model_input: &'a [u8],
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Line<'a> {
    record_id: Option<String>,
    #[serde(borrow)]
    model_input: &'a RawValue,
}

impl Input {
    /// Checks what Bedrock checks before it runs a job, which does not include the model inputs.
    pub fn validate(world: &World, job: &Job, role_cannot_read: bool) -> io::Result<Self> {
        let refuse = |message: String| Err(io::Error::other(message));
        let location = &job.spec.input;
        for location in [location, &job.spec.output] {
            if !world.store.has_bucket(bucket(location)) {
                return refuse(format!(
                    "Could not validate ListBucket permissions for S3URI: s3://{location}"
                ));
            }
        }
        if role_cannot_read {
            return refuse(format!(
                "Could not validate GetObject permissions to access S3 bucket: {}",
                bucket(location)
            ));
        }
        let (folder, mut objects) = match (world.store.get(location), location.rfind('/')) {
            (Some(object), Some(slash)) if !location.ends_with('/') => {
                (slash + 1, vec![(location.clone(), object)])
            }
            _ => {
                let folder = format!("{}/", location.trim_end_matches('/'));
                (folder.len(), world.store.under(&folder))
            }
        };
        objects.retain(|(path, _)| path.ends_with(".jsonl"));
        if objects.is_empty() {
            return refuse(format!("No .jsonl files were found at s3://{location}"));
        }
        if let Some((path, _)) = objects.iter().find(|(_, object)| object.size > MAX_FILE_BYTES) {
            return refuse(format!(
                "The file s3://{path} is larger than the maximum of {MAX_FILE_BYTES} bytes"
            ));
        }
        if objects.iter().map(|(_, object)| object.size).sum::<u64>() > MAX_JOB_BYTES {
            return refuse(format!(
                "The input of the job is larger than the maximum of {MAX_JOB_BYTES} bytes"
            ));
        }

        let mut input =
            Self { names: Vec::new(), files: Vec::new(), index: Vec::new(), buffer: Vec::new() };
        for (path, object) in objects {
            input.add(&path[folder..], object.open()?)?;
        }
        let mut ids = HashSet::new();
        if let Some(entry) = input.index.iter().find(|entry| !ids.insert(&entry.id)) {
            return refuse(format!("Duplicate recordId found in the input: {}", entry.id));
        }
        let (arn, records, minimum) = (&job.arn, input.len(), world.options.min_records);
        if records < minimum {
            return refuse(format!(
                "Batch job {arn} contains less records ({records}) than the required minimum of: {minimum}"
            ));
        }
        input.index.shuffle(&mut dice(world.options.seed, &[job.id.as_bytes()]));
        Ok(input)
    }

    fn add(&mut self, name: &str, file: File) -> io::Result<()> {
        let mut reader = BufReader::with_capacity(1 << 18, &file);
        let mut offset = 0;
        for number in 1.. {
            self.buffer.clear();
            let length = reader.read_until(b'\n', &mut self.buffer)? as u64;
            if length == 0 {
                break;
            }
            if !self.buffer.trim_ascii().is_empty() {
                let line: Line = serde_json::from_slice(&self.buffer).map_err(|error| {
                    io::Error::other(format!(
                        "Line {number} of {name} is not a valid record: {error}"
                    ))
                })?;
                let raw = line.model_input.get();
                let start = offset + (raw.as_ptr().addr() - self.buffer.as_ptr().addr()) as u64;
                let id = line.record_id.unwrap_or_else(|| format!("S{:010}", self.index.len()));
                self.index.push(Entry {
                    id,
                    file: self.files.len(),
                    bytes: start..start + raw.len() as u64,
                });
            }
            if self.index.len() > MAX_RECORDS {
                return Err(io::Error::other(format!(
                    "The job contains more records than the maximum of: {MAX_RECORDS}"
                )));
            }
            offset += length;
        }
        self.names.push(name.to_owned());
        self.files.push(file);
        Ok(())
    }

    pub fn len(&self) -> usize {
        self.index.len()
    }

    pub fn record(&mut self, position: usize) -> io::Result<Record<'_>> {
        let Entry { id, file, bytes } = &self.index[position];
        let length = (bytes.end - bytes.start) as usize;
        if self.buffer.len() < length {
            self.buffer = vec![0; length];
        }
        self.files[*file].seek(SeekFrom::Start(bytes.start))?;
        self.files[*file].read_exact(&mut self.buffer[..length])?;
        Ok(Record { id, file: *file, model_input: &self.buffer[..length] })
    }
}

fn bucket(location: &str) -> &str {
    location.split('/').next().unwrap_or(location)
}

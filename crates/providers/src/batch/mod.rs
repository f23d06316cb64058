//! Batch inference. A job's files live under `{s3_uri}/{name}/`, where `name` is unique to it.

mod folder;
mod jobs;
mod lines;
mod output;
mod upload;

pub(crate) use self::folder::Folder;
pub use self::jobs::{JobRequest, JobState};
pub use self::lines::{Record, line_len, write_line};
pub use self::output::OutputReader;

const INPUT_FILE: &str = "input/records.jsonl";
const OUTPUT_FOLDER: &str = "output/";

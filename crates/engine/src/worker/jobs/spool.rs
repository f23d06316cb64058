//! Bedrock shuffles a job's output. Stored in that order, every few hundred records would rewrite
//! most pages of each table, so they wait in a file until they can be put back in ours.

use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::vec;

use katachi_api::{AttemptId, Failure};
use katachi_providers::Record;

use super::attempt_of;
use crate::worker::replies::Answer;

/// What is stored at once. It bounds memory, and how long an editor waits for SQLite.
const PAGE_ANSWERS: usize = 256;
const PAGE_BYTES: usize = 2_000_000;

pub(super) struct Spool {
    file: BufWriter<File>,
    written: u64,
    entries: Vec<Entry>,
    /// Ours or not.
    pub(super) lines: usize,
}

/// An attempt's failure, or the offset and length of its reply.
type Entry = (AttemptId, Result<(u64, usize), Box<Failure>>);

pub(super) struct Sorted {
    file: File,
    entries: vec::IntoIter<Entry>,
}

impl Spool {
    pub(super) fn new() -> io::Result<Self> {
        let file = BufWriter::with_capacity(1 << 18, tempfile::tempfile()?);
        Ok(Self { file, written: 0, entries: Vec::new(), lines: 0 })
    }

    pub(super) fn append(mut self, records: Vec<Record>) -> io::Result<Self> {
        self.lines += records.len();
        for Record { id, result } in records {
            let Some(attempt) = attempt_of(&id) else { continue };
            let offset = self.written;
            if let Ok(reply) = &result {
                self.file.write_all(reply)?;
                self.written += reply.len() as u64;
            }
            self.entries
                .push((attempt, result.map(|reply| (offset, reply.len())).map_err(Box::new)));
        }
        Ok(self)
    }

    /// Of two lines for one record, a reply counts before a failure, and then the earlier.
    pub(super) fn sort(mut self) -> io::Result<Sorted> {
        self.entries.sort_by_key(|(attempt, place)| (*attempt, place.is_err()));
        self.entries.dedup_by_key(|(attempt, _)| *attempt);
        Ok(Sorted { file: self.file.into_inner()?, entries: self.entries.into_iter() })
    }
}

impl Sorted {
    /// The page is empty at the end.
    pub(super) fn next_page(mut self) -> io::Result<(Vec<Answer>, Self)> {
        let (mut page, mut bytes) = (Vec::new(), 0);
        while page.len() < PAGE_ANSWERS
            && bytes < PAGE_BYTES
            && let Some((attempt, place)) = self.entries.next()
        {
            let answer = match place {
                Ok((offset, length)) => {
                    let mut reply = vec![0; length];
                    self.file.seek(SeekFrom::Start(offset))?;
                    self.file.read_exact(&mut reply)?;
                    bytes += length;
                    Ok(reply.into())
                }
                Err(failure) => Err(*failure),
            };
            page.push((attempt, answer));
        }
        Ok((page, self))
    }
}

//! Importing: one thread parses while the database writes, a bounded chunk at a time.

use std::io::{self, Read};

use katachi_api::{Actor, AuditAction, Error, ImportReport, Permission, Place, Rejection, Result};
use katachi_formats::read_json_lines;
use serde_json::json;
use tokio::sync::mpsc;

use super::upsert::{Incoming, Outcome, upsert};
use crate::Engine;
use crate::store::internal;

const CHUNK_RECORDS: usize = 500;
const CHUNK_BYTES: usize = 4_000_000;

/// Records by line, in the order of the file.
type Chunk = Vec<(u64, Result<Incoming, String>)>;

impl Engine {
    /// Starts an import, which may span several files.
    pub fn start_import(&self, actor: &Actor) -> Result<Import> {
        actor.require(Permission::Import)?;
        Ok(Import {
            engine: self.clone(),
            actor: actor.clone(),
            token: rand::random(),
            report: ImportReport::default(),
        })
    }

    /// Adds or updates the articles of one file.
    pub async fn import(
        &self,
        actor: &Actor,
        name: String,
        input: impl Read + Send + 'static,
    ) -> Result<ImportReport> {
        let mut import = self.start_import(actor)?;
        import.read(&name, input).await?;
        Ok(import.finish())
    }
}

/// An import under way. Each chunk is committed as it is read, so running an interrupted import
/// again finishes it.
pub struct Import {
    engine: Engine,
    actor: Actor,
    token: i64,
    report: ImportReport,
}

impl Import {
    pub async fn read(&mut self, name: &str, input: impl Read + Send + 'static) -> Result<()> {
        let before = self.report.clone();
        let (sender, mut chunks) = mpsc::channel(1);
        let parser = tokio::task::spawn_blocking(move || parse(input, &sender));
        while let Some(chunk) = chunks.recv().await {
            self.store(name, chunk).await?;
        }

        let added = self.report.added - before.added;
        let updated = self.report.updated - before.updated;
        let mut tx = self.engine.store.write().await?;
        let detail = json!({ "added": added, "updated": updated });
        self.engine.audit(&mut tx, &self.actor, AuditAction::Import, name, detail).await?;
        tx.commit().await?;

        parser.await.map_err(internal)?.map_err(|cause| match added + updated {
            0 => Error::invalid(name, cause),
            kept => {
                Error::invalid(name, format!("{cause} (the {kept} articles before that were kept)"))
            }
        })
    }

    pub fn finish(self) -> ImportReport {
        self.report
    }

    async fn store(&mut self, file: &str, chunk: Chunk) -> Result<()> {
        let articles: Vec<_> =
            chunk.iter().filter_map(|(_, record)| record.as_ref().ok()).collect();
        let mut tx = self.engine.store.write().await?;
        let outcomes = upsert(&mut tx, &articles, self.token, self.engine.clock.now()).await?;
        tx.commit().await?;

        let mut outcomes = outcomes.into_iter();
        for (line, record) in chunk {
            let incoming = match record {
                Ok(incoming) => incoming,
                Err(reason) => {
                    self.reject(file, line, reason);
                    continue;
                }
            };
            match outcomes.next().expect("one outcome for each article") {
                Outcome::Added => self.report.added += 1,
                Outcome::Updated => self.report.updated += 1,
                Outcome::Unchanged => self.report.unchanged += 1,
                Outcome::Duplicate => {
                    let reason = format!("the id `{}` came earlier in this import", incoming.id());
                    self.reject(file, line, reason);
                }
            }
        }
        Ok(())
    }

    fn reject(&mut self, file: &str, line: u64, reason: String) {
        self.report.reject(Rejection { place: Place::line(file, line), reason });
    }
}

/// Sends all that can be read before it reports why the rest cannot.
fn parse(input: impl Read, chunks: &mpsc::Sender<Chunk>) -> io::Result<()> {
    let (mut chunk, mut bytes) = (Chunk::new(), 0);
    let read = read_json_lines(input)?.try_for_each(|record| {
        let record = record?;
        let incoming = record.article.map(Incoming::new);
        bytes += incoming.as_ref().map_or(0, Incoming::bytes);
        chunk.push((record.line, incoming));
        if chunk.len() == CHUNK_RECORDS || bytes >= CHUNK_BYTES {
            bytes = 0;
            chunks
                .blocking_send(std::mem::take(&mut chunk))
                .map_err(|_| io::ErrorKind::BrokenPipe)?;
        }
        Ok(())
    });
    // The receiver is gone only when the import has already failed.
    _ = chunks.blocking_send(chunk);
    read
}

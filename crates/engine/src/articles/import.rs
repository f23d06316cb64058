//! Importing: one thread parses while the database writes, a bounded chunk at a time. Each chunk is
//! committed as it is read, so running an interrupted import again finishes it.

use std::ops::ControlFlow;
use std::time::Duration;

use katachi_api::{
    Actor, AuditAction, Error, ImportOptions, ImportReport, Permission, Position, Rejection,
    Result, Timestamp, Upsert, message,
};
use katachi_formats::{
    ImportedOutput, Outcome, OutputColumns, Record, Source, read_articles, read_outputs,
};
use serde_json::json;
use tokio::sync::mpsc;

use super::upsert::{Incoming, upsert};
use crate::Engine;
use crate::store::{Sql, internal, sql};

const CHUNK_RECORDS: usize = 500;
const CHUNK_BYTES: usize = 1_500_000;
/// How long automatic runs and the search index wait for the next chunk of an import, before they take it to have died.
const LONGEST_SILENCE: Duration = Duration::from_mins(5);

/// What to import. An id may come only once in all the sources together.
pub struct Import {
    pub sources: Vec<Source<'static>>,
    pub options: ImportOptions,
    /// The task whose existing outputs the sources hold, if they do not hold articles.
    pub outputs: Option<String>,
}

impl From<Source<'static>> for Import {
    fn from(source: Source<'static>) -> Self {
        Self { sources: vec![source], options: ImportOptions::default(), outputs: None }
    }
}

enum Entry {
    Article(Box<Incoming>),
    Output(ImportedOutput),
}

type Chunk = Vec<Record<Entry>>;

impl Engine {
    /// Among several sources, one that cannot be read is rejected as a record would be.
    pub async fn import(&self, actor: &Actor, import: impl Into<Import>) -> Result<ImportReport> {
        self.import_watched(actor, import.into(), &|_| {}).await
    }

    /// [`Self::import`], telling `progress` the counts so far.
    pub async fn import_watched(
        &self,
        actor: &Actor,
        Import { sources, options, outputs }: Import,
        progress: &(dyn Fn(&ImportReport) + Sync),
    ) -> Result<ImportReport> {
        actor.require(Permission::Import)?;
        let (task, columns) = match &outputs {
            Some(name) => {
                let version = self.load_version(name, None).await?;
                (Some(version.task_id), Some(version.output_columns()?))
            }
            None => (None, None),
        };
        let names: Vec<_> = sources.iter().map(Source::name).collect();
        let (sender, mut chunks) = mpsc::channel(1);
        let parser = tokio::task::spawn_blocking(move || {
            parse(sources, &options, columns.as_ref(), &sender)
        });

        let mut importer = Importer {
            engine: self,
            actor,
            task,
            token: rand::random(),
            report: Default::default(),
        };
        let mut stored = Ok(());
        while stored.is_ok()
            && let Some(chunk) = chunks.recv().await
        {
            stored = importer.store(chunk).await;
            progress(&importer.report);
        }
        let report = importer.finish(&names, outputs).await?;
        stored?;

        match parser.await.map_err(internal)? {
            Ok(()) => Ok(report),
            Err(rejection) => Err(stopped_by(rejection, report.added + report.updated)),
        }
    }
}

/// A condition: some process is in the middle of an import.
pub(crate) fn is_importing(now: Timestamp) -> Sql {
    sql!("EXISTS (SELECT 1 FROM imports WHERE expires_at > :now)", now)
}

fn stopped_by(Rejection { place, reason, reason_ja }: Rejection, kept: u64) -> Error {
    let at = match place.position {
        None => place.file.clone(),
        Some(Position::Line(number) | Position::Row(number)) => {
            format!("{} {number}行目", place.file)
        }
        Some(Position::Entry(number)) => format!("{} {number}件目", place.file),
    };
    let message = match kept {
        0 => message!("{reason}", "{at}：{reason_ja}"),
        _ => message!(
            "{reason} (the {kept} records before that were kept)",
            "{at}：{reason_ja}（その前の{kept}件は保存しました）",
        ),
    };
    Error::mistaken(place.to_string(), message)
}

struct Importer<'a> {
    engine: &'a Engine,
    actor: &'a Actor,
    /// Whose outputs are imported.
    task: Option<i64>,
    token: i64,
    report: ImportReport,
}

impl Importer<'_> {
    async fn store(&mut self, chunk: Chunk) -> Result<()> {
        let Self { engine, actor, token, .. } = *self;
        let (mut articles, mut outputs) = (Vec::new(), Vec::new());
        for record in &chunk {
            match &record.outcome {
                Outcome::Read(Entry::Article(article)) => articles.push(&**article),
                Outcome::Read(Entry::Output(output)) => outputs.push(output),
                Outcome::Rejected(_) | Outcome::Skipped(_) => {}
            }
        }
        let now = engine.clock.now();
        let mut tx = engine.store.write_bulk().await?;
        let stored = match self.task {
            None => upsert(&mut tx, &articles, token, now).await?,
            Some(task) => engine.import_outputs(&mut tx, actor, task, &outputs, token).await?,
        };
        tx.execute(sql!(
            "INSERT INTO imports (token, expires_at) VALUES (:token, :expires_at)
             ON CONFLICT (token) DO UPDATE SET expires_at = excluded.expires_at",
            token,
            expires_at = now + LONGEST_SILENCE,
        ))
        .await?;
        tx.commit().await?;

        let mut stored = stored.into_iter();
        for Record { place, outcome } in chunk {
            let outcome = match outcome {
                Outcome::Read(_) => stored.next().expect("one outcome for each entry"),
                Outcome::Rejected(reason) => Err(reason),
                Outcome::Skipped(kind) => {
                    self.report.skip(kind);
                    continue;
                }
            };
            match outcome {
                Ok(Upsert::Added) => self.report.added += 1,
                Ok(Upsert::Updated) => self.report.updated += 1,
                Ok(Upsert::Unchanged) => self.report.unchanged += 1,
                Err(reason) => self.report.reject(Rejection::new(place, reason)),
            }
        }
        Ok(())
    }

    async fn finish(self, names: &[String], outputs: Option<String>) -> Result<ImportReport> {
        let Self { engine, actor, token, report, .. } = self;
        let subject = match names {
            [first, rest @ ..] if rest.len() > 2 => format!("{first} and {} more", rest.len()),
            _ => names.join(", "),
        };
        let mut detail = json!({ "added": report.added, "updated": report.updated });
        if let Some(task) = outputs {
            detail["outputs"] = task.into();
        }
        let mut tx = engine.store.write().await?;
        let now = engine.clock.now();
        tx.execute(sql!(
            "DELETE FROM imports WHERE token = :token OR expires_at < :now",
            token,
            now
        ))
        .await?;
        engine.audit(&mut tx, actor, AuditAction::Import, &subject, detail).await?;
        tx.commit().await?;
        Ok(report)
    }
}

/// Sends all that can be read before it reports why the rest cannot.
fn parse(
    sources: Vec<Source>,
    options: &ImportOptions,
    columns: Option<&OutputColumns>,
    chunks: &mpsc::Sender<Chunk>,
) -> Result<(), Rejection> {
    let (mut chunk, mut bytes) = (Chunk::new(), 0);
    let mut put = |record: Record<Entry>| {
        bytes += match &record.outcome {
            Outcome::Read(Entry::Article(article)) => article.bytes(),
            Outcome::Read(Entry::Output(found)) => json!(found.output).to_string().len(),
            Outcome::Rejected(_) | Outcome::Skipped(_) => 0,
        };
        chunk.push(record);
        if chunk.len() == CHUNK_RECORDS || bytes >= CHUNK_BYTES {
            bytes = 0;
            // The receiver is gone only when the import has already failed.
            if chunks.blocking_send(std::mem::take(&mut chunk)).is_err() {
                return ControlFlow::Break(());
            }
        }
        ControlFlow::Continue(())
    };
    let several = sources.len() > 1;
    let read = sources.into_iter().take_while(|_| !chunks.is_closed()).try_for_each(|source| {
        let read = match columns {
            Some(columns) => {
                read_outputs(source, options, columns, |record| put(record.map(Entry::Output)))
            }
            None => read_articles(source, options, |record| {
                put(record.map(|article| Entry::Article(Incoming::new(article).into())))
            }),
        };
        match read {
            Err(rejection) if several => {
                _ = put(rejection.into());
                Ok(())
            }
            other => other,
        }
    });
    _ = chunks.blocking_send(chunk);
    read
}

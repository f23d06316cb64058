//! Exports, read a page at a time so that neither memory nor a connection is held for a slow reader.

use std::io::{self, Read};

use bytes::Bytes;
use futures::{Stream, stream};
use katachi_api::{Actor, Error, Export, ExportLine, Kind, Permission, Result, RunId, RunRef};
use katachi_formats::{Exporter, OutputColumns, exporter};

use crate::articles::revisions;
use crate::store::{Db, Row, Sql, internal, list, sql};
use crate::tasks::{Version, task_id};
use crate::{Engine, off_thread};

const PAGE_ROWS: u32 = 500;
const PAGE_ROWS_WITH_ARTICLES: u32 = 50;
const TAIL_BYTES: u64 = 256 * 1024;

impl Engine {
    /// A task's published outputs, or every item of one of its runs, as the bytes of a file.
    pub async fn export(
        &self,
        actor: &Actor,
        task: &str,
        export: Export,
    ) -> Result<impl Stream<Item = Result<Bytes>> + Send + use<>> {
        actor.require(Permission::Read)?;
        let mut db = self.store.read();
        let (source, version) = match export.run {
            None => (Source::Published { task: task_id(&mut db, task).await? }, None),
            Some(run) => {
                let run = self.run_row(run_of_task(&mut db, task, run).await?).await?;
                (Source::Run(run.run), Some(run.version))
            }
        };
        let columns = self.load_version(task, version).await?.output_columns()?;
        let writer = exporter(export.format, columns, export.articles).map_err(cannot_write)?;
        let mut pages = Box::new(Pages { db, source, with_articles: export.articles, after: 0 });
        let first = pages.next().await?;
        Ok(stream::try_unfold(Stage::Rows(first, pages, writer), Stage::next))
    }
}

enum Stage {
    Rows(Vec<ExportLine>, Box<Pages>, Box<dyn Exporter>),
    /// What a format can write only once it has seen every row.
    Tail(Box<dyn Read + Send>),
}

impl Stage {
    async fn next(mut self) -> Result<Option<(Bytes, Self)>> {
        loop {
            let (bytes, next) = match self {
                Self::Rows(lines, _, writer) if lines.is_empty() => {
                    let tail = off_thread(|| writer.finish()).await?.map_err(cannot_write)?;
                    (Vec::new(), Self::Tail(tail))
                }
                // The next page loads while this one is written.
                Self::Rows(lines, mut pages, mut writer) => {
                    let write = off_thread(move || (writer.page(&lines), writer));
                    let ((bytes, writer), next) = tokio::try_join!(write, pages.next())?;
                    (bytes.map_err(cannot_write)?, Self::Rows(next, pages, writer))
                }
                Self::Tail(mut tail) => {
                    let read = move || -> io::Result<_> {
                        let mut bytes = Vec::new();
                        tail.by_ref().take(TAIL_BYTES).read_to_end(&mut bytes)?;
                        Ok((bytes, Self::Tail(tail)))
                    };
                    match off_thread(read).await?.map_err(internal)? {
                        (bytes, _) if bytes.is_empty() => return Ok(None),
                        more => more,
                    }
                }
            };
            if !bytes.is_empty() {
                return Ok(Some((bytes.into(), next)));
            }
            self = next;
        }
    }
}

fn cannot_write(cause: impl ToString) -> Error {
    Error::invalid("export", cause)
}

#[derive(Clone, Copy)]
enum Source {
    Published { task: i64 },
    Run(RunId),
}

struct Pages {
    db: Db,
    source: Source,
    with_articles: bool,
    after: i64,
}

impl Pages {
    async fn next(&mut self) -> Result<Vec<ExportLine>> {
        let limit = if self.with_articles { PAGE_ROWS_WITH_ARTICLES } else { PAGE_ROWS };
        let read =
            |row: &Row| Ok((row.get("position")?, row.get("revision_id")?, export_line(row)?));
        let mut rows: Vec<(i64, i64, _)> =
            self.db.all(self.source.page(self.after, limit), read).await?;
        self.after = rows.last().map_or(self.after, |&(position, ..)| position);
        if self.with_articles {
            let ids = list(rows.iter().map(|&(_, revision, _)| revision));
            let mut revisions = revisions::load(&mut self.db, ids).await?;
            for (_, revision, line) in &mut rows {
                line.article = revisions.remove(revision).map(|revision| revision.article);
            }
        }
        Ok(rows.into_iter().map(|(_, _, line)| line).collect())
    }
}

impl Source {
    fn page(self, after: i64, limit: u32) -> Sql {
        let entries = match self {
            Self::Published { task } => sql!(
                "SELECT p.article_key AS position, o.revision_id, o.version_id, o.run_id, p.output_id,
                    'usable' AS state, CAST(NULL AS TEXT) AS cause
                 FROM published p JOIN outputs o ON o.id = p.output_id
                 WHERE p.task_id = :task AND p.article_key > :after ORDER BY p.article_key",
                task,
                after
            ),
            Self::Run(run) => sql!(
                "SELECT i.id AS position, i.revision_id, r.version_id, i.run_id, o.id AS output_id,
                    i.state, i.cause
                 FROM items i JOIN runs r ON r.id = i.run_id LEFT JOIN outputs o ON o.item_id = i.id
                 WHERE i.run_id = :run AND i.id > :after
                   AND NOT (SELECT withdrawn FROM articles WHERE key = i.article_key)
                 ORDER BY i.id",
                run,
                after
            ),
        };
        sql!(
            "SELECT e.position, e.revision_id, a.id, r.title, e.state, e.cause, e.run_id,
                COALESCE(x.value, trial.value) AS value, COALESCE(x.flags, trial.flags) AS flags,
                v.number, v.model, COALESCE(
                    (SELECT reviewer FROM decisions WHERE output_id = e.output_id AND kind = 'approve'
                        AND NOT undone ORDER BY id DESC LIMIT 1),
                    (SELECT author FROM outputs WHERE id = e.output_id AND kind = 'edited')) AS reviewer
             FROM (:entries LIMIT :limit) e
             JOIN revisions r ON r.id = e.revision_id
             JOIN articles a ON a.key = r.article_key
             LEFT JOIN versions v ON v.id = e.version_id
             LEFT JOIN output_values x ON x.output_id = e.output_id
             LEFT JOIN trial_outputs trial ON e.output_id IS NULL AND trial.item_id = e.position
             ORDER BY e.position",
            entries,
            limit
        )
    }
}

fn export_line(row: &Row) -> Result<ExportLine> {
    Ok(ExportLine {
        id: row.get("id")?,
        title: row.get("title")?,
        status: row.get("state")?,
        output: row.json_if_any("value")?,
        flags: row.json_if_any("flags")?.unwrap_or_default(),
        cause: row.get("cause")?,
        run: row.get("run_id")?,
        version: row.get("number")?,
        model: row.get("model")?,
        reviewer: row.get("reviewer")?,
        article: None,
    })
}

async fn run_of_task(db: &mut Db, task: &str, run: RunRef) -> Result<RunId> {
    let (which, name) = match run {
        RunRef::Latest => (sql!("kind = 'ordinary'"), format!("latest of {task}")),
        RunRef::Id(id) => (sql!("id = :id", id), format!("{id} of {task}")),
    };
    let query = sql!(
        "SELECT MAX(id) FROM runs WHERE task_id = :task AND :which",
        task = task_id(db, task).await?,
        which
    );
    db.value::<Option<RunId>>(query).await?.ok_or_else(|| Error::not_found(Kind::Run, name))
}

impl Version {
    pub(crate) fn output_columns(&self) -> Result<OutputColumns> {
        let schema = katachi_schema::parse(&self.source.schema);
        let schema = schema.map_err(|_| internal("a saved version's schema does not parse"))?;
        Ok(OutputColumns::of_schema(&schema))
    }
}

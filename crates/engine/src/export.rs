//! Exports, read a page at a time so that neither memory nor a connection is held for a slow reader.

use bytes::Bytes;
use futures::{Stream, stream};
use katachi_api::{Actor, Error, ExportLine, Kind, Permission, Result, RunId, RunRef};
use katachi_formats::write_json_line;

use crate::Engine;
use crate::store::{Db, Row, Sql, sql};
use crate::tasks::task_id;

const PAGE_ROWS: u32 = 500;

#[derive(Clone, Copy)]
enum Source {
    Published { task: i64 },
    Run(RunId),
}

impl Engine {
    /// A task's published outputs, or every item of one of its runs, as JSON Lines.
    pub async fn export(
        &self,
        actor: &Actor,
        task: &str,
        run: Option<RunRef>,
    ) -> Result<impl Stream<Item = Result<Bytes>> + Send + use<>> {
        actor.require(Permission::Read)?;
        let mut db = self.store.read();
        let source = match run {
            None => Source::Published { task: task_id(&mut db, task).await? },
            Some(run) => Source::Run(run_of_task(&mut db, task, run).await?),
        };
        Ok(stream::try_unfold((db, 0), move |(mut db, mut after)| async move {
            let mut lines = Vec::new();
            db.each(source.page(after), &mut |row| {
                after = row.get("position")?;
                write_json_line(&mut lines, &export_line(row)?);
                Ok(())
            })
            .await?;
            Ok((!lines.is_empty()).then(|| (lines.into(), (db, after))))
        }))
    }
}

impl Source {
    fn page(self, after: i64) -> Sql {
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
                 WHERE i.run_id = :run AND i.id > :after ORDER BY i.id",
                run,
                after
            ),
        };
        sql!(
            "SELECT e.position, a.id, r.title, e.state, x.value, x.flags, e.cause, e.run_id, v.number, v.model
             FROM (:entries LIMIT :limit) e
             JOIN revisions r ON r.id = e.revision_id
             JOIN articles a ON a.key = r.article_key
             LEFT JOIN versions v ON v.id = e.version_id
             LEFT JOIN output_values x ON x.output_id = e.output_id
             ORDER BY e.position",
            entries,
            limit = PAGE_ROWS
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
        reviewer: None,
        article: None,
    })
}

async fn run_of_task(db: &mut Db, task: &str, run: RunRef) -> Result<RunId> {
    let (only, name) = match run {
        RunRef::Latest => (sql!("AND reservation_id IS NULL"), format!("latest of {task}")),
        RunRef::Id(id) => (sql!("AND id = :id", id), format!("{id} of {task}")),
    };
    let query = sql!(
        "SELECT MAX(id) FROM runs WHERE task_id = :task :only",
        task = task_id(db, task).await?,
        only
    );
    db.value::<Option<RunId>>(query).await?.ok_or_else(|| Error::not_found(Kind::Run, name))
}

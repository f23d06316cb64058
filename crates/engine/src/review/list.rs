//! Finding outputs by what became of them.

use katachi_api::{
    Actor, Check, OutputFilter, OutputId, OutputRow, OutputStatus, Page, Paging, Permission,
    Result, ReviewOptions,
};

use crate::Engine;
use crate::articles::given;
use crate::paging::{cursor, fetch_limit, page};
use crate::store::{Row, list, sql};

impl Engine {
    /// Newest first.
    pub async fn outputs(
        &self,
        actor: &Actor,
        filter: &OutputFilter,
        paging: &Paging,
    ) -> Result<Page<OutputRow>> {
        actor.require(Permission::Read)?;
        let mut db = self.store.read();
        let (outputs, order) = match filter.check {
            None => (sql!("outputs o WHERE TRUE"), sql!("o.id")),
            Some(check) => (
                sql!(
                    "open_flags f CROSS JOIN outputs o WHERE o.id = f.output_id AND f.name = :check",
                    check
                ),
                sql!("f.output_id"),
            ),
        };
        let query = sql!(
            "SELECT o.id, t.name, o.run_id, a.id AS article, r.title, o.status,
                EXISTS (SELECT 1 FROM published p WHERE p.output_id = o.id) AS is_published,
                COALESCE((
                    SELECT reviewer FROM decisions WHERE output_id = o.id AND NOT undone ORDER BY id DESC LIMIT 1
                ), o.author) AS reviewer
             FROM (
                SELECT o.* FROM :outputs :after :of_task :of_run :in_status :decided_by
                ORDER BY :order DESC LIMIT :limit
             ) o
             JOIN tasks t ON t.id = o.task_id JOIN articles a ON a.key = o.article_key
             JOIN revisions r ON r.id = a.revision_id ORDER BY o.id DESC",
            after = cursor(paging)?.map(|[id]| sql!("AND :order < :id", order, id)),
            of_task = given(&filter.task)
                .map(|task| sql!("AND o.task_id = (SELECT id FROM tasks WHERE name = :task)", task)),
            of_run = filter.run.map(|run| sql!("AND o.run_id = :run", run)),
            // The second half lets SQLite use the index of what has been read.
            in_status = filter.status.map(|status| match status {
                OutputStatus::Unread => sql!("AND o.status = 'unread'"),
                _ => sql!("AND o.status = :status AND o.status <> 'unread'", status),
            }),
            decided_by = given(&filter.reviewer).map(|name| {
                sql!("AND o.id IN (SELECT output_id FROM decisions WHERE reviewer = :name AND NOT undone)", name)
            }),
            limit = fetch_limit(paging),
            outputs,
            order,
        );
        let mut rows = db.all(query, |row| Ok(([row.get("id")?], output_row(row)?))).await?;
        let flags = sql!(
            "SELECT output_id, name FROM open_flags WHERE output_id IN :ids ORDER BY gravity DESC, name",
            ids = list(rows.iter().map(|(_, row)| row.id)),
        );
        db.each(flags, &mut |flag| {
            let owner: OutputId = flag.get("output_id")?;
            if let Some((_, row)) = rows.iter_mut().find(|(_, row)| row.id == owner) {
                row.checks.extend(flag.get::<String>("name")?.parse::<Check>());
            }
            Ok(())
        })
        .await?;
        Ok(page(rows, paging))
    }

    pub async fn review_options(&self, actor: &Actor) -> Result<ReviewOptions> {
        actor.require(Permission::Read)?;
        let mut db = self.store.read();
        let runs = sql!(
            "SELECT r.id, t.name FROM runs r JOIN tasks t ON t.id = r.task_id
             WHERE r.usable > 0 AND r.kind = 'ordinary' ORDER BY r.id DESC LIMIT 100"
        );
        Ok(ReviewOptions {
            tasks: db.all(sql!("SELECT name FROM tasks ORDER BY id"), Row::first).await?,
            runs: db.all(runs, |row| Ok((row.get("id")?, row.get("name")?))).await?,
            reviewers: db
                .all(sql!("SELECT DISTINCT reviewer FROM decisions ORDER BY 1"), Row::first)
                .await?,
        })
    }
}

fn output_row(row: &Row) -> Result<OutputRow> {
    Ok(OutputRow {
        id: row.get("id")?,
        task: row.get("name")?,
        run: row.get("run_id")?,
        article: row.get("article")?,
        title: row.get("title")?,
        status: row.get("status")?,
        published: row.get("is_published")?,
        checks: Vec::new(),
        reviewer: row.get("reviewer")?,
    })
}

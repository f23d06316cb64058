//! Tasks and their immutable versions.

use katachi_api::{
    Actor, AuditAction, Checks, Error, Kind, Model, Page, Paging, Permission, Result, SaveVersion,
    Saved, TaskSource, VersionRow, VersionView, message,
};
use katachi_task::Task;
use serde_json::json;

use crate::paging::{cursor, fetch_limit, page};
use crate::store::{Db, Json, Row, Sql, Tx, row, sql};
use crate::{Engine, counts, off_thread};

/// A version with the row numbers that runs refer to.
pub(crate) struct Version {
    pub(crate) id: i64,
    pub(crate) task_id: i64,
    pub(crate) row: VersionRow,
    pub(crate) source: TaskSource,
}

impl Engine {
    /// The latest version of each task.
    pub async fn tasks(&self, actor: &Actor) -> Result<Vec<VersionRow>> {
        actor.require(Permission::Read)?;
        let query = select_versions(None, sql!("v.number = t.latest ORDER BY t.id"));
        self.store.read().all(query, version_row).await
    }

    /// Newest first.
    pub async fn versions(
        &self,
        actor: &Actor,
        task: &str,
        paging: &Paging,
    ) -> Result<Page<VersionRow>> {
        actor.require(Permission::Read)?;
        let mut db = self.store.read();
        let which = sql!(
            "t.id = :task_id :after ORDER BY v.number DESC LIMIT :limit",
            task_id = task_id(&mut db, task).await?,
            after = cursor(paging)?.map(|[number]| sql!("AND v.number < :number", number)),
            limit = fetch_limit(paging),
        );
        let read = |row: &Row| Ok(([row.get("number")?], version_row(row)?));
        Ok(page(db.all(select_versions(None, which), read).await?, paging))
    }

    /// One version with its files; the latest if no number is given.
    pub async fn version(
        &self,
        actor: &Actor,
        task: &str,
        number: Option<u32>,
    ) -> Result<VersionView> {
        actor.require(Permission::Read)?;
        let Version { row, source, .. } = self.load_version(task, number).await?;
        Ok(VersionView { version: row, source })
    }

    /// Saves the next version, unless it would equal the latest. Whatever would fail on every
    /// article is refused here.
    pub async fn save_version(
        &self,
        actor: &Actor,
        task: &str,
        save: &SaveVersion,
    ) -> Result<Saved> {
        actor.require(Permission::SaveVersions)?;
        let compiled = self.check_version(task, &save.source).await?;
        let mut tx = self.store.write().await?;
        let saved = self.add_version(&mut tx, actor, &actor.name, task, save, &compiled).await?;
        tx.commit().await?;
        Ok(saved)
    }

    pub(crate) async fn check_version(&self, task: &str, source: &TaskSource) -> Result<Task> {
        check_name(task)?;
        source.references.keys().try_for_each(|name| check_file_name(name))?;
        let (model, _) = self.resolve_model(&source.settings.model).await?;
        compile(source, &model).await
    }

    /// The actor saves what the author wrote. They differ when a draft is accepted.
    pub(crate) async fn add_version(
        &self,
        tx: &mut Tx,
        actor: &Actor,
        author: &str,
        task: &str,
        save: &SaveVersion,
        compiled: &Task,
    ) -> Result<Saved> {
        tx.lock("tasks").await?;
        for other in compiled.other_tasks().iter().filter(|other| *other != task) {
            task_id(tx, other).await?;
        }
        if let Some(latest) = find_version(tx, task, None).await? {
            if latest.source == save.source {
                return Ok(Saved { version: latest.row, changed: false });
            }
            if save.based_on.is_some_and(|number| number != latest.row.number) {
                return Err(conflict(latest.row));
            }
        }
        let version = self.insert_version(tx, author, task, save, compiled).await?;
        let detail = json!({ "version": version.number, "author": author });
        self.audit(tx, actor, AuditAction::SaveVersion, task, detail).await?;
        Ok(Saved { version, changed: true })
    }

    pub(crate) async fn load_version(&self, task: &str, number: Option<u32>) -> Result<Version> {
        let mut db = self.store.read();
        task_id(&mut db, task).await?;
        let missing = || Error::not_found(Kind::Version, number.unwrap_or_default());
        find_version(&mut db, task, number).await?.ok_or_else(missing)
    }

    /// Gives a new database its first tasks.
    pub(crate) async fn add_starter_tasks(&self) -> Result<()> {
        let is_new = || sql!("SELECT NOT EXISTS (SELECT 1 FROM tasks)");
        if !self.store.read().value::<bool>(is_new()).await? {
            return Ok(());
        }
        let mut starters = Vec::new();
        for (name, source) in katachi_task::starters() {
            let (model, _) = self.resolve_model(&source.settings.model).await?;
            let compiled = compile(&source, &model).await?;
            let note = String::new();
            let save = SaveVersion { source, note, based_on: None, keep_outputs_current: false };
            starters.push((name, save, compiled));
        }
        let mut tx = self.store.write().await?;
        tx.lock("tasks").await?;
        if tx.value(is_new()).await? {
            for (name, save, compiled) in &starters {
                self.insert_version(&mut tx, "Katachi", name, save, compiled).await?;
                give_starter_checks(&mut tx, name, &katachi_task::starter_checks(&save.source))
                    .await?;
            }
        }
        tx.commit().await
    }

    async fn insert_version(
        &self,
        tx: &mut Tx,
        author: &str,
        task: &str,
        save: &SaveVersion,
        compiled: &Task,
    ) -> Result<VersionRow> {
        let next = sql!(
            "INSERT INTO tasks (name, latest, current_from) VALUES (:task, 1, 1)
             ON CONFLICT (name) DO UPDATE SET latest = tasks.latest + 1,
                current_from = CASE WHEN :keep THEN tasks.current_from ELSE tasks.latest + 1 END
             RETURNING id, latest",
            task,
            keep = save.keep_outputs_current,
        );
        let (task_id, number): (i64, u32) =
            tx.one(next, |row| Ok((row.get("id")?, row.get("latest")?))).await?;
        let version = VersionRow {
            task: task.into(),
            number,
            model: save.source.settings.model.clone(),
            note: save.note.clone(),
            author: author.into(),
            saved_at: self.clock.now(),
        };
        let insert = sql!(
            "INSERT INTO versions (task_id, number, model, note, author, saved_at, source)
             VALUES (:task_id, :number, :model, :note, :author, :now, :source) RETURNING id",
            task_id,
            number,
            model = version.model,
            note = version.note,
            author,
            now = version.saved_at,
            source = Json(&save.source),
        );
        let id: i64 = tx.value(insert).await?;
        if !save.keep_outputs_current {
            counts::mark(tx, sql!("outputs WHERE task_id = :task_id", task_id)).await?;
        }
        let fields = compiled.reads().iter().map(|field| row![id, field]).collect();
        tx.execute_rows("INSERT INTO version_fields (version_id, field) VALUES :rows", fields)
            .await?;
        Ok(version)
    }
}

pub(crate) async fn give_starter_checks(tx: &mut Tx, task: &str, checks: &Checks) -> Result<()> {
    let checks = Json(checks);
    tx.execute(sql!("UPDATE tasks SET checks = :checks WHERE name = :task", checks, task))
        .await
        .map(drop)
}

pub(crate) async fn compile(source: &TaskSource, model: &Model) -> Result<Task> {
    let (source, model) = (source.clone(), model.clone());
    let compiled = off_thread(move || Task::compile(&source, &model)).await?;
    compiled.map_err(|problems| Error::InvalidTask { problems })
}

pub(crate) async fn task_id(db: &mut Db, name: &str) -> Result<i64> {
    let found = db.optional(sql!("SELECT id FROM tasks WHERE name = :name", name), Row::first);
    found.await?.ok_or_else(|| Error::not_found(Kind::Task, name))
}

pub(crate) fn conflict(latest: VersionRow) -> Error {
    Error::VersionConflict { task: latest.task, latest: latest.number, author: latest.author }
}

pub(crate) async fn find_version(
    db: &mut Db,
    task: &str,
    number: Option<u32>,
) -> Result<Option<Version>> {
    let which = sql!("t.name = :task AND v.number = COALESCE(:number, t.latest)", task, number);
    db.optional(select_versions(Some(sql!(", v.id, v.task_id, v.source")), which), |row| {
        Ok(Version {
            id: row.get("id")?,
            task_id: row.get("task_id")?,
            row: version_row(row)?,
            source: row.json("source")?,
        })
    })
    .await
}

fn select_versions(more_columns: Option<Sql>, which: Sql) -> Sql {
    sql!(
        "SELECT t.name, v.number, v.model, v.note, v.author, v.saved_at :more_columns
         FROM versions v JOIN tasks t ON t.id = v.task_id WHERE :which",
        more_columns,
        which
    )
}

fn version_row(row: &Row) -> Result<VersionRow> {
    Ok(VersionRow {
        task: row.get("name")?,
        number: row.get("number")?,
        model: row.get("model")?,
        note: row.get("note")?,
        author: row.get("author")?,
        saved_at: row.get("saved_at")?,
    })
}

/// A task's name is also a folder's name and a part of URLs.
pub(crate) fn check_name(name: &str) -> Result<()> {
    let plain = name.starts_with(char::is_alphanumeric)
        && name.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c));
    if plain && name.chars().count() <= 64 {
        return Ok(());
    }
    let rule = message!(
        "use up to 64 letters, digits, `-`, `_` and `.`, starting with a letter or digit",
        "タスク名は文字か数字で始まる64文字以内にしてください。記号は `-`、`_`、`.` が使えます。",
    );
    Err(Error::mistaken(format!("task name `{name}`"), rule))
}

/// `task pull` writes a file of this name, which must stay inside its folder.
fn check_file_name(name: &str) -> Result<()> {
    let special = |c: char| c.is_control() || r#"/\:*?"<>|"#.contains(c);
    if name.is_empty() || name.len() > 200 || name.starts_with(['.', '~']) || name.contains(special)
    {
        let rule = message!("not a plain file name", "`{name}` は参照ファイルの名前に使えません。");
        return Err(Error::mistaken(format!("reference `{name}`"), rule));
    }
    Ok(())
}

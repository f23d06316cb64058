//! A task's checks: their settings, and running them over outputs.

use std::collections::HashMap;
use std::sync::Arc;

use futures::{StreamExt, TryStreamExt, stream};
use katachi_api::{
    Actor, Article, AuditAction, Check, Checks, ChecksSaved, Error, Flag, Gravity, Judged,
    OutputId, Permission, Result, SaveVersion, Saved, TaskSource,
};
use katachi_task::{Checker, Task, Usable, duplicate_flag, fingerprint};
use serde_json::{Value, json};

use crate::articles::revisions;
use crate::review::flags;
use crate::store::{Db, Json, Row, internal, list, row, sql};
use crate::tasks::{compile, task_id};
use crate::worker::survive;
use crate::{Engine, off_thread, outputs};

/// How many stored outputs are judged again in one transaction.
const PAGE_OUTPUTS: usize = 500;
/// How much of articles' text is loaded at once.
const PAGE_CHARACTERS: usize = 1_000_000;

/// One version of a task with its checks, for outputs that are not stored.
pub struct Judge {
    task: Task,
    pub(crate) checker: Checker,
    /// The first article that had each fingerprint, unless that check is off.
    seen: Option<HashMap<[u8; 32], (blake3::Hash, String)>>,
}

impl Judge {
    pub fn judge(&self, output: &Value, article: Option<&Article>) -> Judged {
        let failure = self.task.judge_output(output).err();
        let (reason, reason_ja) =
            failure.map_or((None, None), |it| (Some(it.message), it.message_ja));
        let flags = self.checker.check(output, article);
        Judged { usable: reason.is_none(), reason, reason_ja, flags }
    }

    /// Also flags an output that repeats one given earlier for another article.
    pub fn judge_next(&mut self, output: &Value, article: Option<&Article>) -> Judged {
        let mut judged = self.judge(output, article);
        if let (Some(seen), Some(article), Some(fingerprint)) =
            (&mut self.seen, article, fingerprint(output))
        {
            let Article { id, title, body, .. } = article;
            let this = blake3::Hasher::new()
                .update(json!([id, title]).to_string().as_bytes())
                .update(body.as_bytes())
                .finalize();
            let name = if id.is_empty() { title } else { id };
            let (first, name) = seen.entry(fingerprint).or_insert_with(|| (this, name.clone()));
            if *first != this {
                judged.flags.insert(0, duplicate_flag(name));
            }
        }
        judged
    }
}

impl Engine {
    pub async fn checks(&self, actor: &Actor, task: &str) -> Result<Checks> {
        actor.require(Permission::Read)?;
        let mut db = self.store.read();
        let task = task_id(&mut db, task).await?;
        db.value(sql!("SELECT checks FROM tasks WHERE id = :task", task)).await.map(|Json(it)| it)
    }

    /// Changes a task's checks, and judges its stored outputs again. That calls no model.
    pub async fn save_checks(
        &self,
        actor: &Actor,
        task: &str,
        checks: &Checks,
    ) -> Result<ChecksSaved> {
        actor.require(Permission::SaveVersions)?;
        let version = self.load_version(task, None).await?;
        validate(checks, &version.source).await?;
        let mut tx = self.store.write().await?;
        let save = sql!(
            "UPDATE tasks SET checks = :checks, checks_number = checks_number + 1
             WHERE id = :task AND checks <> :checks",
            checks = Json(checks),
            task = version.task_id,
        );
        let changed = tx.execute(save).await? > 0;
        if changed {
            self.audit(&mut tx, actor, AuditAction::SaveChecks, task, json!(checks)).await?;
        }
        tx.commit().await?;
        // Its own task, so that it goes on if the caller hangs up.
        let engine = self.clone();
        let judging = tokio::spawn(async move { engine.check_again(version.task_id).await });
        Ok(ChecksSaved { changed, judged: judging.await.map_err(internal)?? })
    }

    /// Saves a task's folder. Nothing is saved unless the version and the checks suit each other.
    pub async fn save_version_and_checks(
        &self,
        actor: &Actor,
        task: &str,
        save: &SaveVersion,
        checks: &Checks,
    ) -> Result<(Saved, ChecksSaved)> {
        actor.require(Permission::SaveVersions)?;
        validate(checks, &save.source).await?;
        let saved = self.save_version(actor, task, save).await?;
        Ok((saved, self.save_checks(actor, task, checks).await?))
    }

    /// The judge of one version; the latest if no number is given.
    pub async fn judge(&self, actor: &Actor, task: &str, version: Option<u32>) -> Result<Judge> {
        let checks = self.checks(actor, task).await?;
        let version = self.load_version(task, version).await?;
        let (model, _) = self.resolve_model(&version.row.model).await?;
        let task = compile(&version.source, &model).await?;
        let seen = (!checks.off.contains(&Check::Duplicate)).then(HashMap::new);
        Ok(Judge { task, seen, checker: fitted_checker(checks, version.source).await? })
    }

    /// The checker for files that are not saved, whether or not their task is.
    pub(crate) async fn draft_checker(
        &self,
        actor: &Actor,
        task: Option<&str>,
        source: &TaskSource,
    ) -> Result<Checker> {
        let checks = match self.checks(actor, task.unwrap_or_default()).await {
            Err(Error::NotFound { .. }) => starter_checks(source).await?,
            saved => saved?,
        };
        fitted_checker(checks, source.clone()).await
    }

    /// Judges the generated outputs that earlier checks judged, and returns how many they were.
    /// It can stop anywhere, and whoever calls it next goes on from there.
    pub(crate) async fn check_again(&self, task: i64) -> Result<u64> {
        let mut db = self.store.read();
        let behind = sql!(
            "o.task_id = :task AND o.kind = 'generated'
             AND o.checks_number < (SELECT checks_number FROM tasks WHERE id = :task)",
            task
        );
        let versions =
            sql!("SELECT DISTINCT o.version_id FROM outputs o WHERE :behind ORDER BY 1", behind);
        let mut judged = 0;
        for version in db.all(versions, Row::first::<i64>).await? {
            let checks = VersionChecks::load(&mut db, version).await?;
            let mut after = OutputId(0);
            loop {
                let page = sql!(
                    "SELECT o.id, o.revision_id, r.characters, x.value, x.flags FROM outputs o
                     JOIN output_values x ON x.output_id = o.id JOIN revisions r ON r.id = o.revision_id
                     WHERE o.id > :after AND o.version_id = :version AND :behind ORDER BY o.id LIMIT :limit",
                    after,
                    version,
                    behind,
                    limit = PAGE_OUTPUTS,
                );
                let page = db.all(page, stored_output).await?;
                let Some(last) = page.last() else { break };
                after = last.key;
                judged += page.len() as u64;
                self.store_findings(task, checks.run(self, page).await?).await?;
            }
        }
        Ok(judged)
    }

    async fn store_findings(&self, task: i64, mut page: Vec<Checking<OutputId>>) -> Result<()> {
        let mut tx = self.store.write_bulk().await?;
        outputs::lock(&mut tx).await?;
        // Another process may have got there first, with later checks.
        let behind = sql!(
            "SELECT id FROM outputs WHERE id IN :ids AND checks_number < :number",
            ids = list(page.iter().map(|output| output.key)),
            number = page[0].checked.checks_number,
        );
        let behind: Vec<OutputId> = tx.all(behind, Row::first).await?;
        page.retain(|output| behind.contains(&output.key));
        let marks =
            page.iter().map(|it| row![it.key, it.checked.checks_number, it.checked.fingerprint]);
        tx.execute_rows(
            "UPDATE outputs SET checks_number = v.column2, fingerprint = v.column3
             FROM (VALUES :rows) AS v WHERE outputs.id = v.column1",
            marks.collect(),
        )
        .await?;
        flags::replace(&mut tx, page.iter().map(|it| (it.key, &*it.usable.flags)).collect())
            .await?;
        flags::take_effect(&mut tx, task, &sql!("o.id IN :ids", ids = list(behind))).await?;
        tx.commit().await
    }
}

/// The task's checks as they were at one moment, ready for the outputs of one version.
#[derive(Clone)]
pub(crate) struct VersionChecks {
    pub(crate) number: i64,
    checker: Arc<Checker>,
    finds_duplicates: bool,
}

/// An output on its way through the checks, which add to its flags and fill in `checked`.
pub(crate) struct Checking<K> {
    pub(crate) key: K,
    pub(crate) revision: i64,
    pub(crate) characters: usize,
    pub(crate) usable: Usable,
    pub(crate) checked: Checked,
}

/// What is stored with an output besides its flags. The default leaves it to be judged again.
#[derive(Clone, Copy, Default)]
pub(crate) struct Checked {
    pub(crate) checks_number: i64,
    pub(crate) fingerprint: Option<i64>,
}

impl VersionChecks {
    pub(crate) async fn load(db: &mut Db, version: i64) -> Result<Self> {
        let query = sql!(
            "SELECT t.checks, t.checks_number, v.source FROM versions v JOIN tasks t ON t.id = v.task_id
             WHERE v.id = :version",
            version
        );
        let read =
            |row: &Row| Ok((row.json("checks")?, row.get("checks_number")?, row.json("source")?));
        let (checks, number, source): (Checks, _, _) = db.one(query, read).await?;
        let finds_duplicates = !checks.off.contains(&Check::Duplicate);
        Ok(Self { number, finds_duplicates, checker: fitted_checker(checks, source).await?.into() })
    }

    /// One page of articles loads while the page before it is checked.
    pub(crate) async fn run<K: Send + 'static>(
        &self,
        engine: &Engine,
        outputs: Vec<Checking<K>>,
    ) -> Result<Vec<Checking<K>>> {
        let (mut pages, mut room) = (Vec::<Vec<_>>::new(), 0);
        for output in outputs {
            if output.characters >= room {
                pages.push(Vec::new());
                room = PAGE_CHARACTERS;
            }
            room = room.saturating_sub(output.characters);
            pages.last_mut().expect("the first output finds no room").push(output);
        }
        let pages = pages.into_iter().map(|page| self.clone().run_page(engine.store.read(), page));
        stream::iter(pages.collect::<Vec<_>>()).buffered(3).try_concat().await
    }

    async fn run_page<K: Send + 'static>(
        self,
        mut db: Db,
        mut page: Vec<Checking<K>>,
    ) -> Result<Vec<Checking<K>>> {
        let ids = list(page.iter().map(|output| output.revision));
        let revisions = revisions::load(&mut db, ids).await?;
        off_thread(move || {
            for Checking { revision, usable, checked, .. } in &mut page {
                let article = &revisions[revision].article;
                usable.flags.extend(self.flags(&usable.output, article));
                usable.flags.sort_by_key(|flag| std::cmp::Reverse(flag.gravity));
                let hash = self.finds_duplicates.then(|| fingerprint(&usable.output)).flatten();
                checked.fingerprint =
                    hash.and_then(|hash| hash.first_chunk().copied()).map(i64::from_le_bytes);
                checked.checks_number = self.number;
            }
            page
        })
        .await
    }

    /// A crash in a check must neither lose a paid output nor let it pass unread.
    fn flags(&self, output: &Value, article: &Article) -> Vec<Flag> {
        survive(|| self.checker.check(output, Some(article))).unwrap_or_else(|crash| {
            vec![Flag {
                check: "crashed".into(),
                field: String::new(),
                message: crash.message,
                message_ja: "この出力のチェック中に Katachi が異常終了しました。原因はログにあります".into(),
                span: None,
                gravity: Gravity::High,
            }]
        })
    }
}

fn stored_output(row: &Row) -> Result<Checking<OutputId>> {
    let mut flags: Vec<Flag> = row.json("flags")?;
    flags.retain(Flag::is_repair);
    Ok(Checking {
        key: row.get("id")?,
        revision: row.get("revision_id")?,
        characters: row.get("characters")?,
        usable: Usable { output: row.json("value")?, flags },
        checked: Checked::default(),
    })
}

pub(crate) async fn starter_checks(source: &TaskSource) -> Result<Checks> {
    let source = source.clone();
    off_thread(move || katachi_task::starter_checks(&source)).await
}

async fn validate(checks: &Checks, source: &TaskSource) -> Result<()> {
    let (checks, source) = (checks.clone(), source.clone());
    let checker = off_thread(move || Checker::new(&checks, &source)).await?;
    checker.map(drop).map_err(|problems| Error::InvalidTask { problems })
}

/// Checks are saved against one version. Another may lack a field or a reference file that they
/// name, and is checked without that column.
async fn fitted_checker(mut checks: Checks, source: TaskSource) -> Result<Checker> {
    let build = move || {
        Checker::new(&checks, &source).or_else(|_| {
            checks.references.retain(|column| {
                let alone = Checks { references: vec![column.clone()], ..Checks::default() };
                Checker::new(&alone, &source).is_ok()
            });
            Checker::new(&checks, &source)
        })
    };
    off_thread(build).await?.map_err(|problems| Error::InvalidTask { problems })
}

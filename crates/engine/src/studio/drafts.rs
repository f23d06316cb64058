//! Each person has at most one draft of a task, which only they can change.

use std::time::Duration;

use katachi_api::{
    Actor, Counted, DraftRow, DraftState, DraftView, Error, Kind, Permission, Result, SaveDraft,
    StartTask, Timestamp, UserId,
};

use crate::Engine;
use crate::articles::fold;
use crate::store::{Db, Json, Row, Sql, Tx, sql};
use crate::tasks::{check_name, find_version};

const MAX_DRAFTS_PER_PERSON: usize = 100;

impl Engine {
    /// The actor's own drafts, and the submitted ones that they may accept. Newest first.
    pub async fn drafts(&self, actor: &Actor) -> Result<Vec<DraftRow>> {
        actor.require(Permission::Draft)?;
        let which = sql!(":visible ORDER BY d.changed_at DESC", visible = visible_to(actor));
        self.store.read().all(select_drafts(None, which), draft_row).await
    }

    pub(crate) async fn waiting_drafts(&self, actor: &Actor) -> Result<Vec<DraftRow>> {
        let mut drafts = self.drafts(actor).await?;
        drafts.retain(|draft| match draft.state {
            DraftState::Editing => false,
            DraftState::Submitted => actor.role.may(Permission::SaveVersions),
            DraftState::Returned => true,
        });
        Ok(drafts)
    }

    /// One of the [`drafts`](Self::drafts), with its files.
    pub async fn draft(&self, actor: &Actor, task: &str, author: &str) -> Result<DraftView> {
        actor.require(Permission::Draft)?;
        let found = find_draft(&mut self.store.read(), actor, task, author).await?;
        found.ok_or_else(|| Error::not_found(Kind::Draft, format!("{task} ({author})")))
    }

    /// Returns nothing when the files equal the latest version, which leaves no draft to keep.
    pub async fn save_draft(
        &self,
        actor: &Actor,
        task: &str,
        save: &SaveDraft,
    ) -> Result<Option<DraftRow>> {
        let user = author(actor)?;
        check_name(task)?;
        let mut tx = self.lock_drafts(task).await?;
        let old = find_draft(&mut tx, actor, task, &actor.name).await?;
        match &old {
            // The same save again, because its answer was lost.
            Some(old) if old.source == save.source && old.draft.based_on == save.based_on => {
                return Ok(Some(old.draft.clone()));
            }
            Some(old) if Some(old.draft.changed_at) != save.seen => {
                return Err(Error::DraftChanged);
            }
            Some(_) => {}
            None => check_room(&mut tx, user).await?,
        }
        let latest = find_version(&mut tx, task, None).await?;
        if save.based_on > latest.as_ref().map_or(0, |latest| latest.row.number) {
            return Err(Error::not_found(Kind::Version, save.based_on));
        }
        if latest.is_some_and(|latest| latest.source == save.source) {
            delete_draft(&mut tx, task, &actor.name).await?;
            return tx.commit().await.map(|()| None);
        }
        let next = old.map(|old| old.draft.changed_at + Duration::from_millis(1));
        tx.execute(sql!(
            "INSERT INTO drafts (task, user_id, based_on, state, note, remark, changed_at, source)
             VALUES (:task, :user, :based_on, 'editing', '', '', :changed_at, :source)
             ON CONFLICT (task, user_id) DO UPDATE SET based_on = excluded.based_on,
                changed_at = excluded.changed_at, source = excluded.source,
                state = CASE drafts.state WHEN 'submitted' THEN 'editing' ELSE drafts.state END",
            task,
            user,
            based_on = save.based_on,
            changed_at = next.max(Some(self.clock.now())),
            source = Json(&save.source),
        ))
        .await?;
        let saved = tx.one(select_drafts(None, named(task, &actor.name)), draft_row).await?;
        tx.commit().await.map(|()| Some(saved))
    }

    /// Begins a new task as a draft of one of the starters.
    pub async fn start_task(&self, actor: &Actor, start: &StartTask) -> Result<DraftRow> {
        author(actor)?;
        let mut starters = katachi_task::starters().into_iter();
        let (_, source) = starters
            .find(|(name, _)| *name == start.starter)
            .ok_or_else(|| Error::not_found(Kind::Task, &start.starter))?;
        let taken = Error::TaskExists { task: start.task.clone() };
        if find_version(&mut self.store.read(), &start.task, None).await?.is_some() {
            return Err(taken);
        }
        let save = SaveDraft { source, based_on: 0, seen: None };
        match self.save_draft(actor, &start.task, &save).await {
            Ok(None) | Err(Error::DraftChanged) => Err(taken),
            Ok(Some(draft)) => Ok(draft),
            Err(error) => Err(error),
        }
    }

    /// Makes an earlier version's files the actor's draft, in place of the one that was `seen`.
    pub async fn restore_version(
        &self,
        actor: &Actor,
        task: &str,
        number: u32,
        seen: Option<Timestamp>,
    ) -> Result<Option<DraftRow>> {
        author(actor)?;
        let source = self.load_version(task, Some(number)).await?.source;
        let based_on = self.load_version(task, None).await?.row.number;
        self.save_draft(actor, task, &SaveDraft { source, based_on, seen }).await
    }

    /// Whatever changes a task's drafts takes its turn here.
    pub(super) async fn lock_drafts(&self, task: &str) -> Result<Tx> {
        let mut tx = self.store.write().await?;
        tx.lock(&format!("drafts of {task}")).await?;
        Ok(tx)
    }
}

pub(super) fn author(actor: &Actor) -> Result<UserId> {
    actor.require(Permission::Draft)?;
    actor.user.ok_or_else(|| Error::invalid("draft", "a draft belongs to a person with an account"))
}

async fn check_room(db: &mut Db, user: UserId) -> Result<()> {
    let held: usize =
        db.value(sql!("SELECT COUNT(*) FROM drafts WHERE user_id = :user", user)).await?;
    if held < MAX_DRAFTS_PER_PERSON {
        return Ok(());
    }
    Err(Error::TooMany { what: Counted::DraftsPerPerson, limit: MAX_DRAFTS_PER_PERSON })
}

pub(super) async fn find_draft(
    db: &mut Db,
    actor: &Actor,
    task: &str,
    author: &str,
) -> Result<Option<DraftView>> {
    let which =
        sql!(":named AND :visible", named = named(task, author), visible = visible_to(actor));
    let read = |row: &Row| Ok(DraftView { draft: draft_row(row)?, source: row.json("source")? });
    db.optional(select_drafts(Some(sql!(", d.source")), which), read).await
}

pub(super) async fn delete_draft(tx: &mut Tx, task: &str, author: &str) -> Result<()> {
    tx.execute(sql!("DELETE FROM drafts AS d WHERE :named", named = named(task, author)))
        .await
        .map(drop)
}

/// A condition on the draft `d`.
pub(super) fn named(task: &str, author: &str) -> Sql {
    sql!(
        "d.task = :task AND d.user_id = (SELECT id FROM users WHERE folded_name = :author)",
        task,
        author = fold(author)
    )
}

fn visible_to(actor: &Actor) -> Sql {
    sql!(
        "(d.user_id = :user OR (d.state = 'submitted' AND :accepts))",
        user = actor.user,
        accepts = actor.role.may(Permission::SaveVersions),
    )
}

fn select_drafts(more_columns: Option<Sql>, which: Sql) -> Sql {
    sql!(
        "SELECT d.task, u.name, d.state, d.based_on, COALESCE(t.latest, 0) AS latest, d.note,
            d.returned_by, d.remark, d.changed_at :more_columns
         FROM drafts d JOIN users u ON u.id = d.user_id LEFT JOIN tasks t ON t.name = d.task
         WHERE :which",
        more_columns,
        which
    )
}

fn draft_row(row: &Row) -> Result<DraftRow> {
    Ok(DraftRow {
        task: row.get("task")?,
        author: row.get("name")?,
        state: row.get("state")?,
        based_on: row.get("based_on")?,
        latest: row.get("latest")?,
        note: row.get("note")?,
        returned_by: row.get("returned_by")?,
        remark: row.get("remark")?,
        changed_at: row.get("changed_at")?,
    })
}

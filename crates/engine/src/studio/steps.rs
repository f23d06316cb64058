//! A draft's way to a version. Each step acts only on the very text that its caller has seen.

use katachi_api::{
    Actor, AuditAction, DraftRow, DraftState, DraftStep, DraftView, Error, Permission, Result,
    SaveDraft, SaveVersion, Saved, TaskSource,
};
use katachi_task::Task;
use serde_json::json;

use super::drafts::{author, delete_draft, find_draft, named};
use super::merge::{merge, refuse_unmerged};
use crate::checks::starter_checks;
use crate::store::{Tx, sql};
use crate::tasks::{conflict, give_starter_checks};
use crate::{Engine, note, off_thread};

impl Engine {
    /// Offers the actor's draft to the prompt engineers. One that they could not accept is refused.
    pub async fn submit_draft(
        &self,
        actor: &Actor,
        task: &str,
        step: &DraftStep,
    ) -> Result<DraftRow> {
        author(actor)?;
        let DraftView { draft, source } = self.draft(actor, task, &actor.name).await?;
        if draft.based_on < draft.latest {
            return Err(conflict(self.load_version(task, None).await?.row));
        }
        self.check_draft(task, &source).await?;
        let note = step.note.clone();
        let submitted = DraftRow { state: DraftState::Submitted, note, ..draft };
        self.mark(actor, AuditAction::SubmitDraft, submitted, step).await
    }

    /// Gives a draft back to its author, with the step's note as the reason.
    pub async fn return_draft(
        &self,
        actor: &Actor,
        task: &str,
        author: &str,
        step: &DraftStep,
    ) -> Result<DraftRow> {
        actor.require(Permission::SaveVersions)?;
        let returned = DraftRow {
            state: DraftState::Returned,
            returned_by: Some(actor.name.clone()),
            remark: step.note.clone(),
            ..self.draft(actor, task, author).await?.draft
        };
        self.mark(actor, AuditAction::ReturnDraft, returned, step).await
    }

    /// Saves the actor's own draft, or a submitted one, as the next version under its author's name.
    pub async fn accept_draft(
        &self,
        actor: &Actor,
        task: &str,
        author: &str,
        step: &DraftStep,
    ) -> Result<Saved> {
        actor.require(Permission::SaveVersions)?;
        let DraftView { draft, source } = self.draft(actor, task, author).await?;
        let compiled = self.check_draft(task, &source).await?;
        let checks = if draft.based_on == 0 { Some(starter_checks(&source).await?) } else { None };
        let save = SaveVersion {
            source,
            note: if step.note.is_empty() { &draft.note } else { &step.note }.clone(),
            based_on: Some(draft.based_on),
            keep_outputs_current: step.keep_outputs_current,
        };
        let mut tx = self.hold(actor, &draft, step).await?;
        let saved = self.add_version(&mut tx, actor, &draft.author, task, &save, &compiled).await?;
        if let Some(checks) = checks.filter(|_| saved.changed) {
            give_starter_checks(&mut tx, task, &checks).await?;
        }
        delete_draft(&mut tx, task, author).await?;
        tx.commit().await.map(|()| saved)
    }

    /// Deletes the actor's draft, and returns what it held.
    pub async fn discard_draft(
        &self,
        actor: &Actor,
        task: &str,
        step: &DraftStep,
    ) -> Result<DraftView> {
        author(actor)?;
        let view = self.draft(actor, task, &actor.name).await?;
        let mut tx = self.hold(actor, &view.draft, step).await?;
        delete_draft(&mut tx, task, &actor.name).await?;
        tx.commit().await.map(|()| view)
    }

    /// Brings into the actor's draft what was saved since it began. Where both changed the same
    /// lines, both are kept between markers, and the draft cannot be saved until those are gone.
    pub async fn merge_draft(
        &self,
        actor: &Actor,
        task: &str,
        step: &DraftStep,
    ) -> Result<Option<DraftRow>> {
        author(actor)?;
        let DraftView { draft, source } = self.draft(actor, task, &actor.name).await?;
        let (base, latest) = (self.base_of(&draft).await?, self.load_version(task, None).await?);
        let based_on = latest.row.number;
        let source = off_thread(move || merge(base.as_ref(), &source, &latest)).await??;
        self.save_draft(actor, task, &SaveDraft { source, based_on, seen: Some(step.seen) }).await
    }

    /// The files that a draft started from, unless it is of a new task.
    pub(super) async fn base_of(&self, draft: &DraftRow) -> Result<Option<TaskSource>> {
        Ok(match draft.based_on {
            0 => None,
            number => Some(self.load_version(&draft.task, Some(number)).await?.source),
        })
    }

    async fn check_draft(&self, task: &str, source: &TaskSource) -> Result<Task> {
        refuse_unmerged(source)?;
        self.check_version(task, source).await
    }

    /// Stores a draft's new state.
    async fn mark(
        &self,
        actor: &Actor,
        action: AuditAction,
        draft: DraftRow,
        step: &DraftStep,
    ) -> Result<DraftRow> {
        let mut tx = self.hold(actor, &draft, step).await?;
        tx.execute(sql!(
            "UPDATE drafts AS d SET state = :state, note = :note, returned_by = :by, remark = :remark
             WHERE :named",
            state = draft.state,
            note = draft.note,
            by = draft.returned_by,
            remark = draft.remark,
            named = named(&draft.task, &draft.author),
        ))
        .await?;
        let detail = json!({ "author": draft.author, "note": step.note });
        self.audit(&mut tx, actor, action, &draft.task, detail).await?;
        tx.commit().await.map(|()| draft)
    }

    /// A transaction in which the draft is both what was just read and what the caller saw.
    async fn hold(&self, actor: &Actor, read: &DraftRow, step: &DraftStep) -> Result<Tx> {
        note::check_length(&step.note)?;
        let mut tx = self.lock_drafts(&read.task).await?;
        let now = find_draft(&mut tx, actor, &read.task, &read.author).await?;
        let unchanged = now.is_some_and(|now| now.draft.changed_at == read.changed_at);
        if unchanged && read.changed_at == step.seen { Ok(tx) } else { Err(Error::DraftChanged) }
    }
}

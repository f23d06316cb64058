//! Approving, editing, rejecting and regenerating one output, and taking that back.

use katachi_api::{
    Actor, AuditAction, Decide, Decision, DecisionId, DecisionKind, Error, Judged, Kind, OutputId,
    OutputStatus, Permission, Result, ReviewAction, message,
};
use katachi_task::EditorsNote;
use serde_json::{Value, json};

use super::cards::article_of;
use super::claims::{end_claims, other_claimant};
use crate::Engine;
use crate::note::check_length;
use crate::outputs::{self, NewOutput, Origin};
use crate::publishing::republish;
use crate::store::{Db, Row, Sql, Tx, sql};

impl Engine {
    pub async fn decide(&self, actor: &Actor, id: OutputId, decide: &Decide) -> Result<Decision> {
        actor.require(Permission::Review)?;
        let output = outputs::output(&mut self.store.read(), id).await?;
        let (kind, reason, note) = match &decide.action {
            ReviewAction::Edit { value } if *value != output.value => {
                (DecisionKind::Edit, None, "")
            }
            ReviewAction::Approve | ReviewAction::Edit { .. } => (DecisionKind::Approve, None, ""),
            ReviewAction::Reject { reason, note } => {
                (DecisionKind::Reject, Some(*reason), note.trim())
            }
            ReviewAction::Regenerate { note } => (DecisionKind::Regenerate, None, note.trim()),
        };
        check_note(note, kind)?;
        let mut new_value = None;
        if let (DecisionKind::Edit, ReviewAction::Edit { value }) = (kind, &decide.action) {
            let Judged { reason, reason_ja, .. } = self.try_edit(actor, id, value.clone()).await?;
            if let Some(reason) = reason {
                return Err(Error::Invalid {
                    field: "value".into(),
                    reason,
                    message_ja: reason_ja,
                });
            }
            new_value = Some(value);
        }

        let article = article_of(&mut self.store.read(), id).await?;
        let mut tx = match kind {
            DecisionKind::Regenerate => {
                let note = EditorsNote { answer: output.value.to_string(), text: note.into() };
                self.open_regeneration(actor, &output.task, &article, note).await?
            }
            _ => self.store.write().await?,
        };
        let subject = Subject::lock(&mut tx, id).await?;
        self.refuse_overwriting(&mut tx, actor, &subject, decide.based_on).await?;
        // Approving an edit whose article has changed says that it suits the new revision too.
        if kind == DecisionKind::Approve && subject.is_outdated_edit {
            new_value = Some(&output.value);
        }
        let edit = match new_value {
            Some(value) => {
                Some(self.insert_edit(&mut tx, actor, &subject, value, decide.revision).await?)
            }
            None => None,
        };
        let record = sql!(
            "INSERT INTO decisions (output_id, kind, reason, note, reviewer, decided_at, edit_id, previous_status)
             VALUES (:id, :kind, :reason, :note, :name, :now, :edit, :previous) RETURNING *",
            id,
            kind,
            reason,
            note,
            name = actor.name,
            now = self.clock.now(),
            edit,
            previous = subject.status,
        );
        let decision = tx.one(record, decision).await?;
        let status = match kind {
            DecisionKind::Approve if edit.is_none() => OutputStatus::Approved,
            DecisionKind::Approve | DecisionKind::Edit => OutputStatus::Corrected,
            DecisionKind::Reject | DecisionKind::Regenerate => OutputStatus::Rejected,
        };
        set_status(&mut tx, id, status).await?;
        republish(&mut tx, subject.task, &subject.article(), self.clock.now()).await?;
        let detail = json!({ "kind": kind, "task": output.task, "article": article });
        self.audit(&mut tx, actor, AuditAction::Review, &format!("output {id}"), detail).await?;
        end_claims(&mut tx, &[id]).await?;
        tx.commit().await?;
        if kind == DecisionKind::Regenerate {
            self.wake.send_replace(());
        }
        Ok(decision)
    }

    /// Takes back the latest decision on an article. Only an admin may undo someone else's.
    /// A regeneration that has started goes on, because it may be paid for already.
    pub async fn undo_decision(&self, actor: &Actor, id: DecisionId) -> Result<Decision> {
        actor.require(Permission::Review)?;
        let mut tx = self.store.write().await?;
        outputs::lock(&mut tx).await?;
        let standing = sql!("SELECT * FROM decisions WHERE id = :id AND NOT undone", id);
        let read = |row: &Row| Ok((decision(row)?, row.get("previous_status")?));
        let found = tx.optional(standing, read).await?;
        let (undone, previous_status) =
            found.ok_or_else(|| Error::not_found(Kind::Decision, id))?;
        if undone.reviewer != actor.name {
            actor.require(Permission::Publish)?;
        }
        if let Some(later) =
            last_decision(&mut tx, undone.output).await?.filter(|last| last.id != id)
        {
            return Err(Error::AlreadyDecided { reviewer: later.reviewer });
        }
        tx.execute(sql!("UPDATE decisions SET undone = TRUE WHERE id = :id", id)).await?;
        set_status(&mut tx, undone.output, previous_status).await?;
        if let Some(edit) = undone.edit {
            set_status(&mut tx, edit, OutputStatus::Undone).await?;
        }
        let subject = Subject::lock(&mut tx, undone.output).await?;
        republish(&mut tx, subject.task, &subject.article(), self.clock.now()).await?;
        let (output, detail) = (undone.output, json!({ "kind": undone.kind }));
        self.audit(&mut tx, actor, AuditAction::UndoReview, &format!("output {output}"), detail)
            .await?;
        end_claims(&mut tx, &[output, undone.edit.unwrap_or(output)]).await?;
        tx.commit().await?;
        Ok(undone)
    }

    async fn refuse_overwriting(
        &self,
        tx: &mut Tx,
        actor: &Actor,
        subject: &Subject,
        based_on: Option<DecisionId>,
    ) -> Result<()> {
        let last = last_decision(tx, subject.id).await?;
        // One's own decision on another of the article's outputs is no surprise.
        let unseen = |last: &Decision| {
            Some(last.id) > based_on && (last.reviewer != actor.name || last.output == subject.id)
        };
        let is_replaced = matches!(subject.status, OutputStatus::Corrected | OutputStatus::Undone);
        if is_replaced || last.as_ref().is_some_and(unseen) {
            let reviewer = last.map_or_else(|| actor.name.clone(), |last| last.reviewer);
            return Err(Error::AlreadyDecided { reviewer });
        }
        match tx.optional(other_claimant(actor, subject.id, self.clock.now()), Row::first).await? {
            Some(reviewer) => Err(Error::Claimed { reviewer }),
            None => Ok(()),
        }
    }

    /// `read` is the number of the revision that the editor saw.
    async fn insert_edit(
        &self,
        tx: &mut Tx,
        actor: &Actor,
        subject: &Subject,
        value: &Value,
        read: Option<u32>,
    ) -> Result<OutputId> {
        let revision = sql!(
            "SELECT CASE WHEN r.number > :read
                THEN (SELECT id FROM revisions WHERE article_key = a.key AND number = :read) ELSE r.id END
             FROM articles a JOIN revisions r ON r.id = a.revision_id WHERE a.key = :key",
            read = read.map(|number| number.max(1)),
            key = subject.article_key,
        );
        let edit = NewOutput {
            article_key: subject.article_key,
            revision: tx.value(revision).await?,
            origin: Origin::Edited { version: subject.version, author: &actor.name },
            value,
            flags: &[],
        };
        let id = outputs::insert(tx, subject.task, &[edit], self.clock.now()).await?[0];
        set_status(tx, id, OutputStatus::Approved).await.map(|()| id)
    }
}

/// The output that a decision is about, under the lock on outputs.
struct Subject {
    id: OutputId,
    task: i64,
    article_key: i64,
    /// For an imported output, the task's latest.
    version: i64,
    status: OutputStatus,
    is_outdated_edit: bool,
}

impl Subject {
    async fn lock(tx: &mut Tx, id: OutputId) -> Result<Self> {
        outputs::lock(tx).await?;
        let query = sql!(
            "SELECT o.task_id, o.article_key, o.status,
                COALESCE(o.version_id, (SELECT MAX(id) FROM versions WHERE task_id = o.task_id)) AS version,
                EXISTS (SELECT 1 FROM outdated_edits e WHERE e.id = o.id) AS is_outdated_edit
             FROM outputs o WHERE o.id = :id",
            id
        );
        tx.one(query, |row| {
            Ok(Self {
                id,
                task: row.get("task_id")?,
                article_key: row.get("article_key")?,
                version: row.get("version")?,
                status: row.get("status")?,
                is_outdated_edit: row.get("is_outdated_edit")?,
            })
        })
        .await
    }

    fn article(&self) -> Sql {
        sql!("SELECT :key", key = self.article_key)
    }
}

/// The latest decision that stands on this output, or on another of the same article and task.
pub(super) async fn last_decision(db: &mut Db, output: OutputId) -> Result<Option<Decision>> {
    let query = sql!(
        "SELECT d.* FROM outputs o
         JOIN outputs sibling ON sibling.article_key = o.article_key AND sibling.task_id = o.task_id
         JOIN decisions d ON d.output_id = sibling.id AND NOT d.undone
         WHERE o.id = :output ORDER BY d.id DESC LIMIT 1",
        output
    );
    db.optional(query, decision).await
}

pub(super) fn decision(row: &Row) -> Result<Decision> {
    Ok(Decision {
        id: row.get("id")?,
        output: row.get("output_id")?,
        kind: row.get("kind")?,
        reason: row.get("reason")?,
        note: row.get("note")?,
        edit: row.get("edit_id")?,
        reviewer: row.get("reviewer")?,
        decided_at: row.get("decided_at")?,
    })
}

async fn set_status(tx: &mut Tx, id: OutputId, status: OutputStatus) -> Result<()> {
    tx.execute(sql!("UPDATE outputs SET status = :status WHERE id = :id", status, id))
        .await
        .map(drop)
}

fn check_note(note: &str, kind: DecisionKind) -> Result<()> {
    check_length(note)?;
    if note.is_empty() && kind == DecisionKind::Regenerate {
        let reason = message!(
            "say what the model should do differently",
            "モデルに直してほしい点を書いてください。"
        );
        return Err(Error::mistaken("note", reason));
    }
    Ok(())
}

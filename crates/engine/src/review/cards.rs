//! What a reviewer is shown of an output.

use katachi_api::{
    Actor, CardArticle, Error, FieldDiff, Judged, Kind, OutputId, Permission, Result, ReviewCard,
    Shape,
};
use serde_json::Value;

use super::claims::other_claimant;
use super::decisions::last_decision;
use super::diff::diff;
use crate::articles::{html, revisions};
use crate::outputs::{self, select_outputs};
use crate::store::{Db, Json, Row, list, sql};
use crate::{Engine, off_thread};

impl Engine {
    /// In the order of the queue.
    pub(super) async fn cards(
        &self,
        actor: &Actor,
        outputs: &[OutputId],
    ) -> Result<Vec<ReviewCard>> {
        let ordered = sql!(
            "SELECT output_id FROM review_queue WHERE output_id IN :outputs ORDER BY lane, place",
            outputs = list(outputs)
        );
        let mut cards = Vec::new();
        for output in self.store.read().all(ordered, Row::first).await? {
            cards.push(self.card(actor, output).await?);
        }
        Ok(cards)
    }

    pub(super) async fn card(&self, actor: &Actor, id: OutputId) -> Result<ReviewCard> {
        let mut db = self.store.read();
        // Read first, so that nothing on the card is older than the decision that it names.
        let last_decision = last_decision(&mut db, id).await?;
        let mut output = outputs::output(&mut db, id).await?;
        let query = sql!(
            "SELECT a.revision_id, q.lane, p.output_id AS published, (:claimant) AS claimed_by
             FROM outputs o JOIN articles a ON a.key = o.article_key
             LEFT JOIN review_queue q ON q.output_id = o.id
             LEFT JOIN published p ON p.task_id = o.task_id AND p.article_key = o.article_key AND p.output_id <> o.id
             WHERE o.id = :id",
            claimant = other_claimant(actor, id, self.clock.now()),
            id
        );
        let read = |row: &Row| {
            Ok((
                row.get("revision_id")?,
                row.get("lane")?,
                row.get("published")?,
                row.get("claimed_by")?,
            ))
        };
        let (revision, lane, published, claimed_by): (i64, _, Option<OutputId>, _) =
            db.one(query, read).await?;
        let published = select_outputs(&mut db, sql!("o.id = :published", published)).await?.pop();
        if !output.flags.is_empty() {
            let open = sql!("SELECT name FROM open_flags WHERE output_id = :id", id);
            let open: Vec<String> = db.all(open, Row::first).await?;
            output.flags.retain(|flag| open.contains(&flag.check));
        }
        let revision = revisions::load(&mut db, list([revision])).await?.remove(&revision);
        let revisions::Revision { number, article, .. } = revision.ok_or(Error::Internal)?;
        let article = off_thread(move || CardArticle {
            body_html: html::render(&article.body),
            id: article.id,
            title: article.title,
            lang: article.lang,
            revision: number,
        });
        Ok(ReviewCard {
            output,
            lane,
            article: article.await?,
            published,
            last_decision,
            claimed_by,
        })
    }

    /// How an output differs from its article's published one. Empty if nothing is published.
    pub async fn diff_to_published(&self, actor: &Actor, id: OutputId) -> Result<Vec<FieldDiff>> {
        actor.require(Permission::Read)?;
        let mut db = self.store.read();
        let output = outputs::output(&mut db, id).await?;
        let published = sql!(
            "SELECT x.value FROM outputs o
             JOIN published p ON p.task_id = o.task_id AND p.article_key = o.article_key
             JOIN output_values x ON x.output_id = p.output_id WHERE o.id = :id",
            id
        );
        let Some(Json(published)) = db.optional(published, Row::first).await? else {
            return Ok(Vec::new());
        };
        off_thread(move || diff(&published, &output.value)).await
    }

    /// The form in which to edit the outputs of a version; the latest if no number is given.
    pub async fn shape(&self, actor: &Actor, task: &str, version: Option<u32>) -> Result<Shape> {
        let judge = self.judge(actor, task, version).await?;
        off_thread(move || judge.checker.shape()).await
    }

    /// Judges a value as an edit of this output, and stores nothing.
    pub async fn try_edit(&self, actor: &Actor, id: OutputId, value: Value) -> Result<Judged> {
        actor.require(Permission::Review)?;
        let mut db = self.store.read();
        let output = outputs::output(&mut db, id).await?;
        let judge = self.judge(actor, &output.task, output.version).await?;
        let article = self.latest_revision(&article_of(&mut db, id).await?).await?.article;
        off_thread(move || judge.judge(&value, Some(&article))).await
    }
}

pub(super) async fn article_of(db: &mut Db, output: OutputId) -> Result<String> {
    let query = sql!(
        "SELECT a.id FROM outputs o JOIN articles a ON a.key = o.article_key WHERE o.id = :output",
        output
    );
    db.optional(query, Row::first).await?.ok_or_else(|| Error::not_found(Kind::Output, output))
}

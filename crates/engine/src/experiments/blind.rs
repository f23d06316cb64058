//! Blind preference: people choose between two outputs without knowing which is whose.

use katachi_api::{
    Actor, BlindPair, Choice, Error, ExperimentId, Kind, Permission, Result, Vote, Votes,
};

use crate::articles::{html, revisions};
use crate::store::{Db, Row, Sql, list, sql};
use crate::{Engine, off_thread};

impl Engine {
    /// A pair that has no vote yet. Each person meets the pairs in an order of their own.
    pub async fn blind_pair(&self, actor: &Actor, id: ExperimentId) -> Result<Option<BlindPair>> {
        actor.require(Permission::Read)?;
        let pairs = self.pairs(id).await?;
        let mut db = self.store.read();
        let secret = secret(&mut db, id).await?;
        let unvoted = sql!(
            "SELECT article_key FROM (:pairs) p
             WHERE NOT EXISTS (SELECT 1 FROM votes WHERE experiment_id = :id AND article_key = p.article_key)",
            pairs,
            id
        );
        let keys: Vec<i64> = db.all(unvoted, Row::first).await?;
        let place = |key: &&i64| {
            *blake3::keyed_hash(secret.as_bytes(), format!("{key} {}", actor.name).as_bytes())
                .as_bytes()
        };
        let Some(&key) = keys.iter().min_by_key(place) else { return Ok(None) };

        let chosen = sql!("SELECT * FROM (:pairs) p WHERE article_key = :key", pairs, key);
        let read = |row: &Row| {
            Ok((row.get("revision_id")?, row.json("baseline")?, row.json("candidate")?))
        };
        let (revision, baseline, candidate): (i64, _, _) = db.one(chosen, read).await?;
        let (left, right) = if candidate_is_left(&secret, key) {
            (candidate, baseline)
        } else {
            (baseline, candidate)
        };
        let article = revisions::load(&mut db, list([revision]))
            .await?
            .remove(&revision)
            .map(|found| found.article);
        let remaining = keys.len() as u64;
        off_thread(move || {
            let article = article?;
            let body_html = html::render(&article.body);
            Some(BlindPair {
                article: article.id,
                title: article.title,
                body_html,
                left,
                right,
                remaining,
            })
        })
        .await
    }

    /// The first person to vote on a pair has its vote, and may change it.
    pub async fn vote(&self, actor: &Actor, id: ExperimentId, vote: &Vote) -> Result<()> {
        actor.require(Permission::Review)?;
        let mut db = self.store.read();
        let find = sql!(
            "SELECT article_key FROM (:pairs) p WHERE article_key = (SELECT key FROM articles WHERE id = :article)",
            pairs = self.pairs(id).await?,
            article = vote.article,
        );
        let key = db
            .optional(find, Row::first)
            .await?
            .ok_or_else(|| Error::not_found(Kind::Article, &vote.article))?;
        let left = candidate_is_left(&secret(&mut db, id).await?, key);
        let record = sql!(
            "INSERT INTO votes (experiment_id, article_key, voter, for_candidate) VALUES (:id, :key, :voter, :for_candidate)
             ON CONFLICT (experiment_id, article_key) DO UPDATE SET for_candidate = excluded.for_candidate
             WHERE votes.voter = excluded.voter",
            id,
            key,
            voter = actor.name,
            for_candidate = (vote.choice != Choice::Tie).then_some((vote.choice == Choice::Left) == left),
        );
        self.store.write_one(record).await.map(drop)
    }

    /// A query for the articles on which the baseline and the candidate both gave an output, and not the same one.
    async fn pairs(&self, id: ExperimentId) -> Result<Sql> {
        let runs = self.experiment_row(id).await?.runs;
        Ok(sql!(
            "SELECT a.article_key, a.revision_id, a.value AS baseline, b.value AS candidate
             FROM (:outputs AND i.run_id = :baseline) a JOIN (:outputs AND i.run_id = :candidate) b
               ON b.article_key = a.article_key AND b.value <> a.value",
            outputs = sql!(
                "SELECT i.article_key, i.revision_id, o.value FROM items i, trial_outputs o WHERE o.item_id = i.id"
            ),
            baseline = runs[0].run,
            candidate = runs[2].run,
        ))
    }
}

pub(super) async fn count_votes(db: &mut Db, id: ExperimentId) -> Result<Votes> {
    let query = sql!(
        "SELECT COUNT(CASE WHEN NOT for_candidate THEN 1 END) AS baseline,
            COUNT(CASE WHEN for_candidate THEN 1 END) AS candidate, COUNT(*) - COUNT(for_candidate) AS ties
         FROM votes WHERE experiment_id = :id",
        id
    );
    db.one(query, |row| {
        Ok(Votes {
            baseline: row.get("baseline")?,
            candidate: row.get("candidate")?,
            ties: row.get("ties")?,
        })
    })
    .await
}

async fn secret(db: &mut Db, id: ExperimentId) -> Result<blake3::Hash> {
    db.value(sql!("SELECT secret FROM experiments WHERE id = :id", id)).await
}

fn candidate_is_left(secret: &blake3::Hash, article_key: i64) -> bool {
    blake3::keyed_hash(secret.as_bytes(), &article_key.to_le_bytes()).as_bytes()[0]
        .is_multiple_of(2)
}

//! Sharing the queue, so that two people never read the same output.

use std::time::Duration;

use katachi_api::{
    Actor, Claim, Claimed, Error, OutputId, Permission, Release, Result, ReviewCard, Timestamp,
};

use super::queue;
use crate::Engine;
use crate::store::{Fragment, Row, Sql, Tx, list, sql};

const CLAIM_LASTS: Duration = Duration::from_mins(2);
const SKIP_LASTS: Duration = Duration::from_hours(8);
const MOST_AT_ONCE: u32 = 10;
const MOST_HELD: usize = 100;

impl Engine {
    pub async fn claim(&self, actor: &Actor, claim: &Claim) -> Result<Claimed> {
        actor.require(Permission::Review)?;
        let (now, holding) = (self.clock.now(), few("holding", &claim.holding)?);
        let mut tx = self.begin_claiming().await?;
        let renew = sql!(
            "SELECT q.output_id FROM review_queue q WHERE q.output_id IN :holding AND :free",
            holding,
            free = free_for(actor),
        );
        let kept = match claim.holding.is_empty() {
            true => Vec::new(),
            false => take(&mut tx, actor, renew, now).await?,
        };
        let next = sql!(
            "SELECT q.output_id FROM review_queue q WHERE :chosen AND :free :not_held
             ORDER BY q.lane, q.place LIMIT :count",
            chosen = queue::chosen(&claim.filter),
            free = free_for(actor),
            not_held = (!claim.holding.is_empty())
                .then(|| sql!("AND q.output_id NOT IN :holding", holding)),
            count = claim.count.min(MOST_AT_ONCE),
        );
        let taken = take(&mut tx, actor, next, now).await?;
        tx.commit().await?;
        let lost = claim.holding.iter().filter(|output| !kept.contains(output)).copied().collect();
        Ok(Claimed { cards: self.cards(actor, &taken).await?, lost })
    }

    /// Opens any output, in the queue or not, and claims it unless someone else has.
    pub async fn claim_output(&self, actor: &Actor, output: OutputId) -> Result<ReviewCard> {
        actor.require(Permission::Review)?;
        let mut tx = self.begin_claiming().await?;
        let unclaimed = sql!(
            "SELECT id AS output_id FROM outputs WHERE id = :output AND NOT EXISTS (:other)",
            output,
            other = other_claimant(actor, output, self.clock.now()),
        );
        take(&mut tx, actor, unclaimed, self.clock.now()).await?;
        tx.commit().await?;
        self.card(actor, output).await
    }

    pub async fn release(&self, actor: &Actor, release: &Release) -> Result<()> {
        actor.require(Permission::Review)?;
        let lasts = if release.skip { SKIP_LASTS } else { Duration::ZERO };
        let give_up = sql!(
            "INSERT INTO claims (output_id, reviewer, skipped, expires_at)
             SELECT id, :name, TRUE, :until FROM outputs WHERE id IN :outputs
             ON CONFLICT (output_id, reviewer) DO UPDATE SET skipped = TRUE, expires_at = excluded.expires_at",
            name = actor.name,
            until = self.clock.now() + lasts,
            outputs = few("outputs", &release.outputs)?,
        );
        let mut tx = self.begin_claiming().await?;
        tx.execute(give_up).await?;
        tx.commit().await
    }

    /// In this transaction every row of `claims` is in force.
    async fn begin_claiming(&self) -> Result<Tx> {
        let mut tx = self.store.write().await?;
        tx.lock("claims").await?;
        let lapsed = sql!("DELETE FROM claims WHERE expires_at <= :now", now = self.clock.now());
        tx.execute(lapsed).await?;
        Ok(tx)
    }
}

/// A decision leaves nothing to keep from others. Call it last, since all claiming waits from here
/// to the commit.
pub(super) async fn end_claims(tx: &mut Tx, outputs: &[OutputId]) -> Result<()> {
    tx.lock("claims").await?;
    tx.execute(sql!("DELETE FROM claims WHERE output_id IN :ids", ids = list(outputs)))
        .await
        .map(drop)
}

/// A query for the name of anyone else who has claimed the output.
pub(super) fn other_claimant(actor: &Actor, output: impl Fragment, now: Timestamp) -> Sql {
    sql!(
        "SELECT reviewer FROM claims
         WHERE output_id = :output AND reviewer <> :name AND NOT skipped AND expires_at > :now LIMIT 1",
        output,
        name = actor.name,
        now
    )
}

/// A condition on the queue's entry `q`: nobody else has claimed it, and the actor has not skipped it.
fn free_for(actor: &Actor) -> Sql {
    sql!(
        "NOT EXISTS (SELECT 1 FROM claims c WHERE c.output_id = q.output_id AND c.skipped = (c.reviewer = :name))",
        name = actor.name
    )
}

/// Claims each `output_id` that `outputs` selects.
async fn take(tx: &mut Tx, actor: &Actor, outputs: Sql, now: Timestamp) -> Result<Vec<OutputId>> {
    let claim = sql!(
        "INSERT INTO claims (output_id, reviewer, skipped, expires_at)
         SELECT output_id, :name, FALSE, :until FROM (:outputs) chosen WHERE TRUE
         ON CONFLICT (output_id, reviewer) DO UPDATE SET skipped = FALSE, expires_at = excluded.expires_at
         RETURNING output_id",
        name = actor.name,
        until = now + CLAIM_LASTS,
        outputs
    );
    tx.all(claim, Row::first).await
}

fn few(what: &str, outputs: &[OutputId]) -> Result<Sql> {
    if outputs.len() > MOST_HELD {
        return Err(Error::TooLarge {
            what: format!("`{what}`"),
            limit: format!("{MOST_HELD} outputs"),
        });
    }
    Ok(list(outputs))
}

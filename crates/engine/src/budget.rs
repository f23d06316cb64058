//! Each person's daily budget. Like a run's cap it is hard: the worst case is reserved before a
//! call is sent, and only a known cost ever replaces it.

use katachi_api::{
    Actor, AuditAction, Budget, Error, Money, Permission, Result, SetBudget, Timestamp,
};
use serde_json::json;

use crate::Engine;
use crate::clock::day_of;
use crate::store::{Db, Tx, sql};

const DEFAULT_DAILY: Money = Money::from_nanos(5_000_000_000);

/// A part of someone's budget, which counts as spent in full until it is settled.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Reservation {
    pub(crate) id: i64,
    pub(crate) amount: Money,
}

impl Engine {
    /// The actor's own budget.
    pub async fn budget(&self, actor: &Actor) -> Result<Budget> {
        actor.require(Permission::Read)?;
        standing(&mut self.store.read(), actor, self.clock.now()).await
    }

    pub async fn set_budget(&self, actor: &Actor, set: &SetBudget) -> Result<Budget> {
        actor.require(Permission::Administer)?;
        let mut tx = self.store.write().await?;
        tx.execute(sql!(
            "INSERT INTO daily_budget (id, amount) VALUES (1, :amount)
             ON CONFLICT (id) DO UPDATE SET amount = excluded.amount",
            amount = set.daily_usd,
        ))
        .await?;
        self.audit(&mut tx, actor, AuditAction::SetBudget, "", json!(set)).await?;
        tx.commit().await?;
        self.budget(actor).await
    }

    /// Refuses more than is left of the budget. The command line has none, and is never refused.
    pub(crate) async fn afford(&self, tx: &mut Tx, actor: &Actor, worst_case: Money) -> Result<()> {
        let Some(user) = actor.user else { return Ok(()) };
        tx.lock(&format!("budget of {user}")).await?;
        let budget = standing(tx, actor, self.clock.now()).await?;
        if worst_case > budget.left() {
            return Err(Error::BudgetSpent { needed_usd: worst_case, budget });
        }
        Ok(())
    }

    /// Commit `tx` before sending anything.
    pub(crate) async fn reserve_budget(
        &self,
        tx: &mut Tx,
        actor: &Actor,
        worst_case: Money,
    ) -> Result<Reservation> {
        self.afford(tx, actor, worst_case).await?;
        let insert = sql!(
            "INSERT INTO reservations (user_id, at, amount) VALUES (:user, :now, :worst_case)
             RETURNING id",
            user = actor.user,
            now = self.clock.now(),
            worst_case,
        );
        Ok(Reservation { id: tx.value(insert).await?, amount: worst_case })
    }
}

/// Replaces what was reserved with what was spent.
pub(crate) async fn settle_budget(tx: &mut Tx, id: i64, spent: Money) -> Result<()> {
    tx.execute(sql!("UPDATE reservations SET amount = :spent WHERE id = :id", spent, id))
        .await
        .map(drop)
}

async fn standing(db: &mut Db, actor: &Actor, now: Timestamp) -> Result<Budget> {
    let today = day_of(now);
    let query = sql!(
        "SELECT COALESCE((SELECT amount FROM daily_budget), :default) AS daily,
            CAST(COALESCE(SUM(amount), 0) AS BIGINT) AS used
         FROM reservations WHERE user_id = :user AND at >= :midnight",
        default = DEFAULT_DAILY,
        user = actor.user,
        midnight = today.start,
    );
    db.one(query, |row| {
        Ok(Budget {
            daily_usd: row.get("daily")?,
            used_usd: row.get("used")?,
            resets_at: today.end,
        })
    })
    .await
}

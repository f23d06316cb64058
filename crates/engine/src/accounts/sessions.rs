//! Signing in and out.

use std::net::IpAddr;
use std::time::Duration;

use katachi_api::{Actor, AuditAction, Error, Result, Role};
use serde_json::json;

use super::credentials::{DAY, Purpose};
use super::{Account, password};
use crate::Engine;
use crate::store::{Tx, sql};

/// A session that has just begun.
pub struct Session {
    pub secret: String,
    pub actor: Actor,
}

impl Session {
    /// However much it is used.
    pub const LIFETIME: Duration = DAY.saturating_mul(30);
}

impl Engine {
    /// An unknown name, a disabled person and a wrong password all get the same answer.
    pub async fn sign_in(&self, name: &str, password: &str, from: IpAddr) -> Result<Session> {
        let (mut tx, account) = self.prove(name, password, from).await?;
        let detail = json!({ "from": from });
        self.audit(&mut tx, &account.actor(), AuditAction::SignIn, &account.name, detail).await?;
        self.begin_session(tx, &account).await
    }

    pub async fn sign_out(&self, secret: &str) -> Result<()> {
        let this = Purpose::Session.live(secret, self.clock.now());
        self.store.write_one(sql!("DELETE FROM credentials AS c WHERE :this", this)).await.map(drop)
    }

    /// Ends all the person's sessions and begins a new one.
    pub async fn change_password(
        &self,
        actor: &Actor,
        current: &str,
        new: &str,
        from: IpAddr,
    ) -> Result<Session> {
        let hash = password::hash(new).await?;
        let (mut tx, account) = self.prove(&actor.name, current, from).await?;
        self.set_password(&mut tx, &account, &hash).await?;
        self.begin_session(tx, &account).await
    }

    /// Gives the demo one account for each role, named after it.
    pub async fn add_demo_accounts(&self) -> Result<()> {
        let mut tx = self.lock_accounts().await?;
        for &role in Role::ALL {
            self.demo_account(&mut tx, role).await?;
        }
        tx.commit().await
    }

    /// Signs in without a password. Only the demo may offer this.
    pub async fn sign_in_to_demo(&self, role: Role) -> Result<Session> {
        let mut tx = self.lock_accounts().await?;
        let account = self.demo_account(&mut tx, role).await?;
        self.begin_session(tx, &account).await
    }

    /// Undoes whatever a visitor did to the account, so that each button does what it says.
    async fn demo_account(&self, tx: &mut Tx, role: Role) -> Result<Account> {
        let upsert = sql!(
            "INSERT INTO users (name, folded_name, role, password_hash, added_at)
             VALUES (:role, :role, :role, :hash, :now)
             ON CONFLICT (folded_name) DO UPDATE SET role = :role, disabled = FALSE RETURNING *",
            role,
            hash = password::UNMATCHABLE,
            now = self.clock.now(),
        );
        tx.one(upsert, Account::from_row).await
    }

    /// Checks a password, and returns its account with the accounts locked.
    async fn prove(&self, name: &str, password: &str, from: IpAddr) -> Result<(Tx, Account)> {
        let this_try = self.admit_try(name, from).await?;
        let account = Account::find(&mut self.store.read(), name).await?;
        let hash =
            account.filter(|account| !account.disabled).and_then(|found| found.password_hash);
        if !password::matches(password, hash.as_deref()).await? {
            return Err(Error::WrongPassword);
        }

        // An admin may have reset or disabled the account while the hash was being computed.
        let mut tx = self.lock_accounts().await?;
        let account = Account::named(&mut tx, name).await?;
        if account.disabled || account.password_hash != hash {
            return Err(Error::WrongPassword);
        }
        this_try.forgive(&mut tx).await?;
        Ok((tx, account))
    }

    /// Also ends the person's sessions and links. Their tokens stay.
    pub(super) async fn set_password(
        &self,
        tx: &mut Tx,
        account: &Account,
        hash: &str,
    ) -> Result<()> {
        let id = account.id;
        tx.execute(sql!("UPDATE users SET password_hash = :hash WHERE id = :id", hash, id)).await?;
        let token = Purpose::Token.kind();
        tx.execute(sql!(
            "DELETE FROM credentials WHERE user_id = :id AND kind <> :token",
            id,
            token
        ))
        .await?;
        self.audit(tx, &account.actor(), AuditAction::SetPassword, &account.name, json!({})).await
    }

    pub(super) async fn begin_session(&self, mut tx: Tx, account: &Account) -> Result<Session> {
        let (id, now) = (account.id, self.clock.now());
        tx.execute(sql!("UPDATE users SET signed_in_at = :now WHERE id = :id", now, id)).await?;
        let expires_at = Some(now + Session::LIFETIME);
        let secret = self.issue(&mut tx, Purpose::Session, Some(id), "", expires_at).await?;
        tx.commit().await?;
        Ok(Session { secret, actor: account.actor() })
    }
}

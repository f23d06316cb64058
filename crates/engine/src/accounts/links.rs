//! One-time links, which are the only way to get a first password.

use std::time::Duration;

use katachi_api::{AuditAction, Error, Invitation, Result, Role, Welcome};
use serde_json::json;

use super::credentials::{DAY, Purpose};
use super::{Account, Session, password};
use crate::Engine;
use crate::store::{Db, Tx, sql};

const SET_UP_LIFETIME: Duration = DAY;
const INVITATION_LIFETIME: Duration = DAY.saturating_mul(7);

impl Engine {
    /// The path of a link that makes the first admin, unless there already is one.
    pub async fn set_up_link(&self) -> Result<Option<String>> {
        let mut tx = self.lock_accounts().await?;
        if has_admin(&mut tx).await? {
            return Ok(None);
        }
        let expires_at = Some(self.clock.now() + SET_UP_LIFETIME);
        let code = self.issue(&mut tx, Purpose::Link, None, "", expires_at).await?;
        tx.commit().await?;
        Ok(Some(path(&code)))
    }

    /// Looks at a link without using it up, since chat and mail programs fetch links too.
    pub async fn welcome(&self, code: &str) -> Result<Welcome> {
        Ok(match self.invited_by(&mut self.store.read(), code).await? {
            None => Welcome::SetUp,
            Some(Account { name, role, .. }) => Welcome::Person { name, role },
        })
    }

    /// Uses up a link, sets the password and signs in. Only a set-up link reads `name`.
    pub async fn accept_link(&self, code: &str, name: &str, password: &str) -> Result<Session> {
        // No one without a link gets to spend our time on a hash.
        self.welcome(code).await?;
        let hash = password::hash(password).await?;

        let mut tx = self.lock_accounts().await?;
        let account = match self.invited_by(&mut tx, code).await? {
            Some(account) => account,
            None => {
                let admin = self.insert_account(&mut tx, name, Role::Admin).await?;
                let detail = json!({ "role": admin.role });
                self.audit(&mut tx, &admin.actor(), AuditAction::AddUser, &admin.name, detail)
                    .await?;
                admin
            }
        };
        self.set_password(&mut tx, &account, &hash).await?;
        self.begin_session(tx, &account).await
    }

    pub(super) async fn invite(&self, mut tx: Tx, account: &Account) -> Result<Invitation> {
        let expires_at = self.clock.now() + INVITATION_LIFETIME;
        let code =
            self.issue(&mut tx, Purpose::Link, Some(account.id), "", Some(expires_at)).await?;
        tx.commit().await?;
        Ok(Invitation { user: account.view(), path: path(&code), expires_at })
    }

    /// Whom a live link is for. A set-up link is for no one yet, and dies once there is an admin.
    async fn invited_by(&self, db: &mut Db, code: &str) -> Result<Option<Account>> {
        let query = sql!(
            "SELECT u.* FROM credentials c LEFT JOIN users u ON u.id = c.user_id WHERE :live",
            live = Purpose::Link.live(code, self.clock.now())
        );
        let found = db.optional(query, |row| {
            row.get::<Option<i64>>("id")?.map(|_| Account::from_row(row)).transpose()
        });
        match found.await?.ok_or(Error::LinkExpired)? {
            None if has_admin(db).await? => Err(Error::LinkExpired),
            account => Ok(account),
        }
    }
}

async fn has_admin(db: &mut Db) -> Result<bool> {
    let admins = sql!(
        "SELECT COUNT(*) FROM users WHERE role = :admin AND NOT disabled",
        admin = Role::Admin
    );
    Ok(db.value::<u64>(admins).await? > 0)
}

fn path(code: &str) -> String {
    format!("/welcome?code={code}")
}

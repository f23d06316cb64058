//! People, and the passwords, sessions, tokens and one-time links that let them in.
//!
//! Every change to an account happens under one lock, so a rule such as "an admin remains" holds
//! across processes.

mod credentials;
mod links;
mod password;
mod people;
mod sessions;
mod throttle;
mod tokens;

use katachi_api::{Actor, Error, Kind, Result, Role, Timestamp, User, UserId, UserState, message};

pub use self::credentials::Credential;
pub use self::sessions::Session;
use crate::Engine;
use crate::articles::fold;
use crate::store::{Db, Row, Tx, sql};

/// A row of `users`.
struct Account {
    id: UserId,
    name: String,
    role: Role,
    password_hash: Option<String>,
    disabled: bool,
    added_at: Timestamp,
    signed_in_at: Option<Timestamp>,
}

impl Account {
    async fn find(db: &mut Db, name: &str) -> Result<Option<Self>> {
        let query = sql!("SELECT * FROM users WHERE folded_name = :name", name = folded(name));
        db.optional(query, Self::from_row).await
    }

    async fn named(db: &mut Db, name: &str) -> Result<Self> {
        Self::find(db, name).await?.ok_or_else(|| Error::not_found(Kind::User, name))
    }

    fn from_row(row: &Row) -> Result<Self> {
        Ok(Self {
            id: row.get("id")?,
            name: row.get("name")?,
            role: row.get("role")?,
            password_hash: row.get("password_hash")?,
            disabled: row.get("disabled")?,
            added_at: row.get("added_at")?,
            signed_in_at: row.get("signed_in_at")?,
        })
    }

    fn require_enabled(&self) -> Result<()> {
        if self.disabled {
            let reason = message!(
                "this person is disabled; enable them first",
                "このメンバーは無効になっています。先に有効にしてください。"
            );
            return Err(Error::mistaken(&self.name, reason));
        }
        Ok(())
    }

    fn actor(&self) -> Actor {
        Actor { user: Some(self.id), name: self.name.clone(), role: self.role }
    }

    fn view(&self) -> User {
        let state = match (self.disabled, &self.password_hash) {
            (true, _) => UserState::Disabled,
            (false, None) => UserState::Invited,
            (false, Some(_)) => UserState::Active,
        };
        User {
            name: self.name.clone(),
            role: self.role,
            state,
            added_at: self.added_at,
            signed_in_at: self.signed_in_at,
        }
    }
}

impl Engine {
    async fn lock_accounts(&self) -> Result<Tx> {
        let mut tx = self.store.write().await?;
        tx.lock("accounts").await?;
        Ok(tx)
    }
}

/// The form in which names are compared.
fn folded(name: &str) -> String {
    fold(name).split_whitespace().collect::<Vec<_>>().join(" ")
}

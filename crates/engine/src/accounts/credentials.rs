//! Random secrets, kept only as hashes. They are too long to guess, so a fast hash is enough.

use std::time::Duration;

use katachi_api::{Actor, Error, Result, Timestamp, UserId};

use super::Account;
use crate::Engine;
use crate::store::{Db, Sql, Tx, sql};

pub(super) const DAY: Duration = Duration::from_secs(24 * 60 * 60);
const SESSION_IDLE: Duration = DAY.saturating_mul(7);
/// Noting every use would turn every read into a write.
const NOTE_USE_EVERY: Duration = Duration::from_secs(10 * 60);

/// What a request presents to say who sent it.
#[derive(Clone)]
pub enum Credential {
    Session(String),
    Token(String),
}

#[derive(Clone, Copy)]
pub(super) enum Purpose {
    Session,
    Token,
    Link,
}

impl Engine {
    /// Who holds this credential, in the role that they have now.
    pub async fn authenticate(&self, credential: &Credential) -> Result<Actor> {
        let now = self.clock.now();
        let (presented, active) = match credential {
            Credential::Token(secret) => (Purpose::Token.live(secret, now), None),
            Credential::Session(secret) => {
                let since = now - SESSION_IDLE;
                let active = sql!("AND COALESCE(c.used_at, c.created_at) > :since", since);
                (Purpose::Session.live(secret, now), Some(active))
            }
        };
        let query = sql!(
            "SELECT u.*, c.id AS credential, c.used_at
             FROM credentials c JOIN users u ON u.id = c.user_id
             WHERE :presented :active AND NOT u.disabled",
            presented,
            active
        );
        let mut db = self.store.read();
        let found = db.optional(query, |row| {
            Ok((Account::from_row(row)?, row.get("credential")?, row.get("used_at")?))
        });
        let (account, id, used_at): (_, i64, Option<Timestamp>) =
            found.await?.ok_or(Error::Unauthenticated)?;

        if used_at.is_none_or(|at| now.since(at) > NOTE_USE_EVERY) {
            let note = sql!("UPDATE credentials SET used_at = :now WHERE id = :id", now, id);
            // A full disk should not keep anyone from reading. The store has logged the cause.
            _ = self.store.write_one(note).await;
        }
        Ok(account.actor())
    }

    /// Makes a secret and returns it, for the only time.
    pub(super) async fn issue(
        &self,
        tx: &mut Tx,
        purpose: Purpose,
        user: Option<UserId>,
        label: &str,
        expires_at: Option<Timestamp>,
    ) -> Result<String> {
        let now = self.clock.now();
        tx.execute(sql!("DELETE FROM credentials WHERE expires_at <= :now", now)).await?;
        let random = blake3::Hash::from_bytes(rand::random()).to_hex();
        let secret = match purpose {
            // The prefix lets a scanner recognise a token that was committed by mistake.
            Purpose::Token => format!("katachi_{random}"),
            Purpose::Session | Purpose::Link => random.to_string(),
        };
        tx.execute(sql!(
            "INSERT INTO credentials (hash, kind, user_id, label, created_at, expires_at)
             VALUES (:hash, :kind, :user, :label, :now, :expires_at)",
            hash = blake3::hash(secret.as_bytes()),
            kind = purpose.kind(),
            user,
            label,
            now,
            expires_at,
        ))
        .await?;
        Ok(secret)
    }
}

impl Purpose {
    pub(super) fn kind(self) -> &'static str {
        match self {
            Self::Session => "session",
            Self::Token => "token",
            Self::Link => "link",
        }
    }

    /// A condition on the credential `c`: it is for this purpose and has not expired.
    pub(super) fn unexpired(self, now: Timestamp) -> Sql {
        sql!(
            "c.kind = :kind AND (c.expires_at IS NULL OR c.expires_at > :now)",
            kind = self.kind(),
            now
        )
    }

    /// The same, and it has this secret.
    pub(super) fn live(self, secret: &str, now: Timestamp) -> Sql {
        let hash = blake3::hash(secret.as_bytes());
        sql!("c.hash = :hash AND :unexpired", hash, unexpired = self.unexpired(now))
    }
}

/// Ends all of a person's sessions, tokens and links.
pub(super) async fn revoke_all(db: &mut Db, user: UserId) -> Result<()> {
    db.execute(sql!("DELETE FROM credentials WHERE user_id = :user", user)).await.map(drop)
}

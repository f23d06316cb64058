//! API tokens. Everyone manages their own, and admins manage everyone's.

use katachi_api::{
    Actor, AuditAction, Counted, CreateToken, CreatedToken, Error, Kind, Permission, Result, Token,
    TokenId, message,
};
use serde_json::json;

use super::credentials::{DAY, Purpose};
use super::{Account, folded};
use crate::Engine;
use crate::store::{Db, Sql, sql};

const MAX_LABEL_CHARACTERS: usize = 100;
const MAX_DAYS: u32 = 3650;
const MAX_TOKENS_EACH: usize = 100;

impl Engine {
    /// Newest first.
    pub async fn tokens(&self, actor: &Actor) -> Result<Vec<Token>> {
        self.find_tokens(&mut self.store.read(), actor, sql!("TRUE")).await
    }

    pub async fn create_token(&self, actor: &Actor, token: &CreateToken) -> Result<CreatedToken> {
        let name = token.user.as_deref().unwrap_or(&actor.name);
        if folded(name) != folded(&actor.name) {
            actor.require(Permission::Administer)?;
        }
        let label = token.label.trim();
        if label.chars().count() > MAX_LABEL_CHARACTERS || label.contains(char::is_control) {
            let reason = message!(
                "expected one line of at most {MAX_LABEL_CHARACTERS} characters",
                "ラベルは{MAX_LABEL_CHARACTERS}文字以内の1行にしてください。"
            );
            return Err(Error::mistaken("label", reason));
        }
        if token.days.is_some_and(|days| !(1..=MAX_DAYS).contains(&days)) {
            return Err(Error::invalid("days", format!("expected 1 to {MAX_DAYS}")));
        }

        let mut tx = self.lock_accounts().await?;
        let owner = Account::named(&mut tx, name).await?;
        owner.require_enabled()?;
        let expires_at = token.days.map(|days| self.clock.now() + DAY * days);
        let secret = self.issue(&mut tx, Purpose::Token, Some(owner.id), label, expires_at).await?;
        let owned = self.find_tokens(&mut tx, actor, sql!("u.id = :id", id = owner.id)).await?;
        if owned.len() > MAX_TOKENS_EACH {
            return Err(Error::TooMany { what: Counted::TokensPerPerson, limit: MAX_TOKENS_EACH });
        }
        let about = owned.into_iter().next().expect("the newest is the one just issued");
        self.audit(&mut tx, actor, AuditAction::CreateToken, &owner.name, detail(&about)).await?;
        tx.commit().await?;
        Ok(CreatedToken { token: secret, about })
    }

    pub async fn revoke_token(&self, actor: &Actor, id: TokenId) -> Result<Token> {
        let mut tx = self.lock_accounts().await?;
        let found = self.find_tokens(&mut tx, actor, sql!("c.id = :id", id)).await?.pop();
        let token = found.ok_or_else(|| Error::not_found(Kind::Token, id))?;
        tx.execute(sql!("DELETE FROM credentials WHERE id = :id", id)).await?;
        self.audit(&mut tx, actor, AuditAction::RevokeToken, &token.user, detail(&token)).await?;
        tx.commit().await?;
        Ok(token)
    }

    /// The live tokens that meet a condition, of those that the actor may see.
    async fn find_tokens(&self, db: &mut Db, actor: &Actor, which: Sql) -> Result<Vec<Token>> {
        let sees_all = actor.role.may(Permission::Administer);
        let query = sql!(
            "SELECT c.id, u.name, c.label, c.created_at, c.used_at, c.expires_at
             FROM credentials c JOIN users u ON u.id = c.user_id
             WHERE :unexpired AND :which :own ORDER BY c.id DESC",
            unexpired = Purpose::Token.unexpired(self.clock.now()),
            which,
            own = (!sees_all).then(|| sql!("AND u.id = :id", id = actor.user)),
        );
        db.all(query, |row| {
            Ok(Token {
                id: row.get("id")?,
                user: row.get("name")?,
                label: row.get("label")?,
                created_at: row.get("created_at")?,
                used_at: row.get("used_at")?,
                expires_at: row.get("expires_at")?,
            })
        })
        .await
    }
}

fn detail(token: &Token) -> serde_json::Value {
    json!({ "token": token.id, "label": token.label })
}

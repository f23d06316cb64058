//! What admins do to accounts.

use katachi_api::{
    Actor, AddUser, AuditAction, ChangeUser, Error, Invitation, MAX_NAME_CHARACTERS, Permission,
    Result, Role, User,
};
use serde_json::json;
use unicode_normalization::UnicodeNormalization;

use super::credentials::revoke_all;
use super::{Account, folded};
use crate::Engine;
use crate::store::{Tx, sql};

impl Engine {
    /// In the order in which they were added.
    pub async fn users(&self, actor: &Actor) -> Result<Vec<User>> {
        actor.require(Permission::Administer)?;
        let query = sql!("SELECT * FROM users ORDER BY id");
        self.store.read().all(query, |row| Ok(Account::from_row(row)?.view())).await
    }

    pub async fn add_user(&self, actor: &Actor, user: &AddUser) -> Result<Invitation> {
        actor.require(Permission::Administer)?;
        let mut tx = self.lock_accounts().await?;
        let account = self.insert_account(&mut tx, &user.name, user.role).await?;
        let detail = json!({ "role": user.role });
        self.audit(&mut tx, actor, AuditAction::AddUser, &account.name, detail).await?;
        self.invite(tx, &account).await
    }

    pub async fn change_user(
        &self,
        actor: &Actor,
        name: &str,
        change: &ChangeUser,
    ) -> Result<User> {
        actor.require(Permission::Administer)?;
        let mut tx = self.lock_accounts().await?;
        let before = Account::named(&mut tx, name).await?;
        let role = change.role.unwrap_or(before.role);
        let disabled = change.disabled.unwrap_or(before.disabled);
        if disabled || role != Role::Admin {
            require_another_admin(&mut tx, &before).await?;
        }

        if role != before.role {
            let detail = json!({ "from": before.role, "to": role });
            self.audit(&mut tx, actor, AuditAction::SetRole, &before.name, detail).await?;
        }
        if disabled != before.disabled {
            let action = if disabled { AuditAction::DisableUser } else { AuditAction::EnableUser };
            self.audit(&mut tx, actor, action, &before.name, json!({})).await?;
        }
        if disabled {
            revoke_all(&mut tx, before.id).await?;
        }
        let update = sql!(
            "UPDATE users SET role = :role, disabled = :disabled WHERE id = :id RETURNING *",
            role,
            disabled,
            id = before.id
        );
        let after = tx.one(update, Account::from_row).await?;
        tx.commit().await?;
        Ok(after.view())
    }

    /// Takes away the password and all that it may have let a thief obtain, and invites again.
    pub async fn reset_user(&self, actor: &Actor, name: &str) -> Result<Invitation> {
        actor.require(Permission::Administer)?;
        let mut tx = self.lock_accounts().await?;
        let account = Account::named(&mut tx, name).await?;
        account.require_enabled()?;
        // The command line is how the last admin recovers from a forgotten password.
        if actor.user.is_some() {
            require_another_admin(&mut tx, &account).await?;
        }
        let id = account.id;
        tx.execute(sql!("UPDATE users SET password_hash = NULL WHERE id = :id", id)).await?;
        revoke_all(&mut tx, id).await?;
        self.audit(&mut tx, actor, AuditAction::ResetUser, &account.name, json!({})).await?;
        self.invite(tx, &Account { password_hash: None, ..account }).await
    }

    pub(super) async fn insert_account(
        &self,
        tx: &mut Tx,
        name: &str,
        role: Role,
    ) -> Result<Account> {
        let name = checked_name(name)?;
        let insert = sql!(
            "INSERT INTO users (name, folded_name, role, added_at) VALUES (:name, :folded, :role, :now)
             ON CONFLICT (folded_name) DO NOTHING RETURNING *",
            name,
            folded = folded(&name),
            role,
            now = self.clock.now(),
        );
        tx.optional(insert, Account::from_row).await?.ok_or(Error::NameTaken)
    }
}

/// An admin may step down only if another remains. One who has yet to choose a password may never
/// do so, and is no replacement for one who has.
async fn require_another_admin(tx: &mut Tx, leaving: &Account) -> Result<()> {
    if leaving.role != Role::Admin || leaving.disabled {
        return Ok(());
    }
    let others = sql!(
        "SELECT COUNT(*) FROM users WHERE role = :admin AND NOT disabled AND id <> :id :able",
        admin = Role::Admin,
        id = leaving.id,
        able = leaving.password_hash.as_ref().map(|_| sql!("AND password_hash IS NOT NULL")),
    );
    if tx.value::<u64>(others).await? == 0 { Err(Error::LastAdmin) } else { Ok(()) }
}

/// The rule leaves out invisible characters, and the brackets that mark the command line's name.
fn checked_name(typed: &str) -> Result<String> {
    let name = typed.nfkc().collect::<String>().split_whitespace().collect::<Vec<_>>().join(" ");
    let valid = name.starts_with(char::is_alphanumeric)
        && name.chars().all(|c| c.is_alphanumeric() || " ._-+@・".contains(c))
        && name.chars().count() <= MAX_NAME_CHARACTERS;
    valid.then_some(name).ok_or(Error::InvalidName)
}

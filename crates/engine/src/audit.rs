//! The record of who launched, published, edited or changed access.

use katachi_api::{Actor, AuditAction, Result};

use crate::Engine;
use crate::store::{Tx, sql};

impl Engine {
    /// Writes an entry in the transaction that makes the change, so that neither exists alone.
    pub(crate) async fn audit(
        &self,
        tx: &mut Tx,
        actor: &Actor,
        action: AuditAction,
        subject: &str,
        detail: serde_json::Value,
    ) -> Result<()> {
        tx.execute(sql!(
            "INSERT INTO audit_log (at, actor, action, subject, detail)
             VALUES (:now, :actor, :action, :subject, :detail)",
            now = self.clock.now(),
            actor = actor.name,
            action,
            subject,
            detail = crate::store::Json(detail),
        ))
        .await
        .map(drop)
    }
}

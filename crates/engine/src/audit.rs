//! The record of who launched, published, edited or changed access.

use katachi_api::{Actor, AuditAction, AuditEntry, AuditFilter, Page, Paging, Permission, Result};

use crate::Engine;
use crate::articles::given;
use crate::paging::{cursor, fetch_limit, page};
use crate::search::containing;
use crate::store::{Json, Row, Tx, sql};

impl Engine {
    /// Newest first.
    pub async fn audit_log(
        &self,
        actor: &Actor,
        filter: &AuditFilter,
        paging: &Paging,
    ) -> Result<Page<AuditEntry>> {
        actor.require(Permission::Administer)?;
        let mut db = self.store.read();
        let found = given(&filter.q).map(|text| {
            sql!(
                r"AND (subject :ilike :pattern ESCAPE '\' OR detail :ilike :pattern ESCAPE '\')",
                ilike = db.ilike(),
                pattern = containing(text),
            )
        });
        let query = sql!(
            "SELECT * FROM audit_log WHERE TRUE :after :by :action :since :before :found
             ORDER BY id DESC LIMIT :limit",
            after = cursor(paging)?.map(|[id]| sql!("AND id < :id", id)),
            by = given(&filter.actor).map(|name| sql!("AND LOWER(actor) = LOWER(:name)", name)),
            action = filter.action.map(|action| sql!("AND action = :action", action)),
            since = filter.since.map(|since| sql!("AND at >= :since", since)),
            before = filter.before.map(|before| sql!("AND at < :before", before)),
            found,
            limit = fetch_limit(paging),
        );
        let rows = db.all(query, |row| Ok(([row.get("id")?], audit_entry(row)?))).await?;
        Ok(page(rows, paging))
    }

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
            detail = Json(detail),
        ))
        .await
        .map(drop)
    }
}

fn audit_entry(row: &Row) -> Result<AuditEntry> {
    Ok(AuditEntry {
        at: row.get("at")?,
        actor: row.get("actor")?,
        action: row.get("action")?,
        subject: row.get("subject")?,
        detail: row.json("detail")?,
    })
}

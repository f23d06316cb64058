//! Reading a run's items and their attempts.

use katachi_api::{
    Actor, AttemptView, Error, ItemFilter, ItemId, ItemRow, Kind, Page, Paging, Permission, Result,
    RunId,
};

use crate::Engine;
use crate::paging::{cursor, fetch_limit, page};
use crate::store::{Row, sql};
use crate::worker::unpack_reply;

impl Engine {
    pub async fn items(
        &self,
        actor: &Actor,
        run: RunId,
        filter: &ItemFilter,
        paging: &Paging,
    ) -> Result<Page<ItemRow>> {
        actor.require(Permission::Read)?;
        self.run_row(run).await?;
        let query = sql!(
            "SELECT i.id, a.id AS article, r.title, i.state, i.cause,
                (SELECT COUNT(*) FROM attempts WHERE item_id = i.id) AS attempts
             FROM items i JOIN articles a ON a.key = i.article_key JOIN revisions r ON r.id = i.revision_id
             WHERE i.run_id = :run AND i.id > :after :in_state :with_cause ORDER BY i.id LIMIT :limit",
            run,
            after = cursor(paging)?.map_or(0, |[id]| id),
            in_state = filter.state.map(|state| sql!("AND i.state = :state", state)),
            with_cause = filter.cause.map(|cause| sql!(
                "AND i.id IN (SELECT item_id FROM attempts WHERE run_id = :run AND cause = :cause)",
                run,
                cause
            )),
            limit = fetch_limit(paging),
        );
        let read = |row: &Row| {
            let item = ItemRow {
                id: row.get("id")?,
                article: row.get("article")?,
                title: row.get("title")?,
                state: row.get("state")?,
                cause: row.get("cause")?,
                attempts: row.get("attempts")?,
            };
            Ok(([item.id.0], item))
        };
        Ok(page(self.store.read().all(query, read).await?, paging))
    }

    /// Oldest first.
    pub async fn attempts(&self, actor: &Actor, item: ItemId) -> Result<Vec<AttemptView>> {
        actor.require(Permission::Read)?;
        let mut db = self.store.read();
        if db.value(sql!("SELECT NOT EXISTS (SELECT 1 FROM items WHERE id = :item)", item)).await? {
            return Err(Error::not_found(Kind::Item, item));
        }
        let query = sql!(
            "SELECT a.id, a.route, a.sent_at, a.cause, a.message, a.usage, a.cost, r.body
             FROM attempts a LEFT JOIN replies r ON r.attempt_id = a.id
             WHERE a.item_id = :item ORDER BY a.id",
            item
        );
        db.all(query, |row| {
            let reply =
                row.get::<Option<Vec<u8>>>("body")?.as_deref().map(unpack_reply).transpose()?;
            Ok(AttemptView {
                id: row.get("id")?,
                route: row.get("route")?,
                sent_at: row.get("sent_at")?,
                cause: row.get("cause")?,
                message: row.get("message")?,
                usage: row.json_if_any("usage")?.unwrap_or_default(),
                cost_usd: row.get("cost")?,
                raw_reply: reply.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()),
            })
        })
        .await
    }
}

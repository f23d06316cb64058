//! PostgreSQL looks at a table's statistics once a minute, and an import or a run can make it a
//! thousand times larger meanwhile. A plan made for the small table would scan it for every page.

use std::time::Duration;

use katachi_api::Result;
use tokio::sync::Mutex;
use tokio::time::Instant;

use super::sql::names;
use super::{Db, Row, sql};

const LOOK_EVERY: Duration = Duration::from_secs(1);

pub(crate) struct Statistics {
    next_look: Mutex<Instant>,
}

impl Statistics {
    pub(super) fn new() -> Self {
        Self { next_look: Instant::now().into() }
    }

    /// Analyses each table that has doubled, which also makes every connection plan afresh.
    pub(super) async fn refresh(&self, db: &mut Db) -> Result<()> {
        let due = self.next_look.try_lock().ok().filter(|next| **next <= Instant::now());
        let Some(mut next_look) = due else { return Ok(()) };
        let doubled = sql!(
            "SELECT CAST(relname AS TEXT) FROM pg_class
             WHERE relkind = 'r' AND relnamespace = (SELECT relnamespace FROM pg_class WHERE oid = to_regclass('runs'))
               AND pg_relation_size(oid) / 8192 > 2 * relpages + 2"
        );
        let doubled: Vec<String> = db.all(doubled, Row::first).await?;
        if !doubled.is_empty() {
            let tables = names(doubled.iter().map(String::as_str));
            db.execute(sql!("ANALYZE (SKIP_LOCKED) :tables", tables)).await?;
        }
        *next_look = Instant::now() + LOOK_EVERY;
        Ok(())
    }
}

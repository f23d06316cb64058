//! A new installation's way to its first published output.

use katachi_api::{Actor, FirstSteps, Permission, Result};

use crate::Engine;
use crate::store::{Row, sql};

impl Engine {
    /// Nothing once a run or a reviewer has published an output. Imported ones do not count.
    pub async fn first_steps(&self, actor: &Actor) -> Result<Option<FirstSteps>> {
        actor.require(Permission::Read)?;
        let query = sql!(
            "SELECT EXISTS (SELECT 1 FROM try_outs) OR EXISTS (SELECT 1 FROM runs) AS tried,
                EXISTS (SELECT 1 FROM runs WHERE usable > 0 AND experiment_id IS NULL) AS ran,
                EXISTS (SELECT 1 FROM publications WHERE run_id IS NOT NULL)
                OR EXISTS (SELECT 1 FROM decisions WHERE kind IN ('approve', 'edit') AND NOT undone) AS published"
        );
        let read = |row: &Row| Ok((row.get("tried")?, row.get("ran")?, row.get("published")?));
        let (tried, ran, published): (bool, bool, bool) =
            self.store.read().one(query, read).await?;
        if published {
            return Ok(None);
        }
        let connection = self.providers.connection().await;
        let connected = connection.region.is_some() || connection.local_model_url.is_some();
        Ok(Some(FirstSteps { connected, tried, ran }))
    }
}

//! Keeping the counts and the search index close behind the data. Readers are exact without this,
//! only slower.

use std::time::Duration;

use katachi_api::Result;
use tokio_util::sync::CancellationToken;

use crate::Engine;
use crate::articles::is_importing;
use crate::search::WORTH_INDEXING;
use crate::store::sql;

const REST: Duration = Duration::from_millis(500);
const REST_AFTER_ERROR: Duration = Duration::from_secs(10);

impl Engine {
    /// Does at once what a server does in the background, with no text left out of the index.
    pub async fn catch_up(&self) -> Result<()> {
        while self.fold_counts().await? {}
        while self.extend_index(1).await? {}
        Ok(())
    }

    pub(crate) async fn keep_up(&self, stop: &CancellationToken) {
        let counting = repeat(|| self.fold_counts());
        // An import outruns the index anyway, and would only be slowed by it.
        let indexing = repeat(|| async {
            let importing = sql!("SELECT :importing", importing = is_importing(self.clock.now()));
            Ok(!self.store.read().value::<bool>(importing).await?
                && self.extend_index(WORTH_INDEXING).await?)
        });
        stop.run_until_cancelled(async { tokio::join!(counting, indexing) }).await;
    }
}

/// Each step says whether there is more to do at once.
async fn repeat<F: Future<Output = Result<bool>>>(step: impl Fn() -> F) {
    loop {
        match step().await {
            Ok(true) => {}
            Ok(false) => tokio::time::sleep(REST).await,
            // The store has logged the cause.
            Err(_) => tokio::time::sleep(REST_AFTER_ERROR).await,
        }
    }
}

//! SQLite has one writer at a time, and no queue for it. Left alone, an import would take the lock
//! back the moment that it let go, and keep an editor waiting until it ended.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{Mutex, OwnedMutexGuard};
use tokio::time::{sleep, timeout};

/// So that a steady stream of short writes slows bulk work, and never stops it.
const LONGEST_DEFERENCE: Duration = Duration::from_millis(200);

/// Lets short writes go before bulk work, in this process and in others. It decides only the order:
/// SQLite's own lock keeps writers apart.
pub(crate) struct Turns {
    /// Whoever waits for a short write, or is making one, holds a shared lock on this file.
    file: PathBuf,
    bulk: Arc<Mutex<()>>,
}

/// Held for as long as the transaction.
#[derive(Default)]
pub(super) struct Turn {
    _short: Option<File>,
    _bulk: Option<OwnedMutexGuard<()>>,
}

impl Turns {
    pub(super) fn beside(database: &Path) -> io::Result<Self> {
        let file = database.with_added_extension("turns");
        File::create(&file)?;
        Ok(Self { file, bulk: Arc::default() })
    }

    pub(super) fn short(&self) -> Turn {
        let file = File::open(&self.file).ok().filter(|file| file.try_lock_shared().is_ok());
        Turn { _short: file, _bulk: None }
    }

    /// One at a time, so that a short write never has more than one of ours ahead of it.
    pub(super) async fn bulk(&self) -> Turn {
        let turn = Arc::clone(&self.bulk).lock_owned().await;
        let nobody_waits = async {
            while File::open(&self.file).is_ok_and(|file| file.try_lock().is_err()) {
                sleep(Duration::from_millis(1)).await;
            }
        };
        _ = timeout(LONGEST_DEFERENCE, nobody_waits).await;
        Turn { _short: None, _bulk: Some(turn) }
    }
}

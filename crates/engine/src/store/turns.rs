//! SQLite has one writer at a time, and no queue for it. Left alone, an import would take the lock
//! back the moment that it let go, and keep an editor waiting until it ended.

use std::fs::File;
use std::io;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{Mutex, OwnedMutexGuard};
use tokio::time::{Instant, sleep, sleep_until, timeout};

/// So that a steady stream of short writes slows bulk work, and never stops it.
const LONGEST_DEFERENCE: Duration = Duration::from_millis(200);
/// After a step that kept someone waiting, bulk work rests this many times as long as the step took.
/// That leaves people most of the cores and the disk too.
const REST_PER_STEP: u32 = 3;
const LONGEST_REST: Duration = Duration::from_millis(500);

/// Lets short writes go before bulk work, in this process and in others. It decides only the order:
/// SQLite's own lock keeps writers apart.
pub(crate) struct Turns {
    /// Whoever waits for a short write, or is making one, holds a shared lock on this file.
    file: Arc<Path>,
    /// When the next step of bulk work may begin.
    next_step: Arc<Mutex<Instant>>,
}

/// Held for as long as the transaction.
#[derive(Default)]
pub(super) struct Turn {
    _short: Option<File>,
    _bulk: Option<Step>,
}

struct Step {
    began: Instant,
    file: Arc<Path>,
    next: OwnedMutexGuard<Instant>,
}

impl Turns {
    pub(super) fn beside(database: &Path) -> io::Result<Self> {
        let file = database.with_added_extension("turns");
        File::create(&file)?;
        Ok(Self { file: file.into(), next_step: Arc::new(Instant::now().into()) })
    }

    pub(super) fn short(&self) -> Turn {
        let file = File::open(&self.file).ok().filter(|file| file.try_lock_shared().is_ok());
        Turn { _short: file, _bulk: None }
    }

    /// One at a time, so that a short write never has more than one of ours ahead of it.
    pub(super) async fn bulk(&self) -> Turn {
        let next = Arc::clone(&self.next_step).lock_owned().await;
        if *next > Instant::now() {
            sleep_until(*next).await;
        }
        let nobody_waits = async {
            while someone_waits(&self.file) {
                sleep(Duration::from_millis(1)).await;
            }
        };
        _ = timeout(LONGEST_DEFERENCE, nobody_waits).await;
        let step = Step { began: Instant::now(), file: Arc::clone(&self.file), next };
        Turn { _short: None, _bulk: Some(step) }
    }
}

impl Drop for Step {
    fn drop(&mut self) {
        if someone_waits(&self.file) {
            *self.next = Instant::now() + LONGEST_REST.min(self.began.elapsed() * REST_PER_STEP);
        }
    }
}

fn someone_waits(file: &Path) -> bool {
    File::open(file).is_ok_and(|file| file.try_lock().is_err())
}

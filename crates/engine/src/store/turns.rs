//! Writers share a lock: SQLite's one, or on PostgreSQL the lock on outputs. Left alone, bulk work
//! would take it back the moment that it let go, and keep an editor waiting.

use std::fs::File;
use std::io;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{Mutex, OwnedMutexGuard, OwnedRwLockReadGuard, RwLock};
use tokio::time::{Instant, sleep, sleep_until, timeout};

/// So that a steady stream of short writes slows bulk work, and never stops it.
const LONGEST_DEFERENCE: Duration = Duration::from_millis(200);
/// After a step that kept someone waiting, bulk work rests this many times as long as the step took.
/// That leaves people most of the cores and the disk too.
const REST_PER_STEP: u32 = 3;
const LONGEST_REST: Duration = Duration::from_millis(500);

/// Lets short writes go before bulk work. It decides only the order: the database's own locks keep
/// writers apart.
pub(crate) struct Turns {
    queue: Queue,
    /// When the next step of bulk work may begin.
    next_step: Arc<Mutex<Instant>>,
}

/// Whoever waits for a short write, or is making one, holds a shared lock on it.
#[derive(Clone)]
enum Queue {
    File(Arc<Path>),
    Memory(Arc<RwLock<()>>),
}

/// Held for as long as the transaction.
#[derive(Default)]
pub(super) struct Turn {
    _in_file: Option<File>,
    _in_memory: Option<OwnedRwLockReadGuard<()>>,
    _bulk: Option<Step>,
}

struct Step {
    began: Instant,
    queue: Queue,
    next: OwnedMutexGuard<Instant>,
}

impl Turns {
    /// Shared by every process that uses this database.
    pub(super) fn beside(database: &Path) -> io::Result<Self> {
        let file = database.with_added_extension("turns");
        File::create(&file)?;
        Ok(Self::new(Queue::File(file.into())))
    }

    pub(super) fn in_this_process() -> Self {
        Self::new(Queue::Memory(Arc::default()))
    }

    fn new(queue: Queue) -> Self {
        Self { queue, next_step: Arc::new(Instant::now().into()) }
    }

    pub(super) fn short(&self) -> Turn {
        match &self.queue {
            Queue::File(path) => Turn {
                _in_file: File::open(path).ok().filter(|file| file.try_lock_shared().is_ok()),
                ..Turn::default()
            },
            Queue::Memory(lock) => {
                Turn { _in_memory: Arc::clone(lock).try_read_owned().ok(), ..Turn::default() }
            }
        }
    }

    /// One at a time, so that a short write never has more than one of ours ahead of it.
    pub(super) async fn bulk(&self) -> Turn {
        let next = Arc::clone(&self.next_step).lock_owned().await;
        if *next > Instant::now() {
            sleep_until(*next).await;
        }
        let nobody_waits = async {
            while self.queue.someone_waits() {
                sleep(Duration::from_millis(1)).await;
            }
        };
        _ = timeout(LONGEST_DEFERENCE, nobody_waits).await;
        let step = Step { began: Instant::now(), queue: self.queue.clone(), next };
        Turn { _bulk: Some(step), ..Turn::default() }
    }
}

impl Drop for Step {
    fn drop(&mut self) {
        if self.queue.someone_waits() {
            *self.next = Instant::now() + LONGEST_REST.min(self.began.elapsed() * REST_PER_STEP);
        }
    }
}

impl Queue {
    fn someone_waits(&self) -> bool {
        match self {
            Self::File(path) => File::open(path).is_ok_and(|file| file.try_lock().is_err()),
            Self::Memory(lock) => lock.try_write().is_err(),
        }
    }
}

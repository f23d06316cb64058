//! Live views of runs. They come from the database, since another process may be doing the work.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use futures::{Stream, StreamExt, stream};
use katachi_api::{Actor, Result, RunId, RunView};
use katachi_engine::Engine;
use tokio::sync::{Mutex, watch};
use tokio_util::sync::CancellationToken;

const POLL_EVERY: Duration = Duration::from_millis(500);

/// One poll for each run that is being followed, however many follow it.
#[derive(Clone)]
pub(in crate::http) struct Progress {
    polls: Arc<Mutex<HashMap<RunId, watch::Sender<RunView>>>>,
    shutdown: CancellationToken,
}

impl Progress {
    pub(in crate::http) fn new(shutdown: CancellationToken) -> Self {
        Self { polls: Arc::default(), shutdown }
    }

    /// The run as it is now, then on each change until it ends or the server stops.
    pub(super) async fn follow(
        self,
        engine: Engine,
        actor: &Actor,
        run: RunId,
    ) -> Result<impl Stream<Item = RunView> + use<>> {
        let first = engine.run(actor, run).await?;
        let mut polls = self.polls.lock().await;
        let poll = polls.entry(run).or_insert_with(|| {
            let views = watch::Sender::new(first.clone());
            tokio::spawn(self.clone().poll(engine, actor.clone(), run, views.clone()));
            views
        });

        let changes =
            stream::unfold((poll.subscribe(), first.clone()), |(mut views, last)| async move {
                while !last.summary.state.has_ended() {
                    views.changed().await.ok()?;
                    let view = views.borrow_and_update().clone();
                    if view != last {
                        return Some((view.clone(), (views, view)));
                    }
                }
                None
            });
        Ok(stream::iter([first]).chain(changes).take_until(self.shutdown.clone().cancelled_owned()))
    }

    async fn poll(self, engine: Engine, actor: Actor, run: RunId, views: watch::Sender<RunView>) {
        loop {
            tokio::time::sleep(POLL_EVERY).await;
            let view = engine.run(&actor, run).await;
            // Under the lock, so that no one joins a poll that is about to stop.
            let mut polls = self.polls.lock().await;
            // A database that is away for a while ends no stream.
            if let Ok(view) = view {
                views.send_replace(view);
            }
            if views.is_closed() {
                polls.remove(&run);
                return;
            }
        }
    }
}

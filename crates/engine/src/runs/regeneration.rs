//! A regeneration is a run of one item, whose request carries an editor's note.

use std::sync::Arc;

use katachi_api::{Actor, Error, Launch, Money, Result, Route, Selection};
use katachi_task::{Adjustment, EditorsNote};

use super::plan::Planned;
use crate::outputs::published_inputs;
use crate::store::{Json, Tx, sql};
use crate::worker::Retries;
use crate::{Engine, off_thread};

/// The cap, in worst cases of one attempt. It leaves room for retries.
const ATTEMPTS_RESERVED: u64 = 3;

impl Engine {
    /// Writes the run for the latest version and revision, and reserves its cap in the actor's
    /// budget. The caller commits, then wakes the worker.
    pub(crate) async fn open_regeneration(
        &self,
        actor: &Actor,
        task: &str,
        article: &str,
        note: EditorsNote,
    ) -> Result<Tx> {
        let selection =
            Selection { ids: Some(vec![article.into()]), all: true, ..Selection::default() };
        let planned = self.planned(task, &selection).await?;
        let adjustment = Adjustment { note: Some(note), ..Adjustment::default() };
        let cap = self
            .worst_case(&planned, article, adjustment.clone())
            .await?
            .times(ATTEMPTS_RESERVED, 1);
        let launch = Launch {
            task: task.into(),
            version: None,
            selection,
            route: Some(Route::OnDemand),
            max_cost_usd: Some(cap),
            keep_files: false,
        };
        let (mut tx, run) = match self.open_run(actor, &launch, &planned).await {
            Err(Error::NothingDue { .. }) => return Err(Error::NotRegenerable),
            opened => opened?,
        };
        let reservation = self.reserve_budget(&mut tx, actor, cap).await?.id;
        let (run, retries) = (run.id, Json(Retries::starting_with(adjustment)));
        tx.execute(sql!(
            "UPDATE runs SET kind = 'regeneration', total = 1, reservation_id = :reservation WHERE id = :run",
            reservation,
            run
        ))
        .await?;
        tx.execute(sql!("UPDATE items SET retries = :retries WHERE run_id = :run", retries, run))
            .await?;
        Ok(tx)
    }

    async fn worst_case(
        &self,
        planned: &Planned,
        article: &str,
        adjustment: Adjustment,
    ) -> Result<Money> {
        let revision = self.latest_revision(article).await?;
        let (key, task) = (revision.article_key, Arc::clone(&planned.task));
        let mut inputs =
            published_inputs(&mut self.store.read(), &[key], task.other_tasks()).await?;
        let request = off_thread(move || {
            let prompt = task.render(&revision.article, &inputs.remove(&key).unwrap_or_default());
            prompt.map(|prompt| task.request(&prompt, &adjustment, Route::OnDemand))
        });
        let request =
            request.await?.map_err(|problem| Error::InvalidTask { problems: vec![problem] })?;
        Ok(planned.model.worst_case(request.input_bound, request.max_tokens, Route::OnDemand))
    }
}

//! From pending items to committed attempts. Calls and batch jobs both start here.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use bytes::Bytes;
use katachi_api::{
    AttemptId, Cause, Failure, ItemId, JobId, Money, Result, Route, RunId, RunState,
};
use katachi_task::{Adjustment, PricedModel, Task};

use super::driver::Driver;
use super::retry::Retries;
use super::settle::Outcome;
use crate::articles::revisions::{self, Revision};
use crate::off_thread;
use crate::outputs::{self, Inputs};
use crate::store::{Json, Row, Tx, in_runs, internal, list, row, sql};

/// What is built at once, in items and in bytes.
const PAGE_ITEMS: usize = 512;
const PAGE_BYTES: usize = 1_500_000;

/// A request that is built and not yet claimed.
pub(super) struct Prepared {
    item: ItemId,
    adjustment: Option<Adjustment>,
    hash: blake3::Hash,
    estimated_input: u64,
    pub(super) worst_case: Money,
    pub(super) body: Result<Bytes, Failure>,
}

/// A request whose attempt is committed, and which may therefore be sent.
pub(super) struct Claimed {
    pub(super) attempt: AttemptId,
    pub(super) body: Bytes,
}

struct Pending {
    item: ItemId,
    revision: i64,
    bytes: usize,
    adjustment: Option<Adjustment>,
}

impl Driver {
    /// Builds the requests of up to `limit` items that wait for this route.
    pub(super) async fn prepare(&self, route: Route, limit: usize) -> Result<Vec<Prepared>> {
        let mut db = self.engine.store.read();
        // Only `items_pending` has this order. By id alone, PostgreSQL would walk past all that is sent.
        let query = sql!(
            "SELECT i.id, i.revision_id, i.retries, r.characters
             FROM items i JOIN revisions r ON r.id = i.revision_id
             WHERE i.run_id = :run AND i.state = 'pending' AND i.batched BETWEEN :batched AND :batched
               AND (i.batched OR i.not_before <= :now)
               AND EXISTS (SELECT 1 FROM runs WHERE id = :run AND state = 'running')
             ORDER BY i.batched, i.id LIMIT :limit",
            run = self.run,
            batched = route == Route::Batch,
            now = self.now(),
            limit = limit.min(PAGE_ITEMS),
        );
        let pending: Vec<_> =
            within_page(db.all(query, pending_item).await?, |item| item.bytes).collect();
        if pending.is_empty() {
            return Ok(Vec::new());
        }
        let revisions = list(pending.iter().map(|item| item.revision));
        let revisions = revisions::load(&mut db, revisions).await?;
        let mut inputs = HashMap::new();
        if !self.task.other_tasks().is_empty() {
            let items = list(pending.iter().map(|item| item.item));
            let links = sql!(
                "SELECT item_id AS owner, output_id FROM item_inputs WHERE item_id IN :items",
                items
            );
            inputs = outputs::inputs(&mut db, links).await?;
        }

        let (task, model) = (Arc::clone(&self.task), self.model.clone());
        let built = pending.into_iter().map(move |pending| {
            let inputs = inputs.remove(&pending.item.0).unwrap_or_default();
            build(&task, &model, route, &revisions[&pending.revision], &inputs, pending)
        });
        off_thread(|| within_page(built, Prepared::bytes).collect()).await
    }

    /// Commits attempts for as many of these as the cap allows, in order. An item that another
    /// worker has taken meanwhile is skipped, and one whose request could not be built fails.
    ///
    /// Returns `None` when nothing more may be sent for now.
    pub(super) async fn claim(
        &self,
        mut prepared: Vec<Prepared>,
        route: Route,
        job: Option<JobId>,
    ) -> Result<Option<Vec<Claimed>>> {
        let Some(first_needs) = prepared.first().map(|first| first.worst_case) else {
            return Ok(None);
        };
        let (mut tx, mut run) = self.lock_run().await?;
        if run.state != RunState::Running {
            return Ok(None);
        }
        if let Some(headroom) = run.headroom() {
            let mut needed = Money::ZERO;
            prepared.retain(|request| {
                needed += request.worst_case;
                needed <= headroom
            });
        }
        if prepared.is_empty() {
            run.meet_cap(first_needs, self.now());
            return run.commit(tx, self.now()).await.map(|()| None);
        }

        let take = sql!(
            "UPDATE items SET state = 'sent' WHERE id IN :items AND state = 'pending' RETURNING id",
            items = list(prepared.iter().map(|request| request.item)),
        );
        let taken: HashSet<ItemId> = tx.all(take, Row::first).await?.into_iter().collect();
        prepared.retain(|request| taken.contains(&request.item));
        run.sent += prepared.len() as u64;
        run.reserved += prepared.iter().map(|request| request.worst_case).sum();
        let attempts = self.insert_attempts(&mut tx, &prepared, route, job).await?;
        run.commit(tx, self.now()).await?;

        let (mut claimed, mut unbuilt) = (Vec::new(), Vec::new());
        for request in prepared {
            let attempt = attempts[&request.item];
            match request.body {
                Ok(body) => claimed.push(Claimed { attempt, body }),
                Err(failure) => unbuilt.push(Outcome::failed(attempt, failure)),
            }
        }
        self.settle(&unbuilt, None).await?;
        Ok(Some(claimed))
    }

    async fn insert_attempts(
        &self,
        tx: &mut Tx,
        prepared: &[Prepared],
        route: Route,
        job: Option<JobId>,
    ) -> Result<HashMap<ItemId, AttemptId>> {
        if prepared.is_empty() {
            return Ok(HashMap::new());
        }
        if let Some(job) = job {
            let count = sql!(
                "UPDATE jobs SET records = records + :added
                 WHERE id = :job AND worker = :token AND stage = 'uploading'",
                added = prepared.iter().filter(|request| request.body.is_ok()).count(),
                job,
                token = self.token,
            );
            if tx.execute(count).await? == 0 {
                return Err(internal(
                    "another worker took over the job that this one was building",
                ));
            }
        }
        let now = self.now();
        let values = prepared.iter().map(|request| {
            let Prepared { item, adjustment, hash, estimated_input, worst_case, body } = request;
            let job = job.filter(|_| body.is_ok());
            let worker = job.is_none().then_some(self.token);
            let adjustment = adjustment.as_ref().map(Json);
            row![
                self.run,
                item,
                job,
                worker,
                route,
                now,
                hash,
                adjustment,
                estimated_input,
                worst_case
            ]
        });
        let insert =
            "INSERT INTO attempts (run_id, item_id, job_id, worker, route, sent_at, request_hash,
            adjustment, estimated_input, reserved) VALUES :rows RETURNING item_id, id";
        let mut inserted = Vec::new();
        for insert in in_runs(insert, values.collect()) {
            inserted.append(
                &mut tx.all(insert, |row| Ok((row.get("item_id")?, row.get("id")?))).await?,
            );
        }
        Ok(inserted.into_iter().collect())
    }
}

/// Moves the first `count` items that wait for a batch job to the calls.
pub(crate) async fn send_on_demand(tx: &mut Tx, run: RunId, count: u64) -> Result<()> {
    tx.execute(sql!(
        "UPDATE items SET batched = FALSE, not_before = 0 WHERE id IN (
            SELECT id FROM items WHERE run_id = :run AND state = 'pending' AND batched = TRUE
            ORDER BY id LIMIT :count)",
        run,
        count
    ))
    .await
    .map(drop)
}

impl Prepared {
    pub(super) fn bytes(&self) -> usize {
        self.body.as_ref().map_or(0, Bytes::len)
    }
}

fn pending_item(row: &Row) -> Result<Pending> {
    Ok(Pending {
        item: row.get("id")?,
        revision: row.get("revision_id")?,
        bytes: row.get::<usize>("characters")? * 3 / 2,
        adjustment: row.json_if_any::<Retries>("retries")?.map(|retries| retries.adjustment),
    })
}

/// The leading items, up to and including the one that fills a page.
fn within_page<T>(
    items: impl IntoIterator<Item = T>,
    bytes: impl Fn(&T) -> usize,
) -> impl Iterator<Item = T> {
    let mut total = 0;
    items.into_iter().take_while(move |item| {
        let has_room = total < PAGE_BYTES;
        total += bytes(item);
        has_room
    })
}

fn build(
    task: &Task,
    model: &PricedModel,
    route: Route,
    revision: &Revision,
    inputs: &Inputs,
    Pending { item, adjustment, .. }: Pending,
) -> Prepared {
    let built = super::replies::survive(|| {
        let prompt = task.render(&revision.article, inputs);
        let prompt = prompt.map_err(|problem| Failure::new(Cause::Configuration, problem))?;
        let request = task.request(&prompt, &adjustment.clone().unwrap_or_default(), route);
        Ok((task.prompt_tokens(&prompt), request))
    });
    let (estimated_input, worst_case, body) = match built.flatten() {
        Ok(((prefix, variable), request)) => {
            let worst_case = model.worst_case(request.input_bound, request.max_tokens, route);
            (prefix + variable, worst_case, Ok(Bytes::from(request.body)))
        }
        Err(failure) => (0, Money::ZERO, Err(failure)),
    };
    let hash = blake3::hash(body.as_deref().unwrap_or_default());
    Prepared { item, adjustment, hash, estimated_input, worst_case, body }
}

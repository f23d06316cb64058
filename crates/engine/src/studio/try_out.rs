//! Sends unsaved files to the model for a few articles, at the expense of the actor's budget.

use std::sync::Arc;
use std::time::Instant;

use bytes::Bytes;
use futures::StreamExt;
use futures::channel::mpsc::{self, UnboundedSender};
use futures::stream::BoxStream;
use katachi_api::{
    Actor, Article, Error, Failure, MAX_TRY_OUT_ARTICLES, Money, Permission, Result, Route, Tried,
    TryOut, TryOutEvent,
};
use katachi_task::{Adjustment, Checker, Judgement, PricedModel, StreamedReply, Task, Usable};

use super::preview::compile_unsaved;
use crate::budget::{Reservation, settle_budget};
use crate::store::sql;
use crate::{Engine, off_thread};

impl Engine {
    /// Sends nothing unless the budget has room for the worst case of every call. The calls run
    /// side by side, and stop when the stream is dropped. Each then counts as its worst case.
    pub async fn try_out(
        &self,
        actor: &Actor,
        TryOut { task: name, source, articles }: &TryOut,
    ) -> Result<BoxStream<'static, Result<TryOutEvent>>> {
        actor.require(Permission::Draft)?;
        check_articles(articles)?;
        let model = self.priced_model(&source.settings.model).await?;
        let task = compile_unsaved(source, &model.model).await?;
        let checker = Arc::new(self.draft_checker(actor, name.as_deref(), source).await?);
        let mut requests = Vec::new();
        for id in articles {
            let revision = self.latest_revision(id).await?;
            let prompt = self.render(&task, &revision).await?;
            let request = task.request(&prompt, &Adjustment::default(), Route::OnDemand);
            let worst = model.worst_case(request.input_bound, request.max_tokens, Route::OnDemand);
            requests.push((Arc::new(revision.article), Bytes::from(request.body), worst));
        }
        self.providers.endpoint(&model.id).await?;
        let worst_cases: Vec<_> = requests.iter().map(|(_, _, worst)| *worst).collect();
        let reservations = self.reserve_try_outs(actor, &worst_cases).await?;

        // Unbounded, so that a slow reader never holds a call up. `max_tokens` bounds it.
        let (events, stream) = mpsc::unbounded();
        for ((article, body, _), reservation) in requests.into_iter().zip(reservations) {
            let call = Call {
                engine: self.clone(),
                actor: actor.clone(),
                task: Arc::clone(&task),
                checker: Arc::clone(&checker),
                model: model.clone(),
                article,
                reservation,
                events: events.clone(),
            };
            tokio::spawn(call.make(body));
        }
        Ok(stream.boxed())
    }

    /// What all try-outs have cost, with the worst case of those under way.
    pub(crate) async fn try_outs_cost(&self) -> Result<Money> {
        let sum = sql!(
            "SELECT CAST(COALESCE(SUM(r.amount), 0) AS BIGINT)
             FROM try_outs t JOIN reservations r ON r.id = t.reservation_id"
        );
        self.store.read().value(sum).await
    }

    /// All or none.
    async fn reserve_try_outs(&self, actor: &Actor, amounts: &[Money]) -> Result<Vec<Reservation>> {
        let mut tx = self.store.write().await?;
        let mut reservations = Vec::new();
        for (held, &amount) in amounts.iter().enumerate() {
            let reservation = match self.reserve_budget(&mut tx, actor, amount).await {
                Err(Error::BudgetSpent { mut budget, .. }) => {
                    budget.used_usd = budget.used_usd - amounts[..held].iter().copied().sum();
                    let needed_usd = amounts.iter().copied().sum();
                    return Err(Error::BudgetSpent { needed_usd, budget });
                }
                reserved => reserved?,
            };
            let id = reservation.id;
            tx.execute(sql!("INSERT INTO try_outs (reservation_id) VALUES (:id)", id)).await?;
            reservations.push(reservation);
        }
        tx.commit().await.map(|()| reservations)
    }
}

fn check_articles(ids: &[String]) -> Result<()> {
    let repeats = |(position, id)| ids[..position].contains(id);
    if (1..=MAX_TRY_OUT_ARTICLES).contains(&ids.len()) && !ids.iter().enumerate().any(repeats) {
        return Ok(());
    }
    Err(Error::invalid("articles", format!("name 1 to {MAX_TRY_OUT_ARTICLES} different articles")))
}

/// One article's call, whose worst case is already reserved.
struct Call {
    engine: Engine,
    actor: Actor,
    task: Arc<Task>,
    checker: Arc<Checker>,
    model: PricedModel,
    article: Arc<Article>,
    reservation: Reservation,
    events: UnboundedSender<Result<TryOutEvent>>,
}

enum Ending {
    Replied(Vec<u8>),
    Failed { failure: Failure, billed: bool },
}

impl Call {
    async fn make(self, body: Bytes) {
        let started = Instant::now();
        let Some(ending) = self.listen(body).await else { return };
        let verdict = self.settle(ending, started.elapsed().as_millis() as u64).await;
        _ = self.events.unbounded_send(verdict.map(|it| TryOutEvent::Verdict(Box::new(it))));
    }

    /// Passes the answer on as it comes. Returns nothing if its reader has gone.
    async fn listen(&self, body: Bytes) -> Option<Ending> {
        let dialect = self.model.model.dialect;
        let mut events =
            match self.engine.providers.invoke_stream(&self.model.id, dialect, body).await {
                Ok(events) => events,
                Err(error) => {
                    let billed = error.failure.may_be_billed();
                    return Some(Ending::Failed { failure: error.failure, billed });
                }
            };
        let mut reply = StreamedReply::new(dialect);
        while let Some(event) = events.next().await {
            let text = match event {
                Ok(event) => reply.push(&event),
                Err(failure) => return Some(Ending::Failed { failure, billed: true }),
            };
            if let Some(text) = text {
                let event = TryOutEvent::Text { article: self.article.id.clone(), text };
                self.events.unbounded_send(Ok(event)).ok()?;
            }
        }
        Some(Ending::Replied(reply.finish()))
    }

    async fn settle(&self, ending: Ending, millis: u64) -> Result<Tried> {
        let task = Arc::clone(&self.task);
        let (Judgement { usage, verdict }, billed) = match ending {
            Ending::Replied(reply) => (off_thread(move || task.judge(&reply)).await?, true),
            Ending::Failed { failure, billed } => {
                (Judgement { usage: None, verdict: Err(failure) }, billed)
            }
        };
        let cost_usd = match usage {
            Some(usage) => self.model.cost(usage, Route::OnDemand),
            None if billed => self.reservation.amount,
            None => Money::ZERO,
        };
        let mut tx = self.engine.store.write().await?;
        settle_budget(&mut tx, self.reservation.id, cost_usd).await?;
        tx.commit().await?;

        let (output, flags, failure) = match verdict {
            Ok(usable) => {
                let Usable { output, flags } = self.check(usable).await?;
                (Some(output), flags, None)
            }
            Err(failure) => (None, Vec::new(), Some(failure)),
        };
        let (article, budget) = (self.article.id.clone(), self.engine.budget(&self.actor).await?);
        Ok(Tried { article, output, flags, failure, usage, cost_usd, millis, budget })
    }

    async fn check(&self, mut usable: Usable) -> Result<Usable> {
        let (checker, article) = (Arc::clone(&self.checker), Arc::clone(&self.article));
        off_thread(move || {
            usable.flags.extend(checker.check(&usable.output, Some(&article)));
            usable
        })
        .await
    }
}

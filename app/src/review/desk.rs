//! One reviewer's hand of outputs: the one on show, and the next few, fetched already.
//!
//! A key press only changes the hand. The server hears of it afterwards, one job at a time and in
//! order, so an undo never overtakes its decision.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use futures::StreamExt;
use futures::channel::mpsc::{UnboundedSender, unbounded};
use katachi_api::{
    Claim, Claimed, Decide, Decision, DecisionId, Error, FailedRegeneration, LaneCount, OutputId,
    QueueFilter, Release, ReviewAction, ReviewCard,
};
use leptos::prelude::*;
use leptos::server_fn::codec::Json;
use leptos::task::spawn_local;

use super::{draft, wording};
use crate::{CallError, articles};

const HAND: usize = 4;
const RENEW_EVERY: Duration = Duration::from_secs(30);
/// After this many renewals without a key or a click, the claims are left to lapse.
const IDLE_RENEWALS: u32 = 20;

#[server(endpoint = "console/claim", input = Json)]
async fn claim_next(claim: Claim) -> Result<Claimed, CallError> {
    let (engine, actor) = crate::call::caller().await?;
    Ok(engine.claim(&actor, &claim).await?)
}

#[server(endpoint = "console/claim-output", input = Json)]
async fn claim_output(output: OutputId) -> Result<ReviewCard, CallError> {
    let (engine, actor) = crate::call::caller().await?;
    Ok(engine.claim_output(&actor, output).await?)
}

#[server(endpoint = "console/release", input = Json)]
async fn release_claims(release: Release) -> Result<(), CallError> {
    let (engine, actor) = crate::call::caller().await?;
    Ok(engine.release(&actor, &release).await?)
}

#[server(endpoint = "console/decide", input = Json)]
async fn send_decision(output: OutputId, decide: Decide) -> Result<Decision, CallError> {
    let (engine, actor) = crate::call::caller().await?;
    Ok(engine.decide(&actor, output, &decide).await?)
}

#[server(endpoint = "console/undo-decision", input = Json)]
async fn undo_decision(decision: DecisionId) -> Result<Decision, CallError> {
    let (engine, actor) = crate::call::caller().await?;
    Ok(engine.undo_decision(&actor, decision).await?)
}

#[server(endpoint = "console/survey", input = Json)]
async fn survey(
    filter: QueueFilter,
) -> Result<(Vec<LaneCount>, Vec<FailedRegeneration>), CallError> {
    let (engine, actor) = crate::call::caller().await?;
    Ok((engine.lanes(&actor, &filter).await?, engine.failed_regenerations(&actor).await?))
}

pub type Card = Arc<ReviewCard>;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Mode {
    #[default]
    Reading,
    Editing,
    Rejecting,
    Regenerating,
    Helping,
}

#[derive(Clone, Copy)]
pub struct Desk {
    pub shown: Memo<Option<Card>>,
    pub mode: RwSignal<Mode>,
    /// The server has yet to say whether the queue holds more.
    pub loading: RwSignal<bool>,
    /// The reviewer waits for an edit, a regeneration or an undo.
    pub busy: RwSignal<bool>,
    pub lanes: RwSignal<Vec<LaneCount>>,
    pub failed_regenerations: RwSignal<Vec<FailedRegeneration>>,
    /// What went wrong, and with which article if it is no longer on show.
    pub problem: RwSignal<Option<(Error, Option<Card>)>>,
    /// What can be undone, oldest first.
    pub done: RwSignal<Vec<Done>>,
    hand: RwSignal<VecDeque<Card>>,
    state: StoredValue<State>,
}

#[derive(Clone)]
pub struct Done {
    pub words: String,
    output: OutputId,
    /// A skip has none.
    decision: Option<DecisionId>,
}

#[derive(Default)]
struct State {
    filter: QueueFilter,
    jobs: Option<UnboundedSender<Job>>,
    /// Outputs that have left the hand, and whose jobs are still to be sent.
    unsent: Vec<OutputId>,
    idle_renewals: u32,
}

enum Job {
    Open(OutputId),
    Decide(Card, ReviewAction),
    Skip(Card),
    Undo,
    Release(Vec<OutputId>),
    Renew,
}

impl Desk {
    pub fn new() -> Self {
        let hand = RwSignal::new(VecDeque::<Card>::new());
        let desk = Self {
            shown: Memo::new(move |_| hand.read().front().cloned()),
            mode: RwSignal::default(),
            loading: RwSignal::new(true),
            busy: RwSignal::default(),
            lanes: RwSignal::default(),
            failed_regenerations: RwSignal::default(),
            problem: RwSignal::default(),
            done: RwSignal::default(),
            hand,
            state: StoredValue::default(),
        };
        let held = ArcStoredValue::new(Vec::new());
        let last_held = held.clone();
        Effect::new(move || held.set_value(ids(&hand.read())));
        Effect::new(move || {
            let (jobs, renewals) =
                (desk.jobs(), set_interval_with_handle(move || desk.renew(), RENEW_EVERY));
            let last_held = last_held.clone();
            on_cleanup(move || {
                _ = renewals.map(|renewals| renewals.clear());
                _ = jobs.unbounded_send(Job::Release(last_held.get_value()));
            });
        });
        desk
    }

    /// Starts on another part of the queue, with `first` on top if it is given.
    pub fn deal(self, filter: QueueFilter, first: Option<OutputId>) {
        self.state.update_value(|state| state.filter = filter);
        let held = ids(&std::mem::take(&mut *self.hand.write()));
        self.mode.set(Mode::Reading);
        self.loading.set(true);
        self.send(Job::Release(held));
        first.into_iter().for_each(|first| self.send(Job::Open(first)));
    }

    pub fn decide(self, action: ReviewAction) {
        let waits = is_typed(&action);
        if let Some(card) = self.take_up(waits) {
            self.send(Job::Decide(card, action));
        }
    }

    pub fn skip(self) {
        self.take_up(false).into_iter().for_each(|card| self.send(Job::Skip(card)));
    }

    pub fn undo(self) {
        if !self.busy.get_untracked() {
            self.problem.set(None);
            self.busy.set(true);
            self.send(Job::Undo);
        }
    }

    pub fn note_activity(self) {
        let was_idle = self.state.with_value(|state| state.idle_renewals > IDLE_RENEWALS);
        self.state.update_value(|state| state.idle_renewals = 0);
        was_idle.then(|| self.send(Job::Renew));
    }

    pub fn renew(self) {
        self.state.update_value(|state| state.idle_renewals += 1);
        if self.state.with_value(|state| state.idle_renewals <= IDLE_RENEWALS) {
            self.send(Job::Renew);
        }
    }

    fn take_up(self, waits: bool) -> Option<Card> {
        let card = self.shown.get_untracked().filter(|_| !self.busy.get_untracked())?;
        self.problem.set(None);
        self.state.update_value(|state| state.unsent.push(card.output.id));
        if waits {
            self.busy.set(true)
        } else {
            self.put_away(&card)
        }
        Some(card)
    }

    fn put_away(self, card: &Card) {
        self.hand.try_update(|hand| hand.retain(|held| held.output.id != card.output.id));
        self.mode.try_set(Mode::Reading);
        self.loading.try_set(true);
    }

    fn send(self, job: Job) {
        _ = self.jobs().unbounded_send(job);
    }

    /// The jobs outlive the page, so whatever they touch may be gone.
    fn jobs(self) -> UnboundedSender<Job> {
        let start = || {
            let (sender, mut receiver) = unbounded();
            spawn_local(async move {
                while let Some(first) = receiver.next().await {
                    let mut next = Some(first);
                    while let Some(job) = next {
                        self.report(self.carry_out(job).await, None);
                        next = receiver.try_recv().ok();
                    }
                    self.report(self.fill().await.unwrap_or(Ok(())), None);
                }
            });
            sender
        };
        self.state.write_value().jobs.get_or_insert_with(start).clone()
    }

    async fn carry_out(self, job: Job) -> Result<(), CallError> {
        match job {
            Job::Open(output) => self.open(output).await?,
            Job::Decide(card, action) => self.send_decision(card, action).await,
            Job::Skip(card) => {
                let skipped =
                    release_claims(Release { outputs: vec![card.output.id], skip: true }).await;
                self.settle(&card, skipped.map(|()| None));
            }
            Job::Undo => {
                let undone = self.take_back().await;
                self.busy.try_set(false);
                undone?;
            }
            Job::Release(outputs) if !outputs.is_empty() => {
                release_claims(Release { outputs, skip: false }).await?
            }
            Job::Release(_) | Job::Renew => {}
        }
        Ok(())
    }

    async fn send_decision(self, card: Card, action: ReviewAction) {
        let waits = is_typed(&action);
        let based_on = card.last_decision.as_ref().map(|decision| decision.id);
        let decide = Decide { action, based_on, revision: Some(card.article.revision) };
        let decided = send_decision(card.output.id, decide).await;
        if decided.is_ok() {
            draft::forget(&card.output);
        }
        if waits {
            decided.is_ok().then(|| self.put_away(&card));
            self.busy.try_set(false);
        }
        self.settle(&card, decided.map(Some));
    }

    /// An output whose job failed is still in the queue, and so comes round again.
    fn settle(self, card: &Card, sent: Result<Option<Decision>, CallError>) {
        let output = card.output.id;
        self.state.try_update_value(|state| state.unsent.retain(|unsent| *unsent != output));
        let record = |decision: Option<Decision>| {
            let did = decision.as_ref().map_or(t!(review.skipped), |it| wording::decided(it.kind));
            let words = t!(
                review.did,
                did = did,
                title = articles::name(&card.article.title, &card.article.id)
            );
            self.done.try_update(|done| {
                done.push(Done { words, output, decision: decision.map(|it| it.id) })
            });
        };
        self.report(sent.map(record), Some(card.clone()));
    }

    async fn take_back(self) -> Result<(), CallError> {
        let Some(last) = self.done.try_with_untracked(|done| done.last().cloned()).flatten() else {
            return Ok(());
        };
        let undone = match last.decision {
            Some(decision) => undo_decision(decision).await.map(drop),
            None => Ok(()),
        };
        if !matches!(undone, Err(CallError { error: Error::Unreachable { .. } })) {
            self.done.try_update(Vec::pop);
        }
        undone?;
        self.open(last.output).await
    }

    async fn open(self, output: OutputId) -> Result<(), CallError> {
        let card = Arc::new(claim_output(output).await?);
        self.put_away(&card);
        self.mode.try_set(if draft::stored(&card.output).is_some() {
            Mode::Editing
        } else {
            Mode::Reading
        });
        self.hand.try_update(|hand| hand.push_front(card));
        Ok(())
    }

    /// Renews the claims, and makes up the hand. Gives nothing once the page has gone.
    async fn fill(self) -> Option<Result<(), CallError>> {
        let (filter, unsent) =
            self.state.try_with_value(|state| (state.filter.clone(), state.unsent.clone()))?;
        let mut holding = self.hand.try_with_untracked(ids)?;
        let count = HAND.saturating_sub(holding.len()) as u32;
        holding.extend(unsent);
        let Claimed { cards, lost } =
            match claim_next(Claim { filter: filter.clone(), count, holding }).await {
                Ok(claimed) => claimed,
                Err(failure) => return Some(Err(failure)),
            };
        if self.state.try_with_value(|state| state.filter == filter) != Some(true) {
            let outputs = cards.iter().map(|card| card.output.id).collect();
            return Some(release_claims(Release { outputs, skip: false }).await);
        }
        self.hand.update(|hand| {
            // The one on show stays, or the next key would decide on an output that nobody has read.
            let shown = hand.front().map(|card| card.output.id);
            hand.retain(|card| Some(card.output.id) == shown || !lost.contains(&card.output.id));
            hand.extend(cards.into_iter().map(Arc::new));
        });
        self.loading.set(false);
        spawn_local(async move {
            if let Ok((lanes, failed)) = survey(filter).await {
                self.lanes.try_set(lanes);
                self.failed_regenerations.try_set(failed);
            }
        });
        Some(Ok(()))
    }

    /// The first problem stands until the reviewer acts again, since it may name a lost decision.
    fn report(self, outcome: Result<(), CallError>, card: Option<Card>) {
        if let Err(CallError { error }) = outcome {
            self.problem.try_update(|problem| _ = problem.get_or_insert((error, card)));
        }
    }
}

/// An edit or a regeneration stays on show until it is accepted, since it can be refused for
/// what was typed. Any other decision makes way at once.
fn is_typed(action: &ReviewAction) -> bool {
    matches!(action, ReviewAction::Edit { .. } | ReviewAction::Regenerate { .. })
}

fn ids(hand: &VecDeque<Card>) -> Vec<OutputId> {
    hand.iter().map(|card| card.output.id).collect()
}

use std::collections::HashSet;
use std::time::Duration;

use katachi_api::*;
use katachi_engine::Credential;
use serde_json::{Value, json};

use crate::sign_off::avoiding;
use crate::world::*;

impl World {
    pub async fn editor(&self, name: &str) -> Actor {
        let new = serde_json::from_value(json!({ "name": name, "role": "editor" })).unwrap();
        self.engine.add_user(&self.admin, &new).await.unwrap();
        let token = CreateToken { user: Some(name.into()), label: String::new(), days: None };
        let token = self.engine.create_token(&self.admin, &token).await.unwrap().token;
        self.engine.authenticate(&Credential::Token(token)).await.unwrap()
    }

    pub async fn next(&self, actor: &Actor, count: u32) -> Vec<ReviewCard> {
        self.engine.claim(actor, &Claim { count, ..Claim::default() }).await.unwrap().cards
    }

    pub async fn decide(
        &self,
        actor: &Actor,
        card: &ReviewCard,
        action: ReviewAction,
    ) -> Result<Decision> {
        let based_on = card.last_decision.as_ref().map(|decision| decision.id);
        let decide = Decide { action, based_on, revision: Some(card.article.revision) };
        self.engine.decide(actor, card.output.id, &decide).await
    }

    pub async fn card(&self, output: OutputId) -> ReviewCard {
        self.engine.claim_output(&self.admin, output).await.unwrap()
    }

    /// New, returned, sample, flagged and the rest.
    pub async fn lanes(&self) -> Vec<u64> {
        let lanes = self.engine.lanes(&self.admin, &QueueFilter::default()).await.unwrap();
        lanes.iter().map(|lane| lane.outputs).collect()
    }

    pub async fn run_due(&self) -> RunId {
        self.run(by(Route::OnDemand)).await.summary.run
    }

    pub async fn run_again(&self) -> RunId {
        self.save("summary", |save| save.source.system += "\nBe brief.").await.unwrap();
        self.run_due().await
    }

    async fn published(&self, article: &str) -> Option<Value> {
        self.export(None).await.into_iter().find(|line| line.id == article)?.output
    }
}

pub fn reject() -> ReviewAction {
    ReviewAction::Reject { reason: Reason::Inaccurate, note: "No such feature.".into() }
}

pub fn edit(card: &ReviewCard, summary: &str) -> ReviewAction {
    let mut value = card.output.value.clone();
    value["summary_ja"] = summary.into();
    ReviewAction::Edit { value }
}

#[tokio::test]
async fn new_articles_come_first_then_the_sample_then_the_gravest_flags() {
    let world = World::with_articles(16, &[]).await;
    let mut twin = article(15);
    twin["id"] = "twin".into();
    world.import([twin]).await;
    world.engine.save_checks(&world.admin, "summary", &avoiding("KZ000001")).await.unwrap();
    world.engine.set_sample_target(&world.admin, "summary", 0.3).await.unwrap();
    world.run_due().await;
    world.clock.advance(Duration::from_secs(60));
    world.import([article(99)]).await;
    world.run_due().await;
    assert_eq!(world.lanes().await, [1, 0, 10, 3, 4]);

    let first = world.next(&world.admin, 10).await;
    let holding = first.iter().map(|card| card.output.id).collect();
    let claim = Claim { holding, count: 10, ..Claim::default() };
    let second = world.engine.claim(&world.admin, &claim).await.unwrap().cards;
    assert_eq!(first[0].article.id, "a99");
    let lanes: Vec<_> = first.iter().chain(&second).map(|card| card.lane.unwrap()).collect();
    assert!(lanes.is_sorted() && lanes.len() == 18, "{lanes:?}");
    assert!(second[2].output.flags[0].gravity > second[3].output.flags[0].gravity);

    let filter = QueueFilter { check: Some(Check::Glossary), ..QueueFilter::default() };
    let claim = Claim { filter, count: 10, ..Claim::default() };
    assert_eq!(world.engine.claim(&world.admin, &claim).await.unwrap().cards, second[3..4]);
}

#[tokio::test]
async fn editors_who_claim_at_once_never_share_an_output() {
    let world = World::with_articles(24, &[]).await;
    world.run_due().await;
    let mut editors = Vec::new();
    for name in ["one", "two", "three", "four", "five", "six"] {
        editors.push(world.editor(name).await);
    }
    let claims =
        futures::future::join_all(editors.iter().map(|editor| world.next(editor, 4))).await;
    let outputs: HashSet<_> = claims.iter().flatten().map(|card| card.output.id).collect();
    assert_eq!(outputs.len(), 24);
}

#[tokio::test]
async fn a_lapsed_claim_passes_on_and_overwrites_nothing() {
    let world = World::with_articles(1, &[]).await;
    world.run_due().await;
    let (slow, quick) = (world.editor("slow").await, world.editor("quick").await);
    let card = world.next(&slow, 1).await.remove(0);
    assert_eq!(world.next(&quick, 1).await, []);
    let opened = world.engine.claim_output(&quick, card.output.id).await.unwrap();
    assert_eq!(opened.claimed_by.as_deref(), Some("slow"));

    world.clock.advance(Duration::from_mins(3));
    assert_eq!(world.next(&quick, 1).await.len(), 1);
    let renew = Claim { holding: vec![card.output.id], ..Claim::default() };
    assert_eq!(world.engine.claim(&slow, &renew).await.unwrap().lost, [card.output.id]);
    let reviewer = "quick".to_owned();
    let refused = world.decide(&slow, &card, reject()).await;
    assert_eq!(refused, Err(Error::Claimed { reviewer: reviewer.clone() }));

    let decision = world.decide(&quick, &card, edit(&card, "速い人の要約です。")).await.unwrap();
    let refused = world.decide(&slow, &card, edit(&card, "遅い人の要約です。")).await;
    assert_eq!(refused, Err(Error::AlreadyDecided { reviewer }));
    assert!(matches!(
        world.engine.undo_decision(&slow, decision.id).await,
        Err(Error::Forbidden { .. })
    ));
    assert_eq!(world.published("a0").await.unwrap()["summary_ja"], "速い人の要約です。");
}

#[tokio::test]
async fn a_skipped_output_goes_to_the_others() {
    let world = World::with_articles(1, &[]).await;
    world.run_due().await;
    let other = world.editor("other").await;
    let outputs = vec![world.next(&world.admin, 1).await[0].output.id];
    world.engine.release(&world.admin, &Release { outputs, skip: true }).await.unwrap();
    assert_eq!(world.next(&world.admin, 1).await, []);
    assert_eq!(world.next(&other, 1).await.len(), 1);
}

#[tokio::test]
async fn peoples_decisions_survive_publishing_and_its_undoing() {
    let world = World::with_articles(5, &[]).await;
    let first = world.run_due().await;
    let early = world.next(&world.admin, 1).await.remove(0);
    world.decide(&world.admin, &early, edit(&early, "人が書いた要約です。")).await.unwrap();
    assert_eq!(world.engine.publish(&world.admin, first).await.unwrap().published, 4);

    let second = world.run_again().await;
    let mut cards = world.next(&world.admin, 5).await;
    cards.retain(|card| card.article.id != early.article.id);
    world.decide(&world.admin, &cards[0], ReviewAction::Approve).await.unwrap();
    world.decide(&world.admin, &cards[1], reject()).await.unwrap();
    let before = world.export(None).await;

    assert_eq!(world.engine.publish(&world.admin, second).await.unwrap().published, 2);
    assert_eq!(
        world.published(&early.article.id).await.unwrap()["summary_ja"],
        "人が書いた要約です。"
    );
    assert_eq!(world.lanes().await, [0; 5]);
    assert_eq!(world.engine.unpublish(&world.admin, second).await.unwrap().reverted, 2);
    assert_eq!(world.export(None).await, before);

    world.engine.publish(&world.admin, second).await.unwrap();
    world.decide(&world.admin, &cards[2], ReviewAction::Approve).await.unwrap();
    world.decide(&world.admin, &cards[3], edit(&cards[3], "公開後の修正です。")).await.unwrap();
    assert_eq!(world.engine.unpublish(&world.admin, second).await.unwrap().reverted, 0);
}

#[tokio::test]
async fn each_decision_can_be_undone_exactly() {
    let world = World::with_articles(1, &[]).await;
    let run = world.run_due().await;
    let card = world.next(&world.admin, 1).await.remove(0);
    for signed_off in [false, true] {
        let before = (world.export(None).await, world.lanes().await, world.due().await);
        for action in [ReviewAction::Approve, edit(&card, "直した要約です。"), reject()] {
            let decision = world.decide(&world.admin, &card, action).await.unwrap();
            let rejected = decision.kind == DecisionKind::Reject;
            assert_eq!(world.published("a0").await.is_none(), rejected);
            assert_eq!(world.due().await, u64::from(rejected));
            world.engine.undo_decision(&world.admin, decision.id).await.unwrap();
            let after = (world.export(None).await, world.lanes().await, world.due().await);
            assert_eq!(after, before, "{decision:?}, signed off: {signed_off}");
        }
        world.engine.publish(&world.admin, run).await.unwrap();
    }
}

#[tokio::test]
async fn an_edit_must_be_usable() {
    let world = World::with_articles(1, &[]).await;
    world.run_due().await;
    let card = world.next(&world.admin, 1).await.remove(0);
    for (summary, complaint) in [(" ".into(), "blank"), ("𠮷".repeat(161), "161 characters")] {
        let error = world.decide(&world.admin, &card, edit(&card, &summary)).await.unwrap_err();
        assert!(error.to_string().contains(complaint), "{error}");
    }
    world.decide(&world.admin, &card, edit(&card, &"𠮷".repeat(160))).await.unwrap();
}

#[tokio::test]
async fn an_edit_whose_article_changed_goes_to_review_and_is_not_due() {
    let world = World::with_articles(2, &[]).await;
    let run = world.run_due().await;
    let card = world.next(&world.admin, 1).await.remove(0);
    world.decide(&world.admin, &card, edit(&card, "人が書いた要約です。")).await.unwrap();
    world.engine.publish(&world.admin, run).await.unwrap();
    let changed = |mut article: Value| {
        article["body"] = "本文を書き直しました。".into();
        article
    };
    world.import((0..2).map(article).map(changed)).await;
    assert_eq!((world.due().await, world.lanes().await), (1, vec![0, 1, 0, 0, 0]));
    assert_eq!(world.coverage().await.awaiting_review, 1);

    let returned = world.next(&world.admin, 1).await.remove(0);
    assert_eq!((returned.output.kind, returned.article.revision), (OutputKind::Edited, 2));
    let decision = world.decide(&world.admin, &returned, ReviewAction::Approve).await.unwrap();
    assert_eq!((world.due().await, world.lanes().await), (1, vec![0; 5]));
    world.engine.undo_decision(&world.admin, decision.id).await.unwrap();
    assert_eq!(world.lanes().await, [0, 1, 0, 0, 0]);
}

#[tokio::test]
async fn a_regeneration_is_paid_from_the_editors_budget_and_comes_back_first() {
    let world = World::with_articles(3, &[]).await;
    let run = world.run_due().await;
    let editor = world.editor("editor").await;
    let cards = world.next(&editor, 2).await;
    let regenerate = || ReviewAction::Regenerate { note: "もっと短く。".into() };
    world.decide(&editor, &cards[0], regenerate()).await.unwrap();
    let regeneration = world.finish(RunId(run.0 + 1)).await.summary;

    let returned = world.next(&editor, 1).await.remove(0);
    assert_eq!((returned.lane, &returned.article), (Some(Lane::Returned), &cards[0].article));
    assert_eq!(returned.last_decision.unwrap().note, "もっと短く。");
    assert!(regeneration.cost_usd > Money::ZERO);
    assert_eq!(world.engine.budget(&editor).await.unwrap().used_usd, regeneration.cost_usd);
    assert_eq!(world.engine.runs(&editor, &Paging::default()).await.unwrap().items.len(), 1);

    let spent = SetBudget { daily_usd: regeneration.cost_usd };
    world.engine.set_budget(&world.admin, &spent).await.unwrap();
    let refused = world.decide(&editor, &cards[1], regenerate()).await;
    assert!(matches!(refused, Err(Error::BudgetSpent { .. })), "{refused:?}");
    assert_eq!(world.card(cards[1].output.id).await.output.status, OutputStatus::Unread);
}

#[tokio::test]
async fn an_editor_hears_of_a_failed_regeneration_until_the_article_is_seen_to() {
    let world = World::with_articles(2, &[]).await;
    let run = world.run_due().await;
    let editor = world.editor("editor").await;
    let output = world.next(&editor, 1).await[0].output.id;
    let regenerate = async |run: RunId| {
        let action = ReviewAction::Regenerate { note: "もっと短く。".into() };
        let card = world.engine.claim_output(&editor, output).await.unwrap();
        world.decide(&editor, &card, action).await.unwrap();
        assert!(world.finish(run).await.summary.regeneration);
        let failed = world.engine.failed_regenerations(&editor).await.unwrap();
        Vec::from_iter(failed.into_iter().map(|it| (it.output, it.run, it.cause)))
    };

    world.faults(&["refused"]);
    for run in [RunId(run.0 + 1), RunId(run.0 + 2)] {
        assert_eq!(regenerate(run).await, [(output, run, Some(Cause::Refused))]);
    }
    assert_eq!(world.engine.failed_regenerations(&world.admin).await, Ok(vec![]));
    world.faults(&[]);
    assert_eq!(regenerate(RunId(run.0 + 3)).await, []);
}

#[tokio::test]
async fn engineers_see_rejections_and_corrections_per_version() {
    let world = World::with_articles(3, &[]).await;
    world.run_due().await;
    let cards = world.next(&world.admin, 3).await;
    let summary = cards[0].output.value["summary_ja"].as_str().unwrap();
    world
        .decide(&world.admin, &cards[0], edit(&cards[0], &format!("{summary}追記。")))
        .await
        .unwrap();
    world.decide(&world.admin, &cards[1], reject()).await.unwrap();
    world.run_again().await;

    let versions = world.engine.feedback_by_version(&world.admin, "summary").await.unwrap();
    let counts: Vec<_> = versions.iter().map(|v| (v.version, v.corrected, v.rejected)).collect();
    assert_eq!(counts, [(2, 0, 0), (1, 1, 1)]);
    assert_eq!(versions[1].reasons, [(Reason::Inaccurate, 1)]);
    let feedback =
        world.engine.feedback(&world.admin, "summary", 1, &Paging::default()).await.unwrap().items;
    assert_eq!(feedback[0].decision.note, "No such feature.");
    let pieces = vec![DiffPiece::Same(summary.into()), DiffPiece::Added("追記。".into())];
    assert_eq!(feedback[1].diff, [FieldDiff { field: "summary_ja".into(), pieces }]);

    let (status, reviewer) = (Some(OutputStatus::Rejected), Some(world.admin.name.clone()));
    let filter = OutputFilter { status, reviewer, ..OutputFilter::default() };
    let rows = world.engine.outputs(&world.admin, &filter, &Paging::default()).await.unwrap().items;
    assert_eq!(rows.iter().map(|row| row.id).collect::<Vec<_>>(), [cards[1].output.id]);
}

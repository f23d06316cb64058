use katachi_api::*;
use serde_json::json;

use crate::review::{edit, reject};
use crate::world::*;

async fn sign_off(world: &World, run: RunId) -> SignOff {
    world.engine.sign_off(&world.admin, run).await.unwrap()
}

pub fn avoiding(word: &str) -> Checks {
    let glossary = json!([{ "term": "ほかの語", "avoid": [word] }]);
    serde_json::from_value(json!({ "style": { "glossary": glossary } })).unwrap()
}

#[tokio::test]
async fn the_sample_is_sized_beforehand_and_gives_the_exact_bound() {
    let world = World::with_articles(30, &[]).await;
    assert_eq!(world.engine.sample_target(&world.admin, "summary").await.unwrap().size, 300);
    world.engine.set_sample_target(&world.admin, "summary", 0.3).await.unwrap();
    let run = world.run_due().await;
    world.engine.set_sample_target(&world.admin, "summary", 0.01).await.unwrap();

    let cards = world.next(&world.admin, 10).await;
    for card in &cards {
        assert!(!sign_off(&world, run).await.sample.unwrap().passes());
        world.decide(&world.admin, card, ReviewAction::Approve).await.unwrap();
    }
    let sample = sign_off(&world, run).await.sample.unwrap();
    assert_eq!((sample.size, sample.population, sample.passes()), (10, 30, true));
    assert!((sample.bound - 0.258_866).abs() < 1e-6, "{sample:?}");

    // Reading outside the sample changes nothing, and a defect inside it does.
    let outside = world.next(&world.admin, 1).await.remove(0);
    world.decide(&world.admin, &outside, reject()).await.unwrap();
    let inside = world.card(cards[0].output.id).await;
    world.decide(&world.admin, &inside, edit(&inside, "直した要約です。")).await.unwrap();
    let sample = sign_off(&world, run).await.sample.unwrap();
    assert_eq!((sample.read, sample.defects, sample.passes()), (10, 1, false));
    assert!((sample.bound - 0.394_163).abs() < 1e-6, "{sample:?}");
}

#[tokio::test]
async fn dismissed_flags_free_outputs_that_the_sample_does_not_cover() {
    let world = World::with_articles(6, &["overlong=2"]).await;
    let run = world.run_due().await;
    // A shortened half no longer matches the other, which is not what this test is about.
    let off = [Check::LengthMismatch, Check::NumberMismatch, Check::Repetition].into();
    world
        .engine
        .save_checks(&world.admin, "summary", &Checks { off, ..Checks::default() })
        .await
        .unwrap();
    assert_eq!(world.engine.waiting(&world.admin).await.unwrap().to_sign_off[0].flagged, 2);
    assert_eq!(world.engine.publish(&world.admin, run).await.unwrap().published, 4);
    assert_eq!(world.engine.waiting(&world.admin).await.unwrap().to_sign_off, []);

    for (dismissed, counts) in [(true, (2, 0, 2)), (false, (0, 2, 0)), (true, (2, 0, 2))] {
        let dismiss = Dismiss { check: Check::RepairedLength, dismissed };
        let after = world.engine.dismiss(&world.admin, run, &dismiss).await.unwrap();
        assert_eq!((after.ready, after.held, after.uncovered), counts);
    }
    assert_eq!(world.export(None).await.len(), 4);
    assert_eq!(world.engine.publish(&world.admin, run).await.unwrap().published, 2);
}

#[tokio::test]
async fn changing_the_checks_judges_stored_outputs_again_for_free() {
    let world = World::with_articles(4, &["overlong=1"]).await;
    let run = world.run_due().await;
    let approved = world.next(&world.admin, 1).await.remove(0);
    world.decide(&world.admin, &approved, ReviewAction::Approve).await.unwrap();
    let (before, cost) = (world.export(Some(run)).await, world.coverage().await.cost_usd);

    let saved = world.engine.save_checks(&world.admin, "summary", &avoiding("キャッシュ")).await;
    assert_eq!(saved, Ok(ChecksSaved { changed: true, judged: 4 }));
    let lines = world.export(Some(run)).await;
    assert!(lines.iter().all(|line| line.flags.iter().any(|flag| flag.check == "glossary")));
    assert_eq!(world.engine.publish(&world.admin, run).await.unwrap().published, 0);
    assert_eq!((world.export(None).await.len(), sign_off(&world, run).await.held), (1, 3));

    world.engine.save_checks(&world.admin, "summary", &Checks::default()).await.unwrap();
    assert_eq!((world.export(Some(run)).await, world.coverage().await.cost_usd), (before, cost));
    assert_eq!(sign_off(&world, run).await.held, 1);
}

#[tokio::test]
async fn a_run_is_judged_by_the_tasks_checks() {
    let world = World::with_articles(3, &[]).await;
    world.engine.save_checks(&world.admin, "summary", &avoiding("KZ000001")).await.unwrap();
    let run = world.run_due().await;
    let lines = world.export(Some(run)).await;
    let flagged: Vec<_> =
        lines.iter().filter(|line| !line.flags.is_empty()).map(|line| &line.id).collect();
    assert_eq!(flagged, ["a1"]);
    let trends = world.engine.trends(&world.admin).await.unwrap();
    assert_eq!((trends.quality[0].usable, trends.quality[0].flagged), (3, 1));
    let spent: Money = trends.spend.iter().map(|day| day.cost_usd).sum();
    assert_eq!(spent, world.coverage().await.cost_usd);
}

#[tokio::test]
async fn the_same_output_for_two_articles_flags_both() {
    let world = World::new().await;
    let mut twin = article(0);
    twin["id"] = "twin".into();
    world.import([article(0), article(1), twin]).await;
    let run = world.run_due().await;
    let duplicates = async || {
        let mut lines = world.export(Some(run)).await;
        lines.retain(|line| line.flags.iter().any(|flag| flag.check == "duplicate"));
        lines.into_iter().map(|line| line.id).collect::<Vec<_>>()
    };
    assert_eq!(duplicates().await, ["a0", "twin"]);

    let off = Checks { off: [Check::Duplicate].into(), ..Checks::default() };
    for (checks, flagged) in [(off, 0), (Checks::default(), 2)] {
        world.engine.save_checks(&world.admin, "summary", &checks).await.unwrap();
        assert_eq!(
            (duplicates().await.len() as u64, sign_off(&world, run).await.held),
            (flagged, flagged)
        );
    }
}

#[tokio::test]
async fn the_tags_starter_offers_and_checks_its_master_list() {
    let world = World::new().await;
    let Shape::Group { fields } = world.engine.shape(&world.admin, "tags", None).await.unwrap()
    else {
        panic!()
    };
    let Shape::List { entry, max_entries: Some(5) } = &fields[0].shape else {
        panic!("{fields:?}")
    };
    let Shape::Listed { values } = &**entry else { panic!("{entry:?}") };
    let judge = world.engine.judge(&world.admin, "tags", None).await.unwrap();
    let judged = judge.judge(&json!({ "tags": [values[0].to_uppercase(), "no such tag"] }), None);
    assert_eq!(judged.flags.iter().map(|flag| &flag.field).collect::<Vec<_>>(), ["tags.1"]);

    let checks = world.engine.checks(&world.admin, "tags").await.unwrap();
    let refused = world.engine.save_checks(&world.admin, "summary", &checks).await;
    assert!(matches!(refused, Err(Error::InvalidTask { .. })), "{refused:?}");
}

#[tokio::test]
async fn the_sandboxs_sound_outputs_seldom_raise_a_flag() {
    let world = World::with_articles(4, &[]).await;
    world.import_text(include_str!("../../../../server/demo/articles.jsonl").into()).await;
    let mut lines = world.export(Some(world.run(by(Route::Batch)).await.summary.run)).await;
    lines.retain(|line| !line.flags.is_empty());
    assert!(lines.len() <= 5, "{lines:#?}");
}

use std::collections::BTreeMap;

use katachi_api::*;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};

use crate::world::*;

/// A CMS that knows only what the feed tells it.
#[derive(Default)]
struct Follower {
    outputs: BTreeMap<String, Value>,
    cursor: Option<String>,
}

impl Follower {
    async fn catch_up(&mut self, world: &World) -> Vec<ChangeKind> {
        let mut seen = Vec::new();
        loop {
            let paging = Paging { cursor: self.cursor.clone(), limit: Some(3) };
            let feed = world.engine.changes(&world.admin, "summary", &paging).await.unwrap();
            for Change { id, change, output, .. } in feed.changes {
                seen.push(change);
                match output {
                    Some(output) => self.outputs.insert(id, output),
                    None => self.outputs.remove(&id),
                };
            }
            self.cursor = Some(feed.cursor);
            if !feed.more {
                return seen;
            }
        }
    }

    async fn assert_equals_export(&mut self, world: &World) {
        self.catch_up(world).await;
        let lines = world.export(None).await.into_iter();
        assert_eq!(self.outputs, lines.map(|line| (line.id, line.output.unwrap())).collect());
    }
}

async fn withdraw(world: &World, number: usize) -> u64 {
    world.engine.withdraw(&world.admin, &[format!("a{number}")]).await.unwrap().withdrawn
}

#[tokio::test]
async fn a_withdrawn_article_leaves_everything_and_comes_back_whole() {
    let world = World::with_articles(3, &[]).await;
    let run = world.run(by(Route::OnDemand)).await.summary.run;
    world.engine.publish(&world.admin, run).await.unwrap();
    let (before, mut follower) = (world.export(None).await, Follower::default());
    follower.catch_up(&world).await;

    assert_eq!((withdraw(&world, 1).await, withdraw(&world, 1).await), (1, 0));
    assert_eq!(follower.catch_up(&world).await, [ChangeKind::Withdrawn]);
    world.engine.publish(&world.admin, run).await.unwrap();
    let (filter, paging) = Default::default();
    let listed = world.engine.articles(&world.admin, &filter, &paging).await.unwrap().items;
    let selected = world.plan(Selection { all: true, ..Default::default() }).await.items;
    let coverage = world.coverage().await;
    assert_eq!(
        (listed.len(), selected, coverage.published, coverage.awaiting_review),
        (2, 2, 2, 0)
    );
    assert_eq!((world.export(None).await.len(), world.export(Some(run)).await.len()), (2, 2));
    assert!(world.engine.article(&world.admin, "a1").await.unwrap().withdrawn);

    assert_eq!(world.import([article(1)]).await.updated, 1);
    assert_eq!(follower.catch_up(&world).await, [ChangeKind::Published]);
    assert_eq!((world.export(None).await, world.due().await), (before, 0));
}

#[tokio::test]
async fn a_withdrawn_article_is_not_sent_and_an_unknown_id_withdraws_nothing() {
    let world = World::with_articles(3, &[]).await;
    let refused = world.engine.withdraw(&world.admin, &["a0".into(), "typo".into()]).await;
    assert_eq!(refused, Err(Error::not_found(Kind::Article, "typo")));
    let run = world.launch(by(Route::OnDemand)).await;
    withdraw(&world, 1).await;
    let run = world.finish(run).await.summary;
    assert_eq!((run.usable, run.cancelled, world.sandbox.ledger().calls.len()), (2, 1, 2));

    let queued = async || {
        let lanes = world.engine.lanes(&world.admin, &QueueFilter::default()).await.unwrap();
        lanes.iter().map(|lane| lane.outputs).sum::<u64>()
    };
    withdraw(&world, 2).await;
    assert_eq!(queued().await, 1);
    world.engine.bring_back(&world.admin, "a2").await.unwrap();
    assert_eq!(queued().await, 2);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_follower_ends_up_equal_to_the_export_whatever_happens_at_once() {
    let world = World::with_articles(8, &[]).await;
    let mut runs = Vec::new();
    for _ in 0..2 {
        let all = Selection { all: true, ..Default::default() };
        runs.push(world.run(Launch { selection: all, ..by(Route::OnDemand) }).await.summary.run);
    }
    let (World { engine, admin, .. }, world) = (&world, &world);
    let meddle = async |seed| {
        let mut dice = StdRng::seed_from_u64(seed);
        for _ in 0..6 {
            let (run, number) = (runs[dice.random_range(0..2)], dice.random_range(0..8));
            let old = json!({ "id": format!("a{number}"), "summary_ja": seed.to_string() });
            match dice.random_range(0..5) {
                0 => _ = engine.publish(admin, run).await.unwrap(),
                1 => _ = engine.unpublish(admin, run).await.unwrap(),
                2 => _ = withdraw(world, number).await,
                3 => _ = world.import_outputs("old.jsonl", old.to_string()).await,
                _ => _ = world.import([article(number)]).await,
            }
        }
    };
    let mut follower = Follower::default();
    for round in 0..6 {
        let meddling = futures::future::join_all((0..4).map(|writer| meddle(round * 4 + writer)));
        let following = async {
            for _ in 0..20 {
                follower.catch_up(world).await;
            }
        };
        tokio::join!(meddling, following);
        follower.assert_equals_export(world).await;
    }
    Follower::default().assert_equals_export(world).await;
}

#[tokio::test]
async fn a_cursor_that_this_feed_never_gave_is_refused() {
    let world = World::with_articles(1, &[]).await;
    let run = world.run(by(Route::OnDemand)).await.summary.run;
    world.engine.publish(&world.admin, run).await.unwrap();
    let own =
        world.engine.changes(&world.admin, "summary", &Paging::default()).await.unwrap().cursor;
    for (task, cursor) in
        [("tags", own.as_str()), ("summary", "1_5"), ("summary", "9_5"), ("summary", "x")]
    {
        let paging = Paging { cursor: Some(cursor.into()), limit: None };
        let refused = world.engine.changes(&world.admin, task, &paging).await;
        assert!(matches!(refused, Err(Error::Invalid { field, .. }) if field == "cursor"));
    }
}

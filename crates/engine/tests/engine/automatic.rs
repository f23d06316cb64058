use std::time::Duration;

use katachi_api::*;
use katachi_engine::{Engine, Source, Until};
use serde_json::{Value, json};
use tokio::io::AsyncWriteExt;
use tokio_util::io::SyncIoBridge;
use tokio_util::sync::CancellationToken;

use crate::world::*;

const A_DAY: Duration = Duration::from_hours(24);

impl World {
    /// With a backlog of three articles, automatic runs on, and most of a day ahead.
    async fn automated(daily_cap: f64) -> Self {
        let world = Self::with_articles(3, &[]).await;
        let into_day = Duration::from_millis(world.clock.now().millis() as u64 % 86_400_000);
        world.clock.advance(A_DAY - into_day);
        world.switch(json!({ "runs": true, "daily_cap_usd": daily_cap })).await;
        world
    }

    pub async fn switch(&self, change: Value) -> Automation {
        let change = serde_json::from_value(change).unwrap();
        self.engine.change_automation(&self.admin, "summary", &change).await.unwrap()
    }

    pub async fn automation(&self) -> Automation {
        self.engine.automation(&self.admin, "summary").await.unwrap()
    }

    /// Works until nothing is left, and returns every run there has been, oldest first.
    pub async fn idle(&self) -> Vec<RunRow> {
        self.fast(idle(&self.engine)).await;
        let runs = self.engine.runs(&self.admin, &Paging::default()).await.unwrap();
        runs.items.into_iter().rev().collect()
    }

    async fn run_sizes(&self) -> Vec<u64> {
        self.idle().await.iter().map(|run| run.total).collect()
    }
}

async fn idle(engine: &Engine) {
    engine.work(Until::Idle, &CancellationToken::new()).await.unwrap();
}

fn with(number: usize, field: &str, value: &str) -> Value {
    let mut article = article(number);
    article[field] = value.into();
    article
}

#[tokio::test]
async fn both_switches_are_off_until_an_admin_turns_them_on() {
    let world = World::with_articles(3, &[]).await;
    let automation = world.automation().await;
    assert_eq!((automation.runs, automation.publishes, automation.waiting), (false, false, 0));
    assert_eq!(world.idle().await, []);
}

#[tokio::test]
async fn only_what_is_new_or_changed_in_a_field_that_is_read_is_taken() {
    let world = World::automated(5.0).await;
    assert_eq!(world.idle().await, []);
    world
        .import([
            with(0, "body", "書き直しました。"),
            with(1, "url", "https://example.com/1"),
            article(3),
        ])
        .await;
    assert_eq!(world.automation().await.waiting, 2);

    let runs = world.idle().await;
    let taken: Vec<_> =
        world.export(Some(runs[0].run)).await.into_iter().map(|line| line.id).collect();
    assert_eq!((runs.len(), taken), (1, vec!["a0".to_owned(), "a3".into()]));
    assert_eq!((world.export(None).await, world.due().await), (vec![], 2));
}

#[tokio::test]
async fn neither_a_later_version_nor_marking_it_live_makes_anything_due_again() {
    let world = World::automated(5.0).await;
    world.save("summary", |save| save.source.system += "\nBe brief.").await.unwrap();
    world.import([article(3)]).await;
    world.idle().await;
    world.switch(json!({ "live_version": 2 })).await;
    world.import([article(4)]).await;
    let runs: Vec<_> = world.idle().await.iter().map(|run| (run.version, run.total)).collect();
    assert_eq!(runs, [(1, 1), (2, 1)]);
}

#[tokio::test]
async fn a_failed_article_waits_until_it_or_the_live_version_changes() {
    let world = World::automated(5.0).await;
    world.faults(&["refused"]);
    world.import([article(3), article(4)]).await;
    assert_eq!(world.idle().await[0].failed, 2);
    world.faults(&[]);
    world.import([with(4, "url", "https://example.com/4")]).await;
    assert_eq!((world.run_sizes().await, world.automation().await.skipped), (vec![2], 2));

    world.import([with(3, "body", "書き直しました。")]).await;
    assert_eq!(world.run_sizes().await, [2, 1]);
    world.save("summary", |save| save.source.system += "\nBe brief.").await.unwrap();
    assert_eq!(world.run_sizes().await, [2, 1]);
    world.switch(json!({ "live_version": 2 })).await;
    assert_eq!(world.run_sizes().await, [2, 1, 1]);
}

#[tokio::test(flavor = "multi_thread")]
async fn replicas_stay_under_the_daily_cap_together_and_go_on_the_next_day() {
    let world = World::automated(0.06).await;
    let replica = world.replica(world.sandbox.endpoint()).await;
    let (mut next, mut days, mut spent_before) = (3, 0, Money::ZERO);
    while days == 0
        || world.due().await > 3
        || world.automation().await.run.unwrap().unfinished() > 0
    {
        if days == 0 {
            for _ in 0..3 {
                world.import((next..next + 15).map(article)).await;
                next += 15;
                tokio::join!(world.idle(), idle(&replica));
            }
        }
        tokio::join!(world.idle(), idle(&replica));
        let runs = world.idle().await;
        let spent: Money = runs.iter().map(|run| run.cost_usd).sum();
        assert!(spent > spent_before && spent - spent_before <= dollars(0.06), "{runs:#?}");
        assert_eq!(world.automation().await.used_today_usd, spent - spent_before);
        assert!(runs.iter().filter(|run| !run.state.has_ended()).count() <= 1, "{runs:#?}");
        (days, spent_before) = (days + 1, spent);
        world.clock.advance(A_DAY);
    }
    assert!(days > 1);
    assert_eq!(world.sandbox.ledger().calls.len(), 45);
}

#[tokio::test]
async fn an_article_that_no_day_can_afford_blocks_no_other_and_returns_with_a_higher_cap() {
    let world = World::automated(0.06).await;
    world.import([with(3, "body", &"長い本文です。".repeat(8000)), article(4)]).await;
    let run = &world.idle().await[0];
    assert_eq!((run.state, run.usable, run.cancelled), (RunState::Finished, 1, 1));
    assert_eq!(world.automation().await.skipped, 1);
    world.switch(json!({ "daily_cap_usd": 5 })).await;
    assert_eq!(world.idle().await[1].usable, 1);
}

#[tokio::test]
async fn a_cap_too_small_for_a_batch_job_is_spent_on_calls() {
    let world = World::automated(0.1).await;
    world.import((3..203).map(article)).await;
    world.idle().await;
    world.clock.advance(A_DAY);
    let run = &world.idle().await[0];
    assert!(run.route == Route::Batch && run.usable > 10 && run.cancelled == 0, "{run:#?}");
}

#[tokio::test]
async fn a_lower_cap_holds_a_run_that_has_begun_and_a_cancelled_run_stays_cancelled() {
    let world = World::automated(5.0).await;
    world.faults(&["access-denied"]);
    world.import((3..43).map(article)).await;
    let run = world.idle().await[0].run;
    world.faults(&[]);
    world.switch(json!({ "daily_cap_usd": 0.04 })).await;
    let view = world.steer(run, Steer::Resume).await;
    assert_eq!(paused_for(&view), Some(PauseReason::Cap));
    assert!(view.summary.cost_usd <= dollars(0.04));

    world.steer(run, Steer::Cancel).await;
    world.clock.advance(A_DAY);
    assert_eq!(world.run_sizes().await, [40]);
}

#[tokio::test]
async fn a_provider_that_is_away_gives_no_run_and_is_named() {
    let world = World::automated(5.0).await;
    world.import([article(3)]).await;
    let closed = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    idle(&world.replica(format!("http://{closed}")).await).await;
    let automation = world.automation().await;
    assert!(matches!(automation.problem, Some(Error::Unreachable { .. })), "{automation:#?}");
    assert_eq!(automation.run, None);
    assert_eq!((world.run_sizes().await, world.automation().await.problem), (vec![1], None));
}

#[tokio::test(flavor = "multi_thread")]
async fn an_import_under_way_becomes_one_run() {
    let world = World::automated(50.0).await;
    let (mut upload, file) = tokio::io::duplex(1 << 16);
    let import =
        world.engine.import(&world.admin, Source::stream("a.jsonl", SyncIoBridge::new(file)));
    // Longer than the first megabyte, which is read ahead to tell the format.
    let line = |number| format!("{}\n", with(number, "unread", &"x".repeat(2000)));
    let lines: String = (3..603).map(line).collect();
    let send = async {
        upload.write_all(&lines.as_bytes()[..lines.len() - 10]).await.unwrap();
        while world.automation().await.waiting == 0 {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
        assert_eq!(world.idle().await, []);
        upload.write_all(&lines.as_bytes()[lines.len() - 10..]).await.unwrap();
        drop(upload);
    };
    assert_eq!(tokio::join!(import, send).0.unwrap().added, 600);
    assert_eq!(world.run_sizes().await, [600]);
}

#[tokio::test]
async fn the_policy_publishes_only_later_automatic_outputs_and_can_be_undone() {
    let world = World::automated(5.0).await;
    world.import([article(3)]).await;
    world.idle().await;
    world.switch(json!({ "publishes": true })).await;
    world.run(by(Route::OnDemand)).await;
    world.import([article(4)]).await;
    let run = world.idle().await[2].run;
    let published: Vec<_> = world.export(None).await.into_iter().map(|line| line.id).collect();
    assert_eq!(published, ["a4"]);

    world.engine.unpublish(&world.admin, run).await.unwrap();
    world.idle().await;
    assert_eq!(world.export(None).await, []);
}

#[tokio::test]
async fn a_flagged_output_waits_for_a_person_and_an_edit_is_never_replaced() {
    let world = World::automated(5.0).await;
    world.switch(json!({ "publishes": true })).await;
    let checks = json!({ "style": { "glossary": [{ "term": "別の語", "avoid": ["KZ000003"] }] } });
    let checks = serde_json::from_value(checks).unwrap();
    world.engine.save_checks(&world.admin, "summary", &checks).await.unwrap();
    world.import([article(3)]).await;
    world.idle().await;
    let flagged = world.engine.article(&world.admin, "a3").await.unwrap().outputs.remove(0);
    assert!(!flagged.flags.is_empty() && !flagged.published, "{flagged:#?}");

    let mut value = flagged.value;
    value["summary_ja"] = "人が直した要約です。".into();
    let edit = json!({ "action": { "kind": "edit", "value": value } });
    world
        .engine
        .decide(&world.admin, flagged.id, &serde_json::from_value(edit).unwrap())
        .await
        .unwrap();
    world.import([with(3, "body", "書き直しました。")]).await;
    assert_eq!(world.run_sizes().await, [1]);
    world.import_outputs("old.csv", "id,summary_ja\na3,古い要約\n".into()).await;
    assert_eq!(world.export(None).await[0].output, Some(value));
}

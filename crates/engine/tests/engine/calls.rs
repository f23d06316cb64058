use std::time::Duration;

use katachi_api::*;
use katachi_engine::Until;
use katachi_sandbox::Options;
use tokio_util::sync::CancellationToken;

use crate::world::*;

async fn attempts_of_first_item(world: &World, run: RunId) -> Vec<AttemptView> {
    let items = world
        .engine
        .items(&world.admin, run, &ItemFilter::default(), &Paging::default())
        .await
        .unwrap();
    world.engine.attempts(&world.admin, items.items[0].id).await.unwrap()
}

/// Each fault, the cause that it is given, and how many attempts an item gets while it lasts.
const CAUSES: &[(&str, Cause, u64)] = &[
    ("server-error", Cause::Transient, 6),
    ("model-timeout", Cause::Transient, 6),
    ("overloaded", Cause::Transient, 6),
    ("dropped-connection", Cause::Unanswered, 4),
    ("truncated", Cause::Truncated, 3),
    ("refused", Cause::Refused, 2),
    ("invalid-json", Cause::Invalid, 3),
    ("schema-violation", Cause::Invalid, 3),
    ("hollow", Cause::Hollow, 3),
];

#[tokio::test]
async fn each_cause_is_told_apart_and_retried_within_its_own_bound() {
    let cases = CAUSES.iter().map(|&(fault, cause, attempts)| async move {
        let world = World::with_articles(1, &[fault]).await;
        let view = world.run(by(Route::OnDemand)).await;
        assert_eq!(failures(&view), [(cause, attempts)], "{fault}");
        assert_eq!((view.summary.state, view.summary.failed), (RunState::Finished, 1), "{fault}");
        // The SDK added no attempts of its own.
        assert_eq!(world.sandbox.ledger().calls.len() as u64, attempts, "{fault}");
        assert_eq!(world.export(Some(view.summary.run)).await[0].cause, Some(cause));

        world.faults(&[]);
        world.assert_all_usable(&world.steer(view.summary.run, Steer::RetryFailed).await).await;
    });
    futures::future::join_all(cases).await;
}

#[tokio::test]
async fn a_truncated_reply_is_kept_and_tried_again_with_a_larger_budget() {
    let world = World::with_articles(1, &["truncated=1"]).await;
    let run = world.run(by(Route::OnDemand)).await.summary.run;
    let budgets: Vec<_> =
        world.sandbox.ledger().calls.iter().map(|call| call.max_tokens.unwrap()).collect();
    assert_eq!(budgets, [budgets[0], budgets[0] * 2]);
    let attempts = attempts_of_first_item(&world, run).await;
    assert!(
        attempts[0].raw_reply.as_ref().unwrap().contains("max_tokens")
            && attempts[0].cost_usd > Money::ZERO
    );
}

#[tokio::test]
async fn the_retry_of_an_invalid_reply_quotes_what_was_wrong() {
    let world = World::with_articles(1, &["schema-violation=1"]).await;
    let run = world.run(by(Route::OnDemand)).await.summary.run;
    let attempts = attempts_of_first_item(&world, run).await;
    assert_eq!((attempts[0].cause, attempts[1].cause), (Some(Cause::Invalid), None));
    assert!(attempts[1].usage.input > attempts[0].usage.input + 10);
}

#[tokio::test]
async fn an_unanswered_call_counts_as_spent() {
    let world = World::with_articles(1, &["dropped-connection=1"]).await;
    let run = world.run(by(Route::OnDemand)).await.summary;
    let attempts = attempts_of_first_item(&world, run.run).await;
    assert!(attempts[0].cost_usd > attempts[1].cost_usd);
    assert_eq!(run.cost_usd, attempts[0].cost_usd + attempts[1].cost_usd);
}

#[tokio::test]
async fn a_repair_is_flagged_and_held_back_from_publishing() {
    let world = World::with_articles(3, &["overlong=1"]).await;
    let run = world.run(by(Route::OnDemand)).await.summary.run;
    let lines = world.export(Some(run)).await;
    assert!(lines[0].flags.iter().any(|flag| flag.check == "repaired-length"), "{lines:#?}");
    let unflagged = lines.iter().filter(|line| line.flags.is_empty()).count();
    assert_eq!(world.engine.publish(&world.admin, run).await.unwrap().published, unflagged as u64);
}

#[tokio::test]
async fn one_call_writes_the_cache_for_the_rest_and_does_so_again_after_a_gap() {
    let world =
        World::with_sandbox(Options { latency: Duration::from_millis(100), ..Default::default() })
            .await;
    world.import((0..80).map(article)).await;
    world
        .save("summary", |save| save.source.system += &"用語は正確に書いてください。\n".repeat(600))
        .await
        .unwrap();
    assert_eq!(world.plan(Selection::default()).await.recommended, Route::Cached);
    let run = world.launch(by(Route::Cached)).await;
    let writes = || {
        world.sandbox.ledger().calls.iter().filter(|call| call.usage.cache_write_tokens > 0).count()
    };

    let gap = async {
        world.wait_for(run, |view| view.summary.usable > 5).await;
        world.engine.steer(&world.admin, run, &Steer::Pause).await.unwrap();
        world.wait_for(run, |view| view.in_flight == 0).await;
    };
    let stop = CancellationToken::new();
    tokio::join!(world.engine.work(Until::Settled(run), &stop), gap).0.unwrap();
    assert_eq!(writes(), 1);
    world.sandbox.advance(Duration::from_mins(6));
    world.clock.advance(Duration::from_mins(6));
    world.assert_all_usable(&world.steer(run, Steer::Resume).await).await;
    assert_eq!(writes(), 2);
}

#[tokio::test]
async fn throttling_slows_a_run_and_fails_nothing() {
    let world =
        World::with_sandbox(Options { tokens_per_minute: Some(200_000), ..Default::default() })
            .await;
    world.import((0..120).map(article)).await;
    let view = world.run(by(Route::OnDemand)).await;
    world.assert_all_usable(&view).await;
    assert!(matches!(failures(&view)[..], [(Cause::Throttled, 1..400)]), "{:?}", view.failures);
}

#[tokio::test]
async fn a_spent_daily_quota_pauses_the_run_and_a_server_resumes_it_later() {
    let world = World::with_articles(5, &["daily-quota"]).await;
    let view = world.run(by(Route::OnDemand)).await;
    assert_eq!(
        (paused_for(&view), world.sandbox.ledger().calls.len()),
        (Some(PauseReason::DailyQuota), 1)
    );

    world.sandbox.advance(Duration::from_hours(24));
    world.clock.advance(Duration::from_hours(24));
    let (run, stop) = (view.summary.run, CancellationToken::new());
    let watching = async {
        world.wait_for(run, |view| view.summary.state.has_ended()).await;
        stop.cancel();
    };
    tokio::join!(world.engine.work(Until::Stopped, &stop), watching).0.unwrap();
    world.assert_all_usable(&world.view(run).await).await;
}

#[tokio::test]
async fn a_run_whose_replies_stay_hollow_pauses_before_it_has_spent_much() {
    let world = World::with_articles(1000, &["hollow"]).await;
    let view = world.run(by(Route::OnDemand)).await;
    assert_eq!(paused_for(&view), Some(PauseReason::FailureRate));
    assert!(world.sandbox.ledger().totals.billed < 200);
}

#[tokio::test]
async fn an_article_that_the_template_cannot_render_fails_alone() {
    let world = World::new().await;
    let with_pages = (0..3).map(|number| {
        let mut article = article(number);
        article["pages"] = if number == 0 { "many".into() } else { 2.into() };
        article["body"] = "本文です。".repeat(number * 9 + 1).into();
        article
    });
    world.import(with_pages).await;
    let arithmetic = "{% if article.pages is defined %}{{ article.pages + 1 }}{% endif %}";
    world.save("summary", |save| save.source.user += arithmetic).await.unwrap();
    let view = world.run(by(Route::OnDemand)).await;
    assert_eq!((view.summary.usable, failures(&view)), (2, vec![(Cause::Configuration, 1)]));
    assert!(view.failures[0].example.starts_with("user.md"), "{:?}", view.failures);
}

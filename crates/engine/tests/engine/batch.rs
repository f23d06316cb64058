use std::collections::{HashMap, HashSet};

use katachi_api::*;
use katachi_sandbox as sandbox;

use crate::world::*;

fn job_sizes(world: &World) -> Vec<usize> {
    world.sandbox.ledger().jobs.iter().map(|job| job.records).collect()
}

/// No article got a second good reply, which we would have paid for in vain.
fn assert_nothing_paid_twice(world: &World) {
    let mut seen = HashSet::new();
    let calls = world.sandbox.ledger().calls;
    assert!(calls.iter().filter(|call| call.clean).all(|call| seen.insert(&call.title)));
}

#[tokio::test(flavor = "multi_thread")]
async fn the_published_pilot_ends_whole_and_only_its_failures_are_sent_again() {
    let world = World::with_articles(1000, &["grammar-timeout=26", "filtered=1"]).await;
    let view = world.run(by(Route::Batch)).await;
    world.assert_all_usable(&view).await;
    assert_eq!(failures(&view), [(Cause::Transient, 26), (Cause::Refused, 1)]);

    let ledger = world.sandbox.ledger();
    let mut by_article = HashMap::<_, Vec<_>>::new();
    ledger.calls.iter().for_each(|call| by_article.entry(&call.title).or_default().push(call));
    let repeated: Vec<_> = by_article.values().filter(|calls| calls.len() > 1).collect();
    assert_eq!((by_article.len(), repeated.len(), ledger.calls.len()), (1000, 27, 1027));
    assert!(
        repeated
            .iter()
            .all(|calls| calls[0].fault.is_some() && calls[1].route == sandbox::Route::Invoke)
    );

    // Three went first, on demand. All is priced by its route.
    assert_eq!(job_sizes(&world), [997]);
    let price = |usage: sandbox::Usage| usage.input_tokens * 1000 + usage.output_tokens * 5000;
    let billed = price(ledger.totals.on_demand_usage) + price(ledger.totals.batch_usage) / 2;
    assert_eq!(view.summary.cost_usd.nanos() as u64, billed);
    assert_eq!(world.sandbox.object_keys(), [""; 0]);
}

#[tokio::test]
async fn every_dialect_and_output_mode_runs_as_a_batch() {
    for (model, mode) in [
        ("global.anthropic.claude-opus-5", OutputMode::Tool),
        ("openai.gpt-oss-120b-1:0", OutputMode::Native),
        ("global.amazon.nova-2-lite-v1:0", OutputMode::Prompt),
    ] {
        let world = World::with_articles(101, &[]).await;
        let settings =
            TaskSettings { model: model.into(), output_mode: Some(mode), ..Default::default() };
        world.save("summary", |save| save.source.settings = settings).await.unwrap();
        world.assert_all_usable(&world.run(by(Route::Batch)).await).await;
        assert_eq!(job_sizes(&world), [100], "{model}");
    }
}

#[tokio::test]
async fn jobs_are_balanced_and_wait_for_the_job_quota() {
    let world = World::with_sandbox(sandbox::Options { max_jobs: 1, ..Default::default() }).await;
    world.import((0..423).map(article)).await;
    world.edit_model(HAIKU, |model| model.batch.as_mut().unwrap().max_records = 200).await;
    world.assert_all_usable(&world.run(by(Route::Batch)).await).await;
    assert_eq!(job_sizes(&world), [140, 140, 140]);
}

#[tokio::test]
async fn no_file_passes_the_limit_on_bytes_even_when_later_articles_are_larger() {
    const LIMIT: u64 = 2_500_000;
    let world = World::new().await;
    let growing = (0..500).map(|number| {
        let mut article = article(number);
        article["body"] = "本文が続きます。".repeat(if number < 250 { 1 } else { 400 }).into();
        article
    });
    world.import(growing).await;
    world.edit_model(HAIKU, |model| model.batch.as_mut().unwrap().max_bytes = LIMIT).await;
    world.assert_all_usable(&world.run(by(Route::Batch)).await).await;

    let ledger = world.sandbox.ledger();
    assert!(
        ledger.jobs.len() > 1 && ledger.jobs.iter().all(|job| job.records >= 100),
        "{:#?}",
        ledger.jobs
    );
    for job in &ledger.jobs {
        let records = ledger.calls.iter().filter(|call| call.job.as_deref() == Some(&job.name));
        // No token is shorter than two bytes here.
        assert!(records.map(|call| call.usage.input_tokens * 2).sum::<u64>() < LIMIT);
    }
}

#[tokio::test]
async fn many_failures_go_into_a_new_job() {
    let world = World::with_articles(403, &["grammar-timeout=120"]).await;
    world.assert_all_usable(&world.run(by(Route::Batch)).await).await;
    assert_eq!(job_sizes(&world), [400, 120]);
}

#[tokio::test]
async fn what_a_job_finished_is_kept_however_it_ended() {
    for fault in
        ["job-partial=1", "job-stopped=1", "job-expired=1", "job-failed=1", "missing-record=5"]
    {
        let world = World::with_articles(130, &[fault]).await;
        world.assert_all_usable(&world.run(by(Route::Batch)).await).await;
        assert_nothing_paid_twice(&world);
    }
}

#[tokio::test]
async fn odd_output_and_flaky_transfers_lose_nothing() {
    let faults = [
        "duplicate-line=9",
        "garbled-line=2",
        "string-error-code",
        "grammar-timeout=4",
        "s3-cut-download=2",
        "s3-error=2",
    ];
    let world = World::with_articles(150, &faults).await;
    let view = world.run(by(Route::Batch)).await;
    world.assert_all_usable(&view).await;
    assert_eq!(failures(&view), [(Cause::Transient, 4), (Cause::Missing, 2)]);
    assert_nothing_paid_twice(&world);
}

#[tokio::test]
async fn a_job_whose_creation_went_unanswered_is_looked_up_and_not_made_again() {
    let world = World::with_articles(110, &["create-lost-reply=1"]).await;
    world.assert_all_usable(&world.run(by(Route::Batch)).await).await;
    let jobs = world.sandbox.ledger().jobs;
    assert_eq!((jobs.len(), jobs[0].create_calls), (1, 1));
}

#[tokio::test]
async fn nothing_is_submitted_while_the_first_items_fail() {
    let world = World::with_articles(150, &[]).await;
    // Our list is wrong about this model, as it will be when a model changes.
    world.edit_model("anthropic.claude-opus-5", |model| model.temperature = true).await;
    let settings = TaskSettings {
        model: "global.anthropic.claude-opus-5".into(),
        temperature: Some(0.2),
        ..Default::default()
    };
    world.save("summary", |save| save.source.settings = settings).await.unwrap();

    let mut view = world.run(by(Route::Batch)).await;
    assert_eq!(paused_for(&view), Some(PauseReason::Configuration));
    assert!(view.summary.pause.as_ref().unwrap().detail.as_ref().unwrap().contains("temperature"));
    assert_eq!(world.sandbox.ledger().calls.len(), 1);
    for _ in 0..5 {
        view = world.steer(view.summary.run, Steer::Resume).await;
    }
    assert_eq!((view.summary.state, job_sizes(&world)), (RunState::Paused, vec![]));
}

#[tokio::test]
async fn a_missing_permission_pauses_the_run_in_the_services_words_and_loses_nothing() {
    for (fault, words) in [
        ("pass-role-denied", "iam:PassRole"),
        ("role-cannot-read", "permissions"),
        ("bucket-denied", "S3: Access Denied"),
    ] {
        let world = World::with_articles(110, &[fault]).await;
        let paused = world.run(by(Route::Batch)).await.summary;
        let detail = paused.pause.unwrap().detail.unwrap();
        assert!(detail.contains(words), "{fault}: {detail}");
        assert_eq!((paused.failed, paused.reserved_usd), (0, Money::ZERO), "{fault}");

        world.faults(&[]);
        world.assert_all_usable(&world.steer(paused.run, Steer::Resume).await).await;
        assert_eq!(world.sandbox.ledger().totals.billed, 110, "{fault}");
    }
}

#[tokio::test]
async fn a_completed_job_of_failed_records_is_not_a_success() {
    let world = World::with_articles(150, &["grammar-timeout"]).await;
    let view = world.run(by(Route::Batch)).await;
    assert_eq!((paused_for(&view), view.summary.usable), (Some(PauseReason::FailureRate), 3));
}

#[tokio::test]
async fn files_are_kept_when_asked() {
    let world = World::with_articles(100, &[]).await;
    world
        .assert_all_usable(&world.run(Launch { keep_files: true, ..by(Route::Batch) }).await)
        .await;
    assert!(world.sandbox.object_keys().iter().any(|key| key.ends_with(".jsonl.out")));
}

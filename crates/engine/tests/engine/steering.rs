use std::time::Duration;

use katachi_api::*;
use katachi_engine::Until;
use katachi_sandbox::{Options, Sandbox};
use tokio_util::sync::CancellationToken;

use crate::world::*;

#[tokio::test]
async fn cancelling_a_batch_stops_its_job_and_keeps_what_was_paid_for() {
    let world = World::with_sandbox(Options {
        job_duration: Duration::from_mins(100),
        ..Default::default()
    })
    .await;
    world.import((0..200).map(article)).await;
    let run = world.launch(by(Route::Batch)).await;
    let cancel = async {
        world
            .wait_for(run, |view| view.jobs.iter().any(|job| job.stage == JobStage::Waiting))
            .await;
        world.sandbox.advance(Duration::from_mins(70));
        world.wait_for(run, |view| view.jobs[0].processed > 0).await;
        world.engine.steer(&world.admin, run, &Steer::Cancel).await.unwrap();
    };
    let summary = tokio::join!(world.finish(run), cancel).0.summary;

    assert_eq!((summary.state, summary.failed), (RunState::Cancelled, 0));
    assert_eq!(summary.usable, world.sandbox.ledger().totals.clean as u64);
    assert!(summary.usable > 3 && summary.cancelled > 0, "{summary:#?}");
    assert_eq!(world.due().await, summary.cancelled);
}

#[tokio::test]
async fn a_cancelled_job_waits_for_fresh_credentials_rather_than_lose_its_results() {
    let world = World::with_sandbox(Options {
        job_duration: Duration::from_mins(100),
        ..Default::default()
    })
    .await;
    world.import((0..200).map(article)).await;
    let run = world.launch(by(Route::Batch)).await;
    let waiting = |view: &RunView| view.jobs.iter().any(|job| job.stage == JobStage::Waiting);
    world.work_until(run, waiting).await;
    world.faults(&["expired-token"]);
    world.sandbox.advance(Duration::from_mins(200));
    world.engine.steer(&world.admin, run, &Steer::Cancel).await.unwrap();

    let sign_in_again = async {
        world
            .wait_for(run, |view| view.jobs[0].message.iter().any(|it| it.contains("expired")))
            .await;
        world.faults(&[]);
    };
    let summary = tokio::join!(world.finish(run), sign_in_again).0.summary;
    assert_eq!((summary.state, summary.usable), (RunState::Cancelled, 200));
}

#[tokio::test]
async fn a_paused_run_sends_nothing_and_keeps_its_articles() {
    let world = World::with_articles(4, &[]).await;
    let run = world.launch(by(Route::OnDemand)).await;
    world.steer(run, Steer::Pause).await;
    world.engine.work(Until::Idle, &CancellationToken::new()).await.unwrap();
    assert_eq!((world.sandbox.ledger().calls.len(), world.due().await), (0, 0));
    assert_eq!(world.coverage().await.in_progress, 4);

    world.assert_all_usable(&world.steer(run, Steer::Resume).await).await;
    let late = world.engine.steer(&world.admin, run, &Steer::Pause).await;
    assert_eq!(late.unwrap_err(), Error::WrongState { run, state: RunState::Finished });
}

#[tokio::test]
async fn retrying_leaves_out_what_a_later_run_has_done() {
    let world = World::with_articles(2, &["refused"]).await;
    let first = world.run(by(Route::OnDemand)).await.summary.run;
    assert_eq!(world.coverage().await.failed, 2);
    world.faults(&[]);
    world
        .run(Launch {
            selection: Selection { newest: Some(1), ..Default::default() },
            ..by(Route::OnDemand)
        })
        .await;

    let retried = world.steer(first, Steer::RetryFailed).await.summary;
    assert_eq!((retried.usable, retried.failed, world.sandbox.ledger().totals.clean), (1, 1, 2));
}

#[tokio::test]
async fn a_run_is_never_carried_on_against_another_endpoint() {
    let world = World::with_articles(2, &[]).await;
    let run = world.launch(by(Route::OnDemand)).await;
    let elsewhere = Sandbox::start(Options::default()).await.unwrap();
    let other = world.replica(elsewhere.endpoint()).await;

    other.work(Until::Idle, &CancellationToken::new()).await.unwrap();
    let asked = other.work(Until::Settled(run), &CancellationToken::new()).await;
    assert!(matches!(asked, Err(Error::OtherEndpoint { .. })));
    assert_eq!(elsewhere.ledger().calls.len(), 0);
}

#[tokio::test]
async fn an_endpoint_that_goes_away_pauses_the_run_at_no_cost() {
    let world = World::with_articles(3, &[]).await;
    let doomed = Sandbox::start(Options::default()).await.unwrap();
    let endpoint = doomed.endpoint();
    let run = world
        .replica(endpoint.clone())
        .await
        .launch(&world.admin, &by(Route::OnDemand))
        .await
        .unwrap()
        .run;
    drop(doomed);

    let restarted = world.replica(endpoint.clone()).await;
    world.fast(restarted.work(Until::Settled(run), &CancellationToken::new())).await.unwrap();
    let summary = world.view(run).await.summary;
    let pause = summary.pause.unwrap();
    assert_eq!(
        (pause.reason, summary.failed, summary.cost_usd),
        (PauseReason::Unreachable, 0, Money::ZERO)
    );
    assert!(pause.resumes_at.is_some());
}

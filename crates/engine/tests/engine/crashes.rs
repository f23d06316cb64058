use std::collections::HashSet;
use std::time::Duration;

use katachi_api::*;
use katachi_engine::Until;
use katachi_sandbox::Options;
use tokio_util::sync::CancellationToken;

use crate::world::*;

/// Drops a worker, with no chance to tidy up, once `moment` comes. Then its lease runs out.
async fn crash_at(world: &World, run: RunId, moment: impl Future<Output = ()>) {
    tokio::select! {
        view = world.finish(run) => panic!("the run ended before the crash: {view:#?}"),
        () = moment => world.clock.advance(LEASE * 2),
    }
}

#[tokio::test]
async fn a_crash_at_any_stage_of_a_job_neither_loses_nor_repeats_it() {
    for stage in [JobStage::Uploading, JobStage::Waiting, JobStage::Reading] {
        let world = World::with_articles(700, &[]).await;
        let run = world.launch(by(Route::Batch)).await;
        let midway = |view: &RunView| {
            let begun =
                view.in_flight > 3 && (stage != JobStage::Reading || view.summary.usable > 3);
            begun && view.jobs.iter().any(|job| job.stage == stage)
        };
        crash_at(&world, run, world.wait_for(run, midway)).await;

        world.assert_all_usable(&world.finish(run).await).await;
        let ledger = world.sandbox.ledger();
        assert_eq!((ledger.jobs.len(), ledger.totals.billed), (1, 700), "{stage}");
        assert_eq!(world.sandbox.object_keys(), [""; 0], "{stage}");
    }
}

#[tokio::test]
async fn an_item_that_is_in_flight_at_every_crash_fails_instead_of_looping() {
    let world =
        World::with_sandbox(Options { latency: Duration::from_hours(1), ..Default::default() })
            .await;
    world.import([article(0)]).await;
    let run = world.launch(by(Route::OnDemand)).await;
    for calls in 1..=4 {
        let called = async {
            while world.sandbox.ledger().calls.len() < calls {
                tokio::time::sleep(Duration::from_millis(10)).await;
            }
        };
        crash_at(&world, run, called).await;
    }
    let view = world.finish(run).await;
    assert_eq!((view.summary.failed, failures(&view)), (1, vec![(Cause::Unanswered, 4)]));
    assert!(view.summary.cost_usd > Money::ZERO);
}

#[tokio::test]
async fn a_worker_that_is_told_to_stop_first_stores_the_calls_in_flight() {
    let world =
        World::with_sandbox(Options { latency: Duration::from_millis(200), ..Default::default() })
            .await;
    world.import((0..200).map(article)).await;
    let (run, stop) = (world.launch(by(Route::OnDemand)).await, CancellationToken::new());
    let interrupt = async {
        world.wait_for(run, |view| view.in_flight > 1).await;
        stop.cancel();
    };
    tokio::join!(world.engine.work(Until::Stopped, &stop), interrupt).0.unwrap();
    let view = world.view(run).await;
    assert_eq!(
        (view.in_flight, view.summary.usable),
        (0, world.sandbox.ledger().calls.len() as u64)
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn three_workers_share_a_run_and_send_each_item_once() {
    for route in [Route::OnDemand, Route::Batch] {
        let world = World::with_articles(350, &[]).await;
        world.edit_model(HAIKU, |model| model.batch.as_mut().unwrap().max_records = 120).await;
        let run = world.launch(by(route)).await;
        let workers = (0..3).map(|_| async {
            world
                .replica(world.sandbox.endpoint())
                .await
                .work(Until::Idle, &CancellationToken::new())
                .await
        });
        world.fast(futures::future::try_join_all(workers)).await.unwrap();

        world.assert_all_usable(&world.view(run).await).await;
        let calls = world.sandbox.ledger().calls;
        let articles: HashSet<_> = calls.iter().map(|call| &call.title).collect();
        assert_eq!((calls.len(), articles.len()), (350, 350), "{route}");
    }
}

use katachi_api::*;

use crate::world::*;

/// What the sandbox itself would bill, at Haiku's prices.
fn billed(world: &World) -> Money {
    let totals = world.sandbox.ledger().totals;
    let price = |usage: katachi_sandbox::Usage| {
        usage.input_tokens * 1000
            + usage.output_tokens * 5000
            + usage.cache_read_tokens * 100
            + usage.cache_write_tokens * 1250
    };
    Money::from_nanos((price(totals.on_demand_usage) + price(totals.batch_usage) / 2) as i64)
}

#[tokio::test(flavor = "multi_thread")]
async fn spend_never_passes_the_cap_on_any_route_and_raising_it_finishes_the_run() {
    for (route, articles, cap) in
        [(Route::OnDemand, 120, 0.25), (Route::Cached, 120, 0.2), (Route::Batch, 400, 2.8)]
    {
        let world =
            World::with_articles(articles, &["dropped-connection=2", "truncated=0.05"]).await;
        world
            .save("summary", |save| {
                save.source.system += &"用語は正確に書いてください。\n".repeat(400)
            })
            .await
            .unwrap();
        let cap = dollars(cap);
        let run = world.launch(Launch { max_cost_usd: Some(cap), ..by(route) }).await;
        let never_over = world.wait_for(run, |view| {
            assert!(view.summary.cost_usd + view.summary.reserved_usd <= cap, "{route}");
            view.summary.state != RunState::Running
        });
        let (view, ()) = tokio::join!(world.finish(run), never_over);

        assert_eq!(paused_for(&view), Some(PauseReason::Cap), "{route}: {view:#?}");
        assert!(
            view.summary.usable > 3 && billed(&world) <= view.summary.cost_usd,
            "{route}: {view:#?}"
        );
        world.faults(&[]);
        let raised =
            world.steer(run, Steer::SetCap { max_cost_usd: Some(dollars(50.0)) }).await.summary;
        assert_eq!((raised.state, raised.unfinished()), (RunState::Finished, 0), "{route}");
    }
}

#[tokio::test]
async fn a_batch_goes_in_waves_that_fit_the_cap() {
    let world = World::with_articles(603, &[]).await;
    let view = world.run(Launch { max_cost_usd: Some(dollars(4.0)), ..by(Route::Batch) }).await;
    world.assert_all_usable(&view).await;
    assert!(
        view.jobs.len() > 1 && view.jobs.iter().all(|job| job.records >= 100),
        "{:#?}",
        view.jobs
    );
}

#[tokio::test]
async fn a_cap_of_nothing_sends_nothing() {
    let world = World::with_articles(2, &[]).await;
    let view = world.run(Launch { max_cost_usd: Some(Money::ZERO), ..by(Route::OnDemand) }).await;
    assert_eq!(
        (paused_for(&view), world.sandbox.ledger().calls.len()),
        (Some(PauseReason::Cap), 0)
    );
}

#[tokio::test]
async fn a_cap_cannot_be_set_below_what_is_spent() {
    let world = World::with_articles(2, &[]).await;
    let run = world.run(by(Route::OnDemand)).await.summary.run;
    let lowered = world
        .engine
        .steer(&world.admin, run, &Steer::SetCap { max_cost_usd: Some(Money::ZERO) })
        .await;
    assert!(matches!(lowered, Err(Error::Invalid { .. })));
}

use katachi_api::*;
use serde_json::json;

use crate::world::*;

async fn selected(world: &World, selection: Selection) -> Vec<String> {
    let run = world.launch(Launch { selection, ..by(Route::OnDemand) }).await;
    let ids = world.export(Some(run)).await.into_iter().map(|line| line.id).collect();
    world.steer(run, Steer::Cancel).await;
    ids
}

#[tokio::test]
async fn selections_combine() {
    let world = World::with_articles(10, &[]).await;
    let due = Selection::default;
    assert_eq!(selected(&world, Selection { newest: Some(2), ..due() }).await, ["a8", "a9"]);
    assert_eq!(
        selected(&world, Selection { newest: Some(2), tag: Some("even".into()), ..due() }).await,
        ["a6", "a8"]
    );
    assert_eq!(
        selected(&world, Selection { since: "2023-11-23".parse().ok(), ..due() }).await,
        ["a9"]
    );
    assert_eq!(
        selected(&world, Selection { ids: Some(vec!["a3".into(), "a1".into()]), ..due() }).await,
        ["a1", "a3"]
    );

    let sample = selected(&world, Selection { sample: Some(4), ..due() }).await;
    assert_eq!(sample.len(), 4);
    assert_eq!(selected(&world, Selection { sample: Some(4), ..due() }).await, sample);

    let unknown = Selection { ids: Some(vec!["a1".into(), "nope".into()]), ..due() };
    let refused = world.engine.plan(&world.admin, "summary", &unknown).await;
    assert_eq!(refused.unwrap_err(), Error::not_found(Kind::Article, "nope"));
}

#[tokio::test]
async fn the_rest_after_a_pilot_does_not_pay_for_the_pilot_again() {
    let world = World::with_articles(12, &[]).await;
    world
        .run(Launch {
            selection: Selection { newest: Some(5), ..Default::default() },
            ..by(Route::OnDemand)
        })
        .await;
    assert_eq!(world.run(by(Route::OnDemand)).await.summary.usable, 7);
    assert_eq!(world.sandbox.ledger().totals.billed, 12);

    let again = world.engine.launch(&world.admin, &by(Route::OnDemand)).await;
    assert_eq!(again.unwrap_err(), Error::NothingDue { task: "summary".into() });
    assert_eq!(world.plan(Selection { all: true, ..Default::default() }).await.items, 12);
}

#[tokio::test]
async fn overlapping_launches_never_take_the_same_article() {
    let world = World::with_articles(30, &[]).await;
    let other = world.replica(world.sandbox.endpoint()).await;
    let launch = Launch {
        selection: Selection { newest: Some(20), all: true, ..Default::default() },
        ..by(Route::OnDemand)
    };
    let (first, second) = tokio::join!(
        world.engine.launch(&world.admin, &launch),
        other.launch(&world.admin, &launch)
    );
    assert_eq!(first.unwrap().total + second.unwrap().total, 30);
}

#[tokio::test]
async fn empty_and_overlong_articles_are_named_in_the_plan_and_never_sent() {
    let world = World::with_articles(2, &[]).await;
    let long = json!({ "id": "long", "title": "長い", "body": "長い文章です。".repeat(40_000) });
    world.import([json!({ "id": "blank", "title": "空", "body": " \n\u{3000}" }), long]).await;

    let plan = world.plan(Selection::default()).await;
    let left_out: Vec<_> =
        plan.left_out_articles.iter().map(|left| (left.id.as_str(), left.reason)).collect();
    assert_eq!(
        (plan.items, left_out),
        (2, vec![("blank", Unsendable::Empty), ("long", Unsendable::TooLong)])
    );
    assert_eq!(world.run(by(Route::OnDemand)).await.summary.total, 2);

    // An excerpt of it does fit.
    world
        .save("summary", |save| save.source.user = "{{ article.body | excerpt(500) }}".into())
        .await
        .unwrap();
    assert_eq!(world.plan(Selection::default()).await.left_out, 1);
}

#[tokio::test]
async fn earlier_usage_corrects_the_estimate() {
    let world = World::with_articles(60, &[]).await;
    world
        .run(Launch {
            selection: Selection { sample: Some(20), ..Default::default() },
            ..by(Route::OnDemand)
        })
        .await;
    assert_eq!(world.plan(Selection::default()).await.tokens.measured_from, 20);
    let rest = world.run(by(Route::OnDemand)).await.summary;
    let ratio = f64::from(rest.planned_usd) / f64::from(rest.cost_usd);
    assert!((0.9..1.1).contains(&ratio), "planned {}, spent {}", rest.planned_usd, rest.cost_usd);
}

#[tokio::test]
async fn a_route_that_is_unavailable_says_why_and_is_not_launched() {
    let world = World::with_articles(99, &[]).await;
    assert_eq!(world.plan(Selection::default()).await.recommended, Route::OnDemand);
    let refused = world.engine.launch(&world.admin, &by(Route::Batch)).await.unwrap_err();
    assert_eq!(
        refused,
        Error::RouteUnavailable {
            route: Route::Batch,
            reason: Unavailable::TooFewItems { minimum: 100 }
        }
    );
    world.import([article(99)]).await;
    assert_eq!(world.plan(Selection::default()).await.recommended, Route::Batch);
}

#[tokio::test]
async fn a_model_without_a_price_is_never_free() {
    let world = World::with_articles(1, &[]).await;
    let unprice = |model: &mut Model| {
        (model.prices, model.batch, model.cache_min_tokens) = (None, None, None)
    };
    world.edit_model("amazon.nova-micro-v1:0", unprice).await;
    let offers = world.plan(Selection::default()).await.other_models;
    assert!(offers.len() > 20 && offers.iter().all(|offer| offer.cost_usd > Money::ZERO));

    world.edit_model(HAIKU, unprice).await;
    let plan = world.engine.plan(&world.admin, "summary", &Selection::default()).await;
    assert!(matches!(plan, Err(Error::Unpriced { .. })));
}

#[tokio::test]
async fn a_run_keeps_the_prices_of_its_launch() {
    let world = World::with_articles(2, &[]).await;
    let run = world.launch(by(Route::OnDemand)).await;
    world.edit_model(HAIKU, |model| model.prices.as_mut().unwrap().output = dollars(500.0)).await;
    let view = world.finish(run).await;
    assert_eq!(
        view.summary.cost_usd.nanos() as u64,
        view.usage.input * 1000 + view.usage.output * 5000
    );
}

#[tokio::test]
async fn an_application_profile_is_priced_as_its_model_and_invoked_by_its_arn() {
    let world = World::with_articles(2, &[]).await;
    let profiles = world.engine.profiles(&world.admin).await.unwrap();
    let arn = profiles
        .into_iter()
        .find(|profile| profile.id.contains("application-inference-profile"))
        .unwrap()
        .id;
    world.save("summary", |save| save.source.settings.model = arn.clone()).await.unwrap();
    let view = world.run(by(Route::OnDemand)).await;
    world.assert_all_usable(&view).await;
    assert!(view.summary.cost_usd > Money::ZERO);
    assert!(world.sandbox.ledger().calls.iter().all(|call| *call.model == arn));
}

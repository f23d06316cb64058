use katachi_api::*;

use crate::world::*;

/// Two runs over the same articles, the second by a later version.
async fn two_runs(world: &World) -> (RunId, RunId) {
    let first = world.run(by(Route::OnDemand)).await.summary.run;
    world.save("summary", |save| save.source.system += "\nBe brief.").await.unwrap();
    (first, world.run(by(Route::OnDemand)).await.summary.run)
}

#[tokio::test]
async fn undoing_a_publication_restores_the_export_before_it() {
    let world = World::with_articles(3, &[]).await;
    let (first, second) = two_runs(&world).await;
    assert_eq!(world.export(None).await, []);
    assert_eq!(world.engine.publish(&world.admin, first).await.unwrap().published, 3);
    let before = world.export(None).await;

    world.engine.publish(&world.admin, second).await.unwrap();
    assert!(world.export(None).await.iter().all(|line| line.version == Some(2)));
    assert_eq!((world.view(first).await.published, world.coverage().await.published), (0, 3));
    assert_eq!(world.engine.unpublish(&world.admin, second).await.unwrap().reverted, 3);
    assert_eq!(world.export(None).await, before);
}

#[tokio::test]
async fn publishing_never_goes_back_to_an_older_output() {
    let world = World::with_articles(3, &[]).await;
    let (first, second) = two_runs(&world).await;
    world.engine.publish(&world.admin, second).await.unwrap();
    assert_eq!(world.engine.publish(&world.admin, first).await.unwrap().published, 0);
}

#[tokio::test]
async fn an_undone_publication_does_not_come_back_when_the_next_is_undone() {
    let world = World::with_articles(3, &[]).await;
    let (first, second) = two_runs(&world).await;
    for run in [first, second] {
        world.engine.publish(&world.admin, run).await.unwrap();
    }
    assert_eq!(world.engine.unpublish(&world.admin, first).await.unwrap().reverted, 0);
    world.engine.unpublish(&world.admin, second).await.unwrap();
    assert_eq!(world.export(None).await, []);
}

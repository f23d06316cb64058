use katachi_api::*;
use serde_json::json;

use crate::world::*;

#[tokio::test]
async fn a_new_database_has_the_starter_tasks_once() {
    let world = World::new().await;
    let tasks = world.replica(world.sandbox.endpoint()).await.tasks(&world.admin).await.unwrap();
    let names: Vec<_> = tasks.iter().map(|task| (task.task.as_str(), task.number)).collect();
    assert_eq!(names, [("summary", 1), ("evaluation", 1), ("tags", 1)]);
}

#[tokio::test]
async fn only_a_change_makes_a_version_and_an_overtaken_one_is_a_conflict() {
    let world = World::new().await;
    assert!(!world.save("summary", |_| {}).await.unwrap().changed);
    assert_eq!(
        world
            .save("summary", |save| save.source.system += "\nBe brief.")
            .await
            .unwrap()
            .version
            .number,
        2
    );
    let overtaken = world
        .save("summary", |save| (save.based_on, save.source.system) = (Some(1), "Mine.".into()));
    assert!(matches!(overtaken.await, Err(Error::VersionConflict { latest: 2, .. })));
}

#[tokio::test]
async fn what_would_fail_on_every_article_is_refused_on_saving() {
    let world = World::new().await;
    let broken = world.save("summary", |save| save.source.user = "{{ article.body".into()).await;
    assert!(
        matches!(broken, Err(Error::InvalidTask { problems }) if problems[0].file == "user.md")
    );
    let unknown =
        world.save("summary", |save| save.source.settings.model = "global.acme.new-1".into()).await;
    assert_eq!(unknown.unwrap_err(), Error::Unpriced { model: "acme.new-1".into() });
    let escaping = world
        .save("summary", |save| _ = save.source.references.insert("../x.txt".into(), "x".into()));
    assert!(matches!(escaping.await, Err(Error::Invalid { .. })));
    assert!(matches!(world.save("../up", |_| {}).await, Err(Error::Invalid { .. })));
}

#[tokio::test]
async fn only_a_change_that_the_templates_read_makes_an_output_stale() {
    let world = World::with_articles(3, &[]).await;
    world.run(by(Route::OnDemand)).await;
    let (mut retagged, mut rewritten) = (article(0), article(1));
    retagged["tags"] = json!(["Other"]);
    retagged["views"] = json!(12);
    rewritten["body"] = json!("別の本文です。");
    world.import([retagged, rewritten]).await;

    let coverage = world.coverage().await;
    assert_eq!((coverage.awaiting_review, coverage.stale, world.due().await), (2, 1, 1));
    assert!(world.engine.article(&world.admin, "a1").await.unwrap().outputs[0].stale);
}

#[tokio::test]
async fn a_new_version_makes_outputs_stale_unless_it_keeps_them() {
    let world = World::with_articles(3, &[]).await;
    world.run(by(Route::OnDemand)).await;
    let typo = |save: &mut SaveVersion| {
        (save.keep_outputs_current, save.source.system) = (true, "Summarise.".into())
    };
    world.save("summary", typo).await.unwrap();
    assert_eq!(world.due().await, 0);
    world.save("summary", |save| save.source.system = "Summarise well.".into()).await.unwrap();
    assert_eq!(world.due().await, 3);
}

#[tokio::test]
async fn a_run_reads_the_other_tasks_outputs_that_were_published_at_its_launch() {
    let world = World::with_articles(2, &[]).await;
    let summaries = world.run(by(Route::OnDemand)).await.summary.run;
    world.engine.publish(&world.admin, summaries).await.unwrap();
    let user = "<title>{{ article.id }} {{ outputs.summary.summary_ja }}</title>\n<body>{{ article.body }}</body>";
    world.save("second", |save| save.source.user = user.into()).await.unwrap();

    let second = world.launch(Launch { task: "second".into(), ..by(Route::OnDemand) }).await;
    world.engine.unpublish(&world.admin, summaries).await.unwrap();
    assert_eq!(world.finish(second).await.summary.usable, 2);
    let sent = world.sandbox.ledger().calls;
    assert!(
        sent.iter().any(|call| call.title.starts_with("a1 ") && call.title.contains("KZ000001")),
        "{sent:#?}"
    );
}

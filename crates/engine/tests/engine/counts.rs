use std::time::Duration;

use katachi_api::*;
use katachi_engine::DatabaseUrl;
use serde_json::{Value, json};
use sqlx::{Connection, PgConnection, SqliteConnection};

use crate::review::{edit, reject};
use crate::sign_off::avoiding;
use crate::world::*;

impl World {
    async fn all_counts(&self) -> Value {
        let (engine, admin) = (&self.engine, &self.admin);
        let mut runs = Vec::new();
        for RunRow { run, .. } in engine.runs(admin, &Paging::default()).await.unwrap().items {
            let sign_off = engine.sign_off(admin, run).await.unwrap();
            runs.push(json!([self.view(run).await.published, sign_off]));
        }
        json!([self.coverage().await, self.lanes().await, runs])
    }

    /// The figures are the same before folding, after it, and when every article is counted again.
    async fn assert_counted(&self, step: &str) {
        const MARK_ALL: &str = "INSERT INTO uncounted SELECT t.id, a.key FROM tasks t, articles a";
        let unfolded = self.all_counts().await;
        self.engine.catch_up().await.unwrap();
        assert_eq!(self.all_counts().await, unfolded, "folding after {step}");
        match &self.database {
            DatabaseUrl::Sqlite(_) => {
                let mut db = SqliteConnection::connect(&self.database.to_string()).await.unwrap();
                sqlx::query(MARK_ALL).execute(&mut db).await.unwrap();
            }
            DatabaseUrl::Postgres(url) => {
                let mut db = PgConnection::connect(url.as_str()).await.unwrap();
                sqlx::query(MARK_ALL).execute(&mut db).await.unwrap();
            }
        }
        self.engine.catch_up().await.unwrap();
        assert_eq!(self.all_counts().await, unfolded, "counting again after {step}");
    }
}

#[tokio::test]
async fn every_change_to_an_item_reaches_the_counts() {
    let world = World::with_articles(12, &[]).await;
    let (engine, admin) = (&world.engine, &world.admin);
    let cancelled = world.launch(by(Route::OnDemand)).await;
    world.assert_counted("a launch").await;
    assert_eq!(world.coverage().await.in_progress, 12);
    engine.withdraw(admin, &["a0".into()]).await.unwrap();
    world.assert_counted("a withdrawal").await;
    world.steer(cancelled, Steer::Cancel).await;
    world.assert_counted("cancelling").await;

    world.faults(&["refused"]);
    let run = world.launch(by(Route::OnDemand)).await;
    world.assert_counted("a second launch").await;
    world.finish(run).await;
    world.assert_counted("failures").await;
    assert_eq!(world.coverage().await.failed, 11);
    engine.withdraw(admin, &["a1".into()]).await.unwrap();
    world.assert_counted("withdrawing a failed article").await;
    engine.bring_back(admin, "a1").await.unwrap();
    world.assert_counted("bringing it back").await;

    world.faults(&[]);
    engine.steer(admin, run, &Steer::RetryFailed).await.unwrap();
    world.assert_counted("a retry").await;
    world.finish(run).await;
    world.assert_counted("outputs").await;
    assert_eq!(world.coverage().await.awaiting_review, 11);
}

#[tokio::test]
async fn every_change_to_an_output_reaches_the_counts() {
    // Well over a sample, which is never pruned.
    let world = World::with_articles(24, &[]).await;
    let (engine, admin) = (&world.engine, &world.admin);
    engine.set_sample_target(admin, "summary", 0.5).await.unwrap();
    let first = world.run_due().await;
    world.assert_counted("a run").await;
    engine.save_checks(admin, "summary", &avoiding("KZ000001")).await.unwrap();
    world.assert_counted("new checks").await;
    let check = engine.sign_off(admin, first).await.unwrap().checks[0].check;
    engine.dismiss(admin, first, &Dismiss { check, dismissed: true }).await.unwrap();
    world.assert_counted("a dismissal").await;

    let cards = world.next(admin, 2).await;
    let rejection = world.decide(admin, &cards[0], reject()).await.unwrap();
    world.decide(admin, &cards[1], edit(&cards[1], "書き直した要約です。")).await.unwrap();
    world.assert_counted("decisions").await;
    engine.undo_decision(admin, rejection.id).await.unwrap();
    world.assert_counted("undoing one").await;
    engine.publish(admin, first).await.unwrap();
    world.assert_counted("publishing").await;
    assert_eq!(world.coverage().await.published, 24);
    engine.unpublish(admin, first).await.unwrap();
    world.assert_counted("unpublishing").await;

    let rewritten = (0..6).map(article).map(|mut article| {
        article["body"] = json!("書き直しました。");
        article
    });
    world.import(rewritten).await;
    world.assert_counted("changed articles").await;
    world.save("summary", |save| save.source.system += "\nBe brief.").await.unwrap();
    world.assert_counted("a new version").await;
    assert_eq!(world.coverage().await.published, 0);
    world.run_due().await;
    engine.publish(admin, world.run_again().await).await.unwrap();
    world.assert_counted("two more runs").await;
    assert!(engine.prune(admin, Duration::ZERO, false).await.unwrap().outputs > 0);
    world.assert_counted("pruning").await;
}

#[tokio::test]
async fn more_articles_than_one_fold_takes_are_all_counted() {
    let world = World::with_articles(2500, &[]).await;
    world.launch(by(Route::Batch)).await;
    world.assert_counted("a launch").await;
    assert_eq!(world.coverage().await.in_progress, 2500);
}

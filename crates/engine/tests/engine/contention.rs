use std::sync::Arc;

use katachi_api::*;
use katachi_engine::DatabaseUrl;
use sqlx::{Connection, Executor, PgConnection, SqliteConnection};
use tokio::task::JoinSet;

use crate::world::*;

#[tokio::test]
async fn pages_are_read_while_a_crowd_waits_for_another_process_to_commit() {
    let world = Arc::new(World::with_articles(3, &[]).await);
    let (mut sqlite, mut postgres) = (None, None);
    match &world.database {
        DatabaseUrl::Sqlite(path) => {
            let other = SqliteConnection::connect(path.to_str().unwrap()).await.unwrap();
            sqlite.insert(other).execute("BEGIN IMMEDIATE").await.unwrap();
        }
        DatabaseUrl::Postgres(url) => {
            let other = PgConnection::connect(url.as_str()).await.unwrap();
            postgres.insert(other).execute("BEGIN; LOCK TABLE claims").await.unwrap();
        }
    }
    let mut crowd = JoinSet::new();
    for _ in 0..40 {
        let world = Arc::clone(&world);
        crowd.spawn(async move { world.engine.claim(&world.admin, &Claim::default()).await });
    }
    tokio::task::yield_now().await;

    assert_eq!(world.engine.overview(&world.admin).await.unwrap().articles, 3);
    assert!(crowd.try_join_next().is_none());
    drop((sqlite, postgres));
    assert!(crowd.join_all().await.iter().all(Result::is_ok));
}

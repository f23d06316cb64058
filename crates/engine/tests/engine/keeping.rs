//! Backups and pruning.

use std::time::Duration;

use futures::TryStreamExt;
use katachi_api::*;
use katachi_engine::{DatabaseUrl, Engine, Settings, Until, restore};
use katachi_sandbox::Options;
use serde_json::json;
use sqlx::{Connection, PgConnection, SqliteConnection};
use tempfile::TempDir;
use tokio_util::sync::CancellationToken;

use crate::world::*;

const HOUR: Duration = Duration::from_hours(1);
const MONTH: Duration = Duration::from_hours(24 * 30);

async fn whole_export(engine: &Engine) -> Vec<u8> {
    let export = Export { run: None, format: ExportFormat::Jsonl, articles: true };
    let chunks = engine.export(&Actor::command_line(), "summary", export).await.unwrap();
    chunks.try_collect::<Vec<_>>().await.unwrap().concat()
}

#[tokio::test(flavor = "multi_thread")]
async fn a_backup_holds_everything_and_sends_nothing_wherever_it_is_restored() {
    let world = World::with_sandbox(Options { job_duration: HOUR, ..Options::default() }).await;
    world.import((0..3).map(article)).await;
    let first = world.run(by(Route::OnDemand)).await.summary.run;
    world.engine.publish(&world.admin, first).await.unwrap();
    world.import((3..203).map(article)).await;
    world.switch(json!({ "runs": true })).await;
    let run = world.launch(by(Route::Batch)).await;

    let folder = TempDir::new().unwrap();
    let (file, stop) = (folder.path().join("backup.db"), CancellationToken::new());
    let back_up = async {
        world.wait_for(run, |view| view.jobs.iter().any(|job| job.arn.is_some())).await;
        world.engine.backup(&world.admin, &file).await.unwrap();
        stop.cancel();
    };
    tokio::join!(world.engine.work(Until::Stopped, &stop), back_up).0.unwrap();
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    world.sandbox.advance(HOUR * 2);
    while !world.sandbox.object_keys().iter().any(|key| key.contains("manifest")) {
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
    let (ledger, files) = (world.sandbox.ledger().calls.len(), world.sandbox.object_keys());

    let restored = new_database(&folder).await;
    restore(&file, &restored).await.unwrap();
    let again = restore(&file, &restored).await.unwrap_err().to_string();
    assert!(again.contains("is in use"), "{again}");
    let mut copies = Vec::new();
    for database in [restored, DatabaseUrl::Sqlite(file)] {
        let copy = open(&database, world.sandbox.endpoint(), &world.clock).await;
        copy.work(Until::Idle, &CancellationToken::new()).await.unwrap();
        let view = copy.run(&world.admin, run).await.unwrap();
        assert_eq!((paused_for(&view), view.summary.usable), (Some(PauseReason::Restored), 3));
        assert!(!copy.automation(&world.admin, "summary").await.unwrap().runs);
        assert_eq!(whole_export(&copy).await, whole_export(&world.engine).await);
        copies.push(copy);
    }
    assert_eq!((world.sandbox.ledger().calls.len(), world.sandbox.object_keys()), (ledger, files));
    assert!(world.automation().await.runs);

    // It collects the job that the original paid for, and numbers new rows after the old.
    let copy = &copies[0];
    copy.steer(&world.admin, run, &Steer::Resume).await.unwrap();
    let all = Selection { all: true, ..Default::default() };
    copy.launch(&world.admin, &Launch { selection: all, ..by(Route::OnDemand) }).await.unwrap();
    world.fast(copy.work(Until::Idle, &CancellationToken::new())).await.unwrap();
    assert_eq!(copy.publish(&world.admin, run).await.unwrap().published, 200);
    assert_eq!(world.sandbox.ledger().jobs.len(), 1);
}

#[tokio::test]
async fn a_backup_replaces_no_file_and_only_a_backup_is_restored() {
    let (world, folder) = (World::new().await, TempDir::new().unwrap());
    let file = folder.path().join("notes.txt");
    for text in ["Not a database. ".repeat(100), String::new()] {
        std::fs::write(&file, &text).unwrap();
        assert!(world.engine.backup(&world.admin, &file).await.is_err());
        let refused = restore(&file, &new_database(&folder).await).await.unwrap_err();
        assert!(refused.to_string().contains("notes.txt"), "{refused}");
        assert_eq!(std::fs::read_to_string(&file).unwrap(), text);
    }
}

#[tokio::test]
async fn a_database_from_a_newer_katachi_is_refused() {
    let world = World::new().await;
    let newer =
        "INSERT INTO _sqlx_migrations (version, description, success, checksum, execution_time)
        SELECT 999, description, success, checksum, 0 FROM _sqlx_migrations LIMIT 1";
    match &world.database {
        DatabaseUrl::Sqlite(path) => {
            let mut db = SqliteConnection::connect(path.to_str().unwrap()).await.unwrap();
            sqlx::raw_sql(newer).execute(&mut db).await.unwrap();
        }
        DatabaseUrl::Postgres(url) => {
            let mut db = PgConnection::connect(url.as_str()).await.unwrap();
            sqlx::raw_sql(newer).execute(&mut db).await.unwrap();
        }
    }
    let opened = Engine::open(Settings::new(world.database.clone(), Default::default())).await;
    let message = opened.err().unwrap().to_string();
    assert!(message.ends_with("a newer Katachi has used it; upgrade this one"), "{message}");
}

#[tokio::test]
async fn pruning_frees_only_old_replies_and_outputs_that_were_never_wanted() {
    let world = World::with_articles(12, &[]).await;
    // A sample of ten outputs, which are kept.
    world.engine.set_sample_target(&world.admin, "summary", 0.5).await.unwrap();
    let again = || Launch {
        selection: Selection { all: true, ..Default::default() },
        ..by(Route::OnDemand)
    };
    let mut runs = Vec::new();
    for _ in 0..5 {
        runs.push(world.run(again()).await.summary.run);
    }
    let [once_published, beneath, superseded, published, awaiting] = runs[..] else { panic!() };
    world.engine.publish(&world.admin, once_published).await.unwrap();
    world.engine.unpublish(&world.admin, once_published).await.unwrap();
    world.engine.publish(&world.admin, published).await.unwrap();
    world.engine.publish(&world.admin, beneath).await.unwrap();
    world.import((12..40).map(article)).await;
    let unfinished =
        world.run(Launch { max_cost_usd: Some(dollars(0.03)), ..by(Route::OnDemand) }).await;
    assert!(unfinished.summary.usable > 0 && unfinished.summary.unfinished() > 0);

    let prune = async |dry_run| world.engine.prune(&world.admin, MONTH, dry_run).await.unwrap();
    assert_eq!(prune(false).await, Pruned::default());
    world.clock.advance(MONTH);
    let before = (world.export(None).await, world.coverage().await);
    let counted = prune(true).await;
    let sample = world.engine.sign_off(&world.admin, superseded).await.unwrap().sample.unwrap();
    assert_eq!((counted.replies, counted.outputs), (60, 12 - sample.size));
    assert!(counted.outputs > 0);
    assert_eq!((prune(false).await, prune(false).await), (counted, Pruned::default()));

    assert_eq!((world.export(None).await, world.coverage().await), before);
    for run in [once_published, beneath, superseded, published, awaiting] {
        let lines = world.export(Some(run)).await;
        assert_eq!(lines.iter().any(|line| line.output.is_none()), run == superseded);
    }
    let attempts =
        async |item| world.engine.attempts(&world.admin, ItemId(item)).await.unwrap().remove(0);
    let (old, kept) = (attempts(1).await, attempts(61).await);
    assert!(old.raw_reply.is_none() && old.cost_usd > Money::ZERO && kept.raw_reply.is_some());
}

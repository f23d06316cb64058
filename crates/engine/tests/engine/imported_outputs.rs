use katachi_api::*;
use katachi_engine::{Import, Source};
use serde_json::json;

use crate::world::*;

impl World {
    pub async fn import_outputs(&self, name: &str, text: String) -> ImportReport {
        let source = Source::stream(name, std::io::Cursor::new(text));
        let import = Import { outputs: Some("summary".into()), ..source.into() };
        self.engine.import(&self.admin, import).await.unwrap()
    }
}

fn counts(report: &ImportReport) -> [u64; 4] {
    [report.added, report.updated, report.unchanged, report.rejected]
}

#[tokio::test]
async fn partial_outputs_are_published_and_stale_and_importing_them_again_changes_nothing() {
    let world = World::with_articles(3, &[]).await;
    let file = "id,summary_ja\na0,古い要約\na1,別の要約\nunknown,要約\na0,二つ目\n";
    let report = world.import_outputs("old.csv", file.into()).await;
    assert_eq!(counts(&report), [2, 0, 0, 2]);
    assert_eq!(
        report.rejections.iter().map(ToString::to_string).collect::<Vec<_>>(),
        [
            "old.csv, row 4: there is no article `unknown`; import the articles first",
            "old.csv, row 5: the id `a0` came earlier in this import"
        ]
    );
    let export = world.export(None).await;
    assert_eq!((export.len(), &export[0].output), (2, &Some(json!({ "summary_ja": "古い要約" }))));
    assert_eq!((world.coverage().await.stale, world.due().await), (2, 3));

    let feed = async || world.engine.changes(&world.admin, "summary", &Paging::default()).await;
    let before = feed().await;
    assert_eq!(counts(&world.import_outputs("old.csv", file.into()).await), [0, 0, 2, 2]);
    assert_eq!(feed().await, before);
}

#[tokio::test]
async fn an_imported_output_stays_beneath_a_published_one() {
    let world = World::with_articles(1, &[]).await;
    world.import_outputs("old.csv", "id,summary_ja\na0,最初\n".into()).await;
    let run = world.run(by(Route::OnDemand)).await.summary.run;
    world.engine.publish(&world.admin, run).await.unwrap();
    let published = world.export(None).await;

    let report = world.import_outputs("old.csv", "id,summary_ja\na0,訂正\n".into()).await;
    assert_eq!((report.updated, world.export(None).await), (1, published));
    world.engine.unpublish(&world.admin, run).await.unwrap();
    assert_eq!(world.export(None).await[0].output, Some(json!({ "summary_ja": "訂正" })));
}

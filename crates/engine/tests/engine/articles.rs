use katachi_api::*;
use serde_json::json;

use crate::world::*;

fn counts(report: &ImportReport) -> [u64; 4] {
    [report.added, report.updated, report.unchanged, report.rejected]
}

async fn found(world: &World, filter: ArticleFilter) -> Vec<String> {
    let page = world.engine.articles(&world.admin, &filter, &Paging::default()).await.unwrap();
    page.items.into_iter().map(|row| row.id).collect()
}

#[tokio::test]
async fn importing_again_changes_only_what_differs() {
    let world = World::new().await;
    assert_eq!(counts(&world.import((0..1200).map(article)).await), [1200, 0, 0, 0]);

    let mut again: Vec<_> = (0..1201).map(article).collect();
    again[7]["body"] = json!("書き直しました。");
    again[8].sort_all_objects();
    assert_eq!(counts(&world.import(again).await), [1, 1, 1199, 0]);

    let changed = world.engine.article(&world.admin, "a7").await.unwrap();
    assert_eq!((changed.revision, changed.article.body.as_str()), (2, "書き直しました。"));
}

#[tokio::test]
async fn a_bad_line_is_named_and_sinks_nothing() {
    let world = World::new().await;
    let text =
        format!("{}\n{{\"id\": \"x\",\n\n{{\"title\": \"no id\"}}\n{}", article(1), article(2));
    let report = world.import_text(text).await;
    assert_eq!(counts(&report), [2, 0, 0, 2]);
    let messages: Vec<_> = report.rejections.iter().map(ToString::to_string).collect();
    assert!(messages[0].starts_with("test.jsonl, line 2: not valid JSON"), "{messages:?}");
    assert!(messages[1].starts_with("test.jsonl, line 4:"), "{messages:?}");
}

#[tokio::test]
async fn the_first_of_two_records_with_one_id_stands_however_far_apart_they_are() {
    let world = World::new().await;
    let twin = json!({ "id": "a0", "title": "twin", "body": "twin" });
    let file = || {
        [article(0), twin.clone()].into_iter().chain((1..700).map(article)).chain([twin.clone()])
    };
    assert_eq!(counts(&world.import(file()).await), [700, 0, 0, 2]);
    assert_eq!(counts(&world.import(file()).await), [0, 0, 700, 2]);
}

#[tokio::test]
async fn an_article_comes_back_as_it_went_in() {
    let world = World::new().await;
    let given = json!({
        "id": "2026/01 記事's", "title": "𠮷野 \"x\"", "body": "a\u{2028}b\u{0}c", "url": "https://example.com/a",
        "lang": "ja", "tags": ["Rust"], "published_at": "2026-01-02T03:04:05Z", "z": { "b": 1, "a": [true] }, "a": null,
    });
    world.import([given.clone()]).await;
    let stored = world.engine.article(&world.admin, "2026/01 記事's").await.unwrap().article;
    assert_eq!(json!(stored).to_string(), given.to_string().replace("\\u0000", "\u{fffd}"));
}

#[tokio::test]
async fn the_list_pages_newest_first_without_gaps() {
    let world = World::with_articles(7, &[]).await;
    world.import([json!({ "id": "undated", "body": "x" })]).await;
    let (mut ids, mut paging) = (Vec::new(), Paging { cursor: None, limit: Some(3) });
    loop {
        let page =
            world.engine.articles(&world.admin, &ArticleFilter::default(), &paging).await.unwrap();
        ids.extend(page.items.into_iter().map(|row| row.id));
        paging.cursor = page.next_cursor;
        if paging.cursor.is_none() {
            break;
        }
    }
    assert_eq!(ids, ["a6", "a5", "a4", "a3", "a2", "a1", "a0", "undated"]);
}

#[tokio::test]
async fn search_text_is_never_a_pattern() {
    let world = World::with_articles(2, &[]).await;
    world
        .import([json!({ "id": "odd", "title": "100% Rust", "body": "暗号 snake_case C:\\dir" })])
        .await;
    for text in ["暗号", "%", "_", "\\", "rUST"] {
        assert_eq!(
            found(&world, ArticleFilter { q: Some(text.into()), ..Default::default() }).await,
            ["odd"],
            "{text}"
        );
    }
    assert_eq!(
        found(&world, ArticleFilter { q: Some("' OR 1=1 --\0".into()), ..Default::default() })
            .await,
        [""; 0]
    );
    assert_eq!(
        found(&world, ArticleFilter { tag: Some("ＥＶＥＮ".into()), ..Default::default() }).await,
        ["a0"]
    );
}

#[tokio::test]
async fn search_finds_words_in_outputs_but_not_their_field_names() {
    let world = World::new().await;
    let texts = [("a", "暗号の話", "鍵を回します。"), ("b", "Keys", "Rotate the old key. ＡＷＳ")];
    world
        .import(texts.map(|(id, title, body)| json!({ "id": id, "title": title, "body": body })))
        .await;
    let search = async |text: &str| {
        found(&world, ArticleFilter { q: Some(text.into()), ..Default::default() }).await.concat()
    };
    for (text, expected) in [
        ("暗号\u{3000}鍵", "a"),
        ("暗号 key", ""),
        ("ＫＥＹ rotate", "b"),
        ("ＡＷＳ", "b"),
        ("\"old key\"", "b"),
        ("\"key old\"", ""),
    ] {
        assert_eq!(search(text).await, expected, "{text}");
    }

    let user =
        "<title>Zebra {{ article.id }}{{ article.id }}</title><body>{{ article.body }}</body>";
    world.save("summary", |save| save.source.user = user.into()).await.unwrap();
    world.run(by(Route::OnDemand)).await;
    assert_eq!(
        (search("\"zebra aa\"").await, search("summary_ja").await),
        ("a".into(), String::new())
    );
}

#[tokio::test]
async fn a_rendered_body_runs_nothing_and_loads_nothing() {
    let world = World::new().await;
    let body = "**bold** <script>alert(1)</script> <img src=x onerror=alert(1)> [a](javascript:alert(1)) \
                ![chart](https://example.com/c.png) [b](/api/v1/runs)";
    world.import([json!({ "id": "x", "body": body })]).await;
    let html = world.engine.article(&world.admin, "x").await.unwrap().body_html;
    assert!(html.contains("<strong>bold</strong>") && html.contains(">chart</a>"), "{html}");
    assert!(
        ["<script", "<img", "onerror", "javascript:", "/api/v1"]
            .iter()
            .all(|bad| !html.contains(bad)),
        "{html}"
    );
}

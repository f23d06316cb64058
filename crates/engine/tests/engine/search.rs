use katachi_api::*;
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};

use crate::world::*;

const PIECES: [&str; 16] =
    ["暗", "号", "鍵", "の", "𠮷", "é", "Ru", "st", "K8", "s", "C#", "%", "_", "\\", " ", "0"];

fn text(dice: &mut StdRng, pieces: usize) -> String {
    (0..pieces).map(|_| *PIECES.choose(dice).unwrap()).collect()
}

fn random_article(dice: &mut StdRng, number: usize) -> Value {
    let mut article = article(number);
    article["title"] = json!("題");
    article["body"] = json!(format!("<{}>", text(dice, 6)));
    article
}

async fn all_found(world: &World, filter: &ArticleFilter) -> Vec<String> {
    let (mut ids, mut paging) = (Vec::new(), Paging { cursor: None, limit: Some(200) });
    loop {
        let page = world.engine.articles(&world.admin, filter, &paging).await.unwrap();
        ids.extend(page.items.into_iter().map(|row| row.id));
        paging.cursor = page.next_cursor;
        if paging.cursor.is_none() {
            return ids;
        }
    }
}

/// Searches for random terms, and compares with a plain reading of every article.
async fn assert_finds_exactly(world: &World, articles: &[Value], dice: &mut StdRng) {
    let lengths = [1, 2, 2, 3, 3, 3, 4, 4];
    let terms =
        lengths.map(|pieces| format!("{}{}", text(dice, pieces), PIECES[dice.random_range(0..14)]));
    for (turn, term) in terms.into_iter().chain(["<".into(), "鍵".into()]).enumerate() {
        let only_even = turn % 3 == 1;
        let matches = |article: &&Value| {
            let text = format!(
                "{}\n{}",
                article["id"].as_str().unwrap(),
                article["body"].as_str().unwrap()
            );
            text.to_lowercase().contains(&term.to_lowercase())
                && (!only_even || article["tags"][0] == "Even")
        };
        let expected: Vec<_> =
            articles.iter().rev().filter(matches).map(|it| it["id"].as_str().unwrap()).collect();
        let filter = ArticleFilter {
            q: Some(format!("\"{}\"", term.to_ascii_uppercase())),
            tag: only_even.then(|| "even".into()),
            ..ArticleFilter::default()
        };
        assert_eq!(all_found(world, &filter).await, expected, "{filter:?}");
    }
}

#[tokio::test]
async fn results_are_the_same_however_far_the_index_has_come() {
    let (world, mut dice) = (World::new().await, StdRng::seed_from_u64(9));
    let backlog = async || world.engine.search_backlog(&world.admin).await.unwrap();
    let mut articles: Vec<_> = (0..4300).map(|number| random_article(&mut dice, number)).collect();
    world.import(articles.clone()).await;
    assert_eq!(backlog().await, 4300);
    assert_finds_exactly(&world, &articles, &mut dice).await;
    world.engine.catch_up().await.unwrap();
    assert_eq!(backlog().await, 0);
    assert_finds_exactly(&world, &articles, &mut dice).await;

    for number in (0..4300).step_by(7) {
        articles[number] = random_article(&mut dice, number);
    }
    world.import(articles.clone()).await;
    assert_finds_exactly(&world, &articles, &mut dice).await;
    let replica = world.replica(world.sandbox.endpoint()).await;
    tokio::try_join!(world.engine.catch_up(), replica.catch_up()).unwrap();
    assert_eq!(backlog().await, 0);
    assert_finds_exactly(&world, &articles, &mut dice).await;
}

#[tokio::test]
async fn terms_may_be_in_different_texts_of_which_only_some_are_indexed() {
    let world = World::with_articles(2, &[]).await;
    world.engine.catch_up().await.unwrap();
    let user = "<title>Zebra{{ article.id }}</title><body>なし。</body>";
    world.save("summary", |save| save.source.user = user.into()).await.unwrap();
    world.run_due().await;
    let both = ArticleFilter { q: Some("KZ000001 zebraa1".into()), ..ArticleFilter::default() };
    assert_eq!(all_found(&world, &both).await, ["a1"]);
    world.engine.catch_up().await.unwrap();
    assert_eq!(all_found(&world, &both).await, ["a1"]);
}

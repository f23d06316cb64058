//! Import, run, export: the story that everything else serves.

use std::collections::HashMap;

use serde_json::json;

use crate::support::*;

#[tokio::test(flavor = "multi_thread")]
async fn the_corpus_goes_through_a_batch_and_each_output_is_its_own_articles() {
    let Some(corpus) = shared_file("corpus/articles.jsonl.gz") else { return };
    let katachi = Katachi::new().await;
    std::fs::copy(corpus, katachi.path("corpus.jsonl.gz")).unwrap();
    // Titles repeat in the corpus, so each gets a mark that the sandbox will put in its summary.
    let mut articles = katachi.json_lines("import --dry-run corpus.jsonl.gz").await;
    for (number, article) in articles.iter_mut().enumerate() {
        article["title"] = format!("KZ{number:06} {}", article["title"].as_str().unwrap()).into();
    }
    katachi.write(
        "marked.jsonl",
        articles.iter().map(|article| format!("{article}\n")).collect::<String>(),
    );
    assert_eq!(katachi.json("import marked.jsonl").await["added"], 3000);

    let run = katachi.json("run summary --yes").await;
    assert_eq!(
        [&run["route"], &run["total"], &run["usable"], &run["failed"]],
        [&json!("batch"), &json!(3000), &json!(3000), &json!(0)]
    );

    let marks: HashMap<_, _> = articles
        .iter()
        .map(|a| (a["id"].as_str().unwrap(), &a["title"].as_str().unwrap()[..8]))
        .collect();
    let lines = katachi.json_lines("export summary --run latest").await;
    assert_eq!(lines.len(), 3000);
    for line in &lines {
        let mark = marks[line["id"].as_str().unwrap()];
        assert!(line["output"]["summary_ja"].as_str().unwrap().contains(mark), "{mark}: {line}");
    }
    assert_eq!(katachi.sandbox.ledger().totals.billed, 3000);
    assert_eq!(katachi.json("run summary --yes").await["total"], 0);
}

#[tokio::test]
async fn a_small_run_goes_on_demand_through_the_sandbox_command_and_is_published() {
    let katachi = Katachi::new().await;
    let sandbox = Server::start(&mut katachi.command("sandbox --fault hollow=1")).await;
    katachi.import_articles(5).await;

    let ran =
        run(katachi.command("run summary --yes --json").env("AWS_ENDPOINT_URL", &sandbox.url))
            .await;
    let run: serde_json::Value = serde_json::from_str(&ran.stdout).expect(&ran.stderr);
    assert_eq!(
        [&run["route"], &run["usable"], &run["failures"][0]["cause"]],
        [&json!("on-demand"), &json!(5), &json!("hollow")]
    );

    assert_eq!(katachi.ok("export summary").await, "");
    let published = katachi.json("publish 1 --yes").await["published"].as_u64().unwrap();
    let exported = katachi.ok("export summary").await;
    assert!(published > 0 && exported.lines().count() as u64 == published);
    assert!(exported.contains("索引") && !exported.contains("\\u"));
    assert_eq!(katachi.json("unpublish 1 --yes").await["reverted"], published);
}

#[tokio::test]
async fn a_malformed_line_is_named_and_the_rest_is_imported() {
    let katachi = Katachi::new().await;
    katachi.write("some.jsonl", format!("{}\n{{oops\n{}\n", article(1), article(2)));
    assert!(
        katachi.error("import some.jsonl").await.contains("some.jsonl, line 2: not valid JSON")
    );
    assert_eq!(katachi.json("plan summary").await["items"], 2);
    assert!(katachi.error("import some.jsonl missing.jsonl").await.contains("missing.jsonl"));
}

#[tokio::test]
async fn an_unknown_task_is_named() {
    let katachi = Katachi::new().await;
    for command in ["run sumary --yes", "plan sumary", "export sumary", "task pull sumary out"] {
        assert_eq!(katachi.error(command).await, "error: there is no task `sumary`\n");
    }
}

#[tokio::test]
async fn an_unreachable_endpoint_is_named_and_the_articles_stay_due() {
    let katachi = Katachi::new().await;
    katachi.import_articles(3).await;
    // A port that is ours, and on which nothing listens.
    let closed = tokio::net::TcpSocket::new_v4().unwrap();
    closed.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let endpoint = format!("http://{}", closed.local_addr().unwrap());

    let ran = run(katachi.command("run summary --yes").env("AWS_ENDPOINT_URL", &endpoint)).await;
    assert!(
        !ran.success && ran.stderr.contains(&format!("cannot reach {endpoint}")),
        "{}",
        ran.stderr
    );
    assert_eq!(katachi.json("run summary --yes").await["usable"], 3);
}

#[tokio::test]
async fn nothing_is_spent_without_a_yes() {
    let katachi = Katachi::new().await;
    katachi.import_articles(3).await;
    assert!(katachi.error("run summary").await.contains("--yes"));
    assert_eq!((katachi.json("runs").await, katachi.sandbox.ledger().calls.len()), (json!([]), 0));
}

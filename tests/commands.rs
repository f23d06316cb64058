//! The commands around a run.

use serde_json::json;

use crate::support::*;

#[tokio::test]
async fn a_task_folder_goes_out_and_back_however_an_editor_saves_it() {
    let katachi = Katachi::new().await;
    katachi.ok("task pull tags tags").await;
    for file in ["tags/task.toml", "tags/system.md", "tags/schema.json", "tags/references/tags.csv"]
    {
        katachi.write(file, format!("\u{feff}{}", katachi.read(file).replace('\n', "\r\n")));
    }
    katachi.write("tags/references/.DS_Store", [0xff, 0]);
    assert_eq!(katachi.json("task push tags/").await["changed"], false);

    katachi.write("tags/system.md", "Choose tags.");
    assert!(katachi.error("task pull tags tags").await.contains("--force"));
    assert_eq!(katachi.json("task push tags").await["number"], 2);
    katachi.ok("task pull tags tags --version 1 --force").await;
    assert_ne!(katachi.read("tags/system.md"), "Choose tags.");

    katachi.write("tags/task.toml", "modle = \"x\"");
    assert!(katachi.error("task push tags").await.contains("unknown field `modle`"));
}

#[tokio::test]
async fn lint_points_at_the_text_and_fails_only_when_nothing_can_be_derived() {
    let katachi = Katachi::new().await;
    katachi.write(
        "open.json",
        r#"{"type": "object", "properties": {"件名": {"type": "boolean"}}, "required": ["件名"]}"#,
    );
    let report = katachi.json("lint open.json").await;
    assert_eq!(
        [&report["accepted"], &report["lowered"]["additionalProperties"]],
        [&json!(false), &json!(false)]
    );
    assert_eq!(
        [&report["findings"][0]["severity"], &report["findings"][0]["pointer"]],
        ["lowered", ""]
    );
    assert!(katachi.ok("lint open.json").await.contains("--> open.json:1:"));
    assert_eq!(katachi.json("lint open.json --fix").await["accepted"], true);

    katachi.write("map.json", r#"{"type": "object", "additionalProperties": {"type": "string"}}"#);
    katachi.error("lint map.json").await;
}

#[tokio::test]
async fn a_plan_prices_each_route_or_says_why_not() {
    let katachi = Katachi::new().await;
    katachi.import_articles(150).await;
    let plan = katachi.json("plan summary").await;
    let [batch, on_demand, cached] = &plan["routes"].as_array().unwrap()[..] else {
        panic!("{plan}")
    };
    assert_eq!(plan["recommended"], "batch");
    assert!(batch["cost_usd"].as_f64() < on_demand["cost_usd"].as_f64());
    assert_eq!(cached["unavailable"]["code"], "prefix-too-short");

    katachi.write("ids.txt", "\u{feff}a1\r\n\r\n a2 \r\n");
    assert_eq!(katachi.json("plan summary --ids ids.txt").await["items"], 2);
    assert_eq!(katachi.sandbox.ledger().calls.len(), 0);
}

#[tokio::test]
async fn a_run_that_meets_its_cap_says_how_to_go_on() {
    let katachi = Katachi::new().await;
    katachi.import_articles(30).await;
    let capped = run(&mut katachi.command("run summary --yes --max-cost 0.05")).await;
    assert!(
        !capped.success && capped.stdout.contains("katachi resume 1 --max-cost"),
        "{}",
        capped.stdout
    );
    assert!(katachi.json("runs 1").await["cost_usd"].as_f64().unwrap() <= 0.05);
    assert!(katachi.error("run summary --yes").await.contains("Run 1 still holds"));
    assert_eq!(katachi.json("resume 1 --max-cost 5").await["usable"], 30);
}

#[tokio::test]
async fn an_admin_edits_a_price_as_toml() {
    let katachi = Katachi::new().await;
    katachi.import_articles(1).await;
    let cost =
        async || katachi.json("plan summary").await["routes"][1]["cost_usd"].as_f64().unwrap();
    let before = cost().await;
    let model = katachi.ok("model show anthropic.claude-haiku-4-5-20251001-v1:0").await;
    katachi.write("haiku.toml", model.replace("\noutput = 5.0", "\noutput = 50.0"));
    katachi.ok("model set haiku.toml").await;
    assert!(cost().await > 2.0 * before);
}

#[tokio::test]
async fn the_doctor_says_who_lacks_what() {
    let katachi = Katachi::new().await;
    assert!(katachi.ok("doctor").await.contains("iam:PassRole"));
    katachi.sandbox.set_faults(vec!["bucket-denied".parse().unwrap()]);
    let ran = run(&mut katachi.command("doctor")).await;
    assert!(!ran.success && ran.stdout.contains("✗ bucket"), "{}", ran.stdout);
}

#[tokio::test]
async fn settings_come_from_a_file_and_errors_keep_passwords_to_themselves() {
    let katachi = Katachi::new().await;
    katachi.write("katachi.toml", "database_url = \"sqlite://nested/from-file.db\"");
    assert!(run(katachi.command("task list").env_remove("KATACHI_DATABASE_URL")).await.success);
    assert!(katachi.path("nested/from-file.db").exists());
    katachi.write("katachi.toml", "database_url = \"sqlite://despite-a-blank.db\"");
    assert!(run(katachi.command("task list").env("KATACHI_DATABASE_URL", "")).await.success);
    assert!(katachi.path("despite-a-blank.db").exists());

    let closed = tokio::net::TcpSocket::new_v4().unwrap();
    closed.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let address = closed.local_addr().unwrap();
    for url in
        [format!("postgres://u:hunter2@{address}/db"), "mysql://u:hunter2@localhost/db".into()]
    {
        let error = katachi.error(&format!("task list --database-url {url}")).await;
        assert!(error.contains("postgres://") && !error.contains("hunter2"), "{error}");
    }
}

#[tokio::test]
async fn compare_gives_a_verdict_and_leaves_the_articles_due() {
    let katachi = Katachi::new().await;
    katachi.import_articles(12).await;
    let compared = katachi.json("compare summary 1 1:native --sample 10 --yes").await;
    assert_eq!(
        (&compared["verdict"], &compared["comparison"]["articles"]),
        (&json!("inconclusive"), &json!(10))
    );
    assert_eq!(katachi.sandbox.ledger().totals.billed, 30);
    assert_eq!(katachi.json("plan summary").await["items"], 12);
    assert!(katachi.error("compare summary 1 2 --yes").await.contains("no version `2`"));
}

//! The daily loop through the API, with the manual's own script as the CMS.

use std::collections::BTreeMap;
use std::time::Duration;

use serde_json::{Value, json};
use sqlx::{Connection, SqliteConnection};
use tokio::process::Command;

use crate::support::console::{Caller, Console, refusal};
use crate::support::{article, run};

const NONE: Value = Value::Null;

struct Day {
    console: Console,
    token: Caller,
}

#[tokio::test]
async fn thirty_articles_arrive_one_is_edited_and_one_is_withdrawn() {
    let day = Day::start().await;
    day.console.katachi.import_articles(5).await;
    day.api("PATCH tasks/summary/automation", json!({ "runs": true })).await;

    for number in 100..130 {
        let upserted = day.api(&format!("PUT articles/a{number}"), article(number)).await;
        assert_eq!(upserted["outcome"], "added");
    }
    day.wait_for_runs().await;
    assert_eq!(day.sync().await.len(), 0);
    day.approve_all().await;
    let morning = day.sync().await;
    assert_eq!(morning.len(), 30);
    let cursor = day.api("GET tasks/summary/changes", NONE).await["cursor"].clone();

    let (mut edited, mut retagged) = (article(107), article(108));
    edited["title"] = "索引を外すとき".into();
    retagged["tags"] = json!(["database"]);
    day.api("PUT articles/a107", edited).await;
    day.api("PUT articles/a108", retagged).await;
    assert_eq!(day.api("PUT articles/a109", article(109)).await["outcome"], "unchanged");
    day.wait_for_runs().await;
    assert_eq!(day.sync().await, morning);
    day.approve_all().await;
    assert_eq!(day.api("DELETE articles/a120", NONE).await["withdrawn"], 1);

    let evening = day.sync().await;
    assert!(evening["a107"].to_string().contains("索引を外すとき"));
    assert_eq!((evening.len(), evening.get("a120")), (29, None));
    let since = format!("GET tasks/summary/changes?cursor={}", cursor.as_str().unwrap());
    let feed = day.api(&since, NONE).await;
    let changes = feed["changes"].as_array().unwrap().iter();
    let changes: Vec<_> = changes.map(|entry| [&entry["id"], &entry["change"]]).collect();
    assert_eq!(changes, [["a107", "published"], ["a120", "withdrawn"]]);
    assert_eq!(day.console.katachi.sandbox.ledger().calls.len(), 31);
    assert_eq!(day.console.katachi.json_lines("export summary").await[0]["reviewer"], "cms");
}

#[tokio::test]
async fn an_upsert_that_an_import_would_not_take_is_refused() {
    let day = Day::start().await;
    for body in [
        json!({ "id": "other", "title": "A", "body": "B" }),
        json!({ "title": "No body" }),
        json!({ "title": "A", "body": "B", "draft": true }),
        json!({ "title": "A", "body": "B", "published_at": "soon" }),
    ] {
        let request = day.console.request(&day.token, "PUT /api/v1/articles/a").json(&body);
        assert_eq!(refusal(request).await, (400, "invalid".into()), "{body}");
    }
    assert_eq!(day.api("GET overview", NONE).await["articles"], 0);
}

#[tokio::test]
async fn a_backup_is_made_while_serving_and_a_follower_survives_its_restoring() {
    let day = Day::start().await;
    let katachi = &day.console.katachi;
    katachi.ok("automate summary --runs on --publish on").await;
    katachi.import_articles(2).await;
    katachi.ok("work --until-idle").await;
    let backup = katachi.json("backup").await;
    katachi.import_articles(3).await;
    katachi.ok("work --until-idle").await;
    assert_eq!(day.sync().await.len(), 3);

    let other = "--database-url sqlite://restored.db";
    katachi.ok(&format!("restore {} {other}", backup["path"].as_str().unwrap())).await;
    assert_eq!(katachi.json(&format!("automate summary {other}")).await["runs"], false);
    let day = Day { console: Console::start(day.console.katachi, other).await, ..day };
    assert_eq!(day.sync().await.len(), 2);
}

impl Day {
    async fn start() -> Self {
        let console = Console::new().await;
        console.katachi.ok("user add cms --role admin").await;
        Self { token: console.token("cms").await, console }
    }

    async fn api(&self, line: &str, body: Value) -> Value {
        self.console.json(&self.token, &line.replacen(' ', " /api/v1/", 1), body).await
    }

    async fn wait_for_runs(&self) {
        for _ in 0..1200 {
            let automation = self.api("GET tasks/summary/automation", NONE).await;
            if automation["waiting"] == 0 && automation["run"]["state"] == "finished" {
                return;
            }
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
        panic!("the automatic run never ended");
    }

    async fn approve_all(&self) {
        let next = async || self.api("POST queue/claim", json!({ "count": 1 })).await;
        while let Some(output) = next().await["cards"][0]["output"]["id"].as_i64() {
            let approve = json!({ "action": { "kind": "approve" } });
            self.api(&format!("POST outputs/{output}/decisions"), approve).await;
        }
    }

    /// Runs the script, and returns what the CMS then holds, which must equal the export.
    async fn sync(&self) -> BTreeMap<String, Value> {
        let (_, rest) = include_str!("../docs/daily.md").split_once("```python\n").unwrap();
        let (script, _) = rest.split_once("```").unwrap();
        let (katachi, Caller::Token(token)) = (&self.console.katachi, &self.token) else {
            panic!()
        };
        let mut python =
            Command::new(std::env::var("KATACHI_TEST_PYTHON").unwrap_or("python3".into()));
        python.args(["-c", script]).current_dir(katachi.path("")).env("no_proxy", "*");
        let ran =
            run(python.env("KATACHI_URL", &self.console.server.url).env("KATACHI_TOKEN", token))
                .await;
        assert!(ran.success, "{}", ran.stderr);

        let mut cms =
            SqliteConnection::connect(katachi.path("cms.db").to_str().unwrap()).await.unwrap();
        let rows: Vec<(String, String)> =
            sqlx::query_as("SELECT id, output FROM summaries").fetch_all(&mut cms).await.unwrap();
        let held =
            rows.into_iter().map(|(id, output)| (id, serde_json::from_str(&output).unwrap()));
        let held: BTreeMap<_, Value> = held.collect();

        let export = self.console.send(&self.token, "GET /api/v1/tasks/summary/export").await;
        let export = export.text().await.unwrap();
        let lines = export.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
        let exported =
            lines.map(|line| (line["id"].as_str().unwrap().to_owned(), line["output"].clone()));
        assert_eq!(held, exported.collect());
        held
    }
}

//! The REST API as a script uses it, and the server as an operator runs it.

use std::time::Duration;

use katachi_sandbox::Options;
use reqwest::Response;
use serde_json::{Value, json};

use crate::support::console::{Caller, Console, refusal};
use crate::support::{Katachi, article};

const NONE: Value = Value::Null;

#[tokio::test]
async fn a_script_imports_runs_follows_publishes_and_exports() {
    let console = Console::new().await;
    console.katachi.ok("user add script --role admin").await;
    let token = console.token("script").await;

    let file: String = (0..7).map(|number| format!("{}\n", article(number))).collect();
    let upload = console.request(&token, "POST /api/v1/articles/import?name=blog.jsonl");
    let report: Value = upload.body(file + "oops\n").send().await.unwrap().json().await.unwrap();
    assert_eq!((&report["added"], &report["rejections"][0]["line"]), (&json!(7), &json!(8)));

    let (mut ids, mut cursor) = (Vec::new(), Some(String::new()));
    while let Some(from) = cursor {
        let page = console
            .json(&token, &format!("GET /api/v1/articles?limit=3&cursor={from}"), NONE)
            .await;
        ids.extend(page["items"].as_array().unwrap().iter().map(|row| row["id"].clone()));
        cursor = page["next_cursor"].as_str().map(str::to_owned);
    }
    assert_eq!(ids, ["a6", "a5", "a4", "a3", "a2", "a1", "a0"]);

    let plan =
        console.json(&token, "POST /api/v1/tasks/summary/plan", json!({ "newest": 5 })).await;
    assert_eq!(plan["items"], 5);
    let launch = json!({ "task": "summary", "selection": { "newest": 5 } });
    let run = console.json(&token, "POST /api/v1/runs", launch).await["run"].clone();

    let events = console.send(&token, &format!("GET /api/v1/runs/{run}/events")).await;
    let events = events.text().await.unwrap();
    let (_, last) = events.rsplit_once("event: run\ndata: ").unwrap();
    let last: katachi_api::RunView = serde_json::from_str(last).unwrap();
    assert_eq!((last.summary.state.has_ended(), last.summary.usable), (true, 5));

    let published = console.json(&token, &format!("POST /api/v1/runs/{run}/publish"), NONE).await;
    assert_eq!(published["published"], 5);
    let export = console.send(&token, "GET /api/v1/tasks/summary/export").await;
    let file_name = "attachment; filename*=UTF-8''summary-published.jsonl";
    assert_eq!(export.headers()["content-disposition"], file_name);
    assert_eq!(export.text().await.unwrap(), console.katachi.ok("export summary").await);

    let log = console.json(&token, "GET /api/v1/audit?actor=script", NONE).await;
    let actions: Vec<_> =
        log["items"].as_array().unwrap().iter().map(|entry| &entry["action"]).collect();
    assert_eq!(actions, ["publish", "launch", "import"]);
}

#[tokio::test]
async fn any_article_can_be_read_by_its_id() {
    let console = Console::new().await;
    let admin = console.person("admin").await;
    for (id, in_path) in
        [("2024/05/記事", "2024%2F05%2F記事"), ("import", "import"), ("5% ?#", "5%25%20%3F%23")]
    {
        let article = json!({ "id": id, "title": "A title", "body": "A body" });
        console.json(&admin, "POST /api/v1/articles/import", article).await;
        let found = console.json(&admin, &format!("GET /api/v1/articles/{in_path}"), NONE).await;
        assert_eq!(found["article"]["id"], id);
    }
}

#[tokio::test]
async fn every_failure_has_the_one_shape() {
    let console = Console::new().await;
    let admin = console.person("admin").await;
    for (line, body, status, code) in [
        ("GET /api", "", 404, "not-found"),
        ("POST /api/v2/runs", "", 404, "not-found"),
        ("GET /api/v1/runs/7", "", 404, "not-found"),
        ("GET /api/v1/runs/7/events", "", 404, "not-found"),
        ("DELETE /api/v1/runs", "", 405, "wrong-method"),
        ("GET /api/console/overview", "", 405, "wrong-method"),
        ("GET /api/v1/runs/seven", "", 400, "invalid"),
        ("GET /api/v1/articles/%FF", "", 400, "invalid"),
        ("GET /api/v1/articles?limit=-1", "", 400, "invalid"),
        ("GET /api/v1/articles?cursor=x", "", 400, "invalid"),
        ("GET /api/v1/tasks/summary/export?run=first", "", 400, "invalid"),
        ("POST /api/v1/runs", "{", 400, "invalid"),
        ("POST /api/v1/runs", r#"{"task": "summary", "max_cost": 1}"#, 400, "invalid"),
        ("POST /api/v1/runs", r#"{"task": "summary"}"#, 409, "nothing-due"),
        ("PATCH /api/v1/users/admin", r#"{"disabled": true}"#, 409, "last-admin"),
    ] {
        let request = console.request(&admin, line).header("content-type", "application/json");
        assert_eq!(refusal(request.body(body)).await, (status, code.into()), "{line} {body}");
    }
    let allowed = console.send(&admin, "DELETE /api/v1/runs").await.headers()["allow"].clone();
    assert_eq!(allowed, "GET,HEAD,POST");
    let anonymous = console.request(&Caller::Anonymous, "GET /api/v1/runs");
    assert_eq!(refusal(anonymous).await, (401, "unauthenticated".into()));
}

#[tokio::test]
async fn the_document_is_whole_and_its_page_shows_every_path() {
    let console = Console::new().await;
    let document = console.json(&Caller::Anonymous, "GET /api/openapi.json", NONE).await;
    let text = document.to_string();
    for target in text.split(r##""$ref":"#"##).skip(1).filter_map(|rest| rest.split('"').next()) {
        assert!(document.pointer(target).is_some(), "{target} is not defined");
    }

    let page = console.send(&Caller::Anonymous, "GET /api/docs").await.text().await.unwrap();
    assert!(!page.contains("<script") && !page.contains("=\"http"));
    let mut contract = String::new();
    for (path, operations) in document["paths"].as_object().unwrap() {
        assert!(page.contains(&format!("<code>{path}</code>")), "{path}");
        for (method, operation) in operations.as_object().unwrap() {
            let parameters = operation["parameters"].as_array().cloned().unwrap_or_default();
            let in_path = parameters.iter().filter(|parameter| parameter["in"] == "path");
            assert_eq!(in_path.count(), path.matches('{').count(), "{method} {path}");
            assert!(operation["summary"].is_string(), "{method} {path}");
            let id = format!("<{}>", operation["operationId"]);
            assert!(!contract.contains(&id), "{id} names two operations");
            contract += &id;
        }
    }
}

#[tokio::test]
async fn the_command_line_manages_people_and_tokens() {
    let console = Console::new().await;
    let katachi = &console.katachi;
    let added =
        katachi.json("user add desk --role engineer --public-url https://katachi.example").await;
    assert!(added["link"].as_str().unwrap().starts_with("https://katachi.example/welcome?code="));
    assert!(katachi.error("user add DESK").await.contains("already has that name"));
    assert!(katachi.error("token create nobody").await.contains("no user `nobody`"));

    let created = katachi.json("token create desk --label nightly --days 30").await;
    let token = Caller::Token(created["token"].as_str().unwrap().into());
    katachi.ok("user role desk editor").await;
    assert_eq!(console.json(&token, "GET /api/v1/me", NONE).await["role"], "editor");
    let listed = katachi.ok("token list").await;
    assert!(listed.contains("nightly") && !listed.contains("katachi_"), "{listed}");
    katachi.ok(&format!("token revoke {}", created["id"])).await;
    assert_eq!(console.send(&token, "GET /api/v1/me").await.status(), 401);

    assert_eq!(katachi.json("user disable desk").await["state"], "disabled");
    assert!(katachi.error("token create desk").await.contains("is disabled"));
    katachi.ok("user enable desk").await;
    console.accept(&katachi.ok("user reset desk").await, "").await;
    assert_eq!(katachi.json("user list").await[0]["state"], "active");
}

#[tokio::test]
async fn probes_metrics_and_logs_tell_what_happened() {
    let console = Console::start(Katachi::new().await, "--log-format json").await;
    console.katachi.import_articles(3).await;
    console.katachi.ok("user add prometheus").await;
    let token = console.token("prometheus").await;
    for probe in ["GET /healthz", "GET /readyz"] {
        assert_eq!(console.send(&Caller::Anonymous, probe).await.status(), 200);
    }
    let answered = console.send(&token, "GET /api/v1/articles/a1").await;

    let metrics = console.send(&token, "GET /metrics").await.text().await.unwrap();
    for line in [
        r#"katachi_http_requests_total{route="/api/v1/articles/{id}",method="GET",status="200"} 1"#,
        r#"katachi_http_request_seconds_count{route="/readyz"} 1"#,
        r#"katachi_coverage{task="summary",state="missing"} 3"#,
        "katachi_articles 3",
    ] {
        assert!(metrics.lines().any(|found| found == line), "no {line} in\n{metrics}");
    }

    let log = console.katachi.read("server.log");
    let lines: Vec<Value> =
        log.lines().map(|line| serde_json::from_str(line).expect(line)).collect();
    let id = answered.headers()["x-request-id"].to_str().unwrap();
    let line = lines.iter().find(|line| line["span"]["id"] == id).expect(&log);
    assert_eq!((&line["status"], &line["span"]["user"]), (&json!(200), &json!("prometheus")));
}

#[tokio::test]
async fn an_unfinished_experiment_counts_as_running_and_holds_no_article() {
    let options = Options { latency: Duration::from_hours(24), ..Options::default() };
    let console = Console::start(Katachi::with_sandbox(options).await, "").await;
    console.katachi.import_articles(3).await;
    let admin = console.person("admin").await;
    let side = json!({ "version": 1 });
    let compare = json!({ "task": "summary", "baseline": side, "candidate": side });
    console.json(&admin, "POST /api/v1/experiments", compare).await;

    let metrics = console.send(&admin, "GET /metrics").await.text().await.unwrap();
    assert!(metrics.contains(r#"katachi_runs{state="running"} 3"#), "{metrics}");
    let ran = crate::support::run(&mut console.katachi.command("run summary --detach --yes")).await;
    assert!(ran.success && !ran.stderr.contains("still holds"), "{}", ran.stderr);
}

/// A server with a batch job that takes a day, and an admin.
async fn endless_run() -> (Console, Caller) {
    let options = Options { job_duration: Duration::from_hours(24), ..Options::default() };
    let console = Console::start(Katachi::with_sandbox(options).await, "").await;
    console.katachi.import_articles(100).await;
    let admin = console.person("admin").await;
    console.json(&admin, "POST /api/v1/runs", json!({ "task": "summary", "route": "batch" })).await;
    (console, admin)
}

async fn follow(console: &Console, caller: &Caller) -> Response {
    let mut events = console.send(caller, "GET /api/v1/runs/1/events").await;
    assert!(events.chunk().await.unwrap().unwrap().starts_with(b"event: run"));
    events
}

async fn soon<T>(work: impl Future<Output = T>) -> T {
    tokio::time::timeout(Duration::from_secs(60), work).await.expect("it never ended")
}

#[tokio::test]
async fn a_stream_ends_with_its_session_or_its_person_and_leaves_the_others() {
    let (console, admin) = endless_run().await;
    let editor = console.person("editor").await;
    console.person("engineer").await;
    let first = follow(&console, &editor).await;
    let second = follow(&console, &console.token("engineer").await).await;
    let third = follow(&console, &admin).await;

    console.send(&editor, "POST /session/end").await;
    soon(first.text()).await.unwrap();
    console.katachi.ok("user disable engineer").await;
    soon(second.text()).await.unwrap();

    console.json(&admin, "POST /api/v1/runs/1/steer", json!({ "action": "pause" })).await;
    let mut third = third;
    while !String::from_utf8_lossy(&soon(third.chunk()).await.unwrap().unwrap())
        .contains("\"paused\"")
    {}
}

#[tokio::test]
async fn an_upload_ends_when_its_sender_is_disabled() {
    let console = Console::new().await;
    console.person("admin").await;
    console.katachi.ok("user add leaver --role admin").await;
    let token = console.token("leaver").await;
    // One whole chunk, padded past the first megabyte, which is read to tell the format.
    let lines = (0..500).map(|number| format!("{:3000}\n", article(number).to_string()));
    let lines = futures::stream::iter(lines.map(std::io::Result::Ok));
    let never_ending =
        reqwest::Body::wrap_stream(futures::StreamExt::chain(lines, futures::stream::pending()));
    let upload = tokio::spawn(
        console.request(&token, "POST /api/v1/articles/import").body(never_ending).send(),
    );

    soon(async {
        while console.json(&token, "GET /api/v1/overview", NONE).await["articles"] == 0 {
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
    })
    .await;
    console.katachi.ok("user disable leaver").await;
    let answer = soon(upload).await.unwrap().unwrap().text().await.unwrap();
    assert!(answer.contains("the 500 records before that were kept"), "{answer}");
}

#[cfg(unix)]
#[tokio::test]
async fn sigterm_closes_open_streams_and_exits_cleanly() {
    let (mut console, admin) = endless_run().await;
    let events = follow(&console, &admin).await;
    let signal = format!("kill -TERM {}", console.server.process.id().unwrap());
    crate::support::run(tokio::process::Command::new("sh").args(["-c", &signal])).await;

    soon(events.text()).await.expect("the stream is ended, not cut");
    assert!(soon(console.server.process.wait()).await.unwrap().success());
    assert!(!console.katachi.read("server.log").contains("cut off"));
}

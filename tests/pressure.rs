//! A server while an import runs beside it, and commands and servers on a disk that is full.

use std::time::Duration;

use futures::future::join_all;
use katachi_sandbox::Options;
use serde_json::{Value, json};
use tokio::process::Command;

use crate::support::console::{Console, refusal};
use crate::support::*;

#[tokio::test(flavor = "multi_thread")]
async fn editors_carry_on_while_a_command_imports_beside_the_server() {
    let katachi = Katachi::new().await;
    katachi.import_articles(60).await;
    katachi.ok("run summary --route on-demand --yes").await;
    katachi.write("more.jsonl", articles(60..20_060));
    let console = Console::start(katachi, "").await;
    let editors = console.editors(6).await;

    let reviewing = editors.iter().map(|editor| console.approve_all(editor));
    let (imported, approved) =
        tokio::join!(console.katachi.json("import more.jsonl"), join_all(reviewing));
    assert_eq!((imported["added"].as_u64(), approved.concat().len()), (Some(20_000), 60));
    let overview = console.json(&editors[0], "GET /api/v1/overview", Value::Null).await;
    assert_eq!(
        (&overview["articles"], &overview["tasks"][0]["published"]),
        (&json!(20_060), &json!(60))
    );
}

/// PostgreSQL's disk is not ours to limit.
fn is_on_postgres() -> bool {
    std::env::var_os("KATACHI_TEST_POSTGRES_URL").is_some()
}

/// Sets how large any file of a running process may grow.
async fn limit_files(process: &tokio::process::Child, bytes: &str) {
    let limit = format!("--pid={} --fsize={bytes}:", process.id().unwrap());
    assert!(Command::new("prlimit").args(limit.split(' ')).status().await.unwrap().success());
}

async fn on_a_full_disk(katachi: &Katachi, arguments: &str, bytes: &str) -> String {
    let mut command = katachi.command(arguments);
    let process = command.stderr(std::process::Stdio::piped()).spawn().unwrap();
    limit_files(&process, bytes).await;
    let output = process.wait_with_output().await.unwrap();
    assert_eq!(output.status.code(), Some(1));
    String::from_utf8(output.stderr).unwrap()
}

#[tokio::test(flavor = "multi_thread")]
async fn commands_name_a_full_disk_and_finish_when_there_is_room() {
    if is_on_postgres() {
        return;
    }
    let katachi = Katachi::new().await;
    katachi.write("articles.jsonl", articles(0..600));
    katachi.ok("task list").await;
    let complaint = on_a_full_disk(&katachi, "import articles.jsonl", "100000").await;
    assert!(complaint.contains("error: the disk is full"), "{complaint}");
    katachi.ok("import articles.jsonl").await;

    // First the batch file does not fit, and then the replies do not.
    katachi.ok("run summary --route batch --detach --yes").await;
    for bytes in ["1500000", "3500000"] {
        let complaint = on_a_full_disk(&katachi, "work --until-idle", bytes).await;
        assert!(complaint.contains("error: the disk is full"), "{complaint}");
    }
    katachi.ok("work --until-idle --lease-seconds 3").await;
    assert_eq!(katachi.json("runs 1").await["usable"], 600);
    assert_eq!(katachi.sandbox.ledger().totals.billed, 600);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_server_keeps_paid_replies_through_a_full_disk_and_goes_on_by_itself() {
    if is_on_postgres() {
        return;
    }
    let latency = Duration::from_millis(300);
    let katachi = Katachi::with_sandbox(Options { latency, ..Options::default() }).await;
    katachi.import_articles(300).await;
    let console = Console::start(katachi, "--lease-seconds 3").await;
    let admin = console.person("admin").await;
    console.katachi.ok("run summary --route on-demand --detach --yes").await;
    console.wait_for_run(&admin, |run| run["usable"].as_u64() > Some(5)).await;

    limit_files(&console.server.process, "60000").await;
    let pause =
        console.request(&admin, "POST /api/v1/runs/1/steer").json(&json!({ "action": "pause" }));
    assert_eq!(refusal(pause).await, (507, "storage-full".into()));
    // Longer than the lease, which cannot be renewed either.
    tokio::time::sleep(Duration::from_secs(4)).await;
    let stalled = console.wait_for_run(&admin, |_| true).await;
    assert!(stalled["state"] == "running" && stalled["in_flight"].as_u64() > Some(0), "{stalled}");

    limit_files(&console.server.process, "unlimited").await;
    let ended = console.wait_for_run(&admin, |run| run["state"] == "finished").await;
    assert_eq!(ended["usable"], 300);
    assert_eq!(console.katachi.sandbox.ledger().totals.billed, 300);
}

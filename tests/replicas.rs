//! Three servers on one PostgreSQL. The test restarts that database, so it runs only when asked for
//! by name, and alone.

use std::collections::HashSet;
use std::time::Duration;

use futures::future::join_all;
use katachi_sandbox::{Options, Outcome};
use serde_json::Value;
use tokio::process::Command;

use crate::support::console::Console;
use crate::support::*;

const ITEMS: u64 = 900;

#[tokio::test(flavor = "multi_thread")]
#[ignore = "restarts PostgreSQL; scripts/test runs it"]
async fn replicas_share_a_run_and_its_review_through_a_kill_and_a_restart() {
    let restart = std::env::var("KATACHI_TEST_POSTGRES_RESTART").expect("set by scripts/tools.sh");
    // A minute's tokens are in hand at the start. They pay for about two thirds of the run.
    let katachi = Katachi::with_sandbox(Options {
        latency: Duration::from_millis(1500),
        tokens_per_minute: Some(1_600_000),
        ..Options::default()
    })
    .await;
    katachi.import_articles(ITEMS as usize).await;
    let first = Console::start(katachi, "--lease-seconds 5").await;
    let (second, mut third) =
        (first.replica("--lease-seconds 5").await, first.replica("--lease-seconds 5").await);
    let admin = first.person("admin").await;
    first.katachi.ok("run summary --route on-demand --detach --yes").await;
    let following = second.send(&admin, "GET /api/v1/runs/1/events").await;

    let usable = |least: u64| move |run: &Value| run["usable"].as_u64() >= Some(least);
    third.wait_for_run(&admin, usable(20)).await;
    assert_eq!(first.katachi.count("SELECT COUNT(*) FROM workers").await, 3);
    let mut in_flight = first.wait_for_run(&admin, usable(20)).await["in_flight"].as_u64().unwrap();
    third.server.process.kill().await.unwrap();
    in_flight += first.wait_for_run(&admin, usable(300)).await["in_flight"].as_u64().unwrap();
    assert!(Command::new("sh").args(["-c", &restart]).status().await.unwrap().success());

    let ended = first.wait_for_run(&admin, |run| run["state"] == "finished").await;
    assert_eq!((&ended["usable"], &ended["reserved_usd"]), (&ITEMS.into(), &0.0.into()));
    assert_eq!(second.wait_for_run(&admin, |_| true).await, ended);
    let events = following.text().await.unwrap();
    let last = events.lines().rev().find_map(|line| line.strip_prefix("data:")).unwrap();
    assert_eq!(serde_json::from_str::<Value>(last).unwrap(), ended);

    let ledger = first.katachi.sandbox.ledger();
    let throttled = ledger.calls.iter().filter(|call| call.outcome == Outcome::Throttled).count();
    let repeated = ledger.totals.billed as u64 - ITEMS;
    let cut_off =
        first.katachi.count("SELECT COUNT(*) FROM attempts WHERE cause = 'unanswered'").await;
    println!(
        "{repeated} calls repeated, {cut_off} cut off, {in_flight} in flight, {throttled} throttled"
    );
    assert!(repeated <= cut_off as u64 && repeated <= in_flight);
    assert!(throttled > 0, "the quota was never reached");
    for line in first.katachi.json_lines("export summary --run 1").await {
        assert!(line["output"].to_string().contains(line["title"].as_str().unwrap()), "{line}");
    }

    let (editors, consoles) = (first.editors(6).await, [&first, &second]);
    let reviewing = editors.iter().zip(consoles.iter().cycle());
    let approved =
        join_all(reviewing.map(|(editor, console)| console.approve_all(editor))).await.concat();
    assert_eq!(
        (approved.len(), HashSet::<_>::from_iter(&approved).len()),
        (ITEMS as usize, ITEMS as usize)
    );
    for console in consoles {
        let overview = console.json(&admin, "GET /api/v1/overview", Value::Null).await;
        assert_eq!(overview["tasks"][0]["published"], ITEMS);
    }
}

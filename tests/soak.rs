//! Runs under every passing fault, while the worker is killed again and again. The sandbox's own
//! ledger is the witness.
//!
//! `KATACHI_SOAK_ITEMS`, `KATACHI_SOAK_KILLS` and `KATACHI_SOAK_SEED` make it larger.

use std::collections::{HashMap, HashSet};
use std::process::Stdio;
use std::time::Duration;

use katachi_sandbox::{Ledger, Options};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use serde_json::Value;

use crate::support::*;

#[tokio::test(flavor = "multi_thread")]
async fn no_fault_or_kill_loses_an_item_or_pays_for_one_twice() {
    let (items, kills, seed) = (setting("ITEMS", 1500), setting("KILLS", 8), setting("SEED", 1));
    let katachi = Katachi::with_sandbox(Options {
        seed,
        faults: vec!["all=0.005".parse().unwrap()],
        latency: Duration::from_millis(50),
        job_duration: Duration::from_millis(500),
        ..Options::default()
    })
    .await;
    katachi.import_articles(items as usize).await;
    // Small jobs, so that the faults of whole jobs get their chances.
    let model = katachi.ok("model show anthropic.claude-haiku-4-5-20251001-v1:0").await;
    let max_records = format!("max_records = {}", (items / 30).max(200));
    katachi.write("model.toml", model.replace("max_records = 100000", &max_records));
    katachi.ok("model set model.toml").await;
    katachi
        .ok(&format!("run summary --sample {} --route on-demand --detach --yes", items / 5))
        .await;
    katachi.ok("run summary --route batch --detach --yes").await;

    let mut dice = StdRng::seed_from_u64(seed);
    let worker = || {
        let mut command = katachi.command("work --until-idle --lease-seconds 3");
        command.stdout(Stdio::null()).spawn().unwrap()
    };
    let (mut killed, mut lost_in_flight) = (0, 0);
    while let Some(ended) = items_ended(&katachi).await {
        let mut process = worker();
        if killed == kills {
            assert!(process.wait().await.unwrap().success());
            continue;
        }
        // The next kill comes at a random time, or as soon as its share of the items has ended.
        let share_ended = async {
            while katachi.sandbox.ledger().totals.clean as u64
                <= ended + (items - ended) / (kills - killed + 1)
            {
                tokio::time::sleep(Duration::from_millis(100)).await;
            }
            tokio::time::sleep(Duration::from_millis(dice.random_range(200..1500))).await;
        };
        _ = tokio::time::timeout(Duration::from_secs(6), share_ended).await;
        killed += u64::from(process.try_wait().unwrap().is_none());
        process.kill().await.unwrap();
    }

    let ledger = katachi.sandbox.ledger();
    let mut lines = Vec::new();
    for run in 1..=2 {
        lines.extend(katachi.json_lines(&format!("export summary --run {run}")).await);
        let view = katachi.json(&format!("runs {run}")).await;
        let unanswered = view["failures"]
            .as_array()
            .unwrap()
            .iter()
            .find(|group| group["cause"] == "unanswered");
        lost_in_flight += unanswered.map_or(0, |group| group["attempts"].as_u64().unwrap());
        assert_eq!(view["reserved_usd"], 0.0);
    }
    let usable = assert_each_item_ended_once(&lines, items);
    let repeated = assert_nothing_was_repeated(&ledger, &lines, lost_in_flight);
    assert_eq!(katachi.sandbox.object_keys(), [""; 0]);
    assert!(killed > kills / 2, "only {killed} kills found the worker at work");
    println!(
        "{items} items, {killed} kills, {} jobs, {} calls and records: {usable} usable, {} failed, \
         {repeated} good replies lost with {lost_in_flight} calls in flight or dropped",
        ledger.jobs.len(),
        ledger.calls.len(),
        items - usable,
    );
}

fn setting(name: &str, usual: u64) -> u64 {
    std::env::var(format!("KATACHI_SOAK_{name}")).map_or(usual, |value| value.parse().unwrap())
}

/// How many items have ended, unless both runs have. Resumes a run that paused, as its admin would.
async fn items_ended(katachi: &Katachi) -> Option<u64> {
    let runs = katachi.json("runs").await;
    let runs = runs.as_array().unwrap();
    for run in runs.iter().filter(|run| run["state"] == "paused") {
        assert_ne!(run["pause"]["reason"], "failure-rate", "few attempts fail here: {run}");
        println!("resuming after {}", run["pause"]);
        katachi.ok(&format!("resume {} --detach", run["run"])).await;
    }
    let ended = runs
        .iter()
        .map(|run| run["usable"].as_u64().unwrap() + run["failed"].as_u64().unwrap())
        .sum();
    runs.iter().any(|run| run["state"] != "finished").then_some(ended)
}

/// Returns how many are usable.
fn assert_each_item_ended_once(lines: &[Value], items: u64) -> u64 {
    let ids: HashSet<_> = lines.iter().map(|line| line["id"].as_str()).collect();
    assert_eq!((lines.len() as u64, ids.len() as u64), (items, items));
    let (usable, failed): (Vec<_>, Vec<_>) =
        lines.iter().partition(|line| line["status"] == "usable");
    for line in &usable {
        let title = line["title"].as_str().unwrap();
        assert!(line["output"].to_string().contains(title), "joined to the wrong article: {line}");
    }
    assert!(failed.iter().all(|line| line["status"] == "failed" && line["cause"].is_string()));
    assert!(failed.len() as u64 <= items / 100, "{failed:#?}");
    usable.len() as u64
}

/// Returns how many good replies were paid for and did not become an output.
fn assert_nothing_was_repeated(ledger: &Ledger, lines: &[Value], lost_in_flight: u64) -> u64 {
    let names: HashSet<_> = ledger.jobs.iter().map(|job| &job.name).collect();
    assert_eq!(names.len(), ledger.jobs.len());
    let mut records = HashSet::new();
    let mut billed_records =
        ledger.calls.iter().filter_map(|call| call.record_id.as_ref().filter(|_| call.billed));
    assert!(billed_records.all(|id| records.insert(id)), "a record ran in two jobs");

    let mut good = HashMap::<_, Vec<_>>::new();
    ledger
        .calls
        .iter()
        .filter(|call| call.clean)
        .for_each(|call| good.entry(call.title.as_str()).or_default().push(call));
    let mut wasted = 0;
    for line in lines {
        let replies = good.remove(line["title"].as_str().unwrap()).unwrap_or_default();
        let lost =
            &replies[..replies.len().saturating_sub(usize::from(line["status"] == "usable"))];
        assert!(
            lost.iter().all(|call| call.job.is_none()),
            "a job's good reply was lost: {replies:#?}"
        );
        wasted += lost.len() as u64;
    }
    assert!(
        wasted <= lost_in_flight,
        "{wasted} good replies were lost, but only {lost_in_flight} calls were cut off"
    );
    wasted
}

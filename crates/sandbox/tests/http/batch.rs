use std::collections::HashSet;

use katachi_sandbox::{FaultKind, JobStatus, Options};
use reqwest::Method;
use serde_json::{Value, json};

use crate::client::*;

const CREATE: &str = "/model-invocation-job";

fn records(count: usize, body: impl Fn(&str) -> Value) -> String {
    (0..count)
        .map(|n| {
            format!(
                "{}\n",
                json!({ "recordId": format!("R{n}"), "modelInput": body(&format!("題R{n}")) })
            )
        })
        .collect()
}

fn request(name: &str) -> Value {
    json!({
        "jobName": name,
        "clientRequestToken": format!("token-{name}"),
        "roleArn": "arn:aws:iam::123456789012:role/batch",
        "modelId": HAIKU,
        "inputDataConfig": { "s3InputDataConfig": { "s3Uri": "s3://bucket/in/" } },
        "outputDataConfig": { "s3OutputDataConfig": { "s3Uri": "s3://bucket/out/" } },
    })
}

impl Client {
    async fn upload(&self, lines: String) {
        self.s3(Method::PUT, "/bucket/in/records.jsonl").body(lines).send().await.unwrap();
    }

    async fn submit(&self, request: &Value) -> String {
        let (status, created) = self.post(CREATE, request).await;
        assert_eq!(status, 200, "{created}");
        created["jobArn"].as_str().unwrap().to_owned()
    }

    async fn job(&self, arn: &str) -> Value {
        self.get(&format!("{CREATE}/{}", label(arn))).await.1
    }

    async fn finish(&self, arn: &str) -> Value {
        self.sandbox.advance(HOUR);
        loop {
            let job = self.job(arn).await;
            if job.get("endTime").is_some() {
                return job;
            }
        }
    }

    async fn file(&self, arn: &str, name: &str) -> String {
        let response = self
            .s3(Method::GET, &format!("/bucket/out/{}/{name}", &arn[arn.len() - 12..]))
            .send()
            .await
            .unwrap();
        if response.status() == 404 { String::new() } else { response.text().await.unwrap() }
    }

    /// Runs a job to its end, and returns it with its readable lines.
    async fn run(&self, request: &Value) -> (Value, Vec<Value>) {
        let arn = self.submit(request).await;
        let job = self.finish(&arn).await;
        (
            job,
            self.file(&arn, "records.jsonl.out")
                .await
                .lines()
                .filter_map(|line| line.parse().ok())
                .collect(),
        )
    }
}

#[tokio::test]
async fn a_job_follows_the_clock_and_shuffles_its_output() {
    let client = Client::start().await;
    client.upload(records(100, summary)).await;
    let arn = client.submit(&request("job")).await;
    for (minutes, status, processed) in
        [(0, "Submitted", 0), (5, "Validating", 0), (5, "Scheduled", 0), (14, "InProgress", 20)]
    {
        client.sandbox.advance(HOUR / 60 * minutes);
        let job = client.job(&arn).await;
        assert_eq!(
            (&job["status"], &job["processedRecordCount"]),
            (&json!(status), &json!(processed))
        );
    }
    assert_eq!(client.finish(&arn).await["status"], "Completed");

    let text = client.file(&arn, "records.jsonl.out").await;
    assert!(text.lines().all(|line| line.starts_with("{\"modelInput\":")));
    let mut order = Vec::new();
    for line in text.lines().map(|line| line.parse::<Value>().unwrap()) {
        let id = line["recordId"].as_str().unwrap();
        assert_eq!(line["modelInput"], summary(&format!("題{id}")));
        assert!(
            parse(&line["modelOutput"]["content"][0]["text"])["summary_ja"]
                .as_str()
                .unwrap()
                .contains(&format!("題{id}」"))
        );
        order.push(id[1..].parse::<usize>().unwrap());
    }
    assert!(!order.is_sorted() && order.iter().collect::<HashSet<_>>().len() == 100);

    let manifest = parse(&client.file(&arn, "manifest.json.out").await.into());
    assert_eq!(manifest["successRecordCount"], 100);
    assert_eq!(
        manifest["outputTokenCount"],
        client.sandbox.ledger().totals.batch_usage.output_tokens
    );
}

#[tokio::test]
async fn counted_faults_hit_different_records() {
    let client = Client::start().await;
    client.set_faults(&["grammar-timeout=26", "filtered=1", "string-error-code=1"]);
    client.upload(records(1_000, summary)).await;
    let (job, lines) = client.run(&request("pilot")).await;
    assert_eq!((&job["successRecordCount"], &job["errorRecordCount"]), (&json!(973), &json!(27)));
    let saying = |text| {
        lines.iter().filter(|line| line["error"]["errorMessage"].to_string().contains(text)).count()
    };
    assert_eq!((saying("Grammar compilation timed out"), saying("content filtering")), (26, 1));
    assert_eq!(lines.iter().filter(|line| line["error"]["errorCode"] == "400").count(), 1);
    assert_eq!(client.sandbox.ledger().totals.clean, 973);
}

#[tokio::test]
async fn lines_go_missing_repeat_and_break() {
    let client = Client::start().await;
    client.set_faults(&["missing-record=2", "garbled-line=3", "duplicate-line=7"]);
    client.upload(records(100, summary)).await;
    let (_, lines) = client.run(&request("job")).await;
    assert_eq!(
        (lines.len(), lines.iter().map(|line| &line["recordId"]).collect::<HashSet<_>>().len()),
        (102, 95)
    );
    let totals = client.sandbox.ledger().totals;
    assert_eq!((totals.billed, totals.clean), (98, 95));
}

#[tokio::test]
async fn the_invocation_type_fixes_the_shape_of_records() {
    let client = Client::start().await;
    client.upload(records(100, converse)).await;
    let (job, lines) = client.run(&request("wrong")).await;
    assert_eq!((&job["status"], &job["errorRecordCount"]), (&json!("Completed"), &json!(100)));
    assert!(
        lines[0]["error"]["errorMessage"].to_string().contains("anthropic_version: Field required")
    );

    let as_converse = |name| with(request(name), json!({ "modelInvocationType": "Converse" }));
    let (_, lines) = client.run(&as_converse("right")).await;
    let block = &lines[0]["modelOutput"]["output"]["message"]["content"][0];
    assert!(block["text"].is_string() && block.get("toolUse") == Some(&Value::Null));

    let cache_point =
        json!({ "system": [{ "text": "rules" }, { "cachePoint": { "type": "default" } }] });
    client.upload(records(100, |title| with(converse(title), cache_point.clone()))).await;
    assert_eq!(client.run(&as_converse("cached")).await.0["errorRecordCount"], 100);
}

#[tokio::test]
async fn bad_input_fails_the_job() {
    let client = Client::start().await;
    for (name, lines, text) in [
        (
            "few",
            records(99, summary),
            "contains less records (99) than the required minimum of: 100",
        ),
        ("twice", records(60, summary).repeat(2), "Duplicate recordId"),
        ("broken", records(100, summary) + "{\n", "Line 101 of records.jsonl"),
    ] {
        client.upload(lines).await;
        let (job, lines) = client.run(&request(name)).await;
        assert!(
            job["status"] == "Failed"
                && job["message"].as_str().unwrap().contains(text)
                && lines.is_empty(),
            "{job}"
        );
    }
}

#[tokio::test]
async fn create_checks_the_request() {
    let client = Client::with(Options { max_jobs: 1, ..Options::default() }).await;
    for (members, text) in [
        (json!({ "jobName": "no_underscores" }), "'jobName' failed to satisfy"),
        (json!({ "clientRequestToken": "ends-" }), "'clientRequestToken' failed to satisfy"),
        (json!({ "roleArn": null }), "must not be null"),
        (json!({ "timeoutDurationInHours": 23 }), "between 24 and 168"),
        (
            json!({ "inputDataConfig": { "s3InputDataConfig": { "s3Uri": "s3://bucket/run=1/" } } }),
            "s3Uri",
        ),
        (
            json!({ "modelId": "global.anthropic.claude-haiku-5-5" }),
            "Batch inference is not supported",
        ),
        (json!({ "modelId": "nobody.nothing" }), "model identifier is invalid"),
    ] {
        assert_error(client.post(CREATE, &with(request("job"), members)).await, 400, text);
    }
    client.set_faults(&["pass-role-denied=1", "job-quota=1", "create-lost-reply=1"]);
    assert_error(
        client.post(CREATE, &request("job")).await,
        403,
        "not authorized to perform: iam:PassRole",
    );
    assert_error(client.post(CREATE, &request("job")).await, 400, "quota");
    assert!(
        client.signed("bedrock", Method::POST, CREATE).json(&request("job")).send().await.is_err()
    );

    let arn = client.submit(&request("job")).await;
    let same_name = with(request("job"), json!({ "clientRequestToken": "other" }));
    assert_error(client.post(CREATE, &same_name).await, 400, "name is currently in use");
    assert_error(client.post(CREATE, &request("second")).await, 400, "quota");
    let jobs = client.sandbox.ledger().jobs;
    assert_eq!((jobs.len(), &jobs[0].arn, jobs[0].create_calls), (1, &arn, 3));
}

#[tokio::test]
async fn jobs_are_listed_in_pages() {
    let client = Client::start().await;
    for name in ["run-1", "other", "run-2", "run-3"] {
        client.submit(&request(name)).await;
    }
    let query = "/model-invocation-jobs?nameContains=run&sortOrder=Ascending&statusEquals=Submitted&maxResults=2";
    let (_, first) = client.get(query).await;
    assert_eq!(first["invocationJobSummaries"][1]["clientRequestToken"], "token-run-2");
    let (_, second) =
        client.get(&format!("{query}&nextToken={}", first["nextToken"].as_str().unwrap())).await;
    assert_eq!(
        (&second["invocationJobSummaries"][0]["jobName"], second.get("nextToken")),
        (&json!("run-3"), None)
    );
}

#[tokio::test]
async fn a_stopped_job_keeps_what_was_paid_for() {
    let client = Client::start().await;
    client.upload(records(100, summary)).await;
    let arn = client.submit(&request("job")).await;
    let stop = format!("{CREATE}/{}/stop", label(&arn));
    client.sandbox.advance(HOUR / 60 * 24);
    assert_eq!(client.post(&stop, &json!({})).await.0, 200);
    assert_eq!(client.finish(&arn).await["status"], "Stopped");
    assert_eq!(
        (
            client.file(&arn, "records.jsonl.out").await.lines().count(),
            client.sandbox.ledger().totals.billed
        ),
        (20, 20)
    );
    assert_error(client.post(&stop, &json!({})).await, 400, "cannot be stopped");
}

#[tokio::test]
async fn jobs_end_badly_on_request() {
    let client = Client::start().await;
    client.upload(records(100, summary)).await;
    for (fault, status, replies, expired) in [
        ("role-cannot-read", "Failed", 0, 0),
        ("job-failed", "Failed", 0, 0),
        ("job-expired", "Expired", 0, 0),
        ("job-partial", "PartiallyCompleted", 60, 20),
        ("job-stopped", "Stopped", 50, 0),
    ] {
        client.set_faults(&[fault]);
        let (job, lines) = client.run(&request(fault)).await;
        assert_eq!(job["status"], status);
        assert_eq!(lines.iter().filter(|line| line.get("modelOutput").is_some()).count(), replies);
        assert_eq!(lines.iter().filter(|line| line["error"]["expired"] == true).count(), expired);
    }
}

#[tokio::test]
async fn all_reaches_jobs_even_at_a_low_rate() {
    let client = Client::with(Options { min_records: 1, ..Options::default() }).await;
    client.upload(records(20, summary)).await;
    client.set_faults(&["all=0.002"]);
    for n in 0..48 {
        client
            .signed("bedrock", Method::POST, CREATE)
            .json(&request(&format!("job-{n}")))
            .send()
            .await
            .ok();
    }
    for job in client.sandbox.ledger().jobs {
        client.finish(&job.arn).await;
    }
    let ledger = client.sandbox.ledger();
    assert_eq!(ledger.jobs.iter().map(|job| job.status).collect::<HashSet<JobStatus>>().len(), 5);
    assert!(ledger.jobs.iter().all(|job| job.fault != Some(FaultKind::RoleCannotRead)));
    assert!(ledger.totals.clean * 10 > ledger.totals.batch_records * 9);
}

#[tokio::test]
async fn a_model_can_lack_batch_in_one_region() {
    let client = Client::start().await;
    let job = with(request("job"), json!({ "modelId": "qwen.qwen3-235b-a22b-2507-v1:0" }));
    assert_error(client.post(CREATE, &job).await, 400, "Batch inference is not supported");
    let in_oregon = "AWS4-HMAC-SHA256 Credential=test/20270101/us-west-2/bedrock/aws4_request";
    let create = client.http.post(client.url(CREATE)).header("authorization", in_oregon);
    assert_eq!(create.json(&job).send().await.unwrap().status(), 200);
}

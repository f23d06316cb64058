//! The life of a job.

use std::collections::BTreeSet;

use katachi_api::{Cause, Dialect};
use katachi_providers::{JobRequest, JobState, Providers, write_line};
use katachi_sandbox::Sandbox;
use serde_json::{Value, json};

use crate::other_s3::check_transfers;
use crate::scripted::{Answer, Scripted};
use crate::{
    JOB_ARN, JOB_DURATION, MODELS, ROLE, all_records, file_of, finished_normally, inject, job,
    request, sandbox,
};

async fn upload(providers: &Providers, job: &JobRequest, records: usize) {
    let mut lines = Vec::new();
    for n in 0..records {
        let body = request(job.dialect, &format!("これは記事 {n} です。"));
        write_line(&mut lines, &format!("K{n:010}"), &body).unwrap();
    }
    providers.upload(&job.name, file_of(&lines)).await.unwrap();
}

async fn submit(providers: &Providers, job: &JobRequest, records: usize) -> String {
    upload(providers, job, records).await;
    providers.create_job(job).await.unwrap()
}

async fn finish(sandbox: &Sandbox, providers: &Providers, arn: &str) -> JobState {
    sandbox.advance(JOB_DURATION);
    loop {
        let state = providers.job(arn).await.unwrap();
        if state.ended {
            return state;
        }
    }
}

#[tokio::test]
async fn a_job_goes_from_upload_to_removal_in_every_dialect() {
    let (sandbox, providers) = sandbox().await;
    for model in MODELS {
        let job = job(&format!("job-{}", model.1), model);
        assert_eq!(providers.find_job(&job).await, Ok(None));
        let arn = submit(&providers, &job, 100).await;
        assert!(!providers.job(&arn).await.unwrap().ended);

        let state = finish(&sandbox, &providers, &arn).await;
        assert_eq!((&*state.status, state.failed), ("Completed", false));
        assert_eq!((state.processed, state.succeeded), (Some(100), Some(100)));
        assert_eq!(providers.stop_job(&arn).await, Ok(()));

        let records = all_records(&providers, &job.name, &arn).await;
        let mut ids: Vec<_> = records.iter().map(|record| record.id.clone()).collect();
        ids.sort();
        assert_eq!(ids, (0..100).map(|n| format!("K{n:010}")).collect::<Vec<_>>());
        for record in records {
            assert!(finished_normally(job.dialect, &record.result.unwrap()));
        }
        providers.remove_files(&job.name).await.unwrap();
        assert_eq!(sandbox.object_keys(), [""; 0]);
    }
}

#[tokio::test]
async fn all_that_was_delivered_is_read_despite_every_fault_of_the_files() {
    let (sandbox, providers) = sandbox().await;
    let in_lines = ["garbled-line=3", "missing-record=2", "filtered=4", "string-error-code=2"];
    inject(&sandbox, &[&in_lines[..], &["s3-error=2", "s3-cut-download=3"]].concat());
    let job = job("job", MODELS[0]);
    let arn = submit(&providers, &job, 100).await;
    finish(&sandbox, &providers, &arn).await;

    let records = all_records(&providers, &job.name, &arn).await;
    let (replied, failed): (Vec<_>, Vec<_>) = records.into_iter().partition(|r| r.result.is_ok());
    let delivered = sandbox.ledger().calls.into_iter().filter(|call| call.clean);
    let delivered: BTreeSet<_> = delivered.filter_map(|call| call.record_id).collect();
    assert_eq!(replied.into_iter().map(|record| record.id).collect::<BTreeSet<_>>(), delivered);
    assert!((91..100).contains(&delivered.len()));
    let causes: Vec<_> = failed.into_iter().map(|r| r.result.unwrap_err().cause).collect();
    assert_eq!(causes, [Cause::Refused; 4]);
}

#[tokio::test]
async fn whatever_way_a_job_ends_its_paid_output_is_read() {
    let (sandbox, providers) = sandbox().await;
    for (fault, status, replies) in [
        ("job-partial", "PartiallyCompleted", 60),
        ("job-stopped", "Stopped", 50),
        ("job-expired", "Expired", 0),
        ("job-failed", "Failed", 0),
        ("role-cannot-read", "Failed", 0),
    ] {
        inject(&sandbox, &[fault]);
        let arn = submit(&providers, &job(fault, MODELS[0]), 100).await;
        let state = finish(&sandbox, &providers, &arn).await;
        assert_eq!((&*state.status, state.failed), (status, status == "Failed"));
        assert_eq!(state.message.is_some(), state.failed);
        let records = all_records(&providers, fault, &arn).await;
        let causes: Vec<_> = records.iter().filter_map(|r| r.result.as_ref().err()).collect();
        assert!(causes.iter().all(|failure| failure.cause == Cause::Missing), "{causes:?}");
        assert_eq!(records.len() - causes.len(), replies);
    }
}

#[tokio::test]
async fn a_job_can_be_stopped_twice() {
    let (sandbox, providers) = sandbox().await;
    let arn = submit(&providers, &job("job", MODELS[0]), 100).await;
    assert_eq!((providers.stop_job(&arn).await, providers.stop_job(&arn).await), (Ok(()), Ok(())));
    assert_eq!(finish(&sandbox, &providers, &arn).await.status, "Stopped");
    assert_eq!(providers.stop_job(JOB_ARN).await.unwrap_err().cause, Cause::Denied);
}

#[tokio::test]
async fn a_job_whose_answer_was_lost_is_found_and_never_made_twice() {
    let (sandbox, providers) = sandbox().await;
    let ours = job("job-1", MODELS[0]);
    inject(&sandbox, &["create-lost-reply=1"]);
    assert_eq!(providers.create_job(&ours).await.unwrap_err().cause, Cause::Unanswered);
    let made = sandbox.ledger().jobs.remove(0);
    assert_eq!(made.create_calls, 1);

    // These fill the first page of the search, and all contain our name.
    for n in 0..100 {
        providers.create_job(&job(&format!("job-1{n}"), MODELS[1])).await.unwrap();
    }
    assert_eq!(providers.find_job(&ours).await, Ok(Some(made.arn.clone())));
    assert_eq!(providers.create_job(&ours).await, Ok(made.arn));

    let stranger = JobRequest { token: "another".into(), ..ours };
    assert_eq!(providers.create_job(&stranger).await.unwrap_err().cause, Cause::Unanswered);
    assert_eq!(providers.find_job(&stranger).await.unwrap_err().cause, Cause::Configuration);
    let over_quota = providers.create_job(&job("job-2", MODELS[1])).await.unwrap_err();
    assert_eq!(over_quota.cause, Cause::Throttled);
    assert_eq!(sandbox.ledger().jobs.len(), 101);
}

async fn state_of(job: Value) -> JobState {
    let server = Scripted::always(Answer::new(200, job.to_string())).await;
    server.providers().job(JOB_ARN).await.unwrap()
}

#[tokio::test]
async fn counts_that_trail_a_completed_job_are_not_believed() {
    for (status, total, processed, believed) in [
        ("Completed", 0, 0, false),
        ("Completed", 100, 60, false),
        ("Completed", 100, 100, true),
        ("PartiallyCompleted", 100, 60, true),
        ("InProgress", 100, 0, true),
    ] {
        let state = state_of(json!({
            "status": status, "totalRecordCount": total,
            "processedRecordCount": processed, "successRecordCount": processed,
        }));
        assert_eq!(state.await.succeeded, believed.then_some(processed), "{status} {processed}");
    }
}

#[tokio::test]
async fn a_status_newer_than_the_sdk_ends_a_job_that_has_an_end() {
    let end = "2027-01-02T00:00:00Z";
    assert!(state_of(json!({ "status": "Withdrawn", "endTime": end })).await.ended);
    assert!(!state_of(json!({ "status": "Waiting" })).await.ended);
    assert!(!state_of(json!({ "status": "Stopping", "endTime": end })).await.ended);
}

#[tokio::test]
async fn a_job_is_found_behind_an_empty_page() {
    let server = Scripted::start(|request| {
        let page = match request.target.contains("nextToken=more") {
            true => json!({ "invocationJobSummaries": [{ "jobName": "job", "jobArn": JOB_ARN }] }),
            false => json!({ "nextToken": "more" }),
        };
        Answer::new(200, page.to_string())
    })
    .await;
    assert_eq!(server.providers().find_job(&job("job", MODELS[0])).await, Ok(Some(JOB_ARN.into())));
}

#[tokio::test]
async fn a_profile_with_many_dots_is_submitted_by_its_arn() {
    let answer = json!({ "inferenceProfileArn": "arn:of-the-profile", "jobArn": JOB_ARN });
    let server = Scripted::always(Answer::new(200, answer.to_string())).await;
    let job = job("job", ("us.openai.gpt-5.6-sol", Dialect::Converse));
    assert_eq!(server.providers().create_job(&job).await.as_deref(), Ok(JOB_ARN));
    let folder = "s3://katachi-test/batches/job";
    assert_eq!(
        serde_json::from_slice::<Value>(&server.requests()[1].body).unwrap(),
        json!({
            "jobName": "job",
            "clientRequestToken": "job-token",
            "roleArn": ROLE,
            "modelId": "arn:of-the-profile",
            "modelInvocationType": "Converse",
            "inputDataConfig": { "s3InputDataConfig": {
                "s3InputFormat": "JSONL", "s3Uri": format!("{folder}/input/records.jsonl"),
            } },
            "outputDataConfig": { "s3OutputDataConfig": { "s3Uri": format!("{folder}/output/") } },
        })
    );
}

#[tokio::test]
async fn transfers_work_on_the_sandbox() {
    let (sandbox, _) = sandbox().await;
    check_transfers(&sandbox.endpoint()).await;
    assert_eq!(sandbox.object_keys(), [""; 0]);
}

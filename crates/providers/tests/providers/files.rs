//! Batch files, as they really are and as they are when something has gone wrong.

use std::sync::atomic::{AtomicUsize, Ordering};

use katachi_api::{Cause, Failure};
use katachi_providers::{Record, line_len, write_line};
use serde_json::{Value, json};

use crate::scripted::{Answer, Request, Scripted};
use crate::{JOB_ARN, all_records, file_of};

const OUTPUT: &str = "batches/job/output/abcdef123456";

/// Serves `files` as the output of the job, and cuts every download after `cut_at` bytes.
pub async fn bucket_with_output(files: &[(&'static str, String)], cut_at: usize) -> Scripted {
    let files = files.to_vec();
    Scripted::start(move |request| serve(&files, request).cut_at(limit(request, cut_at))).await
}

fn limit(request: &Request, cut_at: usize) -> usize {
    if request.target.contains("list-type") { usize::MAX } else { cut_at }
}

fn serve(files: &[(&str, String)], request: &Request) -> Answer {
    let Some((_, text)) = files.iter().find(|(name, _)| request.target.contains(name)) else {
        let entry = |(name, text): &(&str, String)| {
            let size = text.len();
            format!(
                "<Contents><Key>{OUTPUT}/{name}</Key><Size>{size}</Size><ETag>v1</ETag></Contents>"
            )
        };
        let entries: String = files.iter().map(entry).collect();
        return Answer::new(200, format!("<ListBucketResult>{entries}</ListBucketResult>"));
    };
    assert_eq!(request.headers["if-match"], "v1");
    let Some(range) = request.headers.get("range") else { return Answer::new(200, text.clone()) };
    let start: usize = range.trim_matches(|c: char| !c.is_ascii_digit()).parse().unwrap();
    Answer::new(206, &text.as_bytes()[start..])
        .header("content-range", format!("bytes {start}-{}/{}", text.len() - 1, text.len()))
}

fn reply(id: &str, reply: &str) -> Record {
    Record { id: id.into(), result: Ok(reply.to_owned().into()) }
}

/// An output file, and the records in it.
pub fn numbered(count: usize, input_bytes: usize) -> (String, Vec<Record>) {
    let input = "形".repeat(input_bytes / 3);
    let line = |n| {
        let text = format!(r#"{{"modelInput":"{input}","modelOutput":[{n}],"recordId":"r{n}"}}"#);
        (text + "\n", reply(&format!("r{n}"), &format!("[{n}]")))
    };
    (0..count).map(line).unzip()
}

#[test]
fn an_input_line_is_one_line_of_the_promised_length() {
    let (id, body) = ("a\"b", "{\r\n  \"text\": \"形\\n\"\n}");
    let mut line = Vec::new();
    write_line(&mut line, id, body.as_bytes()).unwrap();
    assert_eq!(line.len() as u64, line_len(id, body.as_bytes()));
    assert_eq!(line.iter().position(|&byte| byte == b'\n'), Some(line.len() - 1));
    let expected = json!({ "recordId": id, "modelInput": { "text": "形\n" } });
    assert_eq!(serde_json::from_slice::<Value>(&line).unwrap(), expected);
}

#[tokio::test]
async fn every_known_shape_of_output_is_read() {
    let odd = "{\"z\": 1.50, \"text\":\"a\u{85}b\u{2028}c\",\"toolUse\":null}";
    let first = [
        "\u{feff}{\"recordId\":\"marked\",\"modelOutput\":{}}\r",
        &format!(r#"{{"modelInput":{{"recordId":"decoy"}},"modelOutput":{odd},"recordId":"odd"}}"#),
        "",
        r#"{"recordId":"garbled","modelInput":{"te"#,
        r#"{"recordId":"neither","modelInput":{}}"#,
        r#"{"recordId":"nulls","modelInput":"\ud800","modelOutput":1,"error":null,"new":[]}"#,
        r#"{"recordId":"late","error":{"errorCode":400,"errorMessage":"Late","expired":true}}"#,
        r#"{"recordId":"again","error":{"errorCode":400,"errorMessage":"Odd","retryable":true}}"#,
        r#"{"recordId":"named","modelOutput":null,"error":{"errorCode":"ThrottlingException"}}"#,
        r#"{"recordId":"bare","error":"Broke"}"#,
    ];
    let files = [
        ("first.jsonl.out", first.join("\n")),
        ("empty.jsonl.out", String::new()),
        ("manifest.json.out", r#"{"recordId":"manifest","modelOutput":{}}"#.into()),
        ("last.jsonl.out", r#"{"recordId":"last","modelOutput":2}"#.into()),
    ];
    let failed =
        |id: &str, cause, words| Record { id: id.into(), result: Err(Failure::new(cause, words)) };
    let server = bucket_with_output(&files, usize::MAX).await;
    assert_eq!(
        all_records(&server.providers(), "job", JOB_ARN).await,
        [
            reply("marked", "{}"),
            reply("odd", odd),
            reply("nulls", "1"),
            failed("late", Cause::Missing, "Late"),
            failed("again", Cause::Transient, "Odd"),
            failed("named", Cause::Throttled, "ThrottlingException"),
            failed("bare", Cause::Transient, "Broke"),
            reply("last", "2"),
        ]
    );
    assert!(server.requests()[0].target.ends_with(&format!("{OUTPUT}/").replace('/', "%2F")));
}

#[tokio::test]
async fn a_download_that_keeps_being_cut_is_resumed_at_the_byte() {
    let (text, records) = numbered(1_200, 100);
    let cuts = text.len() / 10_007;
    let server = bucket_with_output(&[("records.jsonl.out", text)], 10_007).await;
    assert_eq!(all_records(&server.providers(), "job", JOB_ARN).await, records);
    assert_eq!(server.requests().len(), cuts + 2);
}

#[tokio::test]
async fn after_giving_up_the_reader_carries_on_where_it_was() {
    let (text, records) = numbered(10, 100);
    let (files, served) = ([("records.jsonl.out", text)], AtomicUsize::new(0));
    let server = Scripted::start(move |request| match served.fetch_add(1, Ordering::Relaxed) {
        1 => serve(&files, request).cut_at(500),
        2..8 => serve(&files, request).cut_at(0),
        _ => serve(&files, request),
    })
    .await;
    let mut reader = server.providers().read_output("job", JOB_ARN).await.unwrap();
    assert_eq!(reader.next_records().await.unwrap_err().cause, Cause::Unanswered);
    assert_eq!(reader.next_records().await, Ok(Some(records)));
    assert_eq!(reader.next_records().await, Ok(None));
}

#[tokio::test]
async fn long_lines_come_a_few_at_a_time() {
    let (text, records) = numbered(12, 1 << 20);
    let server = bucket_with_output(&[("records.jsonl.out", text)], usize::MAX).await;
    let mut reader = server.providers().read_output("job", JOB_ARN).await.unwrap();
    let first = reader.next_records().await.unwrap().unwrap();
    assert!(first.len() <= 5 && records.starts_with(&first));
}

#[tokio::test]
async fn a_part_is_retried_and_a_failed_upload_is_aborted() {
    let tries = AtomicUsize::new(0);
    let server = Scripted::start(move |request| match request.method.as_str() {
        "POST" => Answer::new(
            200,
            "<InitiateMultipartUploadResult><UploadId>u1</UploadId></InitiateMultipartUploadResult>",
        ),
        "PUT" if request.target.contains("partNumber=1") => Answer::new(200, ""),
        "PUT" if tries.fetch_add(1, Ordering::Relaxed) == 0 => Answer::s3_error(503, "SlowDown"),
        "PUT" => Answer::s3_error(403, "AccessDenied"),
        _ => Answer::new(204, ""),
    })
    .await;
    let failure = server.providers().upload("job", file_of(&vec![b'x'; (5 << 20) + 1])).await;
    assert_eq!(failure, Err(Failure::new(Cause::Denied, "AccessDenied")));
    let requests = server.requests();
    assert_eq!(requests.iter().filter(|request| request.body == b"x").count(), 2);
    let last = requests.last().unwrap();
    assert!(last.method == "DELETE" && last.target.contains("uploadId=u1"));
}

//! Transfers against an S3 server that we did not write. `scripts/check-seaweedfs` starts one.

use aws_sdk_s3::config::{BehaviorVersion, Credentials, Region};
use aws_sdk_s3::{Client, Config};
use katachi_providers::Providers;

use crate::files::numbered;
use crate::{BUCKET, JOB_ARN, all_records, file_of, settings};

/// The test's own view of the bucket.
pub fn s3_client(endpoint: &str) -> Client {
    let aws = settings(endpoint).aws.unwrap();
    let config = Config::builder()
        .behavior_version(BehaviorVersion::latest())
        .region(Region::new(aws.region))
        .credentials_provider(Credentials::new(aws.access_key, aws.secret_key, None, None, "test"))
        .http_client(aws_smithy_http_client::Builder::new().build_http())
        .endpoint_url(endpoint)
        .force_path_style(true);
    Client::from_conf(config.build())
}

/// Uploads a small and a multipart file, reads them back as output, and removes one job's files.
/// Returns the uploads' entity tags.
pub async fn check_transfers(endpoint: &str) -> Vec<String> {
    let mut e_tags = Vec::new();
    let (providers, s3) = (Providers::new(settings(endpoint)), s3_client(endpoint));
    for (name, count) in [("job", 1_200), ("job-2", 3)] {
        let (text, records) = numbered(count, 10_000);
        providers.upload(name, file_of(text.as_bytes())).await.unwrap();

        let input = format!("batches/{name}/input/records.jsonl");
        let object = s3.get_object().bucket(BUCKET).key(input).send().await.unwrap();
        e_tags.extend(object.e_tag.clone());
        let stored = object.body.collect().await.unwrap().into_bytes();
        assert!(stored == text);

        let output = format!("batches/{name}/output/abcdef123456/records.jsonl.out");
        s3.put_object().bucket(BUCKET).key(output).body(stored.into()).send().await.unwrap();
        assert_eq!(all_records(&providers, name, JOB_ARN).await, records);
    }
    for key in ["batches/job/input/records.jsonl", "batches/job-2/input/records.jsonl"] {
        s3.create_multipart_upload().bucket(BUCKET).key(key).send().await.unwrap();
    }

    providers.remove_files("job").await.unwrap();
    let objects = s3.list_objects_v2().bucket(BUCKET).send().await.unwrap();
    let uploads = s3.list_multipart_uploads().bucket(BUCKET).send().await.unwrap();
    let objects = objects.contents().iter().filter_map(|object| object.key());
    let uploads = uploads.uploads().iter().filter_map(|upload| upload.key());
    assert_eq!(
        objects.chain(uploads).collect::<Vec<_>>(),
        [
            "batches/job-2/input/records.jsonl",
            "batches/job-2/output/abcdef123456/records.jsonl.out",
            "batches/job-2/input/records.jsonl",
        ]
    );
    providers.remove_files("job-2").await.unwrap();
    e_tags
}

#[tokio::test]
async fn transfers_work_on_another_server() {
    let Ok(endpoint) = std::env::var("KATACHI_TEST_S3_ENDPOINT") else {
        return eprintln!("skipped: KATACHI_TEST_S3_ENDPOINT is not set");
    };
    s3_client(&endpoint).create_bucket().bucket(BUCKET).send().await.unwrap();
    let e_tags = check_transfers(&endpoint).await;
    // The tag of a multipart object ends in its number of parts.
    assert!(e_tags[0].ends_with("-3\"") && !e_tags[1].contains('-'), "{e_tags:?}");
}

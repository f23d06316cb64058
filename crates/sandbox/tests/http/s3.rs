use katachi_sandbox::Options;
use reqwest::{Method, RequestBuilder};

use crate::client::*;

async fn send(request: RequestBuilder) -> (u16, String) {
    let response = request.send().await.unwrap();
    (response.status().as_u16(), response.text().await.unwrap())
}

fn elements<'a>(xml: &'a str, name: &str) -> Vec<&'a str> {
    xml.split(&format!("<{name}>")).skip(1).map(|rest| rest.split('<').next().unwrap()).collect()
}

#[tokio::test]
async fn a_chunked_upload_is_decoded_and_read_by_range() {
    let client = Client::start().await;
    let put = |body| {
        client
            .s3(Method::PUT, "/bucket/a?x-id=PutObject")
            .header("content-encoding", "aws-chunked")
            .body(body)
    };
    let chunks = "6;chunk-signature=ab\r\n012\r\n5\r\n4\r\n6789\r\n0\r\nx-amz-checksum-crc32:AAAAAA==\r\n\r\n";
    assert_eq!(send(put(chunks)).await.0, 200);
    assert_eq!(send(put("6\r\ncut")).await.0, 400);

    let get = |range| send(client.s3(Method::GET, "/bucket/a").header("range", range));
    assert_eq!(send(client.s3(Method::GET, "/bucket/a")).await, (200, "012\r\n56789".into()));
    assert_eq!(get("bytes=1-2").await, (206, "12".into()));
    assert_eq!(get("bytes=7-").await, (206, "789".into()));
    assert_eq!(get("bytes=-2").await, (206, "89".into()));
    assert_eq!(get("bytes=10-").await.0, 416);
    let head = client.s3(Method::HEAD, "/bucket/a").send().await.unwrap();
    assert_eq!(head.headers()["content-length"], "10");

    assert_eq!(send(client.s3(Method::DELETE, "/bucket/a")).await.0, 204);
    assert_eq!(elements(&send(client.s3(Method::GET, "/bucket/a")).await.1, "Code"), ["NoSuchKey"]);
}

#[tokio::test]
async fn listings_are_paged() {
    let client = Client::start().await;
    for path in [
        "/bucket/in/a",
        "/bucket/in/b",
        "/bucket/in/deep/c",
        "/bucket/in/deep/d",
        "/bucket/out",
        "/other/in/e",
    ] {
        send(client.s3(Method::PUT, path).body("x")).await;
    }
    let list = async |query: &str| {
        send(client.s3(Method::GET, &format!("/bucket?list-type=2&prefix=in/&{query}"))).await.1
    };
    let first = list("max-keys=3").await;
    assert_eq!(elements(&first, "Key"), ["in/a", "in/b", "in/deep/c"]);
    let second =
        list(&format!("continuation-token={}", elements(&first, "NextContinuationToken")[0])).await;
    assert_eq!(
        (elements(&second, "Key"), elements(&second, "IsTruncated")),
        (vec!["in/deep/d"], vec!["false"])
    );
    assert_eq!(elements(&list("delimiter=/").await, "Prefix"), ["in/", "in/deep/"]);
}

#[tokio::test]
async fn only_the_last_part_may_be_small() {
    let client = Client::start().await;
    for (first_size, code) in [((5 << 20) - 1, vec!["EntityTooSmall"]), (5 << 20, vec![])] {
        let created = send(client.s3(Method::POST, "/bucket/big?uploads")).await.1;
        let path = format!("/bucket/big?uploadId={}", elements(&created, "UploadId")[0]);
        let mut parts = String::new();
        for (number, size) in [(1, first_size), (2, 3)] {
            let part = client
                .s3(Method::PUT, &format!("{path}&partNumber={number}"))
                .body(vec![b'x'; size])
                .send()
                .await;
            let etag = part.unwrap().headers()["etag"].to_str().unwrap().replace('"', "&quot;");
            parts += &format!("<Part><ETag>{etag}</ETag><PartNumber>{number}</PartNumber></Part>");
        }
        let completion = format!("<CompleteMultipartUpload>{parts}</CompleteMultipartUpload>");
        assert_eq!(
            elements(&send(client.s3(Method::POST, &path).body(completion)).await.1, "Code"),
            code
        );
    }
    assert_eq!(send(client.s3(Method::GET, "/bucket/big")).await.1.len(), (5 << 20) + 3);
    assert_eq!(
        elements(&send(client.s3(Method::GET, "/bucket?uploads")).await.1, "UploadId").len(),
        1
    );
}

#[tokio::test]
async fn named_buckets_are_the_only_ones() {
    let client =
        Client::with(Options { buckets: Some(vec!["known".into()]), ..Options::default() }).await;
    let head = client.s3(Method::HEAD, "/known/").send().await.unwrap();
    assert_eq!(head.headers()["x-amz-bucket-region"], "us-east-1");
    assert_eq!(
        elements(&send(client.s3(Method::PUT, "/new/a").body("x")).await.1, "Code"),
        ["NoSuchBucket"]
    );
    send(client.s3(Method::PUT, "/new")).await;
    send(client.s3(Method::PUT, "/new/a").body("x")).await;
    assert_eq!(client.sandbox.object_keys(), ["new/a"]);
}

#[tokio::test]
async fn transfers_fail_on_request() {
    let client = Client::start().await;
    client.set_faults(&["bucket-denied=1", "s3-error=1", "s3-cut-download=1"]);
    for status in [403, 500, 200] {
        assert_eq!(
            send(client.s3(Method::PUT, "/bucket/a").body(vec![b'x'; 2 << 20])).await.0,
            status
        );
    }
    assert!(client.s3(Method::GET, "/bucket/a").send().await.unwrap().bytes().await.is_err());
    assert_eq!(send(client.s3(Method::GET, "/bucket/a")).await.1.len(), 2 << 20);
}

use katachi_providers::{BadS3Uri, S3Uri};

#[test]
fn an_s3_uri_has_one_spelling() {
    for (typed, shown) in [
        ("s3://my-bucket", "s3://my-bucket"),
        ("s3://my-bucket/", "s3://my-bucket"),
        (" s3://my.bucket/a_b/(c)/\n", "s3://my.bucket/a_b/(c)"),
    ] {
        assert_eq!(typed.parse::<S3Uri>().unwrap().to_string(), shown);
    }
}

#[test]
fn an_s3_uri_that_bedrock_would_refuse_is_refused() {
    for (typed, error) in [
        ("my-bucket/a", BadS3Uri::Scheme),
        ("s3://", BadS3Uri::Bucket),
        ("s3://My_Bucket/a", BadS3Uri::Bucket),
        ("s3://bucket-/a", BadS3Uri::Bucket),
        ("s3://bucket/day=1", BadS3Uri::Character('=')),
        ("s3://bucket/a b", BadS3Uri::Character(' ')),
        ("s3://bucket/記事", BadS3Uri::Character('記')),
        ("s3://bucket//", BadS3Uri::Folder),
        ("s3://bucket/a//b", BadS3Uri::Folder),
        ("s3://bucket/a/../b", BadS3Uri::Folder),
        (&format!("s3://bucket/{}", "a".repeat(900)), BadS3Uri::TooLong),
    ] {
        assert_eq!(typed.parse::<S3Uri>(), Err(error), "{typed}");
    }
}

#[test]
fn printed_settings_hold_no_secret() {
    let mut settings = crate::settings("http://127.0.0.1");
    settings.local_model_url = Some("http://me:secret@127.0.0.1/?key=secret".parse().unwrap());
    assert!(!format!("{settings:?}").contains("secret"));
}

use katachi_sandbox::{Options, Sandbox};

#[tokio::test]
async fn boto3_drives_every_service() {
    let Some(python) = std::env::var_os("KATACHI_TEST_PYTHON") else {
        return println!("skipped: set KATACHI_TEST_PYTHON to a Python that has boto3");
    };
    let sandbox = Sandbox::start(Options::default()).await.unwrap();
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/boto3_client.py");
    let run = tokio::process::Command::new(python)
        .arg(script)
        .arg(sandbox.endpoint())
        .output()
        .await
        .unwrap();
    assert!(run.status.success(), "{}", String::from_utf8_lossy(&run.stderr));
    assert_eq!(sandbox.ledger().totals.batch_records, 120);
    assert_eq!(sandbox.object_keys(), [""; 0]);
}

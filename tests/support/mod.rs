//! An installation of its own for each test: a folder, a database and a sandbox.

pub mod console;
mod server;

use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::Arc;

use katachi_sandbox::{Options, Sandbox};
use serde_json::{Value, json};
use sqlx::{AssertSqlSafe, Connection, PgConnection};
use tempfile::TempDir;
use tokio::process::Command;

pub use self::server::Server;

#[derive(Clone)]
pub struct Katachi {
    pub sandbox: Arc<Sandbox>,
    folder: Arc<TempDir>,
    database_url: String,
}

pub struct Ran {
    pub success: bool,
    pub stdout: String,
    pub stderr: String,
}

impl Katachi {
    pub async fn new() -> Self {
        Self::with_sandbox(Options {
            job_duration: std::time::Duration::ZERO,
            ..Options::default()
        })
        .await
    }

    /// The database is SQLite, or a new one on the server that `KATACHI_TEST_POSTGRES_URL` names.
    pub async fn with_sandbox(options: Options) -> Self {
        let database_url = match std::env::var("KATACHI_TEST_POSTGRES_URL") {
            Ok(server) => new_postgres_database(&server).await,
            Err(_) => "sqlite://katachi.db".into(),
        };
        Self {
            sandbox: Sandbox::start(options).await.unwrap().into(),
            folder: TempDir::new().unwrap().into(),
            database_url,
        }
    }

    /// `katachi ARGUMENTS`, in the test's folder, with nothing from the real environment.
    pub fn command(&self, arguments: &str) -> Command {
        let binary = std::env::var_os("KATACHI_BIN");
        let mut command = Command::new(binary.unwrap_or(env!("CARGO_BIN_EXE_katachi").into()));
        command.args(arguments.split_whitespace()).current_dir(self.folder.path());
        command.stdin(Stdio::null()).kill_on_drop(true).env_clear();
        command.env("HOME", self.folder.path()).env("TMPDIR", self.folder.path()).envs([
            ("AWS_ENDPOINT_URL", self.sandbox.endpoint().as_str()),
            ("AWS_REGION", "us-east-1"),
            ("AWS_ACCESS_KEY_ID", "test"),
            ("AWS_SECRET_ACCESS_KEY", "test-secret-access-key"),
            ("AWS_EC2_METADATA_DISABLED", "true"),
            ("KATACHI_DATABASE_URL", &self.database_url),
            ("KATACHI_S3_URI", "s3://bucket/katachi"),
            ("KATACHI_ROLE_ARN", "arn:aws:iam::123456789012:role/batch"),
        ]);
        command
    }

    /// The standard output of a command that must succeed.
    pub async fn ok(&self, arguments: &str) -> String {
        let ran = run(&mut self.command(arguments)).await;
        assert!(ran.success, "katachi {arguments}\n{}{}", ran.stdout, ran.stderr);
        ran.stdout
    }

    /// The standard error of a command that must fail.
    pub async fn error(&self, arguments: &str) -> String {
        let ran = run(&mut self.command(arguments)).await;
        assert!(!ran.success, "katachi {arguments} succeeded\n{}", ran.stdout);
        ran.stderr
    }

    pub async fn json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.ok(&format!("{arguments} --json")).await).unwrap()
    }

    pub async fn json_lines(&self, arguments: &str) -> Vec<Value> {
        self.ok(arguments).await.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// The one number that a query gives. Only for PostgreSQL.
    pub async fn count(&self, query: &'static str) -> i64 {
        let mut connection = PgConnection::connect(&self.database_url).await.unwrap();
        sqlx::query_scalar(query).fetch_one(&mut connection).await.unwrap()
    }

    /// Imports `count` short articles, with the ids `a0`, `a1` and so on.
    pub async fn import_articles(&self, count: usize) {
        self.write("articles.jsonl", articles(0..count));
        self.ok("import articles.jsonl").await;
    }
}

pub async fn run(command: &mut Command) -> Ran {
    let output = command.output().await.unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Ran {
        success: output.status.success(),
        stdout: text(output.stdout),
        stderr: text(output.stderr),
    }
}

pub fn articles(numbers: std::ops::Range<usize>) -> String {
    numbers.map(|number| format!("{}\n", article(number))).collect()
}

pub fn article(number: usize) -> Value {
    json!({
        "id": format!("a{number}"),
        "title": format!("索引の選び方 KZ{number:06}"),
        "body": "索引は検索を速くし、書き込みを遅くします。実行計画を見てから追加してください。",
    })
}

/// A file of other people's test data, which lives beside the checkout and not in it.
pub fn shared_file(name: &str) -> Option<PathBuf> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared").join(name);
    if !path.exists() {
        eprintln!("skipped: {} is absent", path.display());
    }
    path.exists().then_some(path)
}

async fn new_postgres_database(server: &str) -> String {
    let name = format!("test_{:x}", rand::random::<u64>());
    let mut connection = PgConnection::connect(server).await.unwrap();
    sqlx::raw_sql(AssertSqlSafe(format!("CREATE DATABASE {name}")))
        .execute(&mut connection)
        .await
        .unwrap();
    let mut url: url::Url = server.parse().unwrap();
    url.set_path(&name);
    url.into()
}

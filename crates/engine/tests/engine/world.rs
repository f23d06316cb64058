//! An installation of its own for each test.

use std::time::Duration;

use futures::TryStreamExt;
use katachi_api::*;
use katachi_engine::{Clock, DatabaseUrl, Engine, Settings, Source, Until};
use katachi_providers::AwsOverride;
use katachi_sandbox::{Options, Sandbox};
use serde_json::{Value, json};
use sqlx::{AssertSqlSafe, Connection, PgConnection};
use tempfile::TempDir;
use tokio_util::sync::CancellationToken;

pub const HAIKU: &str = "anthropic.claude-haiku-4-5-20251001-v1:0";
/// So long that the fast clock never outruns a live worker's renewals.
pub const LEASE: Duration = Duration::from_hours(24 * 30);

pub struct World {
    pub engine: Engine,
    pub sandbox: Sandbox,
    pub clock: Clock,
    pub admin: Actor,
    pub database: DatabaseUrl,
    _folder: TempDir,
}

impl World {
    pub async fn new() -> Self {
        Self::with_sandbox(Options::default()).await
    }

    /// With `count` articles, and these faults.
    pub async fn with_articles(count: usize, faults: &[&str]) -> Self {
        let world = Self::new().await;
        world.import((0..count).map(article)).await;
        world.faults(faults);
        world
    }

    pub async fn with_sandbox(options: Options) -> Self {
        let sandbox = Sandbox::start(options).await.unwrap();
        let folder = TempDir::new().unwrap();
        let database = new_database(&folder).await;
        let clock = Clock::default();
        let engine = open(&database, sandbox.endpoint(), &clock).await;
        Self { engine, sandbox, clock, admin: Actor::command_line(), database, _folder: folder }
    }

    /// Another process on the same database.
    pub async fn replica(&self, endpoint: String) -> Engine {
        open(&self.database, endpoint, &self.clock).await
    }

    /// Someone with an account, named after their role.
    pub async fn person(&self, role: Role) -> Actor {
        self.engine.sign_in_to_demo(role).await.unwrap().actor
    }

    pub fn faults(&self, faults: &[&str]) {
        self.sandbox.set_faults(faults.iter().map(|fault| fault.parse().unwrap()).collect());
    }

    pub async fn import(&self, articles: impl IntoIterator<Item = Value>) -> ImportReport {
        self.import_text(articles.into_iter().map(|article| format!("{article}\n")).collect()).await
    }

    pub async fn import_text(&self, lines: String) -> ImportReport {
        let input = std::io::Cursor::new(lines);
        self.engine.import(&self.admin, Source::stream("test.jsonl", input)).await.unwrap()
    }

    /// Saves the next version of a task, made from the latest `summary`.
    pub async fn save(&self, task: &str, edit: impl FnOnce(&mut SaveVersion)) -> Result<Saved> {
        let source = self.engine.version(&self.admin, "summary", None).await?.source;
        let mut save = SaveVersion {
            source,
            note: String::new(),
            based_on: None,
            keep_outputs_current: false,
        };
        edit(&mut save);
        self.engine.save_version(&self.admin, task, &save).await
    }

    pub async fn edit_model(&self, id: &str, edit: impl FnOnce(&mut Model)) {
        let models = self.engine.models(&self.admin).await.unwrap();
        let mut model = models.into_iter().find(|model| model.id == id).unwrap();
        edit(&mut model);
        self.engine.save_model(&self.admin, &model).await.unwrap();
    }

    pub async fn plan(&self, selection: Selection) -> Plan {
        self.engine.plan(&self.admin, "summary", &selection).await.unwrap()
    }

    pub async fn due(&self) -> u64 {
        self.plan(Selection::default()).await.items
    }

    pub async fn launch(&self, launch: Launch) -> RunId {
        self.engine.launch(&self.admin, &launch).await.unwrap().run
    }

    /// Launches, and works until the run ends or pauses.
    pub async fn run(&self, launch: Launch) -> RunView {
        self.finish(self.launch(launch).await).await
    }

    pub async fn steer(&self, run: RunId, steer: Steer) -> RunView {
        self.engine.steer(&self.admin, run, &steer).await.unwrap();
        self.finish(run).await
    }

    pub async fn finish(&self, run: RunId) -> RunView {
        self.fast(self.engine.work(Until::Settled(run), &CancellationToken::new())).await.unwrap();
        self.view(run).await
    }

    /// Lets both clocks race while `work` goes on, so that no test sits out a real wait.
    pub async fn fast<T>(&self, work: impl Future<Output = T>) -> T {
        let race = async {
            for _ in 0..10_000 {
                tokio::time::sleep(Duration::from_millis(30)).await;
                self.clock.advance(Duration::from_millis(500));
                self.sandbox.advance(Duration::from_millis(500));
            }
        };
        tokio::select! {
            done = work => done,
            () = race => panic!("the work never ended"),
        }
    }

    pub async fn view(&self, run: RunId) -> RunView {
        self.engine.run(&self.admin, run).await.unwrap()
    }

    pub async fn wait_for(&self, run: RunId, reached: impl Fn(&RunView) -> bool) {
        while !reached(&self.view(run).await) {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    }

    pub async fn work_until(&self, run: RunId, reached: impl Fn(&RunView) -> bool) {
        let stop = CancellationToken::new();
        let watch = async {
            self.wait_for(run, reached).await;
            stop.cancel();
        };
        tokio::join!(self.engine.work(Until::Settled(run), &stop), watch).0.unwrap();
    }

    pub async fn export(&self, run: Option<RunId>) -> Vec<ExportLine> {
        let export =
            Export { run: run.map(RunRef::Id), format: ExportFormat::Jsonl, articles: false };
        let chunks = self.engine.export(&self.admin, "summary", export).await.unwrap();
        let bytes = chunks.try_collect::<Vec<_>>().await.unwrap().concat();
        String::from_utf8(bytes)
            .unwrap()
            .lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect()
    }

    pub async fn coverage(&self) -> TaskCoverage {
        self.engine.overview(&self.admin).await.unwrap().tasks.remove(0)
    }

    /// The sandbox puts the title in a summary, so an output on the wrong article would show.
    pub async fn assert_all_usable(&self, view: &RunView) {
        let run = &view.summary;
        assert_eq!((run.state, run.usable), (RunState::Finished, run.total), "{view:#?}");
        assert_eq!((view.in_flight, run.reserved_usd), (0, Money::ZERO));
        let lines = self.export(Some(run.run)).await;
        assert_eq!(lines.len() as u64, run.total);
        for line in lines {
            let output = line.output.unwrap().to_string();
            assert!(output.contains(&line.title), "{} got {output}", line.title);
        }
    }
}

pub fn article(number: usize) -> Value {
    json!({
        "id": format!("a{number}"),
        "title": format!("キャッシュの設計 KZ{number:06}"),
        "body": "キャッシュは読み取りを速くします。期限を決めないと古い値が残ります。\n\n更新のたびに消す方法が確実です。",
        "lang": "ja",
        "tags": [if number.is_multiple_of(2) { "Even" } else { "Odd" }],
        "published_at": Timestamp::from_millis(1_700_000_000_000 + number as i64 * 86_400_000),
    })
}

/// A launch of all that is due for `summary`.
pub fn by(route: Route) -> Launch {
    Launch {
        task: "summary".into(),
        version: None,
        selection: Selection::default(),
        route: Some(route),
        max_cost_usd: None,
        keep_files: false,
    }
}

pub fn dollars(amount: f64) -> Money {
    amount.try_into().unwrap()
}

pub fn failures(view: &RunView) -> Vec<(Cause, u64)> {
    view.failures.iter().map(|group| (group.cause, group.attempts)).collect()
}

pub fn paused_for(view: &RunView) -> Option<PauseReason> {
    view.summary.pause.as_ref().map(|pause| pause.reason)
}

pub async fn open(database: &DatabaseUrl, endpoint: String, clock: &Clock) -> Engine {
    let providers = katachi_providers::Settings {
        s3_uri: Some("s3://bucket/katachi".parse().unwrap()),
        role_arn: Some("arn:aws:iam::123456789012:role/batch".into()),
        aws: Some(AwsOverride {
            endpoint,
            region: "us-east-1".into(),
            access_key: "test".into(),
            secret_key: "test".into(),
        }),
        ..Default::default()
    };
    _ = tracing_subscriber::fmt().with_env_filter("katachi=warn").with_test_writer().try_init();
    let settings = Settings {
        lease: LEASE,
        clock: clock.clone(),
        ..Settings::new(database.clone(), providers)
    };
    Engine::open(settings).await.unwrap()
}

pub async fn new_database(folder: &TempDir) -> DatabaseUrl {
    let Ok(server) = std::env::var("KATACHI_TEST_POSTGRES_URL") else {
        return DatabaseUrl::Sqlite(folder.path().join("katachi.db"));
    };
    let name = format!("test_{:x}", rand::random::<u64>());
    let mut connection = PgConnection::connect(&server).await.unwrap();
    sqlx::raw_sql(AssertSqlSafe(format!("CREATE DATABASE {name}")))
        .execute(&mut connection)
        .await
        .unwrap();
    let mut url: url::Url = server.parse().unwrap();
    url.set_path(&name);
    DatabaseUrl::Postgres(url)
}

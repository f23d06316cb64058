//! The command line. It works on the database directly, as an admin, with or without a server.

mod check;
mod compare;
mod completions;
mod daily;
mod doctor;
mod export;
mod import;
mod keeping;
mod lint;
mod model;
mod plan;
mod publish;
mod run;
mod sandbox;
mod serve;
mod signals;
mod steer;
mod task;
mod terminal;
mod token;
mod user;
mod watch;

use std::io::{IsTerminal, stderr};
use std::path::PathBuf;
use std::process::ExitCode;
use std::str::FromStr;

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Parser, Subcommand, ValueEnum};
use katachi_api::{Actor, RunId, Steer};
use katachi_engine::Engine;
use tracing_subscriber::EnvFilter;

use self::terminal::Output;
pub use self::terminal::printable;
use crate::settings::Settings;

#[derive(Parser)]
#[command(version, about)]
pub struct Cli {
    #[command(subcommand)]
    command: Command,

    /// Print the result as one JSON value
    #[arg(long, global = true)]
    json: bool,

    /// The form of log lines. KATACHI_LOG filters them, as in `debug` or `katachi=debug`
    #[arg(long, global = true, env = "KATACHI_LOG_FORMAT", default_value = "text")]
    log_format: LogFormat,

    #[command(flatten)]
    settings: Settings,
}

#[derive(Subcommand)]
enum Command {
    /// Start the console, the API and a worker
    Serve(serve::Args),
    /// Check a schema against what Bedrock accepts
    Lint(lint::Args),
    /// Start a Bedrock and S3 look-alike on loopback
    Sandbox(sandbox::Args),
    /// Fill a new database from a backup
    Restore { backup: PathBuf },
    /// Print a script that completes these commands in a shell
    Completions { shell: clap_complete::Shell },
    #[command(flatten)]
    OnDatabase(DatabaseCommand),
}

#[derive(Subcommand)]
enum DatabaseCommand {
    /// Add or update articles, or bring in a task's existing outputs
    Import(import::Args),
    /// Withdraw articles. Importing one again brings it back
    Withdraw {
        #[arg(required = true, value_name = "ID")]
        ids: Vec<String>,
    },
    /// Save a task from a folder, or write one out
    #[command(subcommand)]
    Task(task::Command),
    /// Price each route for a run, spending nothing
    Plan(plan::Args),
    /// Launch a run, and wait until it ends or pauses
    Run(run::Args),
    /// List the latest runs, or show one
    Runs { run: Option<RunId> },
    /// Stop a run from sending more
    Pause { run: RunId },
    /// Carry on a paused run, and wait until it ends or pauses
    Resume(steer::Resume),
    /// End a run, keeping the results that are paid for
    Cancel { run: RunId },
    /// Try a run's failed items again, and wait until it ends or pauses
    Retry { run: RunId },
    /// Tell whether version B of a task is better than version A, or only differs by noise
    Compare(compare::Args),
    /// Carry runs forward without serving the console
    Work(run::Work),
    /// Print a task's published outputs, or every item of a run
    Export(export::Args),
    /// Judge outputs from a file by a task's schema and checks, storing nothing
    Check(check::Args),
    /// Publish a run's unflagged outputs
    Publish(publish::Args),
    /// Take back a run's publication
    Unpublish(publish::Args),
    /// Show or change a task's automatic runs and publishing
    Automate(daily::Automate),
    /// Copy the database to a file, even while it is being served
    Backup(keeping::Backup),
    /// Delete old raw replies and superseded outputs
    Prune(keeping::Prune),
    /// See and edit models, prices and quotas
    #[command(subcommand)]
    Model(model::Command),
    /// Add people, and change what they may do
    #[command(subcommand)]
    User(user::Command),
    /// Create and revoke API tokens
    #[command(subcommand)]
    Token(token::Command),
    /// Check the connection to AWS, and print the IAM policies that it needs
    Doctor,
}

#[derive(Clone, Copy, ValueEnum)]
enum LogFormat {
    Text,
    Json,
}

/// What a command on the database works with.
struct Context {
    engine: Engine,
    actor: Actor,
    out: Output,
}

impl Cli {
    pub async fn run(self) -> Result<ExitCode> {
        self.start_logging();
        let out = Output { json: self.json };
        let settings = || self.settings.with_file();
        match self.command {
            Command::Serve(args) => serve::run(args, settings).await,
            Command::Lint(args) => lint::run(args, out),
            Command::Sandbox(args) => sandbox::run(args).await,
            Command::Completions { shell } => completions::run(shell),
            Command::OnDatabase(DatabaseCommand::Import(args)) if !args.needs_database() => {
                import::dry_run(args, None)
            }
            Command::Restore { backup } => keeping::restore(&backup, &settings()?, out).await,
            Command::OnDatabase(command) => {
                let settings = settings()?;
                let engine = Engine::open(settings.for_engine()?).await?;
                let context = Context { engine, actor: Actor::command_line(), out };
                let ran = command.run(&context, &settings).await;
                context.engine.close().await;
                ran
            }
        }
    }

    fn start_logging(&self) {
        let serving = matches!(self.command, Command::Serve(_));
        let usual = if serving { "warn,katachi=info,aws_=error" } else { "error,katachi=warn" };
        let filter = EnvFilter::try_from_env("KATACHI_LOG").unwrap_or_else(|_| usual.into());
        let log = tracing_subscriber::fmt().with_env_filter(filter).with_writer(stderr);
        match self.log_format {
            LogFormat::Text => log.with_ansi(stderr().is_terminal()).with_target(false).init(),
            LogFormat::Json => log.json().flatten_event(true).init(),
        }
    }
}

impl DatabaseCommand {
    async fn run(self, cx: &Context, settings: &Settings) -> Result<ExitCode> {
        match self {
            Self::Import(args) => import::run(args, cx).await,
            Self::Withdraw { ids } => daily::withdraw(&ids, cx).await,
            Self::Automate(args) => daily::automate(args, cx).await,
            Self::Backup(args) => keeping::backup(args, cx).await,
            Self::Prune(args) => keeping::prune(args, cx).await,
            Self::Task(command) => task::run(command, cx).await,
            Self::Plan(args) => plan::run(args, cx).await,
            Self::Run(args) => run::run(args, cx).await,
            Self::Runs { run } => watch::show(run, cx).await,
            Self::Pause { run } => steer::pause(run, cx).await,
            Self::Resume(args) => steer::resume(args, cx).await,
            Self::Cancel { run } => steer::and_wait(run, Steer::Cancel, cx).await,
            Self::Retry { run } => steer::and_wait(run, Steer::RetryFailed, cx).await,
            Self::Compare(args) => compare::run(args, cx).await,
            Self::Work(args) => run::work(args, cx).await,
            Self::Export(args) => export::run(args, cx).await,
            Self::Check(args) => check::run(args, cx).await,
            Self::Publish(args) => publish::publish(args, cx).await,
            Self::Unpublish(args) => publish::unpublish(args, cx).await,
            Self::Model(command) => model::run(command, cx).await,
            Self::User(command) => user::run(command, &settings.for_http()?, cx).await,
            Self::Token(command) => token::run(command, cx).await,
            Self::Doctor => doctor::run(cx).await,
        }
    }
}

/// The exit code of a command that ran, and found `all_well` or not.
fn exit_code(all_well: bool) -> ExitCode {
    if all_well { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// Parses one of an enum's words, and lists them in the help.
fn one_of<T>(all: &'static [T]) -> impl TypedValueParser<Value = T>
where
    T: Copy + Into<&'static str> + FromStr<Err: std::error::Error + Send + Sync> + Send + Sync,
{
    PossibleValuesParser::new(all.iter().map(|&word| word.into())).try_map(|word| word.parse::<T>())
}

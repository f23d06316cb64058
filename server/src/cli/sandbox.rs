use std::net::SocketAddr;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result};
use katachi_sandbox::{Fault, Options, Sandbox};

use super::signals::on_shutdown;
use super::terminal::tell;

#[derive(clap::Args)]
pub(super) struct Args {
    #[arg(long, default_value = "127.0.0.1:8421", value_name = "ADDR")]
    listen: SocketAddr,

    /// Decides the replies, the order of output and where faults fall
    #[arg(long, default_value_t = 0)]
    seed: u64,

    /// A fault to inject, as NAME, NAME=RATE or NAME=COUNT. It can be repeated
    #[arg(long = "fault", value_name = "FAULT", value_delimiter = ',')]
    faults: Vec<Fault>,

    /// How long a call takes
    #[arg(long, default_value = "0", value_name = "SECONDS", value_parser = seconds)]
    latency_seconds: Duration,

    /// How long a batch job takes
    #[arg(long, default_value = "2", value_name = "SECONDS", value_parser = seconds)]
    job_seconds: Duration,

    /// The fewest records that a job may have
    #[arg(long, default_value_t = Options::default().min_records, value_name = "N")]
    min_records: usize,

    /// How many jobs may be open at once
    #[arg(long, default_value_t = Options::default().max_jobs, value_name = "N")]
    max_jobs: usize,

    /// The on-demand quota [default: none]
    #[arg(long, value_name = "N")]
    tokens_per_minute: Option<u64>,

    /// A bucket that exists. It can be repeated [default: every bucket exists]
    #[arg(long = "bucket", value_name = "NAME")]
    buckets: Option<Vec<String>>,
}

pub(super) async fn run(args: Args) -> Result<ExitCode> {
    let options = Options {
        listen: args.listen,
        seed: args.seed,
        faults: args.faults,
        latency: args.latency_seconds,
        job_duration: args.job_seconds,
        min_records: args.min_records,
        max_jobs: args.max_jobs,
        tokens_per_minute: args.tokens_per_minute,
        buckets: args.buckets,
    };
    let sandbox = Sandbox::start(options)
        .await
        .with_context(|| format!("cannot listen on {}", args.listen))?;
    let stop = on_shutdown()?;
    let endpoint = sandbox.endpoint();
    println!("The sandbox is at {endpoint}");
    tell(format!(
        "Its outputs are simulated, so give it a database of its own:\n\n\
         export AWS_ENDPOINT_URL={endpoint} AWS_REGION=us-east-1\n\
         export AWS_ACCESS_KEY_ID=sandbox AWS_SECRET_ACCESS_KEY=sandbox AWS_EC2_METADATA_DISABLED=true\n\
         export KATACHI_S3_URI=s3://bucket/katachi KATACHI_ROLE_ARN=arn:aws:iam::123456789012:role/batch\n\
         export KATACHI_DATABASE_URL=sqlite://sandbox.db"
    ));
    stop.cancelled().await;
    Ok(ExitCode::SUCCESS)
}

fn seconds(text: &str) -> Result<Duration> {
    Ok(Duration::try_from_secs_f64(text.parse()?)?)
}

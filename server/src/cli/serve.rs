use std::net::SocketAddr;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use katachi_engine::{Engine, Settings, Until};
use tokio::net::TcpListener;
use url::Url;

use super::signals::on_shutdown;
use super::terminal::tell;
use crate::demo::Demo;
use crate::http;

#[derive(clap::Args)]
pub(super) struct Args {
    #[arg(long, env = "KATACHI_LISTEN", default_value = "127.0.0.1:8420", value_name = "ADDR")]
    listen: SocketAddr,

    /// Use sample articles, simulated outputs and a database that is discarded on exit
    #[arg(long)]
    demo: bool,

    /// The address that people open, when a reverse proxy stands in front
    #[arg(long, env = "KATACHI_PUBLIC_URL", value_name = "URL")]
    public_url: Option<Url>,

    /// Believe the client address in X-Forwarded-For
    #[arg(long, env = "KATACHI_TRUSTED_PROXY")]
    trusted_proxy: bool,
}

pub(super) async fn run(
    args: Args,
    settings: impl FnOnce() -> Result<Settings>,
) -> Result<ExitCode> {
    let Args { listen, demo, public_url, trusted_proxy } = args;
    ensure!(
        !demo || listen.ip().is_loopback(),
        "anyone can sign in to the demo, so it listens on loopback only"
    );
    let listener =
        TcpListener::bind(listen).await.with_context(|| format!("cannot listen on {listen}"))?;
    let demo = if demo { Some(Demo::start().await?) } else { None };
    let engine = match &demo {
        Some(demo) => demo.engine.clone(),
        None => Engine::open(settings()?).await?,
    };
    if let Some(missing) = http::assets::missing() {
        tell(format!("warning: {missing}"));
    }

    let stop = on_shutdown()?;
    let options = http::Options { demo: demo.is_some(), public_url, trusted_proxy };
    println!("Katachi is at http://{}", listener.local_addr()?);
    let serving = async {
        let _stop_the_worker = stop.drop_guard_ref();
        http::serve(engine.clone(), listener, options, stop.clone()).await
    };
    let (served, worked) = tokio::join!(serving, engine.work(Until::Stopped, &stop));
    engine.close().await;
    served?;
    worked?;
    Ok(ExitCode::SUCCESS)
}
